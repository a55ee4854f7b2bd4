package query

import (
	"slices"
	"strings"

	"whyred/store"
	"whyred/triage"
)

// searchPrefix is for a line that was cut short in a word, such as "TestInvoi". The newest comes first.
func searchPrefix(tx *store.Tx, repos []triage.RepoStatus, q searchTerms) []Match {
	const shortestStart = 3
	line := q.lines[0]
	if last := line[len(line)-1]; len(q.lines) > 1 || len(last) < shortestStart || isNumber(last) {
		return nil
	}
	matches := groupByCause(tx, matchingPrefix(tx, repos, line, maxEntries))
	for i := range matches {
		c, _ := tx.Case(matches[i].jobs[0])
		matches[i].Cases = []triage.Case{c}
	}
	return matches
}

// For a prefix, the index reads all of its entries, one for each job and each word that starts so, before it can
// return the newest jobs. Where those are too many, only the newest jobs are searched, by reading their texts.
const (
	maxEntries = 400_000
	maxTexts   = 4 * jobsPerTerm
	// textsPerBatch is how many texts are read at once. The first batch is the sample from which entries are estimated.
	textsPerBatch = 20
)

// matchingPrefix returns the newest jobs that hold a line whose last word may go on. It uses the index
// only if that has fewer than about entries under the prefix.
func matchingPrefix(tx *store.Tx, repos []triage.RepoStatus, line []string, entries int) []int64 {
	scan := prefixScan{lead: line[:len(line)-1], prefix: line[len(line)-1]}
	var phrases []string
	if len(scan.lead) > 0 {
		phrases = []string{strings.Join(scan.lead, " ")}
	}
	for jobs := range slices.Chunk(tx.Matching(repos, phrases, maxTexts), textsPerBatch) {
		if scan.texts == textsPerBatch && !scan.exceeds(tx, entries) {
			return tx.MatchingStart(repos, strings.Join(line, " "), jobsPerTerm)
		}
		if tx.EachIndexedText(jobs, scan.add); len(scan.found) >= jobsPerTerm {
			return scan.found[:jobsPerTerm]
		}
	}
	return scan.found
}

// A prefixScan looks in jobs' texts for some words in a row, and then one that starts with a prefix.
type prefixScan struct {
	lead   []string
	prefix string

	found []int64
	// texts counts the jobs read, and entries what the index holds of them under the prefix.
	texts, entries int
}

func (s *prefixScan) add(jobID int64, text string) {
	words, entries, matches := wordsOf(text), map[string]bool{}, false
	for i, word := range words {
		if strings.HasPrefix(word, s.prefix) {
			entries[word] = true
			matches = matches || i >= len(s.lead) && slices.Equal(words[i-len(s.lead):i], s.lead)
		}
	}
	if s.texts, s.entries = s.texts+1, s.entries+len(entries); matches {
		s.found = append(s.found, jobID)
	}
}

// exceeds estimates, from the texts read so far, whether the index has at least that many entries under the prefix.
func (s *prefixScan) exceeds(tx *store.Tx, entries int) bool {
	if s.entries == 0 {
		return false
	}
	cases := entries * s.texts / s.entries
	return tx.CountCases(cases) == cases
}
