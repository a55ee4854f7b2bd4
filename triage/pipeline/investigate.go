package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
)

// A Target is a job, a run or one of its attempts, or a pull request.
type Target struct {
	Repo    string
	PR      int
	RunID   int64
	Attempt int
	JobID   int64
}

// Investigate decides on a target's failed jobs, fetching only the history that
// bears on them. It posts nothing, and is meant for a throw-away database. With
// an error, the cases are those that could be had, and none is wrongly excused.
func (p *Pipeline) Investigate(ctx context.Context, target Target) ([]triage.Case, error) {
	w := worker{Pipeline: p, task: store.Task{Lane: store.Fresh}}
	repos, err := w.resolve(ctx, target.Repo)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.Repo, err)
	}
	w.repo = repos[0]
	jobs, err := w.targetJobs(ctx, target)
	if err != nil {
		return nil, err
	}
	cases, failed := w.decideAll(ctx, jobs)
	if !blocking(ctx, failed) && len(cases) > 0 {
		failed = w.fetchWitnesses(ctx, cases)
		cases, err = w.decideAll(ctx, jobs)
		failed = errors.Join(failed, err)
	}
	for i, c := range cases {
		if w.model != nil && !c.Verdict.NotYours() && len(c.Verdict.Evidence) > 0 {
			if err := reportable(w.explain(ctx, c)); err != nil {
				return cases, errors.Join(failed, err)
			}
			failed = errors.Join(failed, w.view(ctx, func(tx *store.Tx) { cases[i].Explanation = tx.Explanation(c) }))
		}
	}
	return cases, failed
}

func (w worker) targetJobs(ctx context.Context, target Target) ([]triage.Job, error) {
	runs, err := w.targetRuns(ctx, target)
	if err != nil {
		return nil, err
	}
	var found []triage.Job
	for _, run := range runs {
		if run.Conclusion == triage.Unfinished && run.Attempt == 1 && target.PR == 0 {
			return nil, fmt.Errorf("run %d has not ended; ask again then, or pipe the job's log to `whyred explain -`", run.ID)
		}
		if !run.MayHoldFailure() {
			continue
		}
		if err := w.fetchJobs(ctx, run.ID); err != nil {
			return nil, err
		}
		if err := w.view(ctx, func(tx *store.Tx) {
			all := tx.Jobs(run.ID)
			if target.Attempt != 0 {
				all = slices.DeleteFunc(all, func(j triage.Job) bool { return j.Attempt > target.Attempt })
			}
			if i := slices.IndexFunc(all, func(j triage.Job) bool { return j.ID == target.JobID }); i >= 0 {
				named := all[i] // it may be a copy
				all = slices.DeleteFunc(all, func(j triage.Job) bool {
					return j.ID != named.ID && (j.Name != named.Name || j.Attempt >= named.Attempt || !named.Copy)
				})
			} else if target.JobID != 0 {
				all = nil
			}
			found = append(found, slices.DeleteFunc(triage.Current(all), func(j triage.Job) bool { return !j.Conclusion.Suspect() })...)
		}); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// targetRuns stores the runs of the target's commit, and returns those it names:
// for a pull request, the latest of each workflow on its head.
func (w worker) targetRuns(ctx context.Context, target Target) (runs []triage.Run, err error) {
	if target.RunID == 0 && target.JobID != 0 {
		if target.RunID, err = w.gh.RunOfJob(ctx, w.repo, target.JobID); err != nil {
			return nil, err
		}
	}
	var pull triage.Pull
	if target.RunID == 0 {
		if pull, err = w.gh.Pull(ctx, w.repo, target.PR); err != nil {
			return nil, err
		}
		if err := w.update(ctx, func(tx *store.Tx) { tx.SavePulls([]triage.Pull{pull}) }); err != nil {
			return nil, err
		}
	} else {
		page, err := w.gh.Run(ctx, w.repo, target.RunID, "")
		if err != nil {
			return nil, err
		}
		runs, pull.HeadSHA = page.Items, page.Items[0].HeadSHA
		if err := w.update(ctx, func(tx *store.Tx) { tx.SaveRuns(runs) }); err != nil {
			return nil, err
		}
		if run := runs[0]; run.Event == triage.Push && run.Branch != w.repo.DefaultBranch {
			if err := w.fetchPullOfRun(ctx, run.ID); err != nil {
				return nil, err
			}
		}
	}
	if err := w.fetchRunsOfCommit(ctx, pull.HeadSHA); err != nil || runs != nil {
		return runs, err
	}
	err = w.view(ctx, func(tx *store.Tx) {
		for _, run := range slices.Backward(tx.AllRunsOn(pull.HeadSHA)) {
			if run.PR == pull.Number && !slices.ContainsFunc(runs, func(later triage.Run) bool { return later.WorkflowID == run.WorkflowID && later.Event == run.Event }) {
				runs = append(runs, run)
			}
		}
	})
	return runs, err
}

func (w worker) decideAll(ctx context.Context, jobs []triage.Job) (cases []triage.Case, failed error) {
	var group errgroup.Group
	group.SetLimit(8)
	for _, job := range jobs {
		group.Go(func() error { return reportable(w.decide(ctx, job.ID)) })
	}
	failed = group.Wait()
	err := w.view(ctx, func(tx *store.Tx) {
		for _, job := range jobs {
			if c, ok := tx.Case(job.ID); ok {
				cases = append(cases, c)
			}
		}
	})
	return cases, errors.Join(failed, err)
}

// fetchWitnesses lists the workflows' runs around the failures, and reads the
// nearest reruns of the same checks: only those can prove a test flaky.
func (w worker) fetchWitnesses(ctx context.Context, cases []triage.Case) error {
	const maxReruns = 30
	listed, checks := map[int64]bool{}, map[string]bool{}
	var reruns []triage.Run
	for _, c := range cases {
		if c.Verdict.Class != rules.Code && c.Verdict.Class != rules.BaseAlreadyRed {
			continue
		}
		if slices.ContainsFunc(c.Verdict.Failures, func(f rules.Failure) bool { return f.Test != "" }) && c.Verdict.Class == rules.Code {
			checks[triage.CheckName(c.Job.Name)] = true
		}
		if listed[c.Run.WorkflowID] {
			continue
		}
		listed[c.Run.WorkflowID] = true
		at := c.Job.CompletedAt
		runs, err := w.gh.RunsBetween(ctx, w.repo, c.Run.WorkflowID, at.Add(-w.opts.FlakyWindow), at.Add(w.opts.FlakyWindow))
		if err == nil {
			err = w.update(ctx, func(tx *store.Tx) { tx.SaveRuns(runs) })
		}
		if err != nil {
			return err
		}
		reruns = append(reruns, slices.DeleteFunc(slices.Clone(runs), func(r triage.Run) bool { return r.Fork || !repeated(r, runs) })...)
	}
	if len(checks) == 0 {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(8)
	for _, run := range reruns[:min(len(reruns), maxReruns)] {
		group.Go(func() error { return w.readRerun(ctx, run, checks) })
	}
	return group.Wait()
}

// repeated reports whether a run's code was tried again after it may have failed.
func repeated(run triage.Run, others []triage.Run) bool {
	return run.Attempt > 1 || run.Conclusion.Failed() && run.Event.TestsCommit() && slices.ContainsFunc(others, func(o triage.Run) bool {
		return o.HeadSHA == run.HeadSHA && o.After(run) && o.Conclusion == triage.Success
	})
}

func (w worker) readRerun(ctx context.Context, run triage.Run, checks map[string]bool) error {
	var jobs []triage.Job
	if err := errors.Join(reportable(w.fetchJobs(ctx, run.ID)), w.view(ctx, func(tx *store.Tx) { jobs = w.suspects(tx, run.ID) })); err != nil {
		return err
	}
	_, err := w.decideAll(ctx, slices.DeleteFunc(jobs, func(j triage.Job) bool { return !j.Conclusion.Failed() || !checks[triage.CheckName(j.Name)] }))
	return err
}
