package dfa

import (
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// An asciiSet has a bit for each ASCII character.
type asciiSet [2]uint64

func (s *asciiSet) has(r rune) bool { return s[r/64]>>(r%64)&1 != 0 }

func (s *asciiSet) add(first, last rune) {
	for half := range s {
		if low, high := max(first-64*rune(half), 0), min(last-64*rune(half), 63); low <= high {
			s[half] |= ^uint64(0) >> (63 - high + low) << low
		}
	}
}

// A class is a set of characters.
type class struct {
	ascii asciiSet
	// edges are where, beyond ASCII, its ranges start and stop in turn.
	edges []rune
}

// anyWide is the edges of a class that has every character beyond ASCII.
var anyWide = []rune{utf8.RuneSelf}

// classOf takes the first and last characters of ranges, in order.
func classOf(ranges []rune) (c class) {
	for i := 0; i < len(ranges); i += 2 {
		first, last := ranges[i], ranges[i+1]
		c.ascii.add(first, last)
		if first <= utf8.RuneSelf && last == unicode.MaxRune {
			c.edges = anyWide
		} else if last >= utf8.RuneSelf {
			c.edges = append(c.edges, max(first, utf8.RuneSelf), last+1)
		}
	}
	return c
}

func (c *class) has(r rune) bool {
	if r < utf8.RuneSelf {
		return c.ascii.has(r)
	}
	return edgesUpTo(c.edges, r)%2 == 1
}

func edgesUpTo(edges []rune, r rune) int {
	n, _ := slices.BinarySearch(edges, r+1)
	return n
}

// The first columns of a table. wideColumn stays unexplored, so that a byte beyond ASCII is decoded.
const (
	wideColumn = iota
	endColumn
	firstCharColumn
)

// columns gives one column of the table to the characters that a program cannot tell apart.
type columns struct {
	ofByte [256]uint8
	// Beyond ASCII, a column starts at each of these edges. Those are the last columns.
	edges []rune
	width uint32
}

func (c *columns) of(r rune) uint32 {
	switch {
	case r == endOfText:
		return endColumn
	case r < utf8.RuneSelf:
		return uint32(c.ofByte[r])
	}
	return c.width - uint32(len(c.edges)+1-edgesUpTo(c.edges, r))
}

func (p *Program) columns() columns {
	groups, edges := append(make(partition, 0, utf8.RuneSelf), asciiSet{^uint64(0), ^uint64(0)}), []rune{utf8.RuneSelf}
	tell := func(c class) { groups, edges = groups.split(c.ascii), append(edges, c.edges...) }
	told := make([]asciiSet, 0, 32) // a few classes, such as \w, recur throughout
	for _, c := range p.classes {
		if edges = append(edges, c.edges...); !slices.Contains(told, c.ascii) {
			groups, told = groups.split(c.ascii), append(told, c.ascii)
		}
	}
	if asserts := p.asserts(); asserts&(wordAsserts|lineAsserts) != 0 {
		tell(classOf([]rune{'\n', '\n'}))
		tell(classOf([]rune{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}))
	}
	var seen [opFolded + 1]asciiSet
	for _, in := range p.insts {
		if r := rune(in.arg); (in.op == opChar || in.op == opFolded) && (r >= utf8.RuneSelf || !seen[in.op].has(r)) {
			seen[in.op].add(r, r)
			tell(p.chars(in))
		}
	}
	slices.Sort(edges)
	c := columns{edges: slices.Clone(slices.Compact(edges))}
	c.width = uint32(firstCharColumn + len(groups) + len(c.edges))
	groups.number(&c.ofByte)
	return c
}

// chars returns what an opChar, an opFolded or an opClass reads.
func (p *Program) chars(in inst) class {
	if in.op == opClass {
		return p.classes[in.arg]
	}
	lowest := rune(in.arg)
	ranges := append(make([]rune, 0, 8), lowest, lowest)
	for r := unicode.SimpleFold(lowest); in.op == opFolded && r != lowest; r = unicode.SimpleFold(r) {
		ranges = append(ranges, r, r)
	}
	return classOf(ranges)
}

const (
	wordAsserts = syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
	lineAsserts = syntax.EmptyBeginLine | syntax.EmptyEndLine
)

// asserts returns every condition that the program tests.
func (p *Program) asserts() (all syntax.EmptyOp) {
	for _, in := range p.insts {
		if in.op == opAssert {
			all |= syntax.EmptyOp(in.arg)
		}
	}
	return all
}

// A partition divides ASCII into groups.
type partition []asciiSet

func (p partition) split(by asciiSet) partition {
	for i, group := range p {
		if in := (asciiSet{group[0] & by[0], group[1] & by[1]}); in != group && in != (asciiSet{}) {
			p = append(p, asciiSet{group[0] &^ by[0], group[1] &^ by[1]})
			p[i] = in
		}
	}
	return p
}

// number gives each character the column of its group.
func (p partition) number(ofByte *[256]uint8) {
	for i, group := range p {
		for half, rest := range group {
			for ; rest != 0; rest &= rest - 1 {
				ofByte[64*half+bits.TrailingZeros64(rest)] = uint8(firstCharColumn + i)
			}
		}
	}
}
