package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"whyred/triage"
)

func caseFields(c *triage.Case) []any {
	return slices.Concat(repos.fields(&c.Repo), runs.fields(&c.Run), jobs.fields(&c.Job), hindsightFields(&c.Hindsight),
		[]any{&c.FirstClass, &c.FirstWhose, &c.Feedback, asJSON{&c.Verdict}, asJSON{&c.Verdict.Evidence}})
}

// caseTables are what a case is read from, and what a Filter's conditions name.
const caseTables = `cases JOIN jobs ON jobs.id = cases.job_id JOIN runs ON runs.id = jobs.run_id JOIN repos ON repos.id = cases.repo_id`

func selectCases(clauses string) string {
	return `SELECT ` + repos.selection + `, ` + runs.selection + `, ` + jobs.selection + `, ` + hindsightColumns + `,
		first_class, first_whose, feedback, verdicts.body, ` + verdictEvidence + `
		FROM ` + caseTables + ` JOIN verdicts ON verdicts.id = cases.verdict_id ` + clauses
}

// Case returns a failed job's case, without its explanation.
func (tx *Tx) Case(jobID int64) (triage.Case, bool) {
	tx.note(aboutCase, jobID)
	c, found := one(tx, caseFields, selectCases(`WHERE cases.job_id = ?`), jobID)
	if found {
		tx.note(aboutRun, c.Run.ID)
	}
	return c, found
}

// CasesOfPull returns a pull request's cases, oldest first, with explanations.
func (tx *Tx) CasesOfPull(pr int) []triage.Case {
	cases := all(tx, caseFields, selectCases(`WHERE `+ofPull+` ORDER BY +failed_at, cases.job_id`), tx.repo.ID, pr)
	explanations := map[string]*triage.Explanation{}
	for i, c := range cases {
		key := fmt.Sprint(c.ExplanationKey(), " ", c.Verdict.ReplyID)
		e, seen := explanations[key]
		if !seen {
			e = tx.Explanation(c)
			explanations[key] = e
		}
		cases[i].Explanation = e
	}
	return cases
}

// Cases streams the cases that pass a filter, newest first, without explanations.
func (db *DB) Cases(ctx context.Context, f Filter, yield func(triage.Case) error) error {
	return db.streamCases(ctx, f, selectCases(""), caseFields, yield)
}

// BriefCases is Cases for a table with a row for each. It reads no verdict's body, and so gives only the ids, the place, the
// job's name and end, the outcome, and the verdict's grade, class, kind and summary.
func (db *DB) BriefCases(ctx context.Context, f Filter, yield func(triage.Case) error) error {
	return db.streamCases(ctx, f, `SELECT repos.name, runs.id, pr, branch, jobs.id, jobs.name, completed_at,
		outcome, whose, class, kind, summary FROM `+caseTables, func(c *triage.Case) []any {
		return []any{&c.Repo.Name, &c.Run.ID, &c.Run.PR, &c.Run.Branch, &c.Job.ID, &c.Job.Name, unix{&c.Job.CompletedAt},
			&c.Outcome, &c.Verdict.Whose, &c.Verdict.Class, &c.Verdict.Kind, &c.Verdict.Summary}
	}, yield)
}

func (db *DB) streamCases(
	ctx context.Context, f Filter, query string, fields func(*triage.Case) []any, yield func(triage.Case) error,
) error {
	return db.View(ctx, triage.Repo{}, func(tx *Tx) {
		where, args := f.conditions(tx)
		var c triage.Case
		tx.each(fields(&c), func() {
			if tx.err = ctx.Err(); tx.err == nil {
				tx.err = yield(c)
			}
			c = triage.Case{}
		}, query+` `+where+` ORDER BY failed_at DESC, cases.job_id DESC LIMIT ?`, append(args, cmp.Or(f.Limit, -1))...)
	})
}

// Case returns a failed job's case, with its explanation. A run that failed with
// no job goes by the run's id.
func (db *DB) Case(ctx context.Context, jobID int64) (c triage.Case, err error) {
	err = db.View(ctx, triage.Repo{}, func(tx *Tx) {
		var found bool
		if c, found = tx.Case(jobID); !found {
			c, found = tx.Case(-jobID)
		}
		if !found && tx.err == nil {
			tx.err = fmt.Errorf("job %d is %w", jobID, ErrNotFound)
		}
		if c.Explanation = tx.Explanation(c); c.Explanation == nil { // one may have been stored under its first class
			first := c
			first.Verdict.Class = c.FirstClass
			c.Explanation = cmp.Or(tx.Explanation(first), tx.reply(c.Verdict.ReplyID))
		}
	})
	return c, err
}

// Rulings returns the history of a job's verdict, oldest first.
func (db *DB) Rulings(ctx context.Context, jobID int64) (rulings []triage.Ruling, err error) {
	err = db.View(ctx, triage.Repo{}, func(tx *Tx) {
		rulings = all(tx, func(r *triage.Ruling) []any { return []any{unix{&r.At}, asJSON{r}} },
			`SELECT at, body FROM verdicts WHERE job_id = ? ORDER BY id`, jobID)
	})
	return rulings, err
}
