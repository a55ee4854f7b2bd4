package outcome

import (
	"iter"
	"strings"

	"whyred/triage/patch"
)

// A nesting holds, for each line of a hunk, the index of the nearest line above that is less deep, or -1.
// It is worked out once, since searching upwards from each line takes quadratic time.
type nesting []int

// nestingOf takes each line's depth, and whether others can stand under it.
func nestingOf(lines []patch.Line, depthOf func(patch.Line) (depth int, canEnclose bool)) nesting {
	parents, depths, last := make(nesting, len(lines)), make([]int, len(lines)), -1
	for i, l := range lines {
		depth, canEnclose := depthOf(l)
		parent := last
		for parent >= 0 && depths[parent] >= depth {
			parent = parents[parent]
		}
		parents[i], depths[i] = parent, depth
		if canEnclose {
			last = i
		}
	}
	return parents
}

// outwardsFrom yields a line's index, and then those of the lines that it stands under.
func (n nesting) outwardsFrom(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := i; at >= 0 && yield(at); {
			at = n[at]
		}
	}
}

func byIndent(l patch.Line) (int, bool) { return indentOf(l.Text), strings.TrimSpace(l.Text) != "" }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// inVersion reports whether a line is not blank, and is in the file as it was (patch.Removed) or as it is (patch.Added).
func inVersion(op patch.Op, l patch.Line) bool {
	return (!l.IsEdit() || l.Op == op) && strings.TrimSpace(l.Text) != ""
}

// perVersion works something out for each hunk, in the old file and in the new.
func perVersion[T any](hunks []patch.Hunk, of func(patch.Hunk, patch.Op) T) map[patch.Op][]T {
	all := map[patch.Op][]T{}
	for _, h := range hunks {
		for _, op := range []patch.Op{patch.Removed, patch.Added} {
			all[op] = append(all[op], of(h, op))
		}
	}
	return all
}

// A block is a run of consecutive edited lines in a hunk.
type block struct {
	start, end int
	removes    bool
}

// blocksByLine gives each edited line's block.
func blocksByLine(lines []patch.Line) []*block {
	blocks := make([]*block, len(lines))
	for i, l := range lines {
		if !l.IsEdit() {
			continue
		}
		b := &block{start: i}
		if i > 0 && blocks[i-1] != nil {
			b = blocks[i-1]
		}
		blocks[i], b.end, b.removes = b, i+1, b.removes || l.Op == patch.Removed
	}
	return blocks
}
