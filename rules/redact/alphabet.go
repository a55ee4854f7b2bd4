package redact

import "strings"

// An alphabet is a set of classes of byte.
type alphabet uint16

const (
	lower alphabet = 1 << iota
	upper
	digit
	underscore
	hyphen
	dot
	plusSlash
	equals
	percentTilde
	blank

	letters   = lower | upper
	alnum     = letters | digit
	urlSafe   = alnum | underscore | hyphen
	dotted    = urlSafe | dot
	base64Std = alnum | plusSlash | equals
	anyToken  = dotted | base64Std | percentTilde
)

var punctuation = [256]alphabet{
	'_': underscore, '-': hyphen, '.': dot, '+': plusSlash, '/': plusSlash, '=': equals,
	'%': percentTilde, '~': percentTilde, ' ': blank, '\t': blank,
}

func classOf(c byte) alphabet {
	switch {
	case 'a' <= c && c <= 'z':
		return lower
	case 'A' <= c && c <= 'Z':
		return upper
	case '0' <= c && c <= '9':
		return digit
	}
	return punctuation[c]
}

func (a alphabet) has(c byte) bool { return a&classOf(c) != 0 }

// end returns where the run of a's bytes that starts at from ends.
func (a alphabet) end(s string, from int) int {
	for from < len(s) && a.has(s[from]) {
		from++
	}
	return from
}

// start returns where the run of a's bytes that ends at to starts.
func (a alphabet) start(s string, to int) int {
	for to > 0 && a.has(s[to-1]) {
		to--
	}
	return to
}

func (a alphabet) spells(s string) bool { return a.end(s, 0) == len(s) }

func (a alphabet) occursIn(s string) bool {
	for i := range len(s) {
		if a.has(s[i]) {
			return true
		}
	}
	return false
}

// runs returns the runs of a's bytes that are at least so long.
func (a alphabet) runs(s string, atLeast int) []span {
	var found []span
	for i := 0; i+atLeast <= len(s); {
		end := a.end(s, i)
		if end-i >= atLeast {
			found = append(found, span{i, end})
		}
		i = end + 1
	}
	return found
}

// isOneOf reports whether s has a byte at i, and it is in the set.
func isOneOf(s string, i int, set string) bool {
	return 0 <= i && i < len(s) && strings.IndexByte(set, s[i]) >= 0
}

// scrambled reports whether s changes between digits, small letters and
// capitals as often as random text does (about every other byte), which words
// and camelCase names do not.
func scrambled(s string) bool {
	changes := 0
	for i := 1; i < len(s); i++ {
		before, here := classOf(s[i-1])&alnum, classOf(s[i])&alnum
		if before != 0 && here != 0 && before != here && (before != upper || here != lower) {
			changes++
		}
	}
	return changes >= 3 && changes*5 >= len(s)
}

// opaque reports whether s looks generated rather than written.
func opaque(s string) bool { return scrambled(s) || len(alnum.runs(s, 20)) > 0 }
