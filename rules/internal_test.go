package rules

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestPacksHaveNoUnknownKeys(t *testing.T) {
	for _, file := range packPaths() {
		text, _ := packFiles.ReadFile(file)
		if _, err := parsePack(file, text, decodeStrictly); err != nil {
			t.Error(err)
		}
	}
}

func textOf(parts []string, least, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(picked []string) string { return strings.Join(picked, "") })
}

func TestAutomatonAgreesWithRegexp(t *testing.T) {
	pieces := []string{"a", "b+", "é", " ", `\b`, `\B`, "^", "$", ".", ".*", `\w?`, `\S`, "|", "(?i:A|É)", "(?:ab){2}", "(?m:^)", "[^a]"}
	rapid.Check(t, func(t *rapid.T) {
		source := textOf(pieces, 1, 6).Draw(t, "pattern")
		re, a := regexp.MustCompile(source), newAutomaton(source)
		for _, text := range rapid.SliceOfN(textOf([]string{"a", "b", "A", "é", " ", "-", "\n", "\xff"}, 0, 8), 20, 20).Draw(t, "texts") {
			if got, known := a.matches([]byte(text)); !known || got != re.MatchString(text) {
				t.Fatalf("%q: got %v, known %v", text, got, known)
			}
		}
	})
}

func TestPatternOutgrowsItsAutomaton(t *testing.T) {
	const source = `a[ab]{12}c`
	p, re := lazyPattern(source), regexp.MustCompile(source)
	rapid.Check(t, func(t *rapid.T) {
		if text := textOf([]string{"a", "b"}, 60, 90).Draw(t, "text") + "c"; p.matches([]byte(text)) != re.MatchString(text) {
			t.Fatalf("%q", text)
		}
	})
	if len(p.fast.states) != maxStates {
		t.Errorf("the automaton has only %d states", len(p.fast.states))
	}
}

func TestKeywordIndexAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(textOf([]string{"a", "B", " ", "1", `\d `, "[", "{"}, 3, 5), 1, 20).Draw(t, "keywords")
		line := textOf([]string{"a", "A", "b", " ", "1", "2", "[", "{"}, 0, 200).Draw(t, "line")
		index := newKeywordIndex(0)
		for i, word := range words {
			if err := index.add(word, i); err != nil {
				t.Fatal(err)
			}
		}
		found := index.owners([]byte(line), nil)
		for i, word := range words {
			re := regexp.MustCompile("(?i)" + strings.ReplaceAll(regexp.QuoteMeta(word), `\\d`, `\d`))
			if slices.Contains(found, int32(i)) != re.MatchString(line) {
				t.Fatalf("%q in %q", word, line)
			}
		}
	})
}
