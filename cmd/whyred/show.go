package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/jsonview"
	"whyred/cmd/whyred/terminal"
	"whyred/store"
	"whyred/triage/query"
)

func (a *app) showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show JOB_ID",
		Short: "Show one verdict with its evidence, reasoning and history",
		Long: `Show one stored verdict: its evidence, the reasoning, since when its base was red,
what fixed its cause before, earlier verdicts, the outcome, and the exact
prompt and reply if a model was asked.`,
		Example: "  whyred show 51234567890\n  whyred show https://github.com/acme/shop/actions/runs/901/job/51234567890 --json",
		Args:    oneArgument(`give one job's id, from the first column of "whyred list", or its URL`),
		RunE: a.withConfig(func(cmd *cobra.Command, args []string) error {
			audit, err := a.storedCase(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			audit.Verdict.Finding = a.withProfile(audit.Verdict.Finding)
			if asJSON {
				return a.printJSON(jsonview.NewAudit(audit))
			}
			screen := terminal.New(a.stdout)
			screen.Audit(audit)
			return screen.Flush()
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func (a *app) storedCase(ctx context.Context, job string) (query.Audit, error) {
	link, _ := config.ParseLink(job)
	id := cmp.Or(link.JobID, link.RunID) // a run that had no jobs is stored under its own id
	if number, err := strconv.ParseInt(strings.TrimSpace(job), 10, 64); err == nil {
		id = number
	}
	if link.PR != 0 || strings.HasPrefix(job, "#") {
		return query.Audit{}, usagef(`%[1]s is a pull request, not a job; "whyred list --pr '%[1]s'" gives its jobs' ids, `+
			`and "whyred explain '%[1]s'" diagnoses it`, job)
	}
	if id <= 0 {
		return query.Audit{}, usagef(`%q is not a job's id or URL; ids are in the first column of "whyred list"`, job)
	}
	db, err := a.openReader(ctx)
	if err != nil {
		return query.Audit{}, err
	}
	defer db.Close()
	audit, err := query.AuditOf(ctx, db, id)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf(`no verdict is stored for job %d; "whyred list" shows those that are, `+
			`and "whyred explain" diagnoses any job, run or pull request`, id)
	}
	return audit, err
}
