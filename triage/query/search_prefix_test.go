package query

import (
	"path/filepath"
	"slices"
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
	const jobs = maxTexts + 100
	repos := []triage.RepoStatus{{Repo: triage.Repo{ID: 1}}, {Repo: triage.Repo{ID: 2}}}
	if err := db.Update(t.Context(), triage.Repo{}, func(tx *store.Tx) {
		for id := int64(1); id <= jobs; id++ {
			lead := "Often"
			switch {
			case id%25 == 0:
				lead = "Seldom item"
			case id > jobs-2*textsPerBatch || id < 10:
				lead = "Often lately"
			}
			v := triage.Verdict{Finding: rules.Finding{Summary: lead + ": Itém, itemised."}}
			tx.UseRepo(repos[id%2].Repo)
			tx.SaveDecision(triage.Run{}, triage.Job{ID: id}, triage.Decision{Verdict: &v})
		}
		for text, want := range map[string]int{
			"ite": jobsPerTerm, "often it": jobsPerTerm, "ité": jobsPerTerm, "seldom ite": jobs / 25, "lately it": 47, "sel": jobs / 25,
			"often itém it": jobsPerTerm, "often ite": 0, "tem": 0, "never ite": 0,
		} {
			for _, in := range [][]triage.RepoStatus{nil, repos[:1]} {
				indexed := tx.MatchingStart(in, text, jobsPerTerm)
				if got := matchingPrefix(tx, in, wordsOf(text), maxEntries); !slices.Equal(got, indexed) || in == nil && len(got) != want {
					t.Errorf("%q in %v finds %v, want %d: %v", text, in, got, want, indexed)
				}
				if got := matchingPrefix(tx, in, wordsOf(text), jobs/2); !slices.Equal(got, indexed) {
					t.Errorf("%q in %v finds %v in the texts, want %v", text, in, got, indexed)
				}
			}
		}
		checkTheBound(t, tx, jobs/2)
	}); err != nil {
		t.Fatal(err)
	}
}

// checkTheBound gives an old job a common prefix, which only the index finds.
func checkTheBound(t *testing.T, tx *store.Tx, fewEntries int) {
	t.Helper()
	old := triage.Verdict{Finding: rules.Finding{Summary: "Often itemised."}}
	tx.SaveDecision(triage.Run{}, triage.Job{ID: 11}, triage.Decision{Verdict: &old})
	if got := matchingPrefix(tx, nil, wordsOf("often ite"), maxEntries); !slices.Equal(got, []int64{11}) {
		t.Errorf("the index finds %v, want the old job", got)
	}
	if got := matchingPrefix(tx, nil, wordsOf("often ite"), fewEntries); len(got) > 0 {
		t.Errorf("past the bound, it finds %v among the newest jobs", got)
	}
}
