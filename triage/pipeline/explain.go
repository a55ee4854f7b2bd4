package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/explain"
)

// explainInComment asks the model about a job, if its comment still wants that.
func (w worker) explainInComment(ctx context.Context, pr int, jobID int64) error {
	t, err := w.survey(ctx, pr)
	if blocking(ctx, err) {
		return err
	}
	if i := slices.IndexFunc(t.Ask, func(c triage.Case) bool { return c.Job.ID == jobID }); i >= 0 && !t.idle {
		if !w.mayPost() && !w.opts.DryRun { // nobody would read it
			return nil
		}
		if err := w.explain(ctx, t.Ask[i]); err != nil {
			return err
		}
	} else if len(t.Ask) > 0 { // its twin is asked about instead
		return nil
	}
	return w.update(ctx, func(tx *store.Tx) { tx.QueuePublish(pr) })
}

// explain makes one call for a case's cause, and stores the exchange.
func (w worker) explain(ctx context.Context, c triage.Case) error {
	_, err, _ := w.flights.Do(fmt.Sprint(w.repo.ID, " ", c.ExplanationKey()), func() (any, error) {
		var latest *triage.Explanation
		var pull triage.Pull
		var spent int
		if err := w.view(ctx, func(tx *store.Tx) {
			latest, spent = tx.Explanation(c), tx.TokensSince(w.db.Now().Truncate(24*time.Hour))
			pull, _ = tx.Pull(c.Run.PR)
		}); err != nil || latest != nil && (c.Explanation == nil || latest.At.After(c.Explanation.At)) {
			return nil, err
		}
		if spent >= w.opts.DailyTokens {
			if today := w.db.Now().Truncate(24 * time.Hour).Unix(); w.spentOn.Swap(today) != today {
				w.opts.Log.Warn("llm.daily_tokens is spent; explanations resume at midnight UTC")
			}
			return nil, errHeld
		}
		if w.modelDown.Load() { // each further question would cost a whole deadline
			return nil, errHeld
		}
		question := explain.Question{Job: c.Job.Name, Verdict: c.Verdict}
		if base := cmp.Or(c.Verdict.Checkout.Base, pull.BaseSHA); base != "" {
			change, _ := w.gh.Compare(ctx, w.repo, base, c.Run.HeadSHA) // the log alone is still worth explaining
			question.Diff = change.Files
		}
		e, err := w.model.Explain(ctx, question)
		if err != nil {
			w.modelDown.Store(true)
			return nil, fmt.Errorf("ask the model: %w", err)
		}
		e.At = w.db.Now()
		w.count(func(s *Stats) {
			s.ModelCalls++
			s.ModelTokens += int64(e.PromptTokens + e.CompletionTokens)
		})
		return nil, w.update(ctx, func(tx *store.Tx) { tx.SaveExplanation(c, e) })
	})
	return err
}
