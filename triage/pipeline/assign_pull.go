package pipeline

import (
	"context"
	"errors"
	"slices"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// assignPull decides which pull request a run belongs to, when its branch has pull requests
// into several bases. GitHub does not say, but the checkout in any job's log names the base.
func (w worker) assignPull(ctx context.Context, runID int64) error {
	var run triage.Run
	var candidates []triage.Pull
	var jobs []triage.Job
	if err := w.view(ctx, func(tx *store.Tx) {
		run, _ = tx.Run(runID)
		if candidates = tx.AmbiguousPulls(run); len(candidates) > 0 {
			jobs = tx.Jobs(runID)
		}
	}); err != nil || len(candidates) == 0 {
		return err
	}
	base, err := w.testedBase(ctx, run, jobs)
	if err != nil || base == "" {
		return err
	}
	pr, err := w.pullWithNearestBase(ctx, base, candidates)
	if err != nil || pr == 0 {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) { tx.AssignRun(runID, pr) })
}

// assignRepeatedRuns looks for other pull requests from the same branch if a workflow
// ran twice on one commit, and assigns each run to the right one.
func (w worker) assignRepeatedRuns(ctx context.Context, runs []triage.Run) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r triage.Run) bool { return r.Event != triage.PullRequest || r.HeadOwner == "" })
	repeated := slices.IndexFunc(runs, func(r triage.Run) bool {
		return slices.ContainsFunc(runs, func(other triage.Run) bool { return other.ID != r.ID && other.WorkflowID == r.WorkflowID })
	})
	if repeated < 0 {
		return nil
	}
	pulls, err := w.gh.PullsFrom(ctx, w.repo, runs[repeated])
	if err != nil || len(triage.AmbiguousPulls(runs[repeated], pulls)) == 0 {
		return err
	}
	if err := w.update(ctx, func(tx *store.Tx) { tx.SavePulls(pulls) }); err != nil {
		return err
	}
	for _, run := range runs {
		if err := errors.Join(reportable(w.fetchJobs(ctx, run.ID)), w.assignPull(ctx, run.ID)); err != nil {
			return err
		}
	}
	return nil
}

// testedBase reads a few logs for the base that a run merged into. It is empty if none says.
func (w worker) testedBase(ctx context.Context, run triage.Run, jobs []triage.Job) (string, error) {
	const maxLogs = 3
	jobs = slices.DeleteFunc(jobs, func(j triage.Job) bool {
		return j.IsPlaceholder() || j.Copy || j.Conclusion != triage.Success && j.Conclusion != triage.Failure
	})
	for _, job := range jobs[:min(len(jobs), maxLogs)] {
		finding, err := w.readLog(ctx, job)
		if err != nil && !github.Absent(err) && !errors.Is(err, rules.ErrTooLarge) {
			return "", err
		}
		if finding.Checkout.Head == run.HeadSHA {
			return finding.Checkout.Base, nil
		}
	}
	return "", nil
}

// pullWithNearestBase returns the pull request whose base is nearest to a commit, or 0.
func (w worker) pullWithNearestBase(ctx context.Context, sha string, candidates []triage.Pull) (int, error) {
	if i := slices.IndexFunc(candidates, func(p triage.Pull) bool { return p.BaseSHA == sha }); i >= 0 {
		return candidates[i].Number, nil
	}
	best, shortest := 0, 0
	for _, pull := range candidates {
		distance, related, err := w.distance(ctx, sha, pull.BaseSHA)
		if err != nil {
			return 0, err
		}
		if related && (best == 0 || distance < shortest) {
			best, shortest = pull.Number, distance
		}
	}
	return best, nil
}

// distance counts the commits between two, if one descends from the other. The base
// that GitHub reports for a pull request can be older or newer than what a run tested.
func (w worker) distance(ctx context.Context, a, b string) (commits int, related bool, err error) {
	for _, r := range []triage.Range{{From: a, To: b}, {From: b, To: a}} {
		if _, err := w.fetchChange(ctx, r); err != nil {
			return 0, false, err
		}
		var change triage.Change
		if err := w.view(ctx, func(tx *store.Tx) { change, _ = tx.Change(r) }); err != nil || !change.Rewritten {
			return change.Commits, err == nil, err
		}
	}
	return 0, false, nil
}
