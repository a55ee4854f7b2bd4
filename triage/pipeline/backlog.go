package pipeline

import (
	"context"
	"maps"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
)

// LateAfter is the wait from which whyred says that it is behind.
const LateAfter = 5 * time.Minute

// A Backlog is the work that waits.
type Backlog struct {
	// Queued counts the work that is due, and Past the part of it that fills in history.
	Queued, Past int
	// Behind is the longest that any of the rest has waited for a worker or for quota.
	Behind time.Duration
}

// MeasureBacklog sums up the work that some repositories have due at a time.
func MeasureBacklog(tx *store.Tx, repos []int64, dueAt, now time.Time) (b Backlog) {
	for _, q := range tx.Queues(repos, dueAt) {
		switch b.Queued += q.Tasks; {
		case isBackfill(q.Lane):
			b.Past += q.Tasks
		case q.Lane != ModelLane && !q.Since.IsZero():
			b.Behind = max(b.Behind, now.Sub(q.Since).Truncate(time.Second))
		}
	}
	return b
}

const progressEvery = 200 * time.Millisecond

// measureEvery spaces out measurements of the backlog by its length. Each reads
// every task, so their share of the CPU is then the same however many there are.
func measureEvery(last Backlog) time.Duration {
	const perTask = 200 * time.Microsecond
	return max(progressEvery, time.Duration(last.Queued)*perTask)
}

// showProgress keeps the backlog in Stats current, exactly so once nothing runs.
func (l *loop) showProgress(ctx context.Context) (err error) {
	idle := len(l.running) == 0
	if !idle && time.Since(l.shownAt) < progressEvery {
		return nil
	}
	l.shownAt = time.Now()
	if idle || time.Since(l.measuredAt) >= measureEvery(l.Stats().Backlog) {
		l.measuredAt, err = l.shownAt, l.measureBacklog(ctx)
	}
	if l.opts.Progress != nil {
		l.opts.Progress(l.done, l.Stats().Queued)
	}
	return err
}

func (l *loop) measureBacklog(ctx context.Context) error {
	var b Backlog
	repos := slices.Collect(maps.Keys(l.activeRepos()))
	err := l.db.View(ctx, triage.Repo{}, func(tx *store.Tx) { b = MeasureBacklog(tx, repos, l.passStart, l.db.Now()) })
	for _, id := range repos {
		if since, stopped := l.unpolledSince[id]; stopped {
			b.Behind = max(b.Behind, l.db.Now().Sub(since).Truncate(time.Second))
		}
	}
	l.count(func(s *Stats) {
		s.Backlog, s.CaughtUp = b, b.Queued == 0 && len(l.running) == 0 && !s.LastPoll.IsZero()
	})
	return err
}

// notePoll counts the time without polls as time behind, since failures wait unseen.
func (l *loop) notePoll(repoID int64, failed bool) {
	if !failed {
		delete(l.unpolledSince, repoID)
	} else if l.unpolledSince[repoID].IsZero() {
		l.unpolledSince[repoID] = l.db.Now()
	}
}

// warnIfBehind is for the start of a daemon's pass, and the end of a scan, which should leave nothing.
func (l *loop) warnIfBehind() {
	if s := l.Stats(); s.Behind >= LateAfter || s.Queued > 0 && !l.serving.Load() {
		l.opts.Log.Warn("behind: work is waiting", "by", s.Behind, "fresh_tasks", s.Queued-s.Past, "past_tasks", s.Past)
	}
}
