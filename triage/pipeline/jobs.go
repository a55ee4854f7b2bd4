package pipeline

import (
	"context"
	"fmt"
	"slices"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// isCI leaves out GitHub's own runs on a branch, such as Dependabot's updates.
func isCI(run triage.Run) bool { return run.Event != triage.Dynamic || run.PR != 0 }

// queueFailedJobs queues a decision for each ended job of a run that may have failed.
func (w worker) queueFailedJobs(ctx context.Context, runID int64) error {
	run, err := w.storedRun(ctx, runID)
	if err != nil {
		return err
	}
	if run.Conclusion == triage.Unfinished {
		err = w.listJobs(ctx, run)
	} else {
		err = w.fetch(ctx, triage.Need{Kind: triage.NeedJobs, ID: runID})
	}
	if err == nil {
		err = w.assignPull(ctx, runID)
	}
	if err != nil {
		return err
	}
	unsettled := w.markStoppedJobs(ctx, runID)
	if mustStop(ctx, unsettled) {
		return unsettled
	}
	return mostSevere(unsettled, w.update(ctx, func(tx *store.Tx) {
		run, _ := tx.Run(runID)
		if run.LacksJobs() { // an attempt ended meanwhile
			tx.MarkJobsStale(runID)
		}
		noteTolerated(tx, run)
		for _, job := range w.jobsToDecide(tx, runID) {
			if tx.SeenAt(job.ID).IsZero() && (unsettled == nil || !job.OnlyCancelled()) {
				w.router(tx).queueFirstDecision(run, job)
			}
		}
	}))
}

func (w worker) storedRun(ctx context.Context, id int64) (run triage.Run, err error) {
	err = w.view(ctx, func(tx *store.Tx) { run, _ = tx.Run(id) })
	return run, err
}

// jobsToDecide returns the jobs of a run that call for a decision. One that has been
// allowed to fail before waits for its attempt's end, which shows whether it still is.
func (w worker) jobsToDecide(tx *store.Tx, runID int64) []triage.Job {
	run, _ := tx.Run(runID)
	tolerated := tx.Workflow(run.WorkflowID).Tolerates
	return slices.DeleteFunc(tx.Jobs(runID), func(job triage.Job) bool {
		mayBeTolerated := job.Attempt > run.EndedAttempts() && slices.Contains(tolerated, job.Name)
		return !job.Conclusion.FailedOrCancelled() || job.Copy || job.Stopped || mayBeTolerated || w.ignores(run, job)
	})
}

// noteTolerated learns which jobs are under continue-on-error: those that fail in a
// run that passes. One that alone fails a run no longer is.
func noteTolerated(tx *store.Tx, run triage.Run) {
	workflow := tx.Workflow(run.WorkflowID)
	red := slices.DeleteFunc(triage.Current(tx.Jobs(run.ID)), func(j triage.Job) bool { return !j.Conclusion.FailedOrCancelled() })
	for _, job := range red {
		switch i := slices.Index(workflow.Tolerates, job.Name); {
		case i < 0 && run.Conclusion == triage.Success && job.Conclusion.Failed():
			workflow.Tolerates = append(workflow.Tolerates, job.Name)
		case i >= 0 && run.Conclusion == triage.Failure && len(red) == 1:
			workflow.Tolerates = slices.Delete(workflow.Tolerates, i, i+1)
		default:
			continue
		}
		tx.SaveWorkflow(workflow)
	}
}

// fetchJobs stores a run's jobs, as cheaply as it can.
func (w worker) fetchJobs(ctx context.Context, runID int64) error {
	run, err := w.storedRun(ctx, runID)
	if err == nil && run.Conclusion == triage.Unfinished {
		return w.fetchRunningJobs(ctx, run)
	}
	if err == nil && run.LacksJobs() && run.Conclusion == triage.Cancelled {
		if err = w.skipCancelledRun(ctx, run); err == nil {
			run, err = w.storedRun(ctx, runID)
		}
	}
	if err != nil || !run.LacksJobs() {
		return err
	}
	return w.listJobs(ctx, run)
}

// fetchRunningJobs lists a running run's jobs if any are missing, and has those that failed decided,
// since an early look takes a stored job as dealt with.
func (w worker) fetchRunningJobs(ctx context.Context, run triage.Run) error {
	var listed bool
	if err := w.view(ctx, func(tx *store.Tx) { listed = !run.LacksJobs() && len(tx.Jobs(run.ID)) > 0 }); err != nil || listed {
		return err
	}
	if err := w.listJobs(ctx, run); err != nil {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) {
		if slices.ContainsFunc(w.jobsToDecide(tx, run.ID), func(j triage.Job) bool { return j.Attempt == run.Attempt }) {
			tx.MarkJobsStale(run.ID)
		}
	})
}

// listJobs asks for a run's jobs, those of an attempt that goes on included.
func (w worker) listJobs(ctx context.Context, run triage.Run) error {
	if err := w.refreshWorkflowNames(ctx, run); err != nil {
		return err
	}
	fresh := w.db.Now().Sub(run.StartedAt) < triage.FreshFor
	jobs, err := w.askForJobs(ctx, run, fresh)
	switch {
	case github.Absent(err): // deleted, which must not read as "the check did not run"
		return errNotReady
	case err != nil:
		return err
	case fresh && w.task.Tries < staleListTries && isStaleJobList(jobs, run):
		return errNotReady
	}
	return w.update(ctx, func(tx *store.Tx) {
		stored, _ := tx.Run(run.ID)
		if stored.IsUnopened(tx.Jobs(run.ID)) { // its failures get verdicts after all
			tx.MarkJobsStale(run.ID)
		}
		run.Workflow = stored.Workflow
		tx.SaveJobs(run, withPlaceholder(run, jobs))
	})
}

// askForJobs asks twice about an absence that would be stored for good. On
// the last try, a cancelled run that has been deleted counts as having no jobs.
func (w worker) askForJobs(ctx context.Context, run triage.Run, fresh bool) ([]triage.Job, error) {
	mayGiveUp := run.Conclusion == triage.Cancelled && (w.noLoop || w.task.Tries >= quickTries)
	jobs, err := w.gh.Jobs(ctx, w.repo, run.ID)
	if err == nil && len(jobs) == 0 && run.Conclusion == triage.Failure && fresh || github.Absent(err) && mayGiveUp && w.noLoop {
		pause(ctx, replicaLag)
		jobs, err = w.gh.Jobs(ctx, w.repo, run.ID)
	}
	if github.Absent(err) && mayGiveUp {
		return nil, nil
	}
	return jobs, err
}

// withPlaceholder adds a failed job to a run that failed without one. A run that was cancelled
// before it had any gets a skipped one, which tells it from a run that was never opened.
func withPlaceholder(run triage.Run, jobs []triage.Job) []triage.Job {
	placeholder := triage.Placeholder(run)
	switch {
	case failedWithoutAJob(run, jobs):
	case run.Conclusion == triage.Cancelled && len(jobs) == 0:
		placeholder.Conclusion = triage.Skipped
	default:
		return jobs
	}
	return append(jobs, placeholder)
}

// staleListTries is how often a list of jobs that lags behind its run is asked for again.
const staleListTries = 2

func isStaleJobList(jobs []triage.Job, run triage.Run) bool {
	return run.Conclusion != triage.Unfinished &&
		slices.ContainsFunc(triage.Current(jobs), func(j triage.Job) bool { return j.Conclusion == triage.Unfinished })
}

func failedWithoutAJob(run triage.Run, jobs []triage.Job) bool {
	rerun := slices.ContainsFunc(jobs, func(j triage.Job) bool { return j.Attempt > run.Attempt })
	return run.Conclusion.Failed() && !rerun &&
		!slices.ContainsFunc(triage.Current(jobs), func(j triage.Job) bool { return j.Conclusion.FailedOrCancelled() })
}

// singleFlight lets tasks that need the same thing share its requests, except across
// allowances: the past may be made to wait.
func (w worker) singleFlight(ctx context.Context, what any, do func() error) error {
	_, err, _ := w.flights.Do(fmt.Sprint(w.repo.ID, what, github.AllowanceOf(ctx)), func() (any, error) { return nil, do() })
	return err
}
