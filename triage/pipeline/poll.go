package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// feeds lists the feeds in the order of fetching. Runs come first, so that the pull requests
// and commands are at least as recent as any run. They are saved in reverse.
func (w worker) feeds() []store.Feed {
	if w.repo.NoPulls {
		return []store.Feed{store.RunFeed}
	}
	return []store.Feed{store.RunFeed, store.PullFeed, store.CommentFeed}
}

// feed returns a feed by name. unfinished holds the creation times of the runs that have not ended.
func (w worker) feed(name store.Feed, unfinished map[int64]time.Time) feed {
	switch name {
	case store.RunFeed:
		return list[triage.Run]{w, name, w.gh.Runs, (*store.Tx).SaveRuns, func(r triage.Run) time.Time { return r.CreatedAt },
			unfinished, func(r triage.Run) int64 { return r.ID }}
	case store.PullFeed:
		return list[triage.Pull]{w, name, w.gh.Pulls, (*store.Tx).SavePulls, func(p triage.Pull) time.Time { return p.UpdatedAt }, nil, nil}
	default:
		return list[triage.Comment]{w, name, w.gh.Comments, w.saveComments, func(c triage.Comment) time.Time { return c.UpdatedAt }, nil, nil}
	}
}

// poll brings a repository's feeds up to date, then looks at the runs it watches.
func (w worker) poll(ctx context.Context) error {
	w.task.Lane = FreshLane // the work that a poll finds is fresh
	found, failed := w.readFeeds(ctx)
	if len(found) == 0 {
		return failed
	}
	changed := slices.ContainsFunc(found, func(n feedUpdate) bool { return n.changed })
	var due []store.Watch
	if err := w.update(ctx, func(tx *store.Tx) {
		now := w.db.Now()
		tx.WidenScanWindow(store.ScanWindow{Verdicts: now.Add(-w.opts.Lookback), Flakes: now.Add(-w.opts.FlakyWindow)})
		for _, n := range slices.Backward(found) {
			n.save(tx)
		}
		for _, name := range w.feeds() {
			w.queueHistory(tx, name)
		}
		if changed { // a quiet repository spends nothing
			w.refreshOwners(tx)
			if !tx.SetupCheckedAt().IsZero() {
				w.queueSetupCheck(tx)
			}
		}
		tx.MarkScanned()
		tx.NoteModel(w.model != nil, w.db.Now().Add(-triage.FreshFor))
		tx.NoteRules(w.engine.Version())
		due = w.planWatches(tx, found[0])
	}); err != nil {
		return err
	}
	w.wakeLoop()
	if failed == nil {
		w.count(func(s *Stats) { s.LastPoll = w.db.Now() })
	}
	return cmp.Or(failed, w.watch(ctx, due), w.findFailedReruns(ctx, found[0].changed))
}

// readFeeds returns each feed's update, the runs' first. It returns none if the runs or the pull
// requests could not be read. After a redirect or a 404 it refreshes the worker's repository.
func (w *worker) readFeeds(ctx context.Context) (found []feedUpdate, failed error) {
	unfinished, err := w.unfinishedRuns(ctx)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(w.feeds()); i++ {
		name := w.feeds()[i]
		n, err := w.feed(name, unfinished).fetchNew(ctx)
		if n.moved || name == store.PullFeed && errors.Is(err, github.ErrNotFound) {
			if failed = w.refreshRepo(ctx); err != nil && w.repo.NoPulls {
				break
			}
		}
		switch {
		case err == nil:
			found = append(found, n)
		case name == store.RunFeed || name == store.PullFeed && !github.Refused(err):
			return nil, err
		default:
			failed = cmp.Or(failed, err)
		}
	}
	return found, failed
}

// history fills in a page of a feed's past.
func (w worker) history(ctx context.Context, name store.Feed) error {
	if !slices.Contains(w.feeds(), name) {
		return nil
	}
	save, err := w.feed(name, nil).fetchPast(ctx)
	if err != nil {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) {
		save(tx)
		if !w.queueHistory(tx, name) {
			// Pages shift when runs are deleted, so a later backfill overlaps this one.
			cursor := tx.Cursor(name)
			cursor.NextPage--
			tx.SaveCursor(cursor)
		}
	})
}

func (w worker) queueHistory(tx *store.Tx, name store.Feed) bool {
	oldest, since := tx.Cursor(name).Oldest, tx.ScanWindow().Verdicts
	if name == store.RunFeed {
		since = tx.ScanWindow().Flakes
	}
	unfinished := !oldest.IsZero() && !oldest.Before(since)
	if unfinished {
		enqueue(tx, store.Task{Kind: store.History, Key: string(name), At: oldest})
	}
	return unfinished
}
