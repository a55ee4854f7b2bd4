package pack

import (
	"fmt"
	"slices"
	"strings"

	"whyred/rules/lazy"
)

// A Term is a named part of a mechanism, such as "an HTTP status that blames the
// server". Patterns, keywords and other terms refer to it as (?&name), which Go's
// regular expressions leave free.
type Term struct {
	Name     string   `toml:"name"`
	Keywords []string `toml:"keywords"`
	// Any holds patterns, of which one must match.
	Any    []string `toml:"any"`
	Hits   []string `toml:"hits"`
	Misses []string `toml:"misses"`
	Pack   string   `toml:"-"`
}

const termMark = "(?&"

// A vocabulary expands references to terms.
type vocabulary struct {
	terms map[string]*Term
	// expanded holds each pattern once, so that rules which share one share its automaton.
	expanded map[string]lazy.Pattern
}

// newVocabulary joins terms of one name, which is how a team adds to a built-in term.
func newVocabulary(terms []*Term) vocabulary {
	const room = 2500 // for the built-in rules' patterns
	v := vocabulary{terms: make(map[string]*Term, len(terms)), expanded: make(map[string]lazy.Pattern, room)}
	for _, t := range terms {
		joined := *t
		if known := v.terms[t.Name]; known != nil {
			joined.Any, joined.Keywords = slices.Concat(known.Any, t.Any), slices.Concat(known.Keywords, t.Keywords)
		}
		v.terms[t.Name] = &joined
	}
	return v
}

// lookUp finds a term. within names those that are being expanded.
func (v vocabulary) lookUp(name string, within []string) (*Term, error) {
	switch t := v.terms[name]; {
	case t == nil || len(t.Any) == 0:
		return nil, fmt.Errorf("no term is named %q, or it has no patterns under any", name)
	case slices.Contains(within, name):
		return nil, fmt.Errorf("the term %q refers to itself", name)
	default:
		return t, nil
	}
}

// pattern expands a pattern. within names the terms that are being expanded.
func (v vocabulary) pattern(p lazy.Pattern, within []string) (_ lazy.Pattern, err error) {
	source := p.String()
	if known, ok := v.expanded[source]; ok {
		return known, nil
	}
	texts, names := splitAtTerms(source)
	switch {
	case len(names) == 1 && texts[0] == "" && texts[1] == "":
		p, err = v.term(names[0], within)
	case len(names) > 0:
		terms := make([]lazy.Pattern, len(names))
		for i := 0; i < len(names) && err == nil; i++ {
			terms[i], err = v.pattern(lazy.New(termMark+names[i]+")"), within)
		}
		p = lazy.Compose(texts, terms)
	}
	if err == nil {
		v.expanded[source] = p
	}
	return p, err
}

// splitAtTerms returns the names of the terms that a pattern refers to, if any, and the texts around them.
func splitAtTerms(source string) (texts, names []string) {
	for from := 0; ; {
		i := strings.Index(source[from:], termMark)
		if i < 0 && names == nil {
			return nil, nil
		} else if i < 0 {
			return append(texts, source), names
		}
		before := source[:from+i]
		if from += i + len(termMark); strings.HasSuffix(before, `\`) { // an optional bracket, then an ampersand
			continue
		}
		name, rest, _ := strings.Cut(source[from:], ")")
		texts, names, source, from = append(texts, before), append(names, name), rest, 0
	}
}

// term returns a term's expression. It matches in any letter case, whatever the pattern around it says.
func (v vocabulary) term(name string, within []string) (lazy.Pattern, error) {
	t, err := v.lookUp(name, within)
	if err != nil {
		return lazy.Pattern{}, err
	}
	return v.pattern(lazy.New("(?i-ms:(?:"+strings.Join(t.Any, ")|(?:")+"))"), append(within, name))
}

func (v vocabulary) keywords(words, within []string) ([]string, error) {
	refers := func(word string) bool { return strings.HasPrefix(word, termMark) }
	if !slices.ContainsFunc(words, refers) {
		return words, nil
	}
	var all []string
	for _, word := range words {
		if !refers(word) {
			all = append(all, word)
			continue
		}
		t, err := v.lookUp(strings.TrimSuffix(word[len(termMark):], ")"), within)
		if err != nil {
			return nil, err
		}
		more, err := v.keywords(t.Keywords, append(within, t.Name))
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// expand replaces the references in a rule's keywords and patterns.
func (v vocabulary) expand(r *Rule) (err error) {
	r.Keywords, err = v.keywords(r.Keywords, nil)
	r.eachPattern(func(p *lazy.Pattern) {
		if err == nil {
			*p, err = v.pattern(*p, nil)
		}
	})
	if err != nil {
		return r.Errorf("%v", err)
	}
	return nil
}

// test checks a term against its samples, each of which is one line.
func (v vocabulary) test(t *Term) []error {
	var problems []error
	complain := func(format string, args ...any) {
		problems = append(problems, fmt.Errorf("%s: term %q: %s", t.Pack, t.Name, fmt.Sprintf(format, args...)))
	}
	p, err := v.term(t.Name, nil)
	if err == nil {
		_, err = p.Groups()
	}
	if err != nil {
		complain("%v", err)
		return problems
	}
	for i, sample := range t.Hits {
		if !p.MatchString(sample) {
			complain("hit %d does not match: %s", i+1, sample)
		}
	}
	for i, sample := range t.Misses {
		if p.MatchString(sample) {
			complain("miss %d matches: %s", i+1, sample)
		}
	}
	return problems
}
