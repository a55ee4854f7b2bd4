// Package keyword finds which of many keywords a line holds.
package keyword

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"sync"
)

const (
	wordBits  = 12
	maskBits  = 10
	chainBits = 14
	margin    = 2 // bytes on each side of a gram in keyword.around
	anyDigit  = 1 // stands for \d in a keyword
)

// A gram is four bytes of text, in each of which the ignored bits are set.
type gram uint32

// ignored are the bit that tells letter case, and the top bit, which would double the grams that a short keyword can end.
const ignored = 0xA0

func (g gram) then(b byte) gram { return g<<8 | gram(b|ignored) }

func gramOf(text []byte) (g gram) {
	for _, b := range text {
		g = g.then(b)
	}
	return g
}

func (g gram) hash(bits int) uint32 { return uint32(g) * 0x9E3779B1 >> (32 - bits) }

func (g gram) chain() uint32 { return g.hash(chainBits) }

// A gramSet is a Bloom filter: it may hold a few grams that were never added.
type gramSet [1 << wordBits]uint64

func (g gram) bits() (word uint32, mask uint64) {
	h := g.hash(wordBits + maskBits)
	return h >> maskBits, masks[h%(1<<maskBits)]
}

// masks have three bits set each. Looking one up is faster than shifting.
var masks = func() (table [1 << maskBits]uint64) {
	for i := range table {
		table[i] = 1<<(i%64) | 1<<((i*7+i/64*13+5)%64) | 1<<((i*29+i/64*23+17)%64)
	}
	return table
}()

func (s *gramSet) add(g gram) {
	word, mask := g.bits()
	s[word] |= mask
}

func (s *gramSet) has(g gram) bool {
	word, mask := g.bits()
	return s[word]&mask == mask
}

// An Index finds which of some thousand keywords a line holds, ignoring
// case. Each keyword is filed under its rarest gram, so the index costs next to
// nothing to build, where an Aho-Corasick automaton would cost more than
// reading a typical log.
type Index struct {
	present  gramSet
	chains   [1 << chainBits]int32 // the first of each chain in keywords, from 1
	keywords []keyword
	// Many rules share a keyword, which is filed once.
	filed  map[string]int32 // from 1, in owners
	owners [][]int32
}

type keyword struct {
	// Where the keyword stands, the eight bytes around its gram have these bits under mask. That rules out most places.
	around, mask uint64
	text         string
	offset       int32 // of the gram within text; -1 if text has three bytes
	owners       int32 // in Index.owners
	next         int32
}

// NewIndex returns an index with room for size keywords.
func NewIndex(size int) *Index {
	x := &Index{keywords: make([]keyword, 0, size), filed: make(map[string]int32, size), owners: make([][]int32, 0, size)}
	clear(x.present[:]) // a fresh page that is read before it is written faults twice
	clear(x.chains[:])
	return x
}

// Add files a keyword under its owner. In word, \d stands for any digit.
func (x *Index) Add(word string, owner int) error {
	if n := x.filed[word]; n > 0 {
		x.owners[n-1] = append(x.owners[n-1], int32(owner))
		return nil
	}
	text := []byte(strings.ReplaceAll(word, `\d`, string(rune(anyDigit))))
	for i, b := range text {
		text[i] = lower(b)
	}
	k := keyword{text: string(text), offset: -1, owners: int32(len(x.owners))}
	best := math.MaxInt
	for i := 0; i+4 <= len(text); i++ {
		if cost := commonness(text[i : i+4]); cost < best {
			best, k.offset = cost, int32(i)
		}
	}
	part := text[max(k.offset, 0):min(len(text), int(k.offset)+4)]
	if len(part) < 3 || bytes.Count(part, []byte{anyDigit}) > 2 {
		return fmt.Errorf(`keyword %q is too short: it needs three bytes, not all of them \d`, word)
	}
	for i := int(k.offset) - margin; i < int(k.offset)+4+margin; i++ {
		if k.around, k.mask = k.around<<8, k.mask<<8; 0 <= i && i < len(text) && text[i] != anyDigit {
			k.around, k.mask = k.around|uint64(text[i]&^0x20), k.mask|0xFF&^0x20
		}
	}
	x.file(k, part)
	x.owners = append(x.owners, []int32{int32(owner)})
	x.filed[word] = int32(len(x.owners))
	return nil
}

// file enters a keyword under part, with each digit in turn for a \d.
func (x *Index) file(k keyword, part []byte) {
	if i := bytes.IndexByte(part, anyDigit); i >= 0 {
		for part[i] = '0'; part[i] <= '9'; part[i]++ {
			x.file(k, part)
		}
		part[i] = anyDigit
		return
	}
	g := gramOf(part)
	k.next = x.chains[g.chain()]
	x.keywords = append(x.keywords, k)
	x.chains[g.chain()] = int32(len(x.keywords))
	x.present.add(g)
	for before := 0; before < 256 && len(part) == 3; before++ {
		x.present.add(gram(before|ignored)<<24 | g)
	}
}

// frequency ranks bytes by how often logs hold them.
var frequency = func() (table [256]uint8) {
	for rank, b := range []byte("bfgh_mupd.-c12l/inoraste0 ") {
		table[b] = uint8(rank + 1)
	}
	table[anyDigit] = 60
	return table
}()

var commonGrams = sync.OnceValue(func() *gramSet {
	const words = "/home/runner/work/ build tests/ test src/ main java format info error: warning: compiling completed downloading " +
		"installing running using package module python version file found failed passed with from the for and not to in of " +
		"is lib/ node_modules/ github.com/ https:// cache target request response config server service application " +
		"connection execute function object internal resolving import process status type name check command validate " +
		"example connect convert content string result output update create "
	var set gramSet
	for i := 0; i+4 <= len(words); i++ {
		set.add(gramOf([]byte(words[i : i+4])))
	}
	return &set
})

// commonness estimates how often four bytes occur in logs.
func commonness(part []byte) int {
	cost := 0
	for _, b := range part {
		cost += int(frequency[b])
	}
	if commonGrams().has(gramOf(part)) {
		cost += 70
	}
	// Words that are common alone are rare side by side.
	if part[1] == ' ' != (part[2] == ' ') {
		cost -= 45
	}
	return cost
}

// Owners appends the owner of each keyword in line, at least once.
func (x *Index) Owners(line []byte, found []int32) []int32 {
	if len(line) < 3 {
		return found
	}
	const lastThree = 0xFFFFFF // the gram of a keyword of three bytes
	if g := gramOf(line[:3]); x.present.has(g) {
		found = x.confirm(line, -1, x.chains[g.chain()], found)
	}
	for at := x.present.next(line, 0); at >= 0; at = x.present.next(line, at+1) {
		g := gramAt(line[at:])
		if first := x.chains[g.chain()]; first != 0 {
			found = x.confirm(line, at, first, found)
		}
		if g &= lastThree; x.present.has(g) {
			found = x.confirm(line, at, x.chains[g.chain()], found)
		}
	}
	return found
}

func gramAt(text []byte) gram { return gram(binary.BigEndian.Uint32(text) | ignored*0x01010101) }

// next finds the first gram of the set in line, from a position on. It is the
// engine's hottest loop, so it tests five grams for each load.
func (s *gramSet) next(line []byte, from int) int {
	rest := line[from:]
	for ; len(rest) >= 8; rest = rest[5:] {
		eight := binary.BigEndian.Uint64(rest) | ignored*0x0101010101010101
		switch {
		case s.has(gram(eight >> 32)):
			return len(line) - len(rest)
		case s.has(gram(eight >> 24)):
			return len(line) - len(rest) + 1
		case s.has(gram(eight >> 16)):
			return len(line) - len(rest) + 2
		case s.has(gram(eight >> 8)):
			return len(line) - len(rest) + 3
		case s.has(gram(eight)):
			return len(line) - len(rest) + 4
		}
	}
	for ; len(rest) >= 4; rest = rest[1:] {
		if s.has(gramAt(rest)) {
			return len(line) - len(rest)
		}
	}
	return -1
}

// confirm tries a chain of keywords on the gram at a place.
func (x *Index) confirm(line []byte, at int, first int32, found []int32) []int32 {
	var around, known uint64
	if at >= margin && at+4+margin <= len(line) {
		around, known = binary.BigEndian.Uint64(line[at-margin:]), math.MaxUint64
	}
	for n := first; n != 0; n = x.keywords[n-1].next {
		k := &x.keywords[n-1]
		if (around^k.around)&k.mask&known != 0 {
			continue
		}
		if start := at - int(k.offset); start >= 0 && startsWithKeyword(line[start:], k.text) {
			found = append(found, x.owners[k.owners]...)
		}
	}
	return found
}

func startsWithKeyword(text []byte, word string) bool {
	if len(text) < len(word) {
		return false
	}
	for i := range len(word) {
		if text[i] != word[i] && lower(text[i]) != word[i] && (word[i] != anyDigit || text[i] < '0' || text[i] > '9') {
			return false
		}
	}
	return true
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}
