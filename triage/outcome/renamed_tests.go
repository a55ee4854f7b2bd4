package outcome

import (
	"slices"
	"strings"

	"whyred/triage/patch"
)

// A declaredName is the name that an edited line declares.
type declaredName struct {
	// slot is the hunk, the start of the block of edits, and how many names that side of the block declares before this one. A
	// test that is rewritten in place keeps its slot.
	slot  [3]int
	name  string
	words wording
}

// formerNames maps the new name of each renamed test to its old one, by which the log knows it.
func (e *fileEdit) formerNames() map[string]string {
	was, now := e.namesDeclaredIn(patch.Removed), e.namesDeclaredIn(patch.Added)
	gone, fresh := namesOnlyIn(was, now), namesOnlyIn(now, was)
	former := map[string]string{}
	for _, renamed := range fresh {
		best, highest := -1, 0.0
		for i, old := range gone {
			likeness := old.words.likeness(renamed.words)
			if old.slot == renamed.slot || strings.EqualFold(old.name, renamed.name) {
				likeness += alike
			}
			if likeness >= alike && likeness > highest {
				best, highest = i, likeness
			}
		}
		if best >= 0 {
			former[renamed.name] = gone[best].name
			gone = slices.Delete(gone, best, best+1)
		}
	}
	return former
}

// namesDeclaredIn reads the hunks, so that it also finds a declaration which only moved.
func (e *fileEdit) namesDeclaredIn(op patch.Op) []declaredName {
	var names []declaredName
	before := map[[2]int]int{}
	for h, hunk := range e.hunks {
		for i, l := range hunk.Lines {
			if l.Op != op || len(l.Text) > longestLine {
				continue
			}
			if d, ok := e.declaredBy(l.Text); ok {
				_, start := e.blockOf(editedLine{hunk: h, index: i})
				block := [2]int{h, start}
				names = append(names, declaredName{[3]int{h, start, before[block]}, d.name, wordingOf(d.name)})
				before[block]++
			}
		}
	}
	return names
}

func namesOnlyIn(names, others []declaredName) []declaredName {
	return slices.DeleteFunc(slices.Clone(names), func(n declaredName) bool { return declares(others, n.name) })
}

func declares(names []declaredName, name string) bool {
	return slices.ContainsFunc(names, func(n declaredName) bool { return n.name == name })
}
