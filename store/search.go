package store

import (
	"fmt"
	"strings"

	"whyred/triage"
)

// Matching returns the newest few jobs whose verdicts hold each of some phrases. A
// phrase is words in a row: nothing in it is query syntax. With no repositories, it searches all,
// and with no phrases every job matches.
func (tx *Tx) Matching(in []triage.RepoStatus, phrases []string, limit int) (jobIDs []int64) {
	var terms []string
	for _, phrase := range phrases {
		terms = append(terms, quoted(phrase))
	}
	return tx.matching(in, terms, limit)
}

// MatchingStart is Matching for one phrase, whose last word may go on. It reads the rows of every such word.
func (tx *Tx) MatchingStart(in []triage.RepoStatus, phrase string, limit int) (jobIDs []int64) {
	return tx.matching(in, []string{quoted(phrase) + "*"}, limit)
}

func quoted(phrase string) string { return `"` + strings.ReplaceAll(phrase, `"`, `""`) + `"` }

func (tx *Tx) matching(in []triage.RepoStatus, terms []string, limit int) (jobIDs []int64) {
	var repos []string
	for _, repo := range in {
		repos = append(repos, fmt.Sprint("inrepo", repo.ID))
	}
	if len(repos) > 0 {
		terms = append(terms, "("+strings.Join(repos, " OR ")+")")
	}
	if len(terms) == 0 {
		return all(tx, itself[int64], `SELECT job_id FROM cases ORDER BY job_id DESC LIMIT ?`, limit)
	}
	tx.get([]any{asJSON{&jobIDs}}, `SELECT json_group_array(rowid) FROM (SELECT rowid FROM search(?) ORDER BY rowid DESC LIMIT ?)`,
		strings.Join(terms, " AND "), limit)
	return jobIDs
}

// EachIndexedText visits the text that the index has of each of some jobs, newest first.
func (tx *Tx) EachIndexedText(jobIDs []int64, visit func(jobID int64, text string)) {
	var id int64
	var text string
	tx.each([]any{&id, &text}, func() { visit(id, text) },
		`SELECT job_id, words FROM searchable WHERE job_id IN (SELECT value FROM json_each(?)) ORDER BY job_id DESC`, asJSON{jobIDs})
}

// CountCases counts the stored failures, up to a limit.
func (tx *Tx) CountCases(limit int) int {
	n, _ := one(tx, itself[int], `SELECT count(*) FROM (SELECT 1 FROM cases LIMIT ?)`, limit)
	return n
}

// A Cause names the jobs of one repository that failed alike.
type Cause struct {
	RepoID int64
	Key    string
}

// CausesOf returns the cause of each job.
func (tx *Tx) CausesOf(jobIDs []int64) map[int64]Cause {
	causes := map[int64]Cause{}
	var id int64
	var cause Cause
	tx.each([]any{&id, &cause.RepoID, &cause.Key}, func() { causes[id] = cause },
		`SELECT job_id, repo_id, cause_key FROM cases WHERE job_id IN (SELECT value FROM json_each(?))`, asJSON{jobIDs})
	return causes
}

// TimesSeen counts a cause's failed jobs, up to a limit.
func (tx *Tx) TimesSeen(c Cause, limit int) int {
	n, _ := one(tx, itself[int], `SELECT count(*) FROM (SELECT 1 FROM cases WHERE repo_id = ? AND cause_key = ? LIMIT ?)`,
		c.RepoID, c.Key, limit)
	return n
}

// LastFixed returns the latest of a cause's last few cases that a commit fixed.
func (tx *Tx) LastFixed(c Cause, among int) (triage.Case, bool) {
	id, _ := one(tx, itself[int64], `SELECT job_id FROM (
		SELECT job_id, outcome FROM cases WHERE repo_id = ? AND cause_key = ? ORDER BY failed_at DESC LIMIT ?) WHERE outcome = ? LIMIT 1`,
		c.RepoID, c.Key, among, triage.Fixed)
	return tx.Case(id)
}

// purgeSearch rewrites the index, which otherwise only marks the words of a deleted row.
func (tx *Tx) purgeSearch() { tx.exec(`INSERT INTO search (search) VALUES ('optimize')`) }
