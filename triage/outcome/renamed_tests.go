package outcome

import (
	"cmp"
	"slices"
	"strings"

	"whyred/triage/patch"
)

// A declaredName is the name that an edited line declares.
type declaredName struct {
	name  string
	words wording
	slot  slot
}

// A slot is a place among the declarations on one side of a block. A test that is rewritten in place keeps it.
type slot struct {
	block *block
	nth   int
}

// formerNames pairs the names that a file gains with those that it loses: first by their words, and then by their slots,
// since a new test may be put where a renamed one stood.
func formerNames(gone, fresh []declaredName) map[string]string {
	former := map[string]string{}
	for _, renamed := range fresh {
		if i := mostAlike(gone[:min(len(gone), mostCompared)], renamed); i >= 0 {
			former[renamed.name] = gone[i].name
			copy(gone[1:], gone[:i])
			gone = gone[1:]
		}
	}
	vacated := map[slot]string{}
	for _, old := range gone {
		vacated[old.slot] = old.name
	}
	for _, renamed := range fresh {
		former[renamed.name] = cmp.Or(former[renamed.name], vacated[renamed.slot])
	}
	return former
}

// mostAlike returns the index of the old name that a new one is most likely an edit of, or -1.
func mostAlike(gone []declaredName, renamed declaredName) int {
	best, highest := -1, 0.0
	for i, old := range gone {
		likeness := old.words.likeness(renamed.words)
		if strings.EqualFold(old.name, renamed.name) || likeness >= alike && old.slot == renamed.slot {
			likeness += alike
		}
		if likeness >= alike && likeness > highest {
			best, highest = i, likeness
		}
	}
	return best
}

// namesDeclaredIn reads the hunks, so that it also finds a declaration which only moved.
func (f *wholeFile) namesDeclaredIn(around map[patch.Op][][]declaration, op patch.Op) []declaredName {
	var names []declaredName
	before := map[*block]int{}
	for h, hunk := range f.hunks {
		for i, l := range hunk.Lines {
			if d, b := around[op][h][i], f.blocks[h][i]; l.Op == op && d.isOwnLine {
				names = append(names, declaredName{d.name, wordingOf(d.name), slot{b, before[b]}})
				before[b]++
			}
		}
	}
	return names
}

func namesOnlyIn(names, others []declaredName) []declaredName {
	shared := setOfNames(others)
	return slices.DeleteFunc(slices.Clone(names), func(n declaredName) bool { return shared[n.name] })
}

func setOfNames(names []declaredName) map[string]bool {
	set := map[string]bool{}
	for _, n := range names {
		set[n.name] = true
	}
	return set
}
