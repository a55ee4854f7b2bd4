package dfa

import (
	"regexp/syntax"
	"slices"
	"sync/atomic"
	"unicode"
)

// maxCells bounds a table. An automaton that outgrows it starts afresh, so that no text slows those after it.
const maxCells = 1 << 18

// The stand-ins for the last character read, which ^ and \b ask about.
const noChar, wordChar, lineFeed, otherChar = 0, 'a', '\n', ' '

// A state is the set of matches that are under way after some text: a stand-in, and then the instructions still to follow, in order.
type state []uint32

func (s state) previous() rune {
	if s[0] == noChar {
		return endOfText
	}
	return rune(s[0])
}

func (s state) threads() []uint32 { return s[1:] }

// A builder works out an automaton's states.
type builder struct {
	program  *Program
	asserts  syntax.EmptyOp
	anchored bool     // no match starts after the first character
	firsts   asciiSet // what a later match may start with

	visited []uint16 // for each instruction, the last search that came by
	search  uint16
	starts  []closure
	// Room to work in.
	pending, readers, next []uint32
}

func newBuilder(p *Program) builder {
	b := builder{program: p, asserts: p.asserts(), visited: make([]uint16, len(p.insts))}
	b.pending = append(b.pending, p.start)
	readers, matches := b.follow(^syntax.EmptyBeginText)
	if b.anchored = len(readers) == 0 && !matches; matches {
		b.firsts.add(0, unicode.MaxASCII)
	}
	for _, pc := range readers {
		chars := p.chars(p.insts[pc]).ascii
		b.firsts = asciiSet{b.firsts[0] | chars[0], b.firsts[1] | chars[1]}
	}
	return b
}

// forget starts a table that has only the start state.
func (a *Automaton) forget() {
	const rows = 8
	t := &table{make([]uint32, rows*a.width), newStateSet(rows)}
	t.states.number(state{noChar})
	a.table.Store(t)
}

// explore works out where a character leads from a row of a table. Its answer is for the table that it returns.
func (a *Automaton) explore(t *table, row uint32, r rune) (*table, uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	const mostAdded = 4 // rows, by one call
	if (a.table.Load().states.len()+mostAdded)*int(a.width) > maxCells {
		a.forget()
	}
	if t != a.table.Load() {
		row = a.rowOf(t.states.at(row / a.width))
	}
	next := a.step(row, r)
	return a.table.Load(), next
}

// step returns the cell of a row and a character, which it fills in if need be.
func (a *Automaton) step(row uint32, r rune) uint32 {
	t, cell := a.table.Load(), row+a.of(r)
	if next := t.cells[cell]; next != unexplored {
		return next
	}
	next := a.successor(t.states.at(row/a.width), r)
	atomic.StoreUint32(&a.table.Load().cells[cell], next)
	return next
}

func (a *Automaton) successor(from state, r rune) uint32 {
	// Where new matches get to is the same from every state, so it is worked out only for the one with no threads.
	begun := uint32(dead)
	if idle := len(from) == 1; !idle && !a.anchored {
		begun = a.step(a.rowOf(from[:1]), r)
	}
	readers, matches := a.waiting(from, syntax.EmptyOpContext(from.previous(), r)&a.asserts)
	if matches || begun == matched {
		return matched
	}
	next := a.program.read(append(a.next[:0], a.standIn(r)), readers, r)
	if len(next) == 1 && (begun != dead || a.anchored || r == endOfText) {
		return begun
	}
	if begun != dead {
		next = append(next, a.table.Load().states.at(begun/a.width).threads()...)
	}
	slices.Sort(next[1:])
	a.next = next[:1+len(slices.Compact(next[1:]))]
	return a.rowOf(a.next)
}

// A closure is what follow gave for a program's start, under some conditions.
type closure struct {
	context syntax.EmptyOp
	readers []uint32
	matches bool
}

// waiting is follow for a state. The start is remembered, since it is the costliest, and is explored with nearly every character.
func (b *builder) waiting(from state, context syntax.EmptyOp) (readers []uint32, matches bool) {
	if b.pending = append(b.pending[:0], from.threads()...); len(b.pending) > 0 {
		return b.follow(context)
	}
	for _, c := range b.starts {
		if c.context == context {
			return c.readers, c.matches
		}
	}
	b.pending = append(b.pending, b.program.start)
	readers, matches = b.follow(context)
	b.starts = append(b.starts, closure{context, slices.Clone(readers), matches})
	return readers, matches
}

// follow takes the pending threads as far as they get without reading, and returns where they wait. That holds until its next call.
func (b *builder) follow(context syntax.EmptyOp) (readers []uint32, matches bool) {
	if b.search++; b.search == 0 {
		clear(b.visited)
		b.search++
	}
	pending, readers := b.pending, b.readers[:0]
	for len(pending) > 0 {
		pc := pending[len(pending)-1]
		for pending = pending[:len(pending)-1]; b.visited[pc] != b.search; {
			b.visited[pc] = b.search
			in := &b.program.insts[pc]
			switch in.op {
			case opMatch:
				return nil, true
			case opSplit:
				pending, pc = append(pending, in.arg), in.out
			case opSave:
				pc = in.out
			case opAssert:
				if syntax.EmptyOp(in.arg)&^context == 0 {
					pc = in.out
				}
			case opChar, opFolded, opClass:
				readers = append(readers, pc)
			case opFail:
			}
		}
	}
	b.pending, b.readers = pending, readers
	return readers, false
}

// read appends to threads where those readers go that accept a character.
func (p *Program) read(threads, readers []uint32, r rune) []uint32 {
	if r == endOfText {
		return threads
	}
	folded := fold(r)
	for _, pc := range readers {
		in := &p.insts[pc]
		if in.op == opFolded && rune(in.arg) == folded || in.op != opFolded && p.accepts(*in, r) {
			threads = append(threads, in.out)
		}
	}
	return threads
}

// standIn keeps no more of a character than the program asks about.
func (b *builder) standIn(r rune) uint32 {
	switch {
	case b.asserts&wordAsserts != 0 && syntax.IsWordChar(r):
		return wordChar
	case b.asserts&lineAsserts != 0 && r == '\n':
		return lineFeed
	}
	return otherChar
}

// rowOf returns where the row of a state starts, and adds one for a new state.
func (a *Automaton) rowOf(s state) uint32 {
	t := a.table.Load()
	known := t.states.len()
	number := t.states.number(s)
	row := number * a.width
	if int(number) < known {
		return row
	}
	if int(row) == len(t.cells) {
		t = &table{append(make([]uint32, 0, min(4*row, maxCells)), t.cells...), t.states}
		t.cells = t.cells[:cap(t.cells)]
		a.table.Store(t)
	}
	// Only rows in use are touched, and first by a write.
	clear(t.cells[row:][:a.width])
	return row
}
