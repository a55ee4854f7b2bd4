package outcome

import (
	"slices"
	"strings"
)

// A wording is the distinct words of a name or a line of code, in lower case.
type wording []string

func wordingOf(text string) wording {
	words := strings.Fields(strings.ToLower(strings.Join(wordOfName.findAll(text), " ")))
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "test" })
}

// alike is the likeness from which one text is taken for an edit of the other.
const alike = 0.6

// mostCompared bounds the old texts that a new one is set against, so that time grows only with a patch's length.
const mostCompared = 200

// likeness is the share of two texts' words that both have, from 0 to 1.
func (w wording) likeness(other wording) float64 {
	shared := 0
	for _, word := range w {
		if _, found := slices.BinarySearch(other, word); found {
			shared++
		}
	}
	return float64(2*shared) / float64(max(1, len(w)+len(other)))
}
