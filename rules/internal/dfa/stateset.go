package dfa

import "slices"

// A stateSet numbers states from 1. A map would do, but its keys would be most of what
// reading a log allocates, and most of what the garbage collector has to follow.
type stateSet struct {
	words []uint32 // every state, one after another
	ends  []uint32 // of each state in words
	slots []uint32 // a hash table of numbers, at most half full
}

// newStateSet takes a power of two.
func newStateSet(size int) *stateSet {
	return &stateSet{make([]uint32, 0, 4*size), make([]uint32, 1, size), make([]uint32, 2*size)}
}

// len is the next number.
func (s *stateSet) len() int { return len(s.ends) }

func (s *stateSet) at(n uint32) state { return s.words[s.ends[n-1]:s.ends[n]] }

// number adds a copy of a state that is new.
func (s *stateSet) number(of state) uint32 {
	slot := s.slot(of)
	if *slot != 0 {
		return *slot
	}
	last := uint32(s.len())
	s.words = append(s.words, of...)
	*slot, s.ends = last, append(s.ends, uint32(len(s.words)))
	if 2*s.len() > len(s.slots) {
		s.slots = make([]uint32, 4*len(s.slots))
		clear(s.slots) // a fresh page that is read before it is written faults twice
		for n := uint32(1); n <= last; n++ {
			*s.slot(s.at(n)) = n
		}
	}
	return last
}

// slot returns where a state's number is, or belongs.
func (s *stateSet) slot(of state) *uint32 {
	hash := uint64(0)
	for _, word := range of {
		hash = (hash + uint64(word)) * 0x9E3779B97F4A7C15
	}
	for i := int(hash >> 40); ; i++ {
		if slot := &s.slots[i&(len(s.slots)-1)]; *slot == 0 || slices.Equal(s.at(*slot), of) {
			return slot
		}
	}
}
