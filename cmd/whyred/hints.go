package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whyred/cmd/whyred/config"
	"whyred/store"
	"whyred/triage/query"
)

// flagHint adds to the error for a bad flag what was probably meant.
func flagHint(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		problem := bad.Unwrap()
		if bad.GetFlag().Value.Type() == "int" {
			problem = fmt.Errorf("%q is not a whole number", bad.GetValue())
		}
		return fmt.Errorf("--%s: %w", bad.GetFlag().Name, problem)
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		// "-repo" is read as the one-letter flags r, e, p and o.
		typed, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
		if advice := flagAdvice(cmd, typed); advice != "" {
			return fmt.Errorf("%w; %s", err, advice)
		}
	}
	return err
}

// flagAdvice names a command's equivalent of another command's flag, or else its flag of nearly that name.
func flagAdvice(cmd *cobra.Command, typed string) string {
	has := func(flag string) bool { return cmd.Flags().Lookup(flag) != nil }
	if typed == "R" { // as gh abbreviates it
		typed = "repo"
	}
	switch {
	case has(typed):
	case typed == "json" && has("format"):
		return "use --format json"
	case typed == "format" && has("markdown"):
		return "the other formats are --json and --markdown"
	case typed == "format" && has("json"):
		return "the one other format is --json"
	case typed == "repo" && strings.Contains(cmd.Use, "OWNER/REPO"):
		return fmt.Sprintf(`give it as an argument: "%s OWNER/REPO"`, cmd.CommandPath())
	case (typed == "repo" || typed == "pr") && strings.Contains(cmd.Use, "NUMBER"):
		return fmt.Sprintf(`name the pull request as an argument: "%s OWNER/REPO#NUMBER"`, cmd.CommandPath())
	}
	return nearestFlag(cmd, typed)
}

func nearestFlag(cmd *cobra.Command, typed string) string {
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if name, ok := config.Nearest(typed, names); ok {
		return "did you mean --" + name + "?"
	}
	return ""
}

// noArguments refuses arguments. The usual one is a repository, as scan takes it.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if repo, err := config.ParseRepo(args[0]); err == nil {
		return fmt.Errorf("%s takes no argument; write --repo %s", cmd.Name(), repo.Name)
	}
	return fmt.Errorf("%s takes only flags, not %q", cmd.Name(), args[0])
}

// oneArgument wants exactly one argument. Its error is the advice.
func oneArgument(advice string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New(advice)
		}
		return nil
	}
}

// withNetworkAdvice says what to check when GitHub cannot be reached.
func withNetworkAdvice(err error) error {
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Op != "listen" {
		return fmt.Errorf("%w; check the network, HTTPS_PROXY, and github.api_url or GITHUB_API_URL", err)
	}
	return err
}

// withScanAdvice says how a repository that is not in the database gets there.
func withScanAdvice(err error, repo string) error {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return fmt.Errorf(`%w; check the spelling, or add it with "whyred scan %s"`, err, repo)
	case errors.Is(err, query.ErrNeverScanned):
		return fmt.Errorf(`%w; run "whyred scan %s"`, err, cmp.Or(repo, "OWNER/REPO"))
	}
	return err
}
