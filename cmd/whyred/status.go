package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/terminal"
	"whyred/triage/query"
)

func (a *app) statusCommand() *cobra.Command {
	var flags queryFlags
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say whether the default branch is red, and since which commit",
		Long: `Say whether each default branch is red, since which commit, and which causes
block several pull requests now. It reads the database alone, so scan first.`,
		Example: "  whyred status\n  whyred status --repo acme/shop --json    # a line for each red check; none if all is green",
		Args:    noArguments,
		RunE:    a.withConfig(func(cmd *cobra.Command, _ []string) error { return a.status(cmd.Context(), flags) }),
	}
	flags.addTo(cmd)
	return cmd
}

func (a *app) status(ctx context.Context, flags queryFlags) error {
	health, err := runQuery(ctx, a, flags, query.Status)
	if err != nil {
		return err
	}
	if flags.asJSON {
		var red []query.RedCheck
		for _, branch := range health.Branches {
			red = append(red, branch.Red...)
		}
		return printRows(a, red, health.Scans)
	}
	screen := terminal.New(a.stdout)
	screen.Status(health, time.Now())
	return screen.Flush()
}
