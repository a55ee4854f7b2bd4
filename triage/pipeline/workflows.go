package pipeline

import (
	"context"
	"maps"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// One list gives the workflows' own names, and shows whether Copilot's set-up is among them.

const (
	listWorkflowsEvery = 7 * 24 * time.Hour
	copilotSetup       = ".github/workflows/copilot-setup-steps.yml"
)

// refreshWorkflows learns the names, and whether Copilot's set-up is missing, if that is a week old.
func (w worker) refreshWorkflows(ctx context.Context) error {
	var checkedAt time.Time
	err := w.view(ctx, func(tx *store.Tx) { checkedAt = tx.SetupCheckedAt() })
	if err != nil || w.db.Now().Sub(checkedAt) < listWorkflowsEvery {
		return err
	}
	workflows, err := w.gh.Workflows(ctx, w.repo)
	present := slices.ContainsFunc(slices.Collect(maps.Values(workflows)), func(x github.Workflow) bool { return x.Path == copilotSetup })
	if present {
		present, err = w.gh.HasFile(ctx, w.repo, copilotSetup) // it may only have run on a branch
	}
	if err != nil && !github.Refused(err) {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) {
		w.saveNames(tx, workflows)
		tx.SaveSetup(err == nil && !present)
	})
}

// refreshWorkflowNames learns the names, if that of a run's workflow is unknown or a week old.
func (w worker) refreshWorkflowNames(ctx context.Context, run triage.Run) error {
	for range 2 { // a shared request may have been for another workflow, and left this one out
		var namedAt time.Time
		err := w.view(ctx, func(tx *store.Tx) { namedAt = tx.Workflow(run.WorkflowID).NamedAt })
		if err != nil || w.db.Now().Sub(namedAt) < listWorkflowsEvery {
			return err
		}
		if err := w.singleFlight(ctx, "workflows", func() error { return w.fetchWorkflowNames(ctx, run.WorkflowID) }); err != nil {
			return err
		}
	}
	return nil
}

func (w worker) fetchWorkflowNames(ctx context.Context, wanted int64) error {
	workflows, err := w.gh.Workflows(ctx, w.repo)
	if err != nil && !github.Refused(err) {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) {
		if _, listed := workflows[wanted]; !listed {
			workflows[wanted] = github.Workflow{Name: tx.Workflow(wanted).Name}
		}
		w.saveNames(tx, workflows)
	})
}

func (w worker) saveNames(tx *store.Tx, workflows map[int64]github.Workflow) {
	for id, listed := range workflows {
		workflow := tx.Workflow(id)
		workflow.Name, workflow.NamedAt = listed.Name, w.db.Now()
		tx.SaveWorkflow(workflow)
	}
}
