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
	matches := groupByCause(tx, matchingPrefix(tx, repos, line))
	for i := range matches {
		c, _ := tx.Case(matches[i].jobs[0])
		matches[i].Cases = []triage.Case{c}
	}
	return matches
}

// For a prefix, the index reads all of its entries, one for each job and each word that starts so, before it can
// return the newest jobs. Where those are very many, it is quicker to read the newest jobs' texts until enough match.
const (
	// textsPerBatch is how many texts are read at once. The first batch is the sample by which the way is chosen.
	textsPerBatch = 20
	// mostTexts bounds the texts that are read.
	mostTexts = 4 * jobsPerTerm
	// entriesPerText is about how many of the index's entries take as long to read as one text.
	entriesPerText = 500
)

// matchingPrefix returns the newest jobs that hold a line whose last word may go on.
func matchingPrefix(tx *store.Tx, repos []triage.RepoStatus, line []string) []int64 {
	scan := prefixScan{lead: line[:len(line)-1], prefix: line[len(line)-1]}
	var phrases []string
	if len(scan.lead) > 0 {
		phrases = []string{strings.Join(scan.lead, " ")}
	}
	candidates := tx.Matching(repos, phrases, mostTexts)
	for jobs := range slices.Chunk(candidates, textsPerBatch) {
		if scan.texts == textsPerBatch && !scan.beatsIndex(len(candidates), tx.CountCases) {
			break
		}
		if tx.EachIndexedText(jobs, scan.add); len(scan.found) >= jobsPerTerm {
			return scan.found[:jobsPerTerm]
		}
	}
	if scan.texts == len(candidates) && scan.texts < mostTexts { // no other job can match
		return scan.found
	}
	return tx.MatchingStart(repos, strings.Join(line, " "), jobsPerTerm)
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

// beatsIndex estimates, from the texts read so far, whether going on is quicker than asking the index.
func (s *prefixScan) beatsIndex(candidates int, countCases func(limit int) int) bool {
	toRead := candidates
	if len(s.found) > 0 {
		toRead = min(toRead, jobsPerTerm*s.texts/len(s.found))
	}
	if s.entries == 0 || toRead == mostTexts {
		return false
	}
	breakEven := toRead * entriesPerText * s.texts / s.entries
	return countCases(breakEven) == breakEven
}
