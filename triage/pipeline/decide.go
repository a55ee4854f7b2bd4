package pipeline

import (
	"context"
	"errors"
	"slices"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/outcome"
	"whyred/triage/verdict"
)

// decide stores a job's verdict.
func (w worker) decide(ctx context.Context, jobID int64) error {
	settings := verdict.Settings{RulesVersion: w.engine.Version(), FlakyWindow: w.opts.FlakyWindow}
	var awaited []triage.Run
	err := w.evaluate(ctx, func(tx *store.Tx) ([]triage.Need, func()) {
		run, job, _ := tx.Job(jobID)
		subject := verdict.Subject{Run: run, Job: job, DefaultBranch: w.repo.DefaultBranch, SeenAt: tx.SeenAt(jobID)}
		subject.ProofOnly = run.StartedAt.Before(tx.ScanWindow().Verdicts)
		if subject.SeenAt.IsZero() {
			subject.SeenAt, subject.WitnessFor = w.db.Now(), w.witnessFor
		}
		facts := w.factsWithReply(tx, run, job)
		d := verdict.Decide(subject, facts, settings)
		if awaited = nil; worthAwaitingBase(tx, run, job, w.db.Now()) {
			awaited = d.Awaited
		}
		return append(d.Needs, unlistedJobs(tx, awaited)...), func() {
			for _, base := range awaited {
				queueEarlyLook(tx, base)
			}
			facts.record(d.Verdict)
			if slices.ContainsFunc(d.Blips, func(b triage.Blip) bool { return b.Test != "" }) {
				w.queueOwners(tx)
			}
			if d.Verdict != nil && w.opts.Profile.Tier(d.FirstClass, d.Verdict.Kind, d.OwnTier) == rules.GoodFit {
				w.queueSetupCheck(tx)
			}
			if tx.SaveDecision(run, job, d) {
				w.count(func(s *Stats) { s.Verdicts++ })
				w.opts.Log.Info("verdict", "repo", w.repo.Name, "pr", run.PR, "job_id", jobID,
					"class", d.Verdict.Class, "kind", d.Verdict.Kind)
			}
		}
	})
	if err == nil && len(awaited) > 0 { // so that each pass has an early look at the base, until its job ends
		return errNextPass
	}
	return err
}

// unlistedJobs asks for the jobs of running runs. One may have ended long before its run does.
func unlistedJobs(tx *store.Tx, running []triage.Run) (needs []triage.Need) {
	for _, run := range running {
		if len(tx.Jobs(run.ID)) == 0 {
			needs = append(needs, triage.Need{Kind: triage.NeedJobs, ID: run.ID})
		}
	}
	return needs
}

// follow stores what became of a failure.
func (w worker) follow(ctx context.Context, jobID int64) error {
	return w.evaluate(ctx, func(tx *store.Tx) ([]triage.Need, func()) {
		c, ok := tx.Case(jobID)
		if !ok {
			return nil, func() {}
		}
		h, needs := outcome.Follow(c, tx, w.opts.Agents)
		return needs, func() {
			if tx.SaveHindsight(c, h); mayHaveFlaked(c, h) {
				w.queueOwners(tx)
			}
		}
	})
}

// evaluate runs a pure decision, fetches a fact that it lacked, and runs it again, until
// each missing fact has been asked for once. Only then is the result saved, in the transaction
// that computed it. If a fact is still missing, the task is run again later.
func (w worker) evaluate(ctx context.Context, decision func(*store.Tx) (needs []triage.Need, save func())) error {
	tried := map[triage.Need]bool{}
	var failed []error
	for {
		var untried []triage.Need
		var lacking bool
		if err := w.update(ctx, func(tx *store.Tx) {
			needs, save := decision(tx)
			lacking = len(needs) > 0
			if untried = slices.DeleteFunc(needs, func(n triage.Need) bool { return tried[n] }); len(untried) == 0 {
				save()
			}
		}); err != nil || !lacking {
			return err
		}
		if len(untried) == 0 {
			if err := errors.Join(failed...); err != nil {
				return err
			}
			return errNotReady
		}
		// One at a time: each fact can make the others needless.
		tried[untried[0]] = true
		err := w.fetch(ctx, untried[0])
		if mustStop(ctx, err) {
			return err
		}
		failed = append(failed, reportable(err))
	}
}
