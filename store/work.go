package store

import (
	"context"
	"iter"
	"strconv"
	"time"

	"whyred/triage"
)

// A Kind is a kind of work.
type Kind string

// The kinds of work, with what their key names.
const (
	Discover Kind = "discover" // a name from github.repos
	Poll     Kind = "poll"     // nothing: the repository itself
	History  Kind = "history"  // a feed
	Look     Kind = "look"     // a commit whose runs have not ended
	Jobs     Kind = "jobs"     // a run
	Decide   Kind = "decide"   // a job
	Follow   Kind = "follow"   // a job
	Publish  Kind = "publish"  // a pull request
	Recheck  Kind = "recheck"  // a pull request, whose comment awaits the reruns
	Explain  Kind = "explain"  // a job
	Guesses  Kind = "guesses"  // nothing: the repository's list of them
	Owners   Kind = "owners"   // nothing: the repository's CODEOWNERS
	Setup    Kind = "setup"    // nothing: the repository's set-up file for Copilot
	Prune    Kind = "prune"    // nothing
)

// A Lane numbers a queue. The pipeline defines them. A task queued in two lanes goes in the higher.
type Lane int

// A Task is one row of work.
type Task struct {
	RepoID int64
	Kind   Kind
	Key    string
	PR     int
	Lane   Lane
	// A lane's tasks are taken by Rank, the lowest first, and then by At, the time of the event, the newest first.
	Rank int
	At   time.Time

	ID    int64
	Tries int
	// Afresh makes Queue reset the count of tries.
	Afresh bool
	// Error is what went wrong at the last try. It is empty if the task only waits.
	Error   string
	version int
}

// Number is the key, for the kinds whose key is an id.
func (t Task) Number() int64 {
	n, _ := strconv.ParseInt(t.Key, 10, 64)
	return n
}

// Queue adds work, or makes it due again. If it is running, it will run once more.
func (tx *Tx) Queue(t Task) {
	tx.exec(`INSERT INTO work (repo_id, kind, key, pr, lane, rank, at, queued_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET pr = excluded.pr, lane = max(lane, excluded.lane), rank = min(rank, excluded.rank),
			at = max(at, excluded.at), queued_at = iif(due_at = 0 AND lane >= excluded.lane, queued_at, excluded.queued_at),
			version = version + 1, due_at = 0, tries = iif(?, 0, tries)`,
		tx.repo.ID, t.Kind, t.Key, t.PR, t.Lane, t.Rank, seconds(t.At), seconds(tx.now), t.Afresh)
}

// A Claim selects the tasks of a lane that are due.
type Claim struct {
	Lane Lane
	// PassStart keeps work that failed in this pass for the next one.
	PassStart time.Time
	Repos     []int64
	Running   []int64
}

const taskColumns = `id, repo_id, kind, key, pr, lane, rank, at, tries, error, version`

func taskFields(t *Task) []any {
	return []any{&t.ID, &t.RepoID, &t.Kind, &t.Key, &t.PR, &t.Lane, &t.Rank, unix{&t.At}, &t.Tries, &t.Error, &t.version}
}

// Due yields a claim's tasks in the order of their lane.
func (tx *Tx) Due(c Claim) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for offset, size := 0, 8; ; offset, size = offset+size, size*4 {
			batch := all(tx, taskFields, `SELECT `+taskColumns+` FROM work INDEXED BY work_in_order WHERE lane = ? AND due_at < ?
				AND repo_id IN (SELECT value FROM json_each(?)) AND id NOT IN (SELECT value FROM json_each(?) WHERE value NOT NULL)
				ORDER BY rank, at DESC LIMIT `+strconv.Itoa(size)+` OFFSET `+strconv.Itoa(offset),
				c.Lane, c.PassStart.UnixNano(), asJSON{c.Repos}, asJSON{c.Running})
			for _, t := range batch {
				if !yield(t) {
					return
				}
			}
			if len(batch) < size {
				return
			}
		}
	}
}

// A Selection names some of a repository's tasks.
type Selection struct {
	RepoID int64
	Kind   Kind
	// PR is AnyPull, or else 0 selects the tasks of no pull request.
	PR int
	// FromLane leaves out the earlier lanes.
	FromLane Lane
}

// AnyPull selects tasks whatever their pull request.
const AnyPull = -1

// AnyDue reports whether a selected task is due in a pass, or running.
func (tx *Tx) AnyDue(s Selection, passStart time.Time) (due bool) {
	const selected = ` WHERE repo_id = ? AND kind = ? AND lane >= ? AND due_at < ?`
	args := []any{s.RepoID, s.Kind, s.FromLane, passStart.UnixNano()}
	if s.PR == AnyPull {
		tx.get([]any{&due}, `SELECT EXISTS (SELECT 1 FROM work`+selected+`)`, args...)
	} else {
		tx.get([]any{&due}, `SELECT EXISTS (SELECT 1 FROM work INDEXED BY work_by_pull`+selected+` AND pr = ?)`, append(args, s.PR)...)
	}
	return due
}

// AnyDueIn reports whether a lane has work that is due in a pass, or running.
func (tx *Tx) AnyDueIn(lane Lane, passStart time.Time) (due bool) {
	tx.get([]any{&due}, `SELECT EXISTS (SELECT 1 FROM work INDEXED BY work_in_order WHERE lane = ? AND due_at < ?)`,
		lane, passStart.UnixNano())
	return due
}

// ReposDueIn lists the repositories that have work due in a lane.
func (tx *Tx) ReposDueIn(lane Lane, passStart time.Time) []int64 {
	return all(tx, itself[int64], `SELECT DISTINCT repo_id FROM work INDEXED BY work_in_order WHERE lane = ? AND due_at < ?`,
		lane, passStart.UnixNano())
}

// Failing returns some repositories' tasks that failed, and are postponed until after a time.
func (tx *Tx) Failing(repos []int64, after time.Time) []Task {
	return all(tx, taskFields, `SELECT `+taskColumns+` FROM work WHERE error != '' AND due_at > ?
		AND repo_id IN (SELECT value FROM json_each(?)) ORDER BY at DESC`, after.UnixNano(), asJSON{repos})
}

// Finish deletes work that is done, unless it was queued again meanwhile.
func (db *DB) Finish(ctx context.Context, t Task) error {
	return db.Update(ctx, triage.Repo{}, func(tx *Tx) {
		tx.exec(`DELETE FROM work WHERE id = ? AND version = ?`, t.ID, t.version)
	})
}

// Postpone keeps a task, with its tries and error, for the first pass that starts
// after a time, unless it was queued again meanwhile.
func (db *DB) Postpone(ctx context.Context, t Task, until time.Time) error {
	return db.Update(ctx, triage.Repo{}, func(tx *Tx) {
		tx.exec(`UPDATE work SET due_at = ?, tries = ?, error = ? WHERE id = ? AND version = ?`,
			until.UnixNano(), t.Tries, t.Error, t.ID, t.version)
	})
}

// A Queue is the work that is due in one lane.
type Queue struct {
	Lane  Lane
	Tasks int
	// Since is when the task that has waited longest was queued. It is zero if all have had a try.
	Since time.Time
}

// Queues counts the work that some repositories have due in a pass, or put off by a rate limit.
func (tx *Tx) Queues(repos []int64, passStart time.Time) []Queue {
	const limited = `tries = 0 AND error != ''` // no other error leaves the tries as they were
	return all(tx, func(q *Queue) []any { return []any{&q.Lane, &q.Tasks, unix{&q.Since}} },
		`SELECT lane, count(*), min(queued_at) FILTER (WHERE due_at = 0 OR `+limited+`) FROM work
		WHERE repo_id IN (SELECT value FROM json_each(?)) AND (due_at < ? OR `+limited+`) GROUP BY lane`,
		asJSON{repos}, passStart.UnixNano())
}

// Forget drops a lane's work.
func (tx *Tx) Forget(lane Lane) { tx.exec(`DELETE FROM work WHERE lane = ?`, lane) }
