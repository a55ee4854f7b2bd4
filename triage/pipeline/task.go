package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
	"whyred/triage/panics"
)

// runTask runs a task, and deletes or postpones its row.
func (w worker) runTask(ctx context.Context, passStart time.Time) error {
	allowance := w.allowance()
	allowance.Reserve = max(allowance.Reserve, w.opts.Reserve)
	ctx = github.WithAllowance(ctx, allowance)
	err := w.handle(ctx)
	// After a short rate limit, try once more. The handler starts afresh, so it checks before it repeats a write.
	if limit := github.Limited(err); limit != nil && time.Until(limit.Until) <= github.LongestPause {
		err = w.handle(ctx)
	}
	if ctx.Err() != nil || errors.Is(err, store.ErrFault) {
		return errors.Join(err, ctx.Err())
	}
	switch next := nextTry(w.task, err, passStart); next.action {
	case drop:
		return errors.Join(reportable(err), w.db.Finish(ctx, w.task))
	case postpone:
		return errors.Join(reportable(err), w.db.Postpone(ctx, next.task, next.after))
	default:
		return err
	}
}

// inParallel calls do for each item, at most limit at a time, and returns the first error.
func inParallel[T any](limit int, items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(func() (err error) {
			defer panics.Recover(&err)
			return do(item)
		})
	}
	return group.Wait()
}

func (w worker) handle(ctx context.Context) (err error) {
	defer panics.Recover(&err)
	const deadline = 15 * time.Minute // for a log that trickles for ever
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	switch t := w.task; t.Kind {
	case store.Discover:
		return w.discover(ctx, t.Key)
	case store.Poll:
		return w.poll(ctx)
	case store.History:
		return w.history(ctx, store.Feed(t.Key))
	case store.Look:
		return w.lookEarly(ctx, t.Key)
	case store.Jobs:
		return w.queueFailedJobs(ctx, t.Number())
	case store.Decide:
		return w.decide(ctx, t.Number())
	case store.Follow:
		return w.follow(ctx, t.Number())
	case store.Publish:
		return w.publish(ctx, t.PR)
	case store.Recheck:
		return w.update(ctx, func(tx *store.Tx) { tx.MarkCommentStale(t.PR) })
	case store.Explain:
		return w.explainInComment(ctx, t.PR, t.Number())
	case store.Guesses:
		return w.askAboutNextGuess(ctx)
	case store.Owners:
		return w.fetchOwners(ctx)
	case store.Setup:
		return w.checkCopilotSetup(ctx)
	case store.Prune:
		return w.prune(ctx)
	default:
		return fmt.Errorf("no handler for %q work", t.Kind)
	}
}

func (w worker) prune(ctx context.Context) error {
	if err := w.update(ctx, func(tx *store.Tx) { tx.ForgetPages(w.db.Now().Add(-2 * triage.FreshFor)) }); err != nil {
		return err
	}
	err := w.db.Prune(ctx, w.db.Now().Add(-w.opts.Retention))
	if errors.Is(err, store.ErrPastInUse) {
		return errNextPass
	}
	return err
}

// subject names a task's object in an error.
func (w worker) subject() string {
	switch {
	case w.task.Kind == store.Discover:
		return w.task.Key
	case w.task.PR != 0:
		return fmt.Sprintf("%s#%d", w.repo.Name, w.task.PR)
	}
	return w.repo.Name
}
