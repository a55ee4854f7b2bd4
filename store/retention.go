package store

import (
	"context"
	"time"

	"whyred/triage"
)

// RerunWindow is how long GitHub lets a run be rerun. After it, a verdict is final.
const RerunWindow = 30 * 24 * time.Hour

// Each statement handles a batch of rows older than ?1, or whose verdicts became
// final before ?2. Verdicts lose their interests before they lose their readings,
// or a later decision would be made on less evidence.
var pruning = []string{
	`DELETE FROM interests WHERE (job_id, kind) IN (SELECT i.job_id, i.kind FROM interests i JOIN jobs ON jobs.id = i.job_id LEFT JOIN cases c ON c.job_id = i.job_id
		WHERE completed_at < ?2 AND (i.kind = 'decide' OR c.outcome IS NOT 'open' OR completed_at < ?1 - 365 * 86400) LIMIT ?3)`,
	`DELETE FROM readings WHERE job_id IN (SELECT job_id FROM readings WHERE at < ?1 LIMIT ?3)`,
	`DELETE FROM changes WHERE rowid IN (SELECT rowid FROM changes WHERE at < ?1 LIMIT ?3)`,
	`UPDATE verdicts SET evidence = '[]' WHERE id IN (SELECT id FROM verdicts WHERE evidence != '[]' AND at < ?1 LIMIT ?3)`,
	`UPDATE explanations SET prompt = '' WHERE id IN (SELECT id FROM explanations WHERE prompt != '' AND at < ?1 LIMIT ?3)`,
}

// Prune drops the evidence and prompts stored before a time, and the jobs that
// passed before it. It keeps verdicts and outcomes. It works in batches, so
// that it never holds up other work for long.
func (db *DB) Prune(ctx context.Context, before time.Time) error {
	const batch = 500
	final := max(before.Unix(), db.Now().Add(-RerunWindow).Unix())
	var steps []func(*Tx) bool
	for _, statement := range pruning {
		steps = append(steps, func(tx *Tx) bool { return tx.exec(statement, before.Unix(), final, batch) })
	}
	steps = append(steps, func(tx *Tx) bool {
		const passing = `conclusion IN ('success', 'skipped')`
		old := asJSON{all(tx, itself[int64], `SELECT run_id FROM jobs WHERE `+passing+` AND completed_at < ? LIMIT ?`, before.Unix(), batch)}
		// The run's jobs are fetched again if it is ever needed as a base.
		tx.exec(`UPDATE runs SET known_attempts = 0 WHERE id IN (SELECT value FROM json_each(?))`, old)
		return tx.exec(`DELETE FROM jobs WHERE run_id IN (SELECT value FROM json_each(?)) AND +`+passing, old)
	})
	for _, step := range steps {
		for more := true; more; {
			if err := db.Update(ctx, triage.Repo{}, Backfill, func(tx *Tx) { more = step(tx) }); err != nil {
				return err
			}
		}
	}
	return nil
}
