package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// fetchReading reads a job's log and, where that says too little, its
// annotations. Failing that it stores why not, which gives an unknown verdict.
func (w worker) fetchReading(ctx context.Context, jobID int64) error {
	version := w.engine.Version()
	var job triage.Job
	var old triage.Reading
	if err := w.view(ctx, func(tx *store.Tx) {
		_, job, _ = tx.Job(jobID)
		old, _ = tx.Reading(jobID)
	}); err != nil || old.SettledFor == version {
		return err
	}
	finding, err := w.read(ctx, job)
	reading := triage.Reading{Finding: finding, Version: version, SettledFor: version}
	if blocking(ctx, err) {
		return err
	}
	if err != nil {
		reading, err = w.unread(job, old, err)
	}
	return errors.Join(err, w.update(ctx, func(tx *store.Tx) { tx.SaveReading(jobID, reading) }))
}

func (w worker) read(ctx context.Context, job triage.Job) (rules.Finding, error) {
	var noted notes
	if job.Stranded || job.Conclusion != triage.Failure {
		if err := w.readNotes(ctx, job, &noted); err != nil {
			return rules.Finding{}, err
		}
		switch {
		case noted.explains() && job.Stranded:
			return noted.Finding, nil
		case job.OnlyCancelled() && noted.read && !noted.explains():
			return cancelled(), nil
		}
	}
	logged, err := w.readLog(ctx, job)
	if blocking(ctx, err) {
		return logged, err
	}
	if !noted.asked && (github.Absent(err) || err == nil && logged.Class == rules.Unknown && logged.Kind != rules.Gate) {
		if err := w.readNotes(ctx, job, &noted); err != nil {
			return logged, err
		}
	}
	// Tests that failed before a timeout are a real break.
	testsFailed := logged.Class == rules.Code && slices.ContainsFunc(logged.Failures, func(f rules.Failure) bool { return f.Test != "" })
	switch {
	case noted.explains() && !testsFailed && (err == nil || github.Absent(err)):
		return withContext(noted.Finding, logged), nil
	case job.OnlyCancelled() && !noted.explains() && (github.Absent(err) || err == nil && logged.Kind != rules.Timeout):
		return cancelled(), nil
	}
	if noted.explains() { // the job was cut short, so more may be wrong than it lists
		logged.Truncated = true
	}
	return logged, err
}

func (w worker) readLog(ctx context.Context, job triage.Job) (_ rules.Finding, err error) {
	defer survive(&err) // the job is then unknown, rather than left with no verdict
	log, err := w.gh.Log(ctx, w.repo, job.ID)
	if err != nil {
		return rules.Finding{}, err
	}
	defer log.Close()
	return w.engine.Read(log)
}

type notes struct {
	rules.Finding
	asked, read, matched bool
}

func (n notes) explains() bool { return n.matched && n.Class != rules.Unknown }

// readNotes goes on without annotations where the token may not read them.
func (w worker) readNotes(ctx context.Context, job triage.Job, into *notes) error {
	messages, err := w.gh.Annotations(ctx, w.repo, job.ID)
	if err != nil && !github.Refused(err) {
		return err
	}
	into.asked, into.read = true, err == nil
	into.Finding, into.matched = w.engine.ReadAnnotations(messages)
	return nil
}

// withContext adds where the job had got to, such as the test that hung.
func withContext(noted, logged rules.Finding) rules.Finding {
	const lines = 10
	noted.Step, noted.Checkout, noted.SecretSource = logged.Step, logged.Checkout, logged.SecretSource
	noted.Evidence = slices.Concat(noted.Evidence, logged.Evidence[max(0, len(logged.Evidence)-lines):])
	return noted
}

func cancelled() rules.Finding { return unknown(rules.Cancelled, "The job was cancelled.", "") }

func unknown(kind rules.Kind, summary, nextStep string) rules.Finding {
	return rules.Finding{
		Class: rules.Unknown, Kind: kind, Tractability: rules.NotSuitable, Summary: summary, NextStep: nextStep,
		Evidence: []rules.Line{}, Failures: []rules.Failure{},
	}
}

// unread records why a log could not be read, and returns the error if someone
// should hear of it. What earlier rules read is kept rather than lost.
func (w worker) unread(job triage.Job, old triage.Reading, cause error) (triage.Reading, error) {
	const longestLag = 48 * time.Hour
	why, nextStep, final := "The log could not be fetched.", "Open the job on GitHub; whyred will try again.", false
	var err error
	switch {
	case errors.Is(cause, rules.ErrTooLarge):
		why, nextStep, final = "The log is over 1 GiB, which is more than whyred reads.", "Make the job print less, and rerun it.", true
	case errors.Is(cause, github.ErrGone):
		why, nextStep, final = "The log has expired.", "Rerun the job, or push again, for a new one.", true
	case github.Absent(cause):
		why, nextStep = "GitHub has no log for the job.", "Open the job on GitHub, or rerun it."
		final = w.task.Tries >= quickTries || w.db.Now().Sub(job.CompletedAt) > longestLag
	default:
		err = fmt.Errorf("read job %d: %w", job.ID, cause)
	}
	reading := old
	if old.Version == "" || old.Unread != "" {
		reading = triage.Reading{Finding: unknown(rules.Silent, why, nextStep), Version: w.engine.Version(), Unread: why, Faulted: err != nil}
	}
	if final {
		reading.SettledFor = w.engine.Version()
	}
	return reading, err
}
