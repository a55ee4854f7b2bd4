package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
	"whyred/triage/panics"
	"whyred/triage/reading"
)

// fetchReading reads a job's log and, where that says too little, its
// annotations. Failing that it stores why not, which gives an unknown verdict.
func (w worker) fetchReading(ctx context.Context, jobID int64) error {
	version := w.engine.Version()
	var job triage.Job
	var run triage.Run
	var old triage.Reading
	if err := w.view(ctx, func(tx *store.Tx) {
		run, job, _ = tx.Job(jobID)
		old, _ = tx.Reading(jobID)
	}); err != nil || old.FinalFor == version {
		return err
	}
	finding, err := w.read(ctx, job)
	result := triage.Reading{Finding: finding, Version: version, FinalFor: version}
	if mustStop(ctx, err) {
		return err
	}
	// Some versions of GitHub keep a job's log back until its run ends.
	if github.Absent(err) && job.Attempt > run.EndedAttempts() && !job.Stranded {
		return errNotReady
	}
	if err != nil {
		result, err = w.unreadableLog(job, old, err)
	}
	return errors.Join(err, w.update(ctx, func(tx *store.Tx) { tx.SaveReading(jobID, result) }))
}

func (w worker) read(ctx context.Context, job triage.Job) (rules.Finding, error) {
	s := reading.Sources{Job: job}
	var logErr error
	for next := s.Next(); next != reading.Nothing; next = s.Next() {
		if next == reading.Annotations {
			if err := w.readAnnotations(ctx, &s); err != nil {
				return rules.Finding{}, err
			}
			continue
		}
		switch s.Log, logErr = w.readLog(ctx, job); {
		case logErr == nil:
			s.LogState = reading.Read
		case github.Absent(logErr):
			s.LogState = reading.Unavailable
		default:
			s.LogState = reading.Faulted
		}
	}
	if finding, ok := s.Finding(); ok {
		return finding, nil
	}
	return rules.Finding{}, logErr
}

func (w worker) readLog(ctx context.Context, job triage.Job) (_ rules.Finding, err error) {
	defer panics.Recover(&err) // the job is then unknown, rather than left with no verdict
	log, err := w.gh.Log(ctx, w.repo, job.ID)
	if err != nil {
		return rules.Finding{}, err
	}
	defer log.Close()
	return w.engine.ReadJob(log, job.FailedStepStartedAt)
}

// readAnnotations goes on without them where the token may not read them.
func (w worker) readAnnotations(ctx context.Context, s *reading.Sources) error {
	messages, err := w.gh.Annotations(ctx, w.repo, s.Job.ID)
	if github.Refused(err) {
		s.AnnotationsState = reading.Unavailable
		return w.view(ctx, func(tx *store.Tx) {
			if triage.LooksTimedOut(s.Job, tx.Jobs(s.Job.RunID)) {
				s.Annotations = reading.LikelyTimeout(s.Job)
			}
		})
	}
	s.AnnotationsState = reading.Read
	if finding, matched := w.engine.ReadAnnotations(messages); matched {
		s.Annotations = finding
	}
	return err
}

// unreadableLog records why a log could not be read, and returns the error if someone
// should hear of it. What earlier rules read is kept rather than lost.
func (w worker) unreadableLog(job triage.Job, old triage.Reading, cause error) (triage.Reading, error) {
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
	result := old
	if old.Version == "" || old.Unread != "" {
		finding := reading.Unknown(rules.Silent, why, nextStep)
		result = triage.Reading{Finding: finding, Version: w.engine.Version(), Unread: why, Faulted: err != nil}
	}
	if final {
		result.FinalFor = w.engine.Version()
	}
	return result, err
}
