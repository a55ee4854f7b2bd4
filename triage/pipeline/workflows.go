package pipeline

import (
	"context"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

const checkWorkflowsEvery = 7 * 24 * time.Hour

// refreshWorkflowNames learns the names, if that of a run's workflow is unknown or a week old.
func (w worker) refreshWorkflowNames(ctx context.Context, run triage.Run) error {
	for range 2 { // a shared request may have been for another workflow, and left this one out
		var namedAt time.Time
		err := w.view(ctx, func(tx *store.Tx) { namedAt = tx.Workflow(run.WorkflowID).NamedAt })
		if err != nil || w.db.Now().Sub(namedAt) < checkWorkflowsEvery {
			return err
		}
		if err := w.singleFlight(ctx, "workflows", func() error { return w.fetchWorkflowNames(ctx, run.WorkflowID) }); err != nil {
			return err
		}
	}
	return nil
}

func (w worker) fetchWorkflowNames(ctx context.Context, wanted int64) error {
	names, err := w.gh.WorkflowNames(ctx, w.repo)
	if err != nil && !github.Refused(err) {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) {
		if _, listed := names[wanted]; !listed {
			names[wanted] = tx.Workflow(wanted).Name
		}
		for id, name := range names {
			workflow := tx.Workflow(id)
			workflow.Name, workflow.NamedAt = name, w.db.Now()
			tx.SaveWorkflow(workflow)
		}
	})
}
