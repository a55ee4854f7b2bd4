package pipeline

import (
	"context"
	"slices"
	"time"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
	"whyred/triage/outcome"
	"whyred/triage/verdict"
)

// replicaLag is the pause before asking again about an absence that would be
// stored for good: one of GitHub's replicas can be behind the others.
const replicaLag = 500 * time.Millisecond

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// fetch gets and stores a fact.
func (w worker) fetch(ctx context.Context, need triage.Need) error {
	return w.singleFlight(ctx, need, func() error {
		switch need.Kind {
		case triage.NeedJobs:
			return w.fetchJobs(ctx, need.ID)
		case triage.NeedUnopenedRun:
			return w.openSupersededRun(ctx, need.ID)
		case triage.NeedReading:
			return w.fetchReading(ctx, need.ID)
		case triage.NeedPull:
			return w.fetchPull(ctx, int(need.ID))
		case triage.NeedPullOfRun:
			return w.fetchPullOfRun(ctx, need.ID)
		case triage.NeedAncestors:
			return w.fetchAncestors(ctx, need.SHA)
		case triage.NeedRunsOfCommit:
			return w.fetchRunsOfCommit(ctx, need.SHA)
		default:
			_, err := w.fetchChange(ctx, need.Range)
			return err
		}
	})
}

func (w worker) fetchPull(ctx context.Context, number int) error {
	pull, err := w.gh.Pull(ctx, w.repo, number)
	if github.Absent(err) {
		return errNotReady
	} else if err != nil {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) { tx.SavePulls([]triage.Pull{pull}) })
}

func (w worker) fetchPullOfRun(ctx context.Context, runID int64) error {
	var run triage.Run
	if err := w.view(ctx, func(tx *store.Tx) { run, _ = tx.Run(runID) }); err != nil {
		return err
	}
	var pulls []triage.Pull
	if run.PR == 0 && run.HeadOwner != "" && !w.repo.NoPulls {
		var err error
		if pulls, err = w.gh.PullsFrom(ctx, w.repo, run); err != nil {
			return err
		}
	}
	if err := w.update(ctx, func(tx *store.Tx) {
		tx.SavePulls(pulls)
		tx.MarkPullSought(runID)
	}); err != nil {
		return err
	}
	return w.assignPull(ctx, runID)
}

func (w worker) fetchRunsOfCommit(ctx context.Context, sha string) error {
	runs, search, err := w.gh.RunsOfCommit(ctx, w.repo, sha)
	if err != nil {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) {
		tx.SaveRuns(runs)
		tx.MarkSearched(sha, search)
	})
}

// fetchChange returns nothing for a change that is stored already.
func (w worker) fetchChange(ctx context.Context, r triage.Range) (none triage.Change, _ error) {
	var pull triage.Pull
	var known bool
	if err := w.view(ctx, func(tx *store.Tx) {
		_, known = tx.Change(r)
		pull, _ = tx.Pull(r.OwnOf)
	}); err != nil || known {
		return none, err
	}
	change, err := w.gh.Compare(ctx, w.repo, r.From, r.To)
	if github.Absent(err) {
		pause(ctx, replicaLag)
		change, err = w.gh.Compare(ctx, w.repo, r.From, r.To)
	}
	if err == nil && r.OwnOf != 0 && (change.TookInBase || change.Rewritten) {
		change, err = w.withoutBase(ctx, change, r, pull)
	}
	if github.Absent(err) { // lost in a force-push
		change = triage.Change{Partial: true, Rewritten: true}
	} else if err != nil {
		return none, err
	}
	change.Files = outcome.FindWeakenings(change)
	lines := verdict.ChangedLines(change, w.opts.Redactor.Text)
	return change, w.update(ctx, func(tx *store.Tx) { tx.SaveChange(r, change, lines) })
}

// withoutBase keeps the author's part of a range that merged or was rebased on
// the base: the difference between the pull request's diffs at its two ends.
func (w worker) withoutBase(ctx context.Context, whole triage.Change, r triage.Range, pull triage.Pull) (_ triage.Change, err error) {
	// The stored base may be older than the one taken in, whose changes would pass for the author's.
	if pull.Open() && pull.HeadSHA != r.To {
		if pull, err = w.gh.Pull(ctx, w.repo, r.OwnOf); err != nil {
			return whole, err
		}
	}
	after, err := w.gh.Compare(ctx, w.repo, pull.BaseSHA, r.To)
	if err != nil {
		return whole, err
	}
	if outcome.OnlyTookInBase(whole, after) {
		// The merge may still have dropped an edit of the author's, which matters only to a failure of their own.
		if inherited, err := w.onlyInheritedFailures(ctx, r.OwnOf); err != nil || inherited {
			return triage.Change{TookInBase: true}, err
		}
	}
	before, err := w.gh.Compare(ctx, w.repo, pull.BaseSHA, r.From)
	if err != nil {
		return whole, err
	}
	own := outcome.OwnChange(before, after)
	own.Rewritten, own.TookInBase = whole.Rewritten, whole.TookInBase
	if !whole.Rewritten && !whole.Partial { // a file can leave the diff because the base absorbed it
		own.Files = slices.DeleteFunc(own.Files, func(f triage.FileChange) bool { return !whole.Touches(f.Path) })
	}
	return own, nil
}

func (w worker) onlyInheritedFailures(ctx context.Context, pr int) (bool, error) {
	var cases []triage.Case
	err := w.view(ctx, func(tx *store.Tx) { cases = tx.CasesOfPull(pr) })
	return !slices.ContainsFunc(cases, func(c triage.Case) bool { return c.Verdict.Class != rules.BaseAlreadyRed }), err
}
