package store

import (
	"slices"
	"strings"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// ofTestOrFlake repeats the condition of the index cases_of_tests, which SQLite matches by text.
const ofTestOrFlake = `(test != '' OR other_tests != '' OR class = 'flaky')`

// FlakyRecords returns, oldest first, the failures that bear on which tests are flaky: since from, every
// failure of a test that has once passed again with no fix; and since unnamedFrom, the flakes that name no test.
// The records hold only the fields that ranking flaky tests needs, so that an index stands in for the wide rows of cases.
func (tx *Tx) FlakyRecords(of []triage.RepoStatus, from, unnamedFrom time.Time) []triage.Record {
	blips := tx.blipRecords(of, from)
	jobIDs := tx.jobsOfFlakyTests(of, from, unnamedFrom, blips)
	list := slices.Grow(blips, len(jobIDs))
	var r triage.Record
	tx.each([]any{
		&r.RepoID, &r.PR, &r.Branch, &r.Event, &r.RunID, &r.Attempt, &r.JobID, &r.HeadSHA, &r.Workflow, &r.Job,
		unix{&r.StartedAt}, unix{&r.FailedAt}, unix{&r.EndedAt}, repeated(&r.Class), repeated(&r.Kind), repeated(&r.Outcome),
		&r.CauseKey, &r.Test, &r.OtherTests,
	}, func() { list = append(list, r) },
		`SELECT cases.repo_id, pr, branch, event, run_id, jobs.attempt, job_id, head_sha, workflow, name,
			`+takenUpAt+`, failed_at, ended_at, class, kind, outcome, cause_key, test, other_tests
		FROM cases INDEXED BY cases_of_tests CROSS JOIN jobs ON jobs.id = cases.job_id CROSS JOIN runs ON runs.id = jobs.run_id
		WHERE failed_at >= ? AND `+ofTestOrFlake+` AND +job_id IN (SELECT value FROM json_each(?)) ORDER BY failed_at, job_id`,
		seconds(from), "["+strings.Join(jobIDs, ",")+"]")
	if len(blips) > 0 {
		slices.SortStableFunc(list, func(a, b triage.Record) int { return a.FailedAt.Compare(b.FailedAt) })
	}
	return list
}

// jobsOfFlakyTests picks the cases for FlakyRecords. A test that failed in one of the blips has flaked too.
func (tx *Tx) jobsOfFlakyTests(of []triage.RepoStatus, from, unnamedFrom time.Time, blips []triage.Record) (jobIDs []string) {
	type group struct {
		tests, jobIDs string
		flaked        bool
	}
	groups := all(tx, func(g *group) []any { return []any{&g.tests, &g.jobIDs, &g.flaked} },
		`SELECT test || char(10) || other_tests, group_concat(job_id), max(class = ?4 OR outcome IN (?5, ?6))
		FROM cases INDEXED BY cases_of_tests
		WHERE failed_at >= ?2 AND `+ofTestOrFlake+` AND (test != '' OR other_tests != '' OR failed_at >= ?3) AND +repo_id `+inRepos+`
		GROUP BY 1`, idsOf(of), seconds(from), seconds(unnamedFrom), rules.Flaky, triage.RerunPassed, triage.WentAway)
	for _, r := range blips {
		groups = append(groups, group{tests: r.OtherTests, flaked: true})
	}
	testsOf := func(g group) []string { return strings.FieldsFunc(g.tests, func(r rune) bool { return r == '\n' }) }
	hasFlaked := map[string]bool{}
	for _, g := range groups {
		for _, test := range testsOf(g) {
			hasFlaked[test] = hasFlaked[test] || g.flaked
		}
	}
	for _, g := range groups {
		if g.jobIDs != "" && (g.flaked || slices.ContainsFunc(testsOf(g), func(test string) bool { return hasFlaked[test] })) {
			jobIDs = append(jobIDs, strings.Split(g.jobIDs, ",")...)
		}
	}
	return jobIDs
}

// blipRecords makes records of the flakes from before the lookback, which were read but given no verdict.
func (tx *Tx) blipRecords(of []triage.RepoStatus, from time.Time) (list []triage.Record) {
	withShortLookback := slices.DeleteFunc(slices.Clone(of), func(repo triage.RepoStatus) bool { return !repo.Since.After(from) })
	r := triage.Record{Class: rules.Flaky, Kind: rules.Test, Outcome: triage.RerunPassed}
	tx.each([]any{
		&r.RepoID, &r.PR, &r.Branch, &r.Event, &r.RunID, &r.Attempt, &r.JobID, &r.HeadSHA, &r.Workflow, &r.Job,
		unix{&r.StartedAt}, unix{&r.FailedAt}, unix{&r.EndedAt}, &r.OtherTests,
	}, func() {
		r.CauseKey = r.OtherTests
		list = append(list, r)
	}, `SELECT blips.repo_id, runs.pr, runs.branch, event, runs.id, jobs.attempt, job_id, head_sha, workflow, name,
			jobs.started_at, failed_at, passed_at, group_concat(test, char(10))
		FROM (SELECT DISTINCT repo_id, job_id, test, failed_at, passed_at FROM blips
			WHERE repo_id `+inRepos+` AND test > '' AND failed_at >= ?2) blips
		CROSS JOIN jobs ON jobs.id = job_id CROSS JOIN runs ON runs.id = jobs.run_id
		WHERE NOT EXISTS (SELECT 1 FROM cases WHERE cases.job_id = blips.job_id) GROUP BY job_id`,
		idsOf(withShortLookback), seconds(from))
	return list
}

// FileOfTest returns the file of a test that failed in a job, or "" if the log did not give it.
func (tx *Tx) FileOfTest(jobID int64, test string) string {
	file, _ := one(tx, itself[string], `SELECT coalesce(value ->> 'file', '') FROM json_each(coalesce(
			(SELECT body FROM cases JOIN verdicts ON verdicts.id = verdict_id WHERE cases.job_id = ?1),
			(SELECT body FROM readings WHERE job_id = ?1)), '$.failures')
		WHERE type = 'object' AND value ->> 'test' = ?2 ORDER BY value ->> 'file' = '' LIMIT 1`, jobID, test)
	return file
}
