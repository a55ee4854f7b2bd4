package store

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"time"
)

// A conclusion is drawn again when, and only when, a fact that it read changes.
// Each read of a fact notes its topic, even if nothing was found; saving the
// conclusion stores those topics; each write wakes the work that has an interest
// in its topic. So the order in which facts arrive does not matter, and the cost
// of a new fact does not grow with history.

// A topic is a hash. A collision costs one needless decision.
type topic int64

type subject string

const (
	aboutRun     subject = "run"
	aboutJob     subject = "job" // its reading
	aboutCase    subject = "case"
	aboutCommit  subject = "commit"
	aboutRunsOn  subject = "runs on"
	aboutBranch  subject = "branch" // its newest runs
	aboutPull    subject = "pull"
	aboutChange  subject = "change"
	aboutTest    subject = "test"
	aboutCause   subject = "cause"
	aboutCommand subject = "command"
)

func (tx *Tx) topic(s subject, key any) topic {
	hash := fnv.New64a()
	fmt.Fprint(hash, tx.repo.ID, " ", s, " ", key)
	return topic(hash.Sum64())
}

func (tx *Tx) note(s subject, key any) { tx.topics[tx.topic(s, key)] = true }

// keepInterests ties a job's work of one kind to the facts read so far.
func (tx *Tx) keepInterests(kind Kind, jobID int64) {
	topics := asJSON{slices.Collect(maps.Keys(tx.topics))}
	tx.exec(`DELETE FROM interests WHERE job_id = ? AND kind = ? AND topic NOT IN (SELECT value FROM json_each(?))`, jobID, kind, topics)
	tx.exec(`INSERT OR IGNORE INTO interests SELECT value, ?, ? FROM json_each(?) WHERE value NOT NULL`, jobID, kind, topics)
}

func (tx *Tx) wake(s subject, key any) { tx.wakeOthers(s, key, 0) }

func (tx *Tx) wakeOthers(s subject, key any, exceptJob int64) {
	type interest struct {
		kind  Kind
		jobID int64
	}
	interests := all(tx, func(i *interest) []any { return []any{&i.kind, &i.jobID} },
		`SELECT kind, job_id FROM interests WHERE topic = ? AND job_id != ?`, tx.topic(s, key), exceptJob)
	for _, i := range interests {
		if t, ok := tx.taskForJob(i.kind, i.jobID); ok {
			if s == aboutCause { // goes last, so that an outage's victims are each told of the rest once
				t.At = time.Time{}
			}
			tx.Queue(t)
		}
	}
}
