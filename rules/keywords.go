package rules

import (
	"fmt"
	"strings"
)

const (
	gramBits  = 18
	chainBits = 13
	anyDigit  = 1 // stands for \d in a keyword
)

// A keywordIndex finds which of some thousand keywords a line holds, ignoring
// case. Each keyword is filed under its rarest four bytes, so the index costs
// next to nothing to build, where an automaton would cost more than reading a
// typical log.
type keywordIndex struct {
	present  [1 << gramBits / 64]uint64
	chains   [1 << chainBits]int32 // the first of each chain in keywords, from 1
	keywords []keyword
}

type keyword struct {
	text   string
	gram   uint32
	offset int32 // of the gram within text
	owner  int32
	next   int32
}

// folded maps letters to lower case and every digit to zero.
var folded = func() (table [256]byte) {
	for b := range table {
		table[b] = lower(byte(b))
		if '0' <= b && b <= '9' || b == anyDigit {
			table[b] = '0'
		}
	}
	return table
}()

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func bucket(gram uint32) uint32 { return gram * 0x9E3779B1 >> (32 - gramBits) }

func newKeywordIndex(size int) *keywordIndex {
	return &keywordIndex{keywords: make([]keyword, 0, size)}
}

func (x *keywordIndex) add(word string, owner int) error {
	text := []byte(strings.ReplaceAll(word, `\d`, string(rune(anyDigit))))
	for i, b := range text {
		text[i] = lower(b)
	}
	if len(text) < 3 {
		return fmt.Errorf("keyword %q is under three bytes long", word)
	}
	k := keyword{text: string(text), owner: int32(owner)}
	if len(text) == 3 {
		// The byte before it may be any, so it is filed without one.
		k.offset = -1
		x.file(k, gramOf(text))
		for before := range uint32(256) {
			x.mark(before<<24 | gramOf(text))
		}
		return nil
	}
	best := 1 << 30
	for i := 0; i+4 <= len(text); i++ {
		if cost := commonness(text[i : i+4]); cost < best {
			best, k.offset = cost, int32(i)
		}
	}
	x.file(k, gramOf(text[k.offset:k.offset+4]))
	return nil
}

// frequency ranks bytes by how often logs hold them.
var frequency = func() (table [256]uint8) {
	for rank, b := range []byte("bfgh_mupd.-cl/inoraste0 ") {
		table[b] = uint8(rank + 1)
	}
	return table
}()

// commonness estimates how often a gram occurs in logs.
func commonness(gram []byte) int {
	cost := 0
	for _, b := range gram {
		cost += int(frequency[folded[b]])
	}
	// Words that are common alone are rare side by side.
	if gram[1] == ' ' != (gram[2] == ' ') {
		cost -= 30
	}
	return cost
}

func gramOf(text []byte) (gram uint32) {
	for _, b := range text {
		gram = gram<<8 | uint32(folded[b])
	}
	return gram
}

func chainOf(gram uint32) uint32 { return bucket(gram&0xFFFFFF) >> (gramBits - chainBits) }

func (x *keywordIndex) file(k keyword, gram uint32) {
	k.gram, k.next = gram, x.chains[chainOf(gram)]
	x.keywords = append(x.keywords, k)
	x.chains[chainOf(gram)] = int32(len(x.keywords))
	x.mark(gram)
}

func (x *keywordIndex) mark(gram uint32) { x.present[bucket(gram)/64] |= 1 << (bucket(gram) % 64) }

// owners appends the owner of each keyword in line, once for each occurrence.
func (x *keywordIndex) owners(line []byte, found []int32) []int32 {
	var gram uint32
	for i, b := range line {
		gram = gram<<8 | uint32(folded[b])
		if s := bucket(gram); x.present[s/64]&(1<<(s%64)) != 0 {
			found = x.confirm(line, i-3, gram, found)
		}
	}
	return found
}

func (x *keywordIndex) confirm(line []byte, at int, gram uint32, found []int32) []int32 {
	for n := x.chains[chainOf(gram)]; n != 0; n = x.keywords[n-1].next {
		k := &x.keywords[n-1]
		if start := at - int(k.offset); start >= 0 && (k.gram == gram || k.offset < 0) && startsWithKeyword(line[start:], k.text) {
			found = append(found, k.owner)
		}
	}
	return found
}

func startsWithKeyword(text []byte, word string) bool {
	if len(text) < len(word) {
		return false
	}
	for i := range len(word) {
		if lower(text[i]) != word[i] && (word[i] != anyDigit || folded[text[i]] != '0') {
			return false
		}
	}
	return true
}
