// Package topic guesses what an error is about from its words alone, for where no rule knows the tool.
// It is a linear classifier, whose weights are fitted to the examples in testdata.
package topic

import (
	"cmp"
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"

	"whyred/rules"
)

// An Error is what the classifier sees of a failure.
type Error struct {
	Command string // what printed it, and the step's script or action
	Cause   string
	Near    string // a few other lines about it
}

// Outside stands for every kind of infra and secret error. Words alone are too weak to excuse
// a failure, but knowing these keeps the classifier from being confident of another kind.
const Outside rules.Kind = "outside"

// A Guess is a kind of code failure, or Outside, and its probability.
type Guess struct {
	Kind   rules.Kind `json:"kind"`
	Chance float64    `json:"chance"`
}

//go:embed weights.tsv
var fitted weights

// Of returns every kind with its chance, the likeliest first.
func Of(e Error) []Guess { return fitted.guess(e) }

// weights has a line for each feature: its name, a tab, and pairs of a kind and a weight in tenths.
// The lines are sorted, and are searched where they lie, so that loading them costs nothing.
type weights string

const weightUnit = 0.1

func (w weights) guess(e Error) []Guess {
	scores := map[rules.Kind]float64{}
	for _, f := range featuresOf(e) {
		for pair := range strings.FieldsSeq(w.find(f.name)) {
			kind, tenths, _ := strings.Cut(pair, ":")
			weight, _ := strconv.Atoi(tenths)
			scores[rules.Kind(kind)] += f.value * float64(weight) * weightUnit
		}
	}
	var guesses []Guess
	for kind, score := range scores {
		guesses = append(guesses, Guess{kind, math.Exp(score)})
	}
	slices.SortFunc(guesses, func(a, b Guess) int { return cmp.Or(cmp.Compare(b.Chance, a.Chance), cmp.Compare(a.Kind, b.Kind)) })
	total := 0.0
	for _, g := range guesses {
		total += g.Chance
	}
	for i := range guesses {
		guesses[i].Chance /= total
	}
	return guesses
}

// find returns a feature's pairs, by binary search.
func (w weights) find(feature string) string {
	for rest := string(w); rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		switch name, pairs, _ := strings.Cut(line, "\t"); {
		case name < feature:
			rest = after
		case name > feature:
			rest = rest[:start]
		default:
			return pairs
		}
	}
	return ""
}
