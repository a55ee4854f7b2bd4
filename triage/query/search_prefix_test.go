package query

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
)

func TestReadingTheNewestTextsFindsWhatTheIndexDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("it has one goroutine, and takes minutes under the race detector")
	}
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "whyred.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const jobs = mostTexts + 100
	var items strings.Builder // so many entries that the index is the slower way
	for i := range entriesPerText / 4 {
		fmt.Fprint(&items, " item", i)
	}
	repos := []triage.RepoStatus{{Repo: triage.Repo{ID: 1}}, {Repo: triage.Repo{ID: 2}}}
	if err := db.Update(t.Context(), triage.Repo{}, func(tx *store.Tx) {
		for id := int64(1); id <= jobs; id++ {
			lead := "Often"
			switch {
			case id%25 == 0:
				lead = "Seldom item"
			case id > jobs-2*textsPerBatch || id < 50:
				lead = "Often lately" // the sample misleads
			}
			v := triage.Verdict{Finding: rules.Finding{Summary: lead + ": Itém, itemised." + items.String()}}
			tx.UseRepo(repos[id%2].Repo)
			tx.SaveDecision(triage.Run{}, triage.Job{ID: id}, triage.Decision{Verdict: &v})
		}
		for text, want := range map[string]int{
			"ite": jobsPerTerm, "often it": jobsPerTerm, "ité": jobsPerTerm, "seldom ite": jobs / 25, "lately it": 86, "sel": jobs / 25,
			"often itém it": jobsPerTerm, "often ite": 0, "tem": 0, "never ite": 0,
		} {
			for _, in := range [][]triage.RepoStatus{nil, repos[:1]} {
				got, indexed := matchingPrefix(tx, in, wordsOf(text)), tx.MatchingStart(in, text, jobsPerTerm)
				if !slices.Equal(got, indexed) || in == nil && len(got) != want {
					t.Errorf("%q in %v finds %v, want %d: %v", text, in, got, want, indexed)
				}
			}
		}
	}); err != nil {
		t.Fatal(err)
	}
}

func TestTextsAreReadOnlyWhereTheIndexWouldBeSlower(t *testing.T) {
	for _, c := range []struct {
		name                               string
		found, entries, candidates, stored int
		want                               bool
	}{
		{"many words in every job", 20, 240, mostTexts, 100_000, true},
		{"the same, with little history", 20, 240, mostTexts, 2000, false},
		{"one word in every job", 20, 20, mostTexts, 100_000, false},
		{"the same, with more history", 20, 20, mostTexts, 1_000_000, true},
		{"a rare word", 0, 0, mostTexts, 1_000_000, false},
		{"too few matches to fill the answer", 2, 240, mostTexts, 1_000_000, false},
		{"few jobs with the words before it", 0, 240, 100, 100_000, true},
	} {
		scan := prefixScan{found: make([]int64, c.found), texts: 20, entries: c.entries}
		if got := scan.beatsIndex(c.candidates, func(limit int) int { return min(limit, c.stored) }); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
