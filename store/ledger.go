package store

import (
	"context"
	"slices"
	"time"

	"whyred/triage"
)

// Ledger returns what a report needs about failures since a time: in one
// repository, an owner's, or all for "". Its records also hold the earlier failures
// that had not ended by then, so that an incident keeps its true start.
func (db *DB) Ledger(ctx context.Context, repo string, from time.Time) (l triage.Ledger, err error) {
	err = db.View(ctx, triage.Repo{}, func(tx *Tx) {
		ids, since := asJSON{tx.repoIDs(repo)}, seconds(from)
		l.Repos = tx.repoStatuses(ids, `since != 0`)
		l.Unjudged = all(tx, func(t *time.Time) []any { return []any{unix{t}} },
			`SELECT at FROM work WHERE repo_id `+inRepos+` AND at >= ?2
			AND (kind = ?3 OR kind = ?4 AND NOT EXISTS (SELECT 1 FROM cases WHERE job_id = CAST(key AS INTEGER)))`,
			ids, since, Jobs, Decide)
		l.Spending = all(tx, func(s *triage.Spending) []any { return []any{unix{&s.At}, &s.Tokens} },
			`SELECT at, tokens FROM explanations WHERE at >= ?2 AND +repo_id `+inRepos, ids, since)

		const earlier = `cases INDEXED BY cases_by_end`
		// An old open failure matters only if its cause has failed again since, and so continues its incident.
		const unended = `(ended_at >= ?2 OR ended_at = 0 AND EXISTS (SELECT 1 FROM cases later
			WHERE later.repo_id = cases.repo_id AND later.cause_key = cases.cause_key AND later.failed_at >= ?2))`
		l.Records = tx.records(nil, earlier, unended+` AND failed_at < ?2`, ids, since)
		count, _ := one(tx, itself[int], `SELECT count(*) FROM cases WHERE failed_at >= ?2 AND +repo_id `+inRepos, ids, since)
		l.Records = tx.records(slices.Grow(l.Records, count), `cases`, `failed_at >= ?2`, ids, since)
	})
	return l, err
}

// EndedRecords returns the failures of some categories that happened since one time and ended before another.
func (db *DB) EndedRecords(ctx context.Context, repo string, of []triage.Category, from, to time.Time) (list []triage.Record, err error) {
	err = db.View(ctx, triage.Repo{}, func(tx *Tx) {
		list = tx.records(nil, `json_each(?4) wanted CROSS JOIN cases INDEXED BY cases_by_category`,
			`kind = wanted.value ->> 'Kind' AND origin = wanted.value ->> 'Origin' AND own_tier = wanted.value ->> 'Tier'
			AND failed_at >= ?2 AND failed_at < ?3 AND ended_at != 0 AND ended_at < ?3`,
			asJSON{tx.repoIDs(repo)}, seconds(from), seconds(to), asJSON{of})
	})
	return list, err
}

// takenUpAt is a job's start, or 0 if no runner took it up.
const takenUpAt = `iif(stranded AND runner = '', 0, jobs.started_at)`

// records appends the cases that meet a condition, oldest first. The first argument is for inRepos.
// A confirmed fix is always a related one, which saves parsing the JSON of most fixes.
func (tx *Tx) records(list []triage.Record, tables, condition string, args ...any) []triage.Record {
	var r triage.Record
	tx.each(recordFields(&r), func() { list = append(list, r) },
		`SELECT cases.repo_id, pr, branch, event, run_id, jobs.attempt, job_id, head_sha,
			workflow, name, iif(class = 'infra', runner, ''), runner_group, `+takenUpAt+`, failed_at,
			class, first_class, whose, first_whose, feedback, kind, own_tier, cause_key, summary, test, other_tests, mend, unread,
			outcome, judgement, ended_at, fix_lines, fix_by_agent, judgement = 'confirmed' OR outcome = 'fixed' AND fix ->> 'related' IS 1,
			weakening, agent_attempts, origin, blockers
		FROM `+tables+` CROSS JOIN jobs ON jobs.id = cases.job_id CROSS JOIN runs ON runs.id = jobs.run_id
		WHERE `+condition+` AND +cases.repo_id `+inRepos+` ORDER BY failed_at, job_id`, args...)
	return list
}

func recordFields(r *triage.Record) []any {
	return []any{&r.RepoID, &r.PR, repeated(&r.Branch), interned(&r.Event), &r.RunID, &r.Attempt, &r.JobID, repeated(&r.HeadSHA),
		interned(&r.Workflow), interned(&r.Job), &r.Runner, interned(&r.RunnerGroup), unix{&r.StartedAt}, unix{&r.FailedAt},
		interned(&r.Class), interned(&r.FirstClass), interned(&r.Whose), interned(&r.FirstWhose), interned(&r.Feedback), interned(&r.Kind),
		interned(&r.Tractability), repeated(&r.CauseKey), repeated(&r.Summary), repeated(&r.Test), &r.OtherTests, &r.Mend, &r.Unread,
		interned(&r.Outcome), interned(&r.Judgement), unix{&r.EndedAt}, &r.FixLines, &r.FixByAgent, &r.FixRelated,
		&r.Weakening, &r.AgentAttempts, interned(&r.Origin), words[triage.Blocker]{&r.Blockers}}
}
