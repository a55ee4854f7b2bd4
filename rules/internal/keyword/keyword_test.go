package keyword

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"whyred/rules/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestKeywordIndexAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(proptest.TextOf([]string{"a", "B", " ", "1", `\d `, "[", "{"}, 3, 5), 1, 20).Draw(t, "keywords")
		line := proptest.TextOf([]string{"a", "A", "b", " ", "1", "2", "[", "{"}, 0, 200).Draw(t, "line")
		index := NewIndex(0)
		for i, word := range words {
			if err := index.Add(word, i); err != nil {
				t.Fatal(err)
			}
		}
		found := index.Owners([]byte(line), nil)
		for i, word := range words {
			re := regexp.MustCompile("(?i)" + strings.ReplaceAll(regexp.QuoteMeta(word), `\\d`, `\d`))
			if slices.Contains(found, int32(i)) != re.MatchString(line) {
				t.Fatalf("%q in %q", word, line)
			}
		}
	})
}

func TestKeywordsThatShareAGramAreAllFound(t *testing.T) {
	index := NewIndex(0)
	for i, word := range []string{"zzzz", "zzzz error", "error zzzz"} {
		if err := index.Add(word, i); err != nil {
			t.Fatal(err)
		}
	}
	found := index.Owners([]byte("error zzzz error"), nil)
	if slices.Sort(found); !slices.Equal(found, []int32{0, 1, 2}) {
		t.Errorf("got %v", found)
	}
}
