package store

import (
	"slices"
	"strings"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// SeenAt is when a job first got a verdict, or zero.
func (tx *Tx) SeenAt(jobID int64) (at time.Time) {
	tx.get([]any{unix{&at}}, `SELECT seen_at FROM cases WHERE job_id = ?`, jobID)
	return at
}

// SaveDecision stores a job's verdict, or takes it away, and reports whether the
// ruling is new. The decision is made again if a fact that this transaction has
// read changes.
func (tx *Tx) SaveDecision(run triage.Run, job triage.Job, d triage.Decision) bool {
	tx.saveDependencies(Decide, job.ID)
	tx.saveBlips(job.ID, d.Blips)
	if d.Verdict == nil {
		tx.deleteCase(run, job)
		return false
	}
	verdictID, isNew, changed := tx.saveVerdict(job.ID, *d.Verdict)
	tx.saveCase(run, job, verdictID, d)
	if changed {
		tx.change(aboutCase, job.ID)
		tx.exec(`UPDATE cases SET pruned = 0 WHERE job_id = ? AND pruned`, job.ID)
		tx.change(AboutThread, run.PR)
	}
	return isNew
}

func (tx *Tx) deleteCase(run triage.Run, job triage.Job) {
	if cause, had := one(tx, itself[string], `DELETE FROM cases WHERE job_id = ? RETURNING cause_key`, job.ID); had {
		tx.changeListsOfCause(cause, job.CompletedAt)
		tx.exec(`DELETE FROM verdicts WHERE job_id = ?`, job.ID)
		tx.change(aboutCase, job.ID)
		tx.change(AboutThread, run.PR)
	}
}

// saveCase points a job's row in cases at its latest verdict.
func (tx *Tx) saveCase(run triage.Run, job triage.Job, verdictID int64, d triage.Decision) {
	v := *d.Verdict
	row := caseRow{JobID: job.ID, VerdictID: verdictID, Decision: d, FailedAt: job.CompletedAt, SeenAt: tx.now, Test: leadingTest(v)}
	row.OtherTests = otherTests(v, row.Test)
	var formerCause string
	var formerClass rules.Class
	tx.get([]any{&formerCause, &formerClass, unix{&row.SeenAt}}, `SELECT cause_key, class, seen_at FROM cases WHERE job_id = ?`, job.ID)
	if !caseRows.put(tx, row, "repo_id", tx.repo.ID) {
		return
	}
	tx.change(aboutCase, job.ID)
	// PullsWithCause treats an inherited failure differently, so becoming one, or ceasing to be, changes its answer too.
	if formerCause != v.CauseKey || (formerClass == rules.BaseAlreadyRed) != (v.Class == rules.BaseAlreadyRed) {
		tx.changeListsOfCause(formerCause, job.CompletedAt)
		tx.changeCause(v, run.PR, job.CompletedAt)
	}
	tx.change(AboutVerdict, job.ID)
}

// leadingTest is the test of the failure at the verdict's cause line, or else of the first.
func leadingTest(v triage.Verdict) string {
	if len(v.Failures) == 0 {
		return ""
	}
	atCause := slices.IndexFunc(v.Failures, func(f rules.Failure) bool { return v.Cause != nil && f.At.Number == v.Cause.Number })
	return v.Failures[max(atCause, 0)].Test
}

// otherTests lists the first few of a verdict's failing tests besides the leading one, a line each.
func otherTests(v triage.Verdict, leading string) string {
	const few = 10
	var tests []string
	for _, f := range v.Failures {
		if f.Test != "" && f.Test != leading && len(tests) < few && !slices.Contains(tests, f.Test) {
			tests = append(tests, f.Test)
		}
	}
	return strings.Join(tests, "\n")
}

type caseRow struct {
	JobID, VerdictID int64
	FailedAt, SeenAt time.Time
	Test, OtherTests string
	Decision         triage.Decision
}

var caseRows = newTable("cases", `job_id verdict_id failed_at seen_at test first_class own_tier
	class kind cause_key summary mend unread whose first_whose other_tests`, func(r *caseRow) []any {
	v := r.Decision.Verdict
	return []any{&r.JobID, &r.VerdictID, unix{&r.FailedAt}, unix{&r.SeenAt}, &r.Test, &r.Decision.FirstClass, &r.Decision.OwnTier,
		&v.Class, &v.Kind, &v.CauseKey, &v.Summary, &v.Mend, &v.Unread, &v.Whose, &r.Decision.FirstWhose, &r.OtherTests}
})

// saveVerdict keeps the earlier verdict as history if the ruling differs, and
// otherwise brings it up to date.
func (tx *Tx) saveVerdict(jobID int64, v triage.Verdict) (id int64, isNew, changed bool) {
	evidence := tx.storedEvidence(jobID, v)
	v.Evidence = nil
	var old triage.Verdict
	found := tx.get([]any{&id, asJSON{&old}}, `SELECT id, body FROM verdicts WHERE job_id = ? ORDER BY id DESC LIMIT 1`, jobID)
	if found && sameRuling(old, v) {
		return id, false, tx.exec(`UPDATE verdicts SET body = ?1, stored_evidence = ?2
			WHERE id = ?3 AND (body != ?1 OR stored_evidence != ?2)`,
			asJSON{v}, evidence, id)
	}
	tx.get([]any{&id}, `INSERT INTO verdicts (job_id, at, stored_evidence, body) VALUES (?, ?, ?, ?) RETURNING id`,
		jobID, seconds(tx.now), evidence, asJSON{v})
	return id, true, true
}

func sameRuling(a, b triage.Verdict) bool {
	return a.Class == b.Class && a.Whose == b.Whose && a.Kind == b.Kind && a.Basis == b.Basis && a.Base == b.Base && a.Summary == b.Summary
}
