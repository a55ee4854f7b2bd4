package query

import (
	"context"
	"path"
	"strconv"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/prstate"
)

// An Audit is a stored failure, with its Precedent, and how its verdict came about.
type Audit struct {
	triage.Case
	// History holds its verdicts, oldest first.
	History []triage.Ruling
	// Base says since when the check had been red on the base branch. It is nil if it was not, or that is not known.
	Base *Streak
	// Origin is the case with which a branch began to have a failure that this one inherited. It is zero if that is not known.
	Origin triage.Case
}

// AuditOf looks up a failed job, or a run that failed with none.
func AuditOf(ctx context.Context, db *store.DB, id int64) (a Audit, err error) {
	if a.Case, err = db.Case(ctx, id); err != nil {
		return a, err
	}
	if a.History, err = db.Rulings(ctx, a.Job.ID); err != nil {
		return a, err
	}
	err = db.View(ctx, a.Repo, func(tx *store.Tx) {
		a.Precedent = prstate.Precedent(tx, a.Case)
		if base, ok := failureOnBase(tx, a.Case); ok {
			streak, _ := streakOf(tx, base)
			a.Base = &streak
		}
		if a.Run.PR == 0 && a.Verdict.Class == rules.BaseAlreadyRed {
			streak, _ := walkBack(tx, a.Case)
			if origin, reached := originOf(tx, a.Case, streak.Since); reached {
				a.Origin = origin
			}
		}
	})
	return a, err
}

// failureOnBase finds the witness that showed the base branch to be red.
func failureOnBase(tx *store.Tx, c triage.Case) (triage.Case, bool) {
	if c.Verdict.Base != triage.BaseRed {
		return triage.Case{}, false
	}
	for _, witness := range c.Verdict.Witnesses {
		id, _ := strconv.ParseInt(path.Base(witness.URL), 10, 64)
		run, job, ok := tx.Job(id)
		if ok && !witness.Passed && run.PR == 0 && run.ID != c.Run.ID && run.Branch == c.Verdict.BaseBranch {
			if judged, ok := tx.Case(id); ok {
				return judged, true
			}
			return triage.Case{Run: run, Job: job}, true
		}
	}
	return triage.Case{}, false
}
