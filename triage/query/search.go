package query

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"whyred/store"
	"whyred/triage"
)

// The index only finds candidates, and they are ranked here. SQLite's own ranking
// reads every row that has any of the words, and "error" is in nearly all.
const (
	// jobsPerTerm is how many jobs each word, or phrase, yields: the newest that have it.
	jobsPerTerm = 300
	// maxCauses is how many of the candidates' causes are read and ranked.
	maxCauses = 40
	// weakestMatch is the share of the best score below which a match is only noise.
	weakestMatch = 0.3
	// MostSeen bounds Match.Seen, which then means "at least".
	MostSeen = 1000
)

// Matches are the past failures that fit a text, the best first.
type Matches struct {
	Causes []Match
	// More means that a limit left some out.
	More  bool
	Scans Scans
}

// A Match is one cause.
type Match struct {
	// Cases are its jobs that fit the text, the best and then the newest first. There is at least one.
	Cases []triage.Case
	// Seen counts all its failed jobs.
	Seen int
	// Fixed is its latest failure that a commit fixed, or nil.
	Fixed *triage.Case

	cause store.Cause
	jobs  []int64
	score float64
}

// A Limit bounds a search's answer.
type Limit struct {
	// Jobs is the most that it holds, or 0 for no bound.
	Jobs int
	// OnePerCause lets one job stand for each cause.
	OnePerCause bool
}

// Search finds the failures whose verdicts hold a text, or most of it. Any text is valid.
func Search(ctx context.Context, db *store.DB, repo, text string, limit Limit) (m Matches, err error) {
	q := parseSearch(text)
	err = view(ctx, db, repo, func(tx *store.Tx, repos []triage.RepoStatus) {
		if m.Scans = scansOf(repos); len(q.words) == 0 {
			return
		}
		if repo == "" {
			repos = nil
		}
		candidates, weights := findCandidates(tx, repos, q)
		if m.Causes = rank(tx, groupByCause(tx, candidates), q, weights); len(m.Causes) == 0 {
			m.Causes = searchPrefix(tx, repos, q)
		}
		m.fill(tx, limit)
	})
	return m, err
}

// findCandidates returns the jobs that may fit, the likeliest first, and a weight for each word: the rarer, the more.
func findCandidates(tx *store.Tx, repos []triage.RepoStatus, q searchTerms) ([]int64, map[string]float64) {
	votes, weights := map[int64]float64{}, map[string]float64{}
	vote := func(jobs []int64, weight float64) {
		if len(jobs) == jobsPerTerm { // older jobs match too, and must not lose to these
			weight /= 1000
		}
		for _, id := range jobs {
			votes[id] += weight
		}
	}
	stored := tx.CountCases(jobsPerTerm)
	for _, word := range q.words {
		jobs := tx.Matching(repos, []string{word}, jobsPerTerm)
		if len(jobs) == 0 {
			continue
		}
		weights[word] = weightOf(word, len(jobs), stored)
		vote(jobs, weights[word])
	}
	// A common word yields only its newest jobs. An old one is found by a whole line.
	const fewLines = 3
	for _, line := range q.lines[:min(len(q.lines), fewLines)] {
		known := slices.DeleteFunc(slices.Clone(line), func(word string) bool { return weights[word] == 0 })
		if len(known) < 2 {
			continue
		}
		jobs := tx.Matching(repos, []string{strings.Join(line, " ")}, jobsPerTerm)
		if len(jobs) == 0 {
			jobs = tx.Matching(repos, known, jobsPerTerm)
		}
		for _, word := range known {
			vote(jobs, weights[word])
		}
	}
	jobs := slices.SortedFunc(maps.Keys(votes), func(a, b int64) int { return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(b, a)) })
	return jobs[:min(len(jobs), 4*jobsPerTerm)], weights
}

// commonWeight is that of a word which every job has.
const commonWeight = 0.1

func weightOf(word string, jobs, of int) float64 {
	rarity := math.Log(float64(of) / float64(jobs))
	if isNumber(word) { // most are lines and durations, which match by chance
		rarity /= 4
	}
	return commonWeight + rarity
}

// groupByCause keeps one cause that failed a hundred times from crowding out the others.
func groupByCause(tx *store.Tx, jobs []int64) (matches []Match) {
	causes, indexOf := tx.CausesOf(jobs), map[store.Cause]int{}
	for _, id := range jobs {
		i, seen := indexOf[causes[id]]
		if seen {
			matches[i].jobs = append(matches[i].jobs, id)
		} else if len(matches) < maxCauses {
			indexOf[causes[id]] = len(matches)
			matches = append(matches, Match{cause: causes[id], jobs: []int64{id}})
		}
	}
	return matches
}

func rank(tx *store.Tx, matches []Match, q searchTerms, weights map[string]float64) []Match {
	var best float64
	for i := range matches {
		m := &matches[i]
		c, _ := tx.Case(m.jobs[0])
		// What names the failure counts twice, and the lines around it once.
		if lead, whole := wordSetsOf(c.Verdict); q.mostlyIn(whole) {
			m.Cases, m.score = []triage.Case{c}, q.score(lead, weights)+q.score(whole, weights)
			best = max(best, m.score)
		}
	}
	matches = slices.DeleteFunc(matches, func(m Match) bool { return m.score <= best*weakestMatch })
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.score, a.score) })
	return matches
}

func wordSetsOf(v triage.Verdict) (lead, whole wordSet) {
	lead = wordSet{}
	lead.add(v.Summary)
	if v.Cause != nil {
		lead.add(v.Cause.Text)
	}
	for _, f := range v.Failures {
		lead.add(f.File + " " + f.Test + " " + f.Message)
	}
	whole = maps.Clone(lead)
	for _, line := range v.Evidence {
		whole.add(line.Text)
	}
	return lead, whole
}

// fill cuts the matches down to a limit, and reads the rest of what they hold.
func (m *Matches) fill(tx *store.Tx, limit Limit) {
	room := cmp.Or(limit.Jobs, math.MaxInt)
	for i := range m.Causes {
		if room == 0 {
			m.Causes, m.More = m.Causes[:i], true
			return
		}
		match := &m.Causes[i]
		if fixed, ok := tx.LastFixed(match.cause, MostSeen); ok {
			match.Fixed = &fixed
		}
		match.Seen = tx.TimesSeen(match.cause, MostSeen)
		if limit.OnePerCause {
			match.jobs = match.jobs[:1]
		}
		m.More = m.More || len(match.jobs) > room
		for _, id := range match.jobs[1:min(len(match.jobs), room)] {
			c, _ := tx.Case(id)
			match.Cases = append(match.Cases, c)
		}
		room -= len(match.Cases)
	}
}
