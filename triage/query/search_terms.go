package query

import (
	"slices"
	"strings"
	"unicode"

	"whyred/rules/lazy"
	"whyred/triage/sanitize"
)

const (
	// maxWords bounds the distinct words of a pasted text that are looked up.
	maxWords = 48
	// maxLineWords bounds the words that are kept of one line.
	maxLineWords = 2 * maxWords
)

var (
	// logPrefix is what the runner, and `gh run view --log` before it, put at the start of a line.
	logPrefix = lazy.Regexp(`^(?:[^\t]*\t[^\t]*\t)?\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?(?:##\[\w+\])?|^##\[\w+\]`)
	errorWord = lazy.Regexp(`(?i)err|fail|fatal|panic|exception|cannot|denied|missing|assert|^E `)
)

// wordsOf splits a text as the index does.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), isSeparator)
}

// isSeparator avoids unicode.In, which has no fast path for ASCII.
func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && (r <= unicode.MaxASCII || !unicode.IsMark(r))
}

// searchTerms are the part of a pasted text that is searched for.
type searchTerms struct {
	// lines holds each line's words. Lines that sound like an error come first.
	lines [][]string
	// words holds each of them once.
	words []string
}

func parseSearch(text string) (q searchTerms) {
	var errors, others []string
	for line := range strings.Lines(sanitize.TerminalLines(text)) {
		line = sanitize.Clip(logPrefix().ReplaceAllString(line, ""), 2000)
		if errorWord().MatchString(line) {
			errors = append(errors, line)
		} else {
			others = append(others, line)
		}
	}
	for _, line := range slices.Concat(errors, others) {
		if len(q.words) >= maxWords {
			break
		}
		q.add(wordsOf(line))
	}
	return q
}

// add keeps as much of a line as there is room for, unless it has no new word.
func (q *searchTerms) add(line []string) {
	before := len(q.words)
	line = line[:min(len(line), maxLineWords)]
	for i, word := range line {
		if slices.Contains(q.words, word) {
			continue
		}
		if len(q.words) == maxWords {
			line = line[:i]
			break
		}
		q.words = append(q.words, word)
	}
	if len(q.words) > before {
		q.lines = append(q.lines, line)
	}
}

// A wordSet holds a text's words, and each pair of words in a row.
type wordSet map[[2]string]bool

func (set wordSet) add(text string) {
	before := ""
	for _, word := range wordsOf(text) {
		set[[2]string{"", word}], set[[2]string{before, word}], before = true, true, word
	}
}

func (set wordSet) has(word string) bool { return set[[2]string{"", word}] }

// score adds up the weights of the search's words that a wordSet has. Two words
// that follow each other in both count once more.
func (q searchTerms) score(set wordSet, weights map[string]float64) (sum float64) {
	for _, word := range q.words {
		if set.has(word) {
			sum += weights[word]
		}
	}
	for _, line := range q.lines {
		for i, word := range line[1:] {
			if set[[2]string{line[i], word}] {
				sum += min(weights[line[i]], weights[word])
			}
		}
	}
	return sum
}

// mostlyIn reports whether a wordSet has most of the words of one line, or of the
// whole. Numbers vary from run to run, so they count only where there is nothing else.
func (q searchTerms) mostlyIn(set wordSet) bool {
	const shortestLine = 3
	hasMost := func(words []string) bool {
		if letters := slices.DeleteFunc(slices.Clone(words), isNumber); len(letters) > 0 {
			words = letters
		}
		return 2*len(slices.DeleteFunc(slices.Clone(words), set.has)) < len(words)
	}
	return hasMost(q.words) || slices.ContainsFunc(q.lines, func(line []string) bool { return len(line) >= shortestLine && hasMost(line) })
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }
