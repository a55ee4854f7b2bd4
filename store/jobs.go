package store

import (
	"slices"
	"time"

	"whyred/triage"
)

var jobs = newTable("jobs", `id run_id attempt name conclusion started_at completed_at stored_url labels runner runner_group
	copy stopped stranded failed_step failed_step_started_at skipped_steps steps_passed`, func(j *triage.Job) []any {
	return []any{&j.ID, &j.RunID, &j.Attempt, &j.Name, &j.Conclusion, unix{&j.StartedAt}, unix{&j.CompletedAt},
		&j.URL, asJSON{&j.Labels}, &j.Runner, &j.RunnerGroup,
		&j.Copy, &j.Stopped, &j.Stranded, &j.FailedStep, unix{&j.FailedStepStartedAt}, asJSON{&j.SkippedSteps}, &j.StepsPassed}
}).reading("stored_url", jobURL)

// SaveJobs stores all of the jobs that a run had when they were asked for.
func (tx *Tx) SaveJobs(asked triage.Run, listed []triage.Job) {
	listed = slices.DeleteFunc(slices.Clone(listed), func(j triage.Job) bool { return j.Attempt > asked.Attempt })
	var ids []int64
	for _, job := range listed {
		ids = append(ids, job.ID)
	}
	// A matrix that has yet to be expanded is listed as one job, which then goes.
	if tx.exec(`DELETE FROM jobs WHERE run_id = ? AND conclusion = '' AND attempt <= ?
		AND id NOT IN (SELECT value FROM json_each(?) WHERE value NOT NULL)`, asked.ID, asked.Attempt, asJSON{ids}) {
		tx.changeJobs(asked.ID)
	}
	tx.SaveSomeJobs(asked.ID, listed)
	if run, ok := tx.Run(asked.ID); ok && (run.Attempt > asked.Attempt || run.Conclusion == asked.Conclusion) {
		run.KnownAttempts = max(run.KnownAttempts, asked.EndedAttempts())
		tx.putRun(run)
	}
}

// SaveSomeJobs stores some of a run's jobs. A stale response cannot make a finished job
// unfinished, nor clear Stopped.
func (tx *Tx) SaveSomeJobs(runID int64, listed []triage.Job) {
	stored := map[int64]triage.Job{}
	for _, job := range tx.Jobs(runID) {
		stored[job.ID] = job
	}
	changed := false
	for _, job := range listed {
		old := stored[job.ID]
		job.Stopped = job.Stopped || old.Stopped && job.OnlyCancelled()
		if job.Conclusion != triage.Unfinished || old.Conclusion == triage.Unfinished {
			changed = jobs.put(tx, tx.storedJob(job)) || changed
		}
	}
	if changed {
		tx.changeJobs(runID)
	}
}

func (tx *Tx) changeJobs(runID int64) {
	run, _ := tx.Run(runID)
	tx.change(aboutRun, runID)
	tx.change(AboutThread, run.PR)
}

// Jobs returns the stored jobs of every attempt of a run.
func (tx *Tx) Jobs(runID int64) []triage.Job {
	tx.note(aboutRun, runID)
	return jobs.all(tx, `WHERE run_id = ? ORDER BY attempt, id`, runID)
}

// Job returns a job with its run.
func (tx *Tx) Job(id int64) (triage.Run, triage.Job, bool) {
	job, _ := jobs.one(tx, `WHERE id = ?`, id)
	run, ok := tx.Run(job.RunID)
	return run, job, ok
}

// PullAndEndOfJob returns a job's pull request, or 0, and when the job ended.
func (tx *Tx) PullAndEndOfJob(jobID int64) (pr int, endedAt time.Time, found bool) {
	found = tx.get([]any{&pr, unix{&endedAt}},
		`SELECT runs.pr, jobs.completed_at FROM jobs JOIN runs ON runs.id = jobs.run_id WHERE jobs.id = ?`, jobID)
	return pr, endedAt, found
}

// Reading returns what the rules made of a job's log.
func (tx *Tx) Reading(jobID int64) (reading triage.Reading, found bool) {
	tx.note(aboutJob, jobID)
	found = tx.get([]any{asJSON{&reading}}, `SELECT body FROM readings WHERE job_id = ?`, jobID)
	return reading, found
}

// SaveReading stores a reading. Retention dates it by its job's end.
func (tx *Tx) SaveReading(jobID int64, reading triage.Reading) {
	tx.keepEvidence(jobID, reading)
	if tx.exec(`INSERT INTO readings VALUES (?1, coalesce((SELECT nullif(completed_at, 0) FROM jobs WHERE id = ?1), ?2), ?3)
		ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body`,
		jobID, seconds(tx.now), asJSON{reading}) {
		tx.change(aboutJob, jobID)
	}
}
