package store

import (
	"slices"
	"time"

	"whyred/triage"
)

// A Watch is a run that may yet change: it has not ended, or may be rerun.
type Watch struct {
	triage.Run
	ETag string
	// CheckedAt is when it was last known to be as stored.
	CheckedAt time.Time
	// Open means that one of its failures has no outcome yet.
	Open bool
}

// Watches returns the unfinished and red runs started since then that are still
// watched, the longest unchecked first.
func (tx *Tx) Watches(since time.Time) []Watch {
	return all(tx, func(w *Watch) []any {
		return slices.Concat(runs.fields(&w.Run), []any{&w.ETag, unix{&w.CheckedAt}, &w.Open})
	},
		`SELECT `+runs.selection+`, etag, checked_at,
			EXISTS (SELECT 1 FROM jobs JOIN cases ON cases.job_id = jobs.id WHERE jobs.run_id = runs.id AND cases.outcome = 'open')
		FROM runs INDEXED BY runs_watched
		WHERE repo_id = ? AND started_at >= ? AND checked_at >= 0 AND conclusion NOT IN ('success', 'skipped') ORDER BY checked_at, id`,
		tx.repo.ID, seconds(since))
}

// MarkChecked notes a watched run's ETag. It belongs in the transaction that
// saves the run.
func (tx *Tx) MarkChecked(runID int64, etag string) {
	tx.exec(`UPDATE runs SET etag = ?, checked_at = ? WHERE id = ?`, etag, seconds(tx.now), runID)
}

// MarkUnlisted notes that a run has gone from the list. Its CheckedAt is zero until it has been fetched.
func (tx *Tx) MarkUnlisted(runID int64) {
	tx.exec(`UPDATE runs SET checked_at = 0 WHERE id = ? AND checked_at > 0`, runID)
}

// StopWatching takes a run out of Watches, until a list shows that it has changed.
func (tx *Tx) StopWatching(runID int64) {
	tx.exec(`UPDATE runs SET etag = '', checked_at = -1 WHERE id = ?`, runID)
}
