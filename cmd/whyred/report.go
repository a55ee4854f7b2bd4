package main

import (
	"context"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/config"
	"whyred/store"
	"whyred/triage/query"
	"whyred/triage/report"
	"whyred/triage/report/render"
)

func (a *app) reportCommand() *cobra.Command {
	var repo, format string
	since := config.Days(7)
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Report which failures an auto-fix agent could have handled",
		Long: `Report which failures an auto-fix agent could have been trusted with, checked
against what really fixed them. It reads the database alone, so scan first.`,
		Example: `  whyred report
  whyred report --since 4w --repo acme/shop
  whyred report --format html > report.html`,
		Args: noArguments,
		RunE: a.withConfig(func(cmd *cobra.Command, _ []string) error { return a.report(cmd.Context(), repo, format, since) }),
	}
	cmd.Flags().Var(&since, "since", "the period: 7d, 4w or a date")
	addRepoFlag(cmd, &repo)
	cmd.Flags().StringVar(&format, "format", string(render.Text), "the `format`: text, markdown, html, json or csv")
	completeFlag(cmd, "format", render.Formats)
	return cmd
}

func (a *app) report(ctx context.Context, repo, formatName string, since config.Period) error {
	format, err := render.ParseFormat(formatName)
	if err != nil {
		return usagef("--format: %w", err)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(report.MemoryLimit)
	}
	built, err := runQuery(ctx, a, queryFlags{repo: repo}, func(ctx context.Context, db *store.DB, repo string) (report.Report, error) {
		built, err := a.buildReport(ctx, db, repo, since, time.Now())
		if err == nil && len(built.Repos) == 0 {
			err = query.ErrNeverScanned
		}
		return built, err
	})
	if err != nil {
		return err
	}
	return render.Write(a.stdout, built, format)
}

func (a *app) buildReport(ctx context.Context, db *store.DB, repo string, since config.Period, now time.Time) (report.Report, error) {
	return query.Report(ctx, db, repo, report.Options{Since: since.Start(now), Until: now, Profile: a.config.Tractability})
}
