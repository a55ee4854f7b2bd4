package store

import (
	"time"

	"whyred/rules"
	"whyred/triage"
)

// A Filter narrows a list of cases. A zero field lets everything through.
type Filter struct {
	Repo string
	PR   int
	// Branch is the default branch itself, or any other with the pull requests from it.
	Branch string
	// Test is part of a failing test's name or file, in any letter case.
	Test string
	// Author is the login of a pull request's author or, outside one, of whoever started the run.
	Author string
	Class  rules.Class
	Open   bool
	Since  time.Time
	Limit  int
}

func (f Filter) conditions(tx *Tx) (where string, args []any) {
	where, args = `WHERE failed_at >= ?`, []any{seconds(f.Since)}
	and := func(wanted bool, condition string, arg any) {
		if wanted {
			where, args = where+` AND `+condition, append(args, arg)
		}
	}
	and(f.Repo != "", `+cases.repo_id IN (SELECT value FROM json_each(?))`, asJSON{tx.repoIDs(f.Repo)})
	and(f.PR != 0, `runs.pr = ? AND runs.pr != 0 AND runs.repo_id IN (SELECT id FROM repos)`, f.PR)
	and(f.Class != "", `class = ?`, f.Class)
	and(f.Open, `outcome = ?`, triage.StillOpen)
	// A fork's branch is often called "main".
	and(f.Branch != "", `+runs.branch = ? AND NOT (runs.fork AND runs.branch = repos.default_branch)`, f.Branch)
	and(f.Author != "", `lower(?) =
		lower(coalesce((SELECT author FROM pulls WHERE repo_id = runs.repo_id AND number = runs.pr), actor))`, f.Author)
	// A subquery, unlike EXISTS, is not made into a join, and so is tried before the job and the run are looked up.
	and(f.Test != "", ofTestOrFlake+` AND (SELECT 1 FROM verdicts v, json_each(v.body, '$.failures')
		WHERE v.id = verdict_id AND type = 'object' AND value ->> 'test' != ''
		AND instr(lower(concat_ws(' ', value ->> 'file', value ->> 'test')), lower(?)))`, f.Test)
	return where, args
}
