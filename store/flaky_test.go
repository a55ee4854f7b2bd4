package store

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"whyred/rules"
	"whyred/triage"
	"whyred/triage/report"
)

// saveRandomFailure stores a failure whose cause decides its tests, as a real one's does.
func saveRandomFailure(tx *Tx, d dice, id int64, at time.Time) {
	run := triage.Run{
		ID: id, Attempt: 1, Workflow: oneOf(d, "CI", "Nightly"), Event: oneOf(d, triage.Push, triage.PullRequest),
		Branch: oneOf(d, "main", "topic"), HeadSHA: fmt.Sprint(d.IntN(2)), PR: d.IntN(3),
	}
	job := triage.Job{ID: id, RunID: id, Attempt: 1, Name: oneOf(d, "unit", "e2e"), StartedAt: at.Add(-time.Hour), CompletedAt: at}
	runs.put(tx, run, "repo_id", shop.ID)
	jobs.put(tx, job)
	tests := oneOf(d, nil, []string{"a"}, []string{"b"}, []string{"c", "a"}, []string{"", "d"}, []string{"e", "f", "b"})
	v := triage.Verdict{CauseKey: fmt.Sprint(tests), Finding: rules.Finding{Summary: fmt.Sprint(id), Kind: rules.Test}}
	v.Class = oneOf(d, rules.Code, rules.Code, rules.Code, rules.Code, rules.BaseAlreadyRed, rules.Flaky)
	for _, test := range tests {
		v.Failures = append(v.Failures, rules.Failure{Test: test})
	}
	if len(tests) == 0 { // a cause that names no test is read only where it flaked
		v.CauseKey = fmt.Sprint(id)
	}
	tx.SaveDecision(run, job, triage.Decision{Verdict: &v})
	outcome := oneOf(d, triage.StillOpen, triage.Fixed, triage.Fixed, triage.RerunPassed, triage.WentAway)
	if outcome != triage.StillOpen {
		ended := at.Add(oneOf(d, time.Minute, 3*time.Hour, day))
		tx.SaveHindsight(triage.Case{Job: job}, triage.Hindsight{Outcome: outcome, EndedAt: ended})
	}
}

// FlakyRecords leaves out most failures and half of the fields, which must not be ones that the ranking reads.
func TestFlakyRecordsRankAsTheWholeLedgerDoes(t *testing.T) {
	const failures, apart = 40, 2 * time.Hour
	db, now := open(t, filepath.Join(t.TempDir(), "whyred.db")), time.Now().Truncate(time.Second)
	options := report.Options{Since: now.Add(-failures / 2 * apart), Until: now}
	rank := func(l triage.Ledger) (rows []string) {
		for _, test := range report.RankFlakyTests(l, options) {
			row := fmt.Sprintln(test.Name, test.Unnamed, test.Jobs, test.Pulls, test.IncidentIDs)
			for _, r := range test.Failures {
				row += fmt.Sprintln(r.JobID, r.RunID, r.Workflow, r.Job, r.FailedAt)
			}
			rows = append(rows, row)
		}
		return rows
	}
	for seed := range uint64(40) {
		d := dice{rand.New(rand.NewPCG(seed, 0))}
		var narrow []triage.Record
		update(t, db, func(tx *Tx) {
			tx.SaveListing(Listing{Repos: []triage.Repo{shop}})
			tx.exec(`DELETE FROM cases`)
			for i := range int64(failures) {
				saveRandomFailure(tx, d, 1+i, now.Add(time.Duration(i-failures)*apart))
			}
			narrow = tx.FlakyRecords([]triage.RepoStatus{{Repo: shop}}, options.LedgerFrom(), options.Since)
		})
		whole, err := db.Ledger(t.Context(), "", options.LedgerFrom())
		got, want := rank(triage.Ledger{Records: narrow}), rank(whole)
		if err != nil || len(want) == 0 || !slices.Equal(got, want) {
			t.Fatalf("seed %d gives\n%v\nwant\n%v\n%v", seed, got, want, err)
		}
	}
}
