package pipeline

import (
	"context"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// findFailedReruns finds the green runs that were rerun to red after they left the first page. Nothing
// watches those, but they join the list of failed runs, which costs quota only when a failure changes it.
func (w worker) findFailedReruns(ctx context.Context, runsChanged bool) error {
	const whileQuiet = 5 * time.Minute // a conditional request still costs a point
	var all, failed store.Cursor
	err := w.view(ctx, func(tx *store.Tx) { all, failed = tx.Cursor(store.RunFeed), tx.Cursor(store.FailedRunFeed) })
	if due := runsChanged || w.db.Now().Sub(failed.Confirmed) >= whileQuiet; err != nil || all.Floor.IsZero() || !due {
		return err
	}
	page, err := w.gh.FailedRuns(github.WithAllowance(ctx, forReruns), w.repo, failed.ETag)
	if github.Limited(err) != nil {
		return nil // a later pass asks again
	} else if err != nil {
		return err
	}
	if failed.Confirmed = w.db.Now(); !page.Unchanged {
		failed.ETag = page.ETag
	}
	defer w.wakeLoop()
	return w.update(ctx, func(tx *store.Tx) {
		tx.SaveRuns(slices.DeleteFunc(page.Items, func(run triage.Run) bool {
			if run.Attempt == 1 {
				return true
			}
			_, known := tx.Run(run.ID) // the others are for the backfill, which keeps the history free of gaps
			return !known
		}))
		tx.SaveCursor(failed)
	})
}
