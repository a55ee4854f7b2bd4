package store

import (
	"slices"
	"strconv"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// PullsWithCause returns the first few pull requests to fail for a cause in a period. The merge queue's
// runs are left out, since each tests the entries ahead too. A pull request that only inherited the
// cause counts if its run began after inheritedSince.
func (tx *Tx) PullsWithCause(key string, from, to, inheritedSince time.Time) []triage.AffectedPull {
	topic := key
	if !inheritedSince.IsZero() {
		topic += withoutEarlyInheritors
	}
	for t := from; t.Before(to); t = t.Add(day) {
		tx.note(AboutCause, causeOnDay(topic, t))
	}
	tx.note(AboutCause, causeOnDay(topic, to))
	return tx.firstPulls(key, from, to, inheritedSince)
}

func (tx *Tx) firstPulls(key string, from, to, inheritedSince time.Time) []triage.AffectedPull {
	const few = triage.MaxSharedWith + 1 // the caller's own pull request may be among them
	const counted = `FROM cases JOIN jobs ON jobs.id = cases.job_id JOIN runs ON runs.id = jobs.run_id
		WHERE cases.repo_id = ?1 AND cause_key = ?2 AND runs.event != ?3 AND (cases.class != ?4 OR runs.created_at > ?5)`
	return all(tx, func(s *triage.AffectedPull) []any { return []any{&s.PR, &s.JobID} },
		`SELECT number, (SELECT min(job_id) `+counted+` AND failed_at = first AND runs.pr = number)
		FROM (SELECT runs.pr AS number, min(failed_at) AS first `+counted+` AND failed_at BETWEEN ?6 AND ?7 AND runs.pr != 0
			GROUP BY runs.pr ORDER BY first, number LIMIT `+strconv.Itoa(few)+`) ORDER BY first, number`,
		tx.repo.ID, key, triage.MergeGroup, rules.BaseAlreadyRed, seconds(inheritedSince), seconds(from), seconds(to))
}

// changeCause reports a cause's topic as changed, unless the new case cannot be in any other
// case's PullsWithCause. That spares an outage's cases from being decided again for each late one.
// Those lists look back a day, so it is enough to check that of the latest case within a day.
func (tx *Tx) changeCause(v triage.Verdict, pr int, at time.Time) {
	var latest time.Time
	tx.get([]any{unix{&latest}}, `SELECT max(failed_at) FROM cases WHERE repo_id = ? AND cause_key = ? AND failed_at BETWEEN ? AND ?`,
		tx.repo.ID, v.CauseKey, seconds(at), seconds(at.Add(day)))
	isAmongFirst := func(inheritedSince time.Time) bool {
		first := tx.firstPulls(v.CauseKey, latest.Add(-day), at, inheritedSince)
		return len(first) <= triage.MaxSharedWith || slices.ContainsFunc(first, func(s triage.AffectedPull) bool { return s.PR == pr })
	}
	switch {
	case pr == 0 || !isAmongFirst(at): // of those that did not inherit it, who count in every list
	case v.Class == rules.BaseAlreadyRed && !isAmongFirst(time.Time{}):
		tx.change(AboutCause, causeOnDay(v.CauseKey+withoutEarlyInheritors, at))
	default:
		tx.changeListsOfCause(v.CauseKey, at)
	}
}

// withoutEarlyInheritors marks the topic of the lists that leave out those who inherited a cause before some
// time. A late inheritor can be in one of these, however many came before it.
const withoutEarlyInheritors = " since "

func (tx *Tx) changeListsOfCause(key string, at time.Time) {
	tx.change(AboutCause, causeOnDay(key, at))
	tx.change(AboutCause, causeOnDay(key+withoutEarlyInheritors, at))
}

// changeCausesOfRun is for a run that has been given to another pull request, and takes its cases with it.
func (tx *Tx) changeCausesOfRun(runID int64) {
	type failure struct {
		cause string
		at    time.Time
	}
	for _, f := range all(tx, func(f *failure) []any { return []any{&f.cause, unix{&f.at}} },
		`SELECT cause_key, failed_at FROM jobs JOIN cases ON cases.job_id = jobs.id WHERE jobs.run_id = ?`, runID) {
		tx.changeListsOfCause(f.cause, f.at)
	}
}

// causeOnDay splits a cause's topic by day, so that a new case does not affect every other of its cause.
func causeOnDay(key string, t time.Time) string { return key + t.UTC().Format(time.DateOnly) }
