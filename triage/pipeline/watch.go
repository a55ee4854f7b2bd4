package pipeline

import (
	"context"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// A run keeps its place in the list when it ends or is rerun, so a poll misses
// that once the run has left the pages which it reads, or has been deleted.

func (w worker) watches(tx *store.Tx) []store.Watch {
	since := w.db.Now().Add(-store.RerunWindow)
	if first := tx.ScanWindow().Verdicts; first.After(since) {
		since = first
	}
	return tx.Watches(since)
}

// unfinishedRuns returns when each was created, by id.
func (w worker) unfinishedRuns(ctx context.Context) (map[int64]time.Time, error) {
	times := map[int64]time.Time{}
	err := w.view(ctx, func(tx *store.Tx) {
		for _, watch := range w.watches(tx) {
			if watch.Conclusion == triage.Unfinished {
				times[watch.ID] = watch.CreatedAt
			}
		}
	})
	return times, err
}

// planWatches follows a poll of the runs. It queues the early looks, stops
// watching the runs that no longer matter, and returns those to fetch by id.
func (w worker) planWatches(tx *store.Tx, poll feedUpdate) []store.Watch {
	now, firstPage := w.db.Now(), tx.Cursor(store.RunFeed).Floor
	for _, id := range poll.dropped { // noted in the database, since only a changed page shows that a run has gone
		tx.MarkUnlisted(id)
	}
	var unseen []store.Watch
	var running []watchedRun
	for _, watch := range w.watches(tx) {
		x := watchedRun{Watch: watch, seen: watch.CreatedAt.After(poll.floor) && !watch.CheckedAt.IsZero()}
		if watch.PR != 0 {
			x.pull, _ = tx.Pull(watch.PR)
		}
		if watch.Conclusion == triage.Unfinished {
			running = append(running, x)
		}
		switch {
		case !worthWatching(x):
			tx.StopWatching(watch.ID)
		// A red run is fetched once even if listed, for the ETag that makes later passes free.
		case !x.seen || watch.ETag == "" && watch.Conclusion != triage.Unfinished && !watch.CreatedAt.After(firstPage):
			unseen = append(unseen, watch)
		}
	}
	for _, run := range worthEarlyLooks(running, w.repo, now) {
		queueEarlyLook(tx, run)
	}
	return dueWatches(unseen, now)
}

// watch fetches runs by id.
func (w worker) watch(ctx context.Context, due []store.Watch) error {
	return inParallel(4, due, func(watch store.Watch) error {
		allowance := allowanceOfWatch(watch, w.db.Now())
		page, err := w.gh.Run(github.WithAllowance(ctx, allowance), w.repo, watch.ID, watch.ETag)
		if github.Absent(err) && watch.Conclusion == triage.Unfinished {
			pause(ctx, replicaLag)
			page, err = w.gh.Run(github.WithAllowance(ctx, allowance), w.repo, watch.ID, watch.ETag)
		}
		defer w.wakeLoop()
		switch {
		case github.Limited(err) != nil && allowance != forPolls:
			return nil // it stays due
		case github.Absent(err):
			return w.update(ctx, func(tx *store.Tx) { closeDeletedRun(tx, watch.ID) })
		case err != nil:
			return err
		}
		return w.update(ctx, func(tx *store.Tx) {
			tx.SaveRuns(page.Items)
			tx.MarkChecked(watch.ID, page.ETag)
		})
	})
}

// closeDeletedRun stops watching a run. One that had not been seen to end counts as cancelled, so that nothing waits for it.
func closeDeletedRun(tx *store.Tx, runID int64) {
	if run, ok := tx.Run(runID); ok && run.Conclusion == triage.Unfinished {
		run.Conclusion = triage.Cancelled
		ended := slices.DeleteFunc(tx.Jobs(runID), func(j triage.Job) bool { return j.Conclusion == triage.Unfinished })
		tx.SaveRuns([]triage.Run{run})
		tx.SaveJobs(run, withPlaceholder(run, ended))
	}
	tx.StopWatching(runID)
}
