package store

import (
	"context"
	"time"
	"unique"

	"whyred/triage"
)

// Ledger returns what a report needs about failures since a time: in one
// repository, an owner's, or all for "".
func (db *DB) Ledger(ctx context.Context, repo string, from time.Time) (l triage.Ledger, err error) {
	err = db.View(ctx, triage.Repo{}, func(tx *Tx) {
		const chosen = `IN (SELECT value FROM json_each(?1))`
		ids, since := asJSON{tx.repoIDs(repo)}, seconds(from)
		l.Repos = all(tx, func(r *triage.RepoStatus) []any {
			return append(repos.fields(&r.Repo), unix{&r.ScannedAt}, unix{&r.Since}, &r.LacksCopilotSetup)
		}, `SELECT `+repos.selection+`, scanned_at, since, lacks_setup FROM repos WHERE id `+chosen+` AND since != 0 ORDER BY name`, ids)
		l.Unjudged = all(tx, func(t *time.Time) []any { return []any{unix{t}} },
			`SELECT at FROM work WHERE repo_id `+chosen+` AND at >= ?2
			AND (kind = ?3 OR kind = ?4 AND NOT EXISTS (SELECT 1 FROM cases WHERE job_id = CAST(key AS INTEGER)))`, ids, since, Jobs, Decide)
		l.Spending = all(tx, func(s *triage.Spending) []any { return []any{unix{&s.At}, &s.Tokens} },
			`SELECT at, tokens FROM explanations WHERE at >= ?2 AND +repo_id `+chosen, ids, since)

		const inPeriod = ` WHERE failed_at >= ?2 AND +cases.repo_id ` + chosen
		count, _ := one(tx, itself[int], `SELECT count(*) FROM cases`+inPeriod, ids, since)
		l.Records = make([]triage.Record, 0, count)
		var r triage.Record
		tx.each(recordFields(&r), func() { l.Records = append(l.Records, r) },
			`SELECT cases.repo_id, pr, branch, event, run_id, jobs.attempt, job_id, head_sha, workflow, name, runner, runner_group, jobs.started_at, failed_at,
				class, first_class, feedback, kind, own_tier, cause_key, summary, test, mend, unread,
				outcome, judgement, ended_at, fix_lines, fix_by_agent, weakening, agent_attempts, origin, blockers
			FROM cases CROSS JOIN jobs ON jobs.id = cases.job_id CROSS JOIN runs ON runs.id = jobs.run_id`+inPeriod+` ORDER BY failed_at, job_id`, ids, since)
	})
	return l, err
}

func recordFields(r *triage.Record) []any {
	return []any{&r.RepoID, &r.PR, &r.Branch, common(&r.Event), &r.RunID, &r.Attempt, &r.JobID, &r.HeadSHA,
		common(&r.Workflow), common(&r.Job), &r.Runner, common(&r.RunnerGroup), unix{&r.StartedAt}, unix{&r.FailedAt},
		common(&r.Class), common(&r.FirstClass), common(&r.Feedback), common(&r.Kind), common(&r.Tractability),
		&r.CauseKey, &r.Summary, &r.Test, &r.Mend, &r.Unread,
		common(&r.Outcome), common(&r.Judgement), unix{&r.EndedAt}, &r.FixLines, &r.FixByAgent, &r.Weakening, &r.AgentAttempts,
		common(&r.Origin), words[triage.Blocker]{&r.Blockers}}
}

// shared scans a text that many rows repeat, and keeps one copy of it.
type shared[T ~string] struct{ into *T }

func common[T ~string](into *T) shared[T] { return shared[T]{into} }

func (s shared[T]) Scan(value any) error {
	if text, _ := value.(string); text != string(*s.into) {
		*s.into = T(unique.Make(text).Value())
	}
	return nil
}
