package pipeline

import (
	"context"

	"whyred/store"
	"whyred/triage/github"
)

// Copilot's set-up file matters only where an agent would have work, so a repository
// with no good fit never asks for it. The list of workflows can leave the file out.
const copilotSetup = ".github/workflows/copilot-setup-steps.yml"

func (w worker) isSetupCheckDue(tx *store.Tx) bool {
	return w.db.Now().Sub(tx.SetupCheckedAt()) >= checkWorkflowsEvery
}

func (w worker) queueSetupCheck(tx *store.Tx) {
	if w.isSetupCheckDue(tx) {
		enqueue(tx, store.Task{Kind: store.Setup, At: w.db.Now()})
	}
}

func (w worker) checkCopilotSetup(ctx context.Context) error {
	var due bool
	if err := w.view(ctx, func(tx *store.Tx) { due = w.isSetupCheckDue(tx) }); err != nil || !due {
		return err
	}
	present, err := w.gh.HasFile(ctx, w.repo, copilotSetup)
	if github.Limited(err) != nil { // a scan has done its work without it
		return errNextPass
	} else if err != nil && !github.Refused(err) {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) { tx.SaveSetup(err == nil && !present) })
}
