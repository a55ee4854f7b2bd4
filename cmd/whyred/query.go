package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/terminal"
	"whyred/store"
	"whyred/triage/query"
)

// queryFlags are shared by the commands that ask the database.
type queryFlags struct {
	repo   string
	limit  int
	asJSON bool
}

func (f *queryFlags) addTo(cmd *cobra.Command) {
	addRepoFlag(cmd, &f.repo)
	addJSONFlag(cmd, &f.asJSON)
}

func addRepoFlag(cmd *cobra.Command, repo *string) {
	cmd.Flags().StringVar(repo, "repo", "", "only this repository, as `OWNER/REPO` or OWNER/*")
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print one JSON object a line")
}

// repoFlag reads a --repo flag. It is empty if the flag is.
func repoFlag(flag string) (string, error) {
	if flag == "" {
		return "", nil
	}
	repo, err := config.ParseRepo(flag)
	if err != nil {
		return "", usagef("--repo: %w", err)
	}
	return repo.Name, nil
}

// runQuery opens the database, and runs a query on the repositories that --repo names.
func runQuery[T any](ctx context.Context, a *app, flags queryFlags, run func(context.Context, *store.DB, string) (T, error)) (T, error) {
	var none T
	if flags.limit < 0 {
		return none, usagef("--limit: give a number above zero")
	}
	repo, err := repoFlag(flags.repo)
	if err != nil {
		return none, err
	}
	db, err := a.openReader(ctx)
	if err != nil {
		return none, err
	}
	defer db.Close()
	result, err := run(ctx, db, repo)
	return result, withScanAdvice(err, repo)
}

// printRows prints rows as JSON lines. The age of the scan goes to standard error, since there may be no row to hold it.
func printRows[T any](a *app, rows []T, scans query.Scans) error {
	for _, row := range rows {
		if err := a.printJSON(row); err != nil {
			return err
		}
	}
	fmt.Fprintln(a.stderr, terminal.LastScan(scans, time.Now()))
	return nil
}
