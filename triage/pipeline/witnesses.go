package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
)

// An investigation has no stored history, so it reads the few other runs that could change its verdicts.

const (
	maxRerunsRead     = 30
	maxOtherPullsRead = 10
)

// fetchWitnesses reads the runs around some failures. whole is false if a blip may have been missed.
func (w worker) fetchWitnesses(ctx context.Context, cases []triage.Case) (whole bool, failed error) {
	byWorkflow := map[int64][]triage.Case{}
	for _, c := range cases {
		if c.Verdict.Class == rules.Code || c.Verdict.Class == rules.BaseAlreadyRed || c.Verdict.Whose.Blames() {
			byWorkflow[c.Run.WorkflowID] = append(byWorkflow[c.Run.WorkflowID], c)
		}
	}
	whole = true
	for _, alike := range byWorkflow {
		all, err := w.fetchWitnessesInWorkflow(ctx, alike)
		if whole, failed = whole && all && err == nil, errors.Join(failed, err); mustStop(ctx, err) {
			break
		}
	}
	return whole, failed
}

// fetchWitnessesInWorkflow reads the nearest reruns, which can prove a test flaky,
// and the nearest failures of other pull requests, which can share a cause.
func (w worker) fetchWitnessesInWorkflow(ctx context.Context, cases []triage.Case) (whole bool, _ error) {
	own := cases[0].Run
	runs, whole, err := w.runsAround(ctx, own)
	if err != nil {
		return false, err
	}
	mayFlake, mayShare := map[string]bool{}, map[string]bool{}
	for _, c := range cases {
		w.witnessFor = append(w.witnessFor, c.Verdict.CauseKey)
		if check := triage.CheckName(c.Job.Name); !c.Verdict.Whose.Excuses() {
			if slices.ContainsFunc(c.Verdict.Failures, func(f rules.Failure) bool { return f.Test != "" }) {
				mayFlake[check] = true
			}
			if c.Run.PR != 0 && c.Verdict.Kind != rules.Policy {
				mayShare[check] = true
			}
		}
	}
	reruns := slices.DeleteFunc(slices.Clone(runs), func(r triage.Run) bool { return !r.MayShowBlip(w.repo.DefaultBranch) })
	if err := w.readChecks(ctx, reruns[:min(len(reruns), maxRerunsRead)], mayFlake); err != nil {
		return false, err
	}
	return whole && len(reruns) <= maxRerunsRead, w.readChecks(ctx, otherRedPulls(runs, own), mayShare)
}

const sharedWithin = 24 * time.Hour

// runsAround stores a workflow's runs within the flaky window of one, and returns them nearest first.
func (w worker) runsAround(ctx context.Context, own triage.Run) (runs []triage.Run, whole bool, err error) {
	at := own.StartedAt
	runs, whole, err = w.gh.RunsBetween(ctx, w.repo, own.WorkflowID, at.Add(-w.opts.FlakyWindow), at.Add(w.opts.FlakyWindow))
	if err == nil && !whole && runs[len(runs)-1].CreatedAt.After(at) { // the list ended before it got back to the failure
		runs, _, err = w.gh.RunsBetween(ctx, w.repo, own.WorkflowID, at.Add(-w.opts.FlakyWindow), at.Add(sharedWithin))
	}
	if err != nil {
		return nil, false, err
	}
	slices.SortStableFunc(runs, func(a, b triage.Run) int { return cmp.Compare(a.StartedAt.Sub(at).Abs(), b.StartedAt.Sub(at).Abs()) })
	return runs, whole, w.update(ctx, func(tx *store.Tx) { tx.SaveRuns(runs) })
}

// otherRedPulls keeps the first failed run of a few other branches' pull requests, within a day of one.
func otherRedPulls(runs []triage.Run, own triage.Run) []triage.Run {
	branchOf := func(r triage.Run) string { return r.HeadOwner + ":" + r.Branch }
	seen := map[string]bool{branchOf(own): true}
	var found []triage.Run
	for _, r := range runs {
		near := r.StartedAt.Sub(own.StartedAt).Abs() <= sharedWithin
		if near && r.Event.OfPull() && r.Conclusion == triage.Failure && !seen[branchOf(r)] && len(found) < maxOtherPullsRead {
			found, seen[branchOf(r)] = append(found, r), true
		}
	}
	return found
}

// readChecks decides on the runs' failed jobs that belong to some checks.
func (w worker) readChecks(ctx context.Context, runs []triage.Run, checks map[string]bool) error {
	if len(checks) == 0 {
		return nil
	}
	return inParallel(8, runs, func(run triage.Run) error {
		var jobs []triage.Job
		if err := reportable(w.fetchJobs(ctx, run.ID)); err != nil {
			return err
		}
		if err := w.view(ctx, func(tx *store.Tx) { jobs = w.jobsToDecide(tx, run.ID) }); err != nil {
			return err
		}
		jobs = slices.DeleteFunc(jobs, func(j triage.Job) bool { return !j.Conclusion.Failed() || !checks[triage.CheckName(j.Name)] })
		_, err := w.decideAll(ctx, jobs)
		return err
	})
}
