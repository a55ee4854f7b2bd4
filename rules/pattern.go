package rules

import (
	"regexp"
	"strings"
	"sync"
)

// A pattern is a regular expression that is compiled when first needed:
// compiling them all would take longer than reading a log.
type pattern struct{ *expression }

type expression struct {
	source string

	compileOnce sync.Once
	re          *regexp.Regexp
	err         error

	buildOnce sync.Once
	fast      *automaton
}

// UnmarshalText keeps the source of the expression.
func (p *pattern) UnmarshalText(text []byte) error {
	if len(text) > 0 {
		*p = lazyPattern(string(text))
	}
	return nil
}

func lazyPattern(source string) pattern { return pattern{&expression{source: source}} }

func (p pattern) given() bool { return p.expression != nil }

func (p pattern) compiled() (*regexp.Regexp, error) {
	p.compileOnce.Do(func() { p.re, p.err = regexp.Compile(p.source) })
	return p.re, p.err
}

// quickly tells whether text matches, if the pattern's automaton can tell.
func (p pattern) quickly(text []byte) (matches, known bool) {
	p.buildOnce.Do(func() { p.fast = newAutomaton(p.source) })
	return p.fast.matches(text)
}

// matches is false for a pattern that is absent or malformed.
func (p pattern) matches(text []byte) bool {
	if !p.given() {
		return false
	}
	if matches, known := p.quickly(text); known {
		return matches
	}
	re, err := p.compiled()
	return err == nil && re.Match(text)
}

// capture matches text and returns the named groups that took part.
func (p pattern) capture(text []byte) (fields, bool) {
	if matches, known := p.quickly(text); known && (!matches || !strings.Contains(p.source, "(?P<") && !strings.Contains(p.source, "(?<")) {
		return nil, matches
	}
	re, err := p.compiled()
	if err != nil {
		return nil, false
	}
	spans := re.FindSubmatchIndex(text)
	var found fields
	for i, name := range re.SubexpNames() {
		if spans != nil && name != "" && spans[2*i] < spans[2*i+1] {
			found = append(found, field{name, string(text[spans[2*i]:spans[2*i+1]])})
		}
	}
	return found, spans != nil
}

// replace is Regexp.ReplaceAllString.
func (p pattern) replace(text, with string) string {
	if matches, known := p.quickly([]byte(text)); known && !matches {
		return text
	}
	if re, err := p.compiled(); err == nil {
		return re.ReplaceAllString(text, with)
	}
	return text
}

// fields are captures in the order found. The first of a name is its value.
type fields []field

type field struct{ name, value string }

func (f fields) get(name string) string {
	for _, c := range f {
		if c.name == name {
			return c.value
		}
	}
	return ""
}

func (f fields) all(name string) []string {
	var values []string
	for _, c := range f {
		if c.name == name {
			values = append(values, c.value)
		}
	}
	return values
}
