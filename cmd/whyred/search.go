package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/jsonview"
	"whyred/cmd/whyred/terminal"
	"whyred/rules/lazy"
	"whyred/store"
	"whyred/triage/query"
)

// How many matches are printed unless more are asked for.
const (
	causesShown = 5
	jobsInJSON  = 50
)

func (a *app) searchCommand() *cobra.Command {
	var flags queryFlags
	search := a.withConfig(func(cmd *cobra.Command, words []string) error {
		text, err := a.searchText(words)
		if err != nil {
			return err
		}
		return a.search(cmd.Context(), flags, text)
	})
	cmd := &cobra.Command{
		Use:   "search TEXT",
		Short: "Find past failures with an error, and what fixed them",
		Long: `Find the past failures that hold a text, or most of it, and what fixed them.
Paste anything: no character has a special meaning. "-" reads standard input.`,
		Example: "  whyred search 'Missing: left-pad@1.3.0 from lock file'\n  go test ./... 2>&1 | whyred search -",
		// A pasted line often starts with a dash, as "--- FAIL: TestTax" does.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			cmd.InheritedFlags() // adds them to Flags
			if err := cmd.Flags().Parse(flagsFirst(cmd.Flags(), args)); err != nil {
				return usageError{err}
			}
			if help, _ := cmd.Flags().GetBool("help"); help {
				return cmd.Help()
			}
			a.noteFlagsTakenAsText(cmd, args)
			return search(cmd, cmd.Flags().Args())
		},
	}
	flags.addTo(cmd)
	cmd.Flags().IntVar(&flags.limit, "limit", 0, "at most `n` matches (default 5 causes, or 50 jobs in JSON)")
	return cmd
}

// flagsFirst moves every argument that is no known flag, or its value, behind a "--".
func flagsFirst(known *pflag.FlagSet, args []string) []string {
	flags, text := []string{}, []string{"--"}
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		flag := known.Lookup(strings.TrimPrefix(name, "--"))
		switch {
		case args[i] == "--":
			text, i = append(text, args[i+1:]...), len(args)
		case args[i] == "-h":
			flags = append(flags, args[i])
		case flag == nil || !strings.HasPrefix(name, "--"):
			text = append(text, args[i])
		case hasValue || flag.NoOptDefVal != "":
			flags = append(flags, args[i])
		case i+1 == len(args):
			return args[i:] // which is refused for its lack of a value
		default:
			flags, i = append(flags, args[i], args[i+1]), i+1
		}
	}
	return append(flags, text...)
}

var flagLike = lazy.Regexp(`^--([a-z][a-z-]*)(?:=\S*)?$`)

// noteFlagsTakenAsText warns of a word such as --since, which would otherwise narrow the search unseen.
func (a *app) noteFlagsTakenAsText(cmd *cobra.Command, args []string) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	for _, arg := range args {
		if m := flagLike().FindStringSubmatch(arg); m != nil && cmd.Flags().Lookup(m[1]) == nil {
			a.printError(fmt.Errorf("search has no flag --%s, so it is searched for as text", m[1]))
		}
	}
}

// searchText joins the arguments, or reads standard input for "-".
func (a *app) searchText(words []string) (string, error) {
	if len(words) != 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	text, err := config.DecodeText(a.stdin, "standard input")
	if err != nil {
		return "", fmt.Errorf(`%w; search for the error alone, which "whyred explain -" finds`, err)
	}
	return string(text), nil
}

func (a *app) search(ctx context.Context, flags queryFlags, text string) error {
	if strings.TrimSpace(text) == "" {
		return usagef(`there is nothing to search for; give an error's text or a test's name, as in: whyred search "connection refused"`)
	}
	limit := query.Limit{Jobs: cmp.Or(flags.limit, causesShown), OnePerCause: true}
	if flags.asJSON {
		limit = query.Limit{Jobs: cmp.Or(flags.limit, jobsInJSON)}
	}
	found, err := runQuery(ctx, a, flags, func(ctx context.Context, db *store.DB, repo string) (query.Matches, error) {
		return query.Search(ctx, db, repo, text, limit)
	})
	if err != nil {
		return err
	}
	if !flags.asJSON {
		screen := terminal.New(a.stdout)
		screen.Matches(found, time.Now())
		return screen.Flush()
	}
	var rows []jsonview.Case
	for _, match := range found.Causes {
		for _, c := range match.Cases {
			c.Verdict.Finding = a.withProfile(c.Verdict.Finding)
			rows = append(rows, jsonview.NewCase(c))
		}
	}
	if found.More {
		fmt.Fprintln(a.stderr, terminal.MoreMatches)
	}
	return printRows(a, rows, found.Scans)
}
