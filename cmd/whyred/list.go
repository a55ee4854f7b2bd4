package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/jsonview"
	"whyred/cmd/whyred/terminal"
	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/query"
	"whyred/triage/sanitize"
)

type listFlags struct {
	queryFlags
	pr, class            string
	branch, test, author string
	since                config.Period
	open                 bool
}

func (a *app) listCommand() *cobra.Command {
	var flags listFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List stored verdicts, newest first",
		Long:  "List stored verdicts, newest first: a table on a terminal, tab-separated in a pipe.",
		Example: `  whyred list --since 1d
  whyred list --repo acme/shop --pr 812
  whyred list --branch main --open
  whyred list --class flaky --json | jq -r '.failures[].test'`,
		Args: noArguments,
		RunE: a.withConfig(func(cmd *cobra.Command, _ []string) error {
			return a.list(cmd.Context(), flags)
		}),
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&flags.pr, "pr", "", "only this pull request, by `number`, OWNER/REPO#NUMBER or URL")
	cmd.Flags().StringVar(&flags.class, "class", "", "only this `class`: code, flaky, infra, secret, base-already-red or unknown")
	cmd.Flags().StringVar(&flags.branch, "branch", "", "only this `branch`")
	cmd.Flags().StringVar(&flags.test, "test", "", "only where a test failed whose name or file holds this `text`")
	cmd.Flags().StringVar(&flags.author, "author", "", "only this `login`'s pull requests and pushes")
	cmd.Flags().BoolVar(&flags.open, "open", false, "only failures whose check has not passed since")
	cmd.Flags().Var(&flags.since, "since", "only failures since: 12h, 7d, 2w or a date")
	cmd.Flags().IntVar(&flags.limit, "limit", 0, "at most `n` verdicts (default all)")
	completeFlag(cmd, "class", rules.Classes)
	return cmd
}

func (flags listFlags) filter() (filter store.Filter, err error) {
	filter = store.Filter{
		Branch: strings.TrimPrefix(flags.branch, "refs/heads/"), Test: flags.test, Author: strings.TrimPrefix(flags.author, "@"),
		Open: flags.open, Since: flags.since.Start(time.Now()), Limit: flags.limit,
	}
	if flags.class != "" {
		if filter.Class, err = config.OneOf(flags.class, rules.Classes); err != nil {
			return filter, usagef("--class: %w", err)
		}
	}
	if link, _ := config.ParseLink(flags.pr); link.PR != 0 {
		filter.Repo, filter.PR = link.Repo.Name, link.PR
	} else if flags.pr != "" {
		if filter.PR, err = strconv.Atoi(strings.TrimPrefix(flags.pr, "#")); err != nil || filter.PR < 1 {
			return filter, usagef("--pr: %q is not a pull request's number or URL", flags.pr)
		}
	}
	return filter, nil
}

func (a *app) list(ctx context.Context, flags listFlags) error {
	filter, err := flags.filter()
	if err != nil {
		return err
	}
	list := a.listAsTable
	if flags.asJSON {
		list = a.listAsJSON
	}
	flags.repo = cmp.Or(filter.Repo, flags.repo) // --pr may name the repository
	found, err := runQuery(ctx, a, flags.queryFlags, func(ctx context.Context, db *store.DB, repo string) (bool, error) {
		filter.Repo = repo
		found, err := list(ctx, db, filter)
		if err == nil && !found {
			err = query.CheckScanned(ctx, db, repo)
		}
		return found, err
	})
	if err == nil && !found {
		fmt.Fprintln(a.stderr, `No stored verdict matches. "whyred scan --since 30d" looks further back.`)
	}
	return err
}

func (a *app) listAsTable(ctx context.Context, db *store.DB, filter store.Filter) (found bool, err error) {
	screen := terminal.New(a.stdout)
	table := screen.CaseTable()
	if err := db.BriefCases(ctx, filter, func(c triage.Case) error {
		found = true
		table.AddCase(c)
		return nil
	}); err != nil {
		return found, err
	}
	table.End()
	return found, screen.Flush()
}

func (a *app) listAsJSON(ctx context.Context, db *store.DB, filter store.Filter) (found bool, err error) {
	const pipeSize = 64 << 10 // a line is a few kB, so the default buffer would spare no writes
	out := bufio.NewWriterSize(a.stdout, pipeSize)
	err = db.Cases(ctx, filter, func(c triage.Case) error {
		found, c.Verdict.Finding = true, a.withProfile(c.Verdict.Finding)
		return sanitize.WriteJSON(out, jsonview.NewCase(c), "")
	})
	return found, cmp.Or(err, out.Flush())
}
