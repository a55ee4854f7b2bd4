package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/prstate"
)

// An Investigation is a target's verdicts, and what they leave open.
type Investigation struct {
	HeadSHA   string
	Cases     []triage.Case
	Unsettled triage.Unsettled
	// OnlyModelFailed means that an error left the verdicts whole, but for the model's part.
	OnlyModelFailed bool
}

// Investigate decides on a target's failed jobs, fetching only the history that
// bears on them. It posts nothing, and is meant for a throw-away database. With
// an error, the cases are those that could be had, and none is wrongly excused.
func (p *Pipeline) Investigate(ctx context.Context, target Target) (Investigation, error) {
	p.noLoop = true
	w := worker{Pipeline: p, task: store.Task{Lane: FreshLane, Tries: staleListTries}} // there is no later try
	repos, err := w.resolve(ctx, target.Repo)
	if err != nil {
		return Investigation{}, fmt.Errorf("%s: %w", target.Repo, err)
	}
	w.repo = repos[0]
	runs, search, err := w.targetRuns(ctx, &target)
	if err != nil {
		return Investigation{}, err
	}
	jobs, err := w.targetJobs(ctx, target, runs)
	if err != nil {
		return Investigation{}, err
	}
	cases, failed := w.diagnose(ctx, jobs)
	cases, modelFailed := w.explainCases(ctx, cases)
	prstate.Sort(cases)
	unsettled, err := w.unsettled(ctx, target, runs, cases)
	if len(cases) == 0 && target.RunID == 0 && target.JobID == 0 && search != triage.Exhaustive {
		unsettled.Incomplete = true
	}
	failed = errors.Join(failed, err)
	found := Investigation{Cases: cases, Unsettled: unsettled, HeadSHA: target.Commit, OnlyModelFailed: failed == nil && modelFailed != nil}
	return found, errors.Join(failed, modelFailed)
}

func (w worker) diagnose(ctx context.Context, jobs []triage.Job) ([]triage.Case, error) {
	cases, failed := w.decideAll(ctx, jobs)
	if mustStop(ctx, failed) || len(cases) == 0 {
		return cases, failed
	}
	whole, failed := w.fetchWitnesses(ctx, cases)
	cases, err := w.decideAll(ctx, jobs)
	for i, c := range cases {
		if v := &cases[i].Verdict; !whole && v.Whose == triage.Yours && blamesOnlyTests(c) {
			v.Whose = triage.ProbablyYours
			v.Reasons = append(v.Reasons, triage.Reason{Text: "Only part of the check's history was read, so it may yet be a known flake."})
		}
	}
	return cases, errors.Join(failed, err)
}

func (w worker) targetJobs(ctx context.Context, target Target, runs []triage.Run) ([]triage.Job, error) {
	var found []triage.Job
	for _, run := range runs {
		if !run.MayHoldFailure() && run.Conclusion != triage.Unfinished && target.JobID == 0 {
			continue
		}
		if err := w.listJobs(ctx, run); err != nil {
			return nil, err
		}
		if err := w.markStoppedJobs(ctx, run.ID); mustStop(ctx, err) { // after any other, each job is asked about
			return nil, err
		}
		if err := w.view(ctx, func(tx *store.Tx) { found = append(found, target.pick(tx.Jobs(run.ID))...) }); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(found, func(j triage.Job) bool { return !j.Conclusion.FailedOrCancelled() || j.Stopped }), nil
}

// targetRuns stores the runs of the target's commit, and returns those it names:
// for a pull request or a branch, the latest of each workflow. It fills in the commit.
func (w worker) targetRuns(ctx context.Context, target *Target) (runs []triage.Run, search triage.Search, err error) {
	if target.RunID != 0 || target.JobID != 0 {
		run, err := w.fetchTargetRun(ctx, *target)
		if target.Commit = run.HeadSHA; err == nil {
			err = w.fetchRunsOfCommit(ctx, run.HeadSHA)
		}
		return []triage.Run{run}, triage.Exhaustive, err
	}
	if target.PR != 0 {
		pull, err := w.gh.Pull(ctx, w.repo, target.PR)
		if err == nil {
			err = w.update(ctx, func(tx *store.Tx) { tx.SavePulls([]triage.Pull{pull}) })
		}
		if err != nil {
			return nil, search, err
		}
		target.Commit = pull.HeadSHA
	}
	return w.latestRuns(ctx, *target)
}

// latestRuns stores the runs of the target's commit, and returns the latest of each workflow.
func (w worker) latestRuns(ctx context.Context, target Target) (runs []triage.Run, search triage.Search, err error) {
	listed, search, err := w.gh.RunsOfCommit(ctx, w.repo, target.Commit)
	if err != nil {
		return nil, search, err
	}
	if err := w.update(ctx, func(tx *store.Tx) { tx.SaveRuns(listed) }); err != nil {
		return nil, search, err
	}
	if err := w.assignRepeatedRuns(ctx, listed); err != nil {
		return nil, search, err
	}
	err = w.view(ctx, func(tx *store.Tx) { runs = target.latestRuns(tx.AllRunsOn(target.Commit)) })
	return runs, search, err
}

func (w worker) fetchTargetRun(ctx context.Context, target Target) (run triage.Run, err error) {
	if target.RunID == 0 {
		if target.RunID, err = w.gh.RunOfJob(ctx, w.repo, target.JobID); err != nil {
			return run, err
		}
	}
	page, err := w.gh.Run(ctx, w.repo, target.RunID, "")
	if err != nil {
		return run, err
	}
	run = page.Items[0]
	err = w.update(ctx, func(tx *store.Tx) { tx.SaveRuns(page.Items) })
	if err == nil && run.Event == triage.Push && run.Branch != w.repo.DefaultBranch {
		err = w.fetchPullOfRun(ctx, run.ID)
	}
	return run, err
}

func (w worker) decideAll(ctx context.Context, jobs []triage.Job) (cases []triage.Case, failed error) {
	failed = inParallel(8, jobs, func(job triage.Job) error { return reportable(w.decide(ctx, job.ID)) })
	err := w.view(ctx, func(tx *store.Tx) {
		for _, job := range jobs {
			if c, ok := tx.Case(job.ID); ok {
				cases = append(cases, c)
			}
		}
	})
	return cases, errors.Join(failed, err)
}
