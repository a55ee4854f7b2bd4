package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// Scan makes one pass, and returns when no work is due. Whatever failed is in
// the error, also if it is backing off from earlier passes, and is tried again later.
func (p *Pipeline) Scan(ctx context.Context) error {
	l := newLoop(p)
	err := l.run(ctx, nil)
	if err == nil {
		l.warnIfBehind()
		p.repackIfGrown(ctx)
		err = l.addBackedOff(ctx)
	}
	return errors.Join(err, l.problems.err())
}

// repackIfGrown compacts the database once it has grown by half, which over time costs three
// writes of the file. A daemon leaves that to retention, as its comments would have to wait.
func (p *Pipeline) repackIfGrown(ctx context.Context) {
	const small = 1 << 20
	size, repacked, err := p.db.Size(ctx)
	if err == nil && size > max(repacked*3/2, small) {
		err = p.db.Repack(ctx)
	}
	if err != nil {
		p.opts.Log.Warn("the database could not be made smaller, and is left as it is", "error", err)
	}
}

// Serve makes a pass at once and at each tick, and works in between. It returns
// nil when the context ends, and an error only if it cannot go on.
func (p *Pipeline) Serve(ctx context.Context, ticks <-chan struct{}) error {
	p.serving.Store(true)
	if err := newLoop(p).run(ctx, ticks); ctx.Err() == nil {
		return err
	}
	return nil
}

// A loop hands due work to workers. Only its own goroutine touches it.
type loop struct {
	*Pipeline
	running  map[int64]store.Task
	results  chan result
	limited  map[ownerLane]bool // by a rate limit, until the next pass
	problems problems
	// unpolledSince is when a rate limit or an outage first stopped a repository's polls, while it does.
	unpolledSince map[int64]time.Time
	done          int
	shownAt       time.Time
	measuredAt    time.Time // of the backlog
	// nextBackfillClaim spaces out searches of a long backlog, which would delay fresh work.
	nextBackfillClaim time.Time
}

type ownerLane struct {
	lane  store.Lane
	owner string
}

type result struct {
	worker
	err error
}

func newLoop(p *Pipeline) *loop {
	return &loop{Pipeline: p, running: map[int64]store.Task{}, results: make(chan result, 64), unpolledSince: map[int64]time.Time{}}
}

func (l *loop) run(ctx context.Context, ticks <-chan struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		for range len(l.running) {
			<-l.results
		}
	}()
	err := l.db.Update(ctx, triage.Repo{}, func(tx *store.Tx) {
		// A killed process may have been set up for other repositories.
		tx.Forget(PollingLane)
		tx.Forget(EarlyLane)
	})
	if err == nil {
		err = l.beginPass(ctx)
	}
	for err == nil {
		if err = errors.Join(l.startDue(ctx), l.showProgress(ctx)); err != nil || len(l.running) == 0 && !l.serving.Load() {
			break
		}
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-l.queued:
		case <-ticks:
			err = l.beginPass(ctx)
		case r := <-l.results:
			err = l.collect(ctx, r)
			for err == nil && len(l.results) > 0 {
				err = l.collect(ctx, <-l.results)
			}
		}
	}
	return err
}

// wakeLoop tells the loop of new work, from a handler that will keep running.
func (p *Pipeline) wakeLoop() {
	select {
	case p.queued <- struct{}{}:
	default:
	}
}

// beginPass queues the polls. One that is still running is not started again,
// so passes never overlap on a repository.
func (l *loop) beginPass(ctx context.Context) error {
	if l.serving.Load() {
		l.warnIfBehind()
	}
	now := l.db.Now()
	if !now.After(l.passStart) {
		now = l.passStart.Add(1)
	}
	l.passStart, l.limited, l.problems = now, map[ownerLane]bool{}, problems{}
	l.modelDown.Store(false)
	l.count(func(s *Stats) { s.Passes++ })
	return l.db.Update(ctx, triage.Repo{}, func(tx *store.Tx) {
		for _, pattern := range l.opts.Repos {
			enqueue(tx, store.Task{Kind: store.Discover, Key: pattern, At: now})
		}
		if now.Sub(l.prunedAt) > time.Hour {
			l.prunedAt = now
			enqueue(tx, store.Task{Kind: store.Prune})
		}
	})
}

func (l *loop) startDue(ctx context.Context) error {
	repos := l.activeRepos()
	for _, lane := range lanes {
		var tasks []store.Task
		if err := l.db.View(ctx, triage.Repo{}, func(tx *store.Tx) { tasks = l.claim(tx, lane, repos) }); err != nil {
			return err
		}
		for _, t := range tasks {
			l.running[t.ID] = t
			w, passStart := worker{Pipeline: l.Pipeline, repo: repos[t.RepoID], task: t}, l.passStart
			go func() { l.results <- result{w, w.runTask(ctx, passStart)} }()
		}
	}
	return nil
}

// claim picks the tasks for a lane's free workers.
func (l *loop) claim(tx *store.Tx, lane lane, repos map[int64]triage.Repo) (tasks []store.Task) {
	busy, free := l.workersOf(lane)
	if free == 0 || !tx.AnyDueIn(lane.Lane, l.passStart) { // as is usual, and far cheaper to learn than by a search
		return nil
	}
	if asked := time.Now(); lane.Lane == BackfillLane {
		if free < lane.workers && asked.Before(l.nextBackfillClaim) {
			return nil
		}
		defer func() { l.nextBackfillClaim = time.Now().Add(4 * time.Since(asked)) }()
	}
	prerequisites, running := newPrerequisites(tx, l.passStart), slices.Collect(maps.Keys(l.running))
	paging := prerequisites.reposStillPaging(lane.Lane)
	// Once a repository has its share, the search starts again without it.
	for again := true; again; {
		again = false
		claim := store.Claim{Lane: lane.Lane, PassStart: l.passStart, Running: running}
		for id, repo := range repos {
			if busy[id] < lane.perRepo && !paging[id] && !l.limited[ownerLane{lane.Lane, repo.Owner()}] {
				claim.Repos = append(claim.Repos, id)
			}
		}
		for t := range tx.Due(claim) {
			if prerequisites.waits(t) {
				continue
			}
			tasks, running = append(tasks, t), append(running, t.ID)
			if busy[t.RepoID]++; len(tasks) == free || busy[t.RepoID] == lane.perRepo {
				again = len(tasks) < free
				break
			}
		}
	}
	return tasks
}

// workersOf counts a lane's busy workers by repository, and its free ones.
func (l *loop) workersOf(lane lane) (busy map[int64]int, free int) {
	busy, free = map[int64]int{}, lane.workers
	for _, t := range l.running {
		if t.Lane == lane.Lane {
			busy[t.RepoID]++
			free--
		}
	}
	return busy, free
}

// collect handles a task's result. It returns an error only if no work can go on.
func (l *loop) collect(ctx context.Context, r result) error {
	delete(l.running, r.task.ID)
	l.done++
	limit := github.Limited(r.err)
	if r.task.Kind == store.Poll {
		l.notePoll(r.repo.ID, r.err != nil && !github.Refused(r.err))
	}
	unauthorized := errors.Is(r.err, github.ErrUnauthorized)
	switch {
	case r.err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(r.err, store.ErrFault), unauthorized && l.Stats().LastPoll.IsZero():
		return r.err
	case nextTry(r.task, r.err, l.passStart).action == suspend:
		l.limited[ownerLane{r.task.Lane, r.repo.Owner()}] = true
	}
	l.count(func(s *Stats) { s.Errors++ })
	problem := fmt.Errorf("%s: %w", r.subject(), r.err)
	if limit != nil {
		problem = limit
	}
	if l.problems.add(problem) && l.serving.Load() {
		l.opts.Log.Warn("work failed, and will be tried again", "work", r.task.Kind, "error", problem)
	}
	return nil
}
