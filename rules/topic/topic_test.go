package topic

import (
	"flag"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whyred/rules"
)

var update = flag.Bool("update", false, "fit weights.tsv to the examples")

type example struct {
	label rules.Kind
	Error
}

// readExamples reads lines of a label, a command, a cause and perhaps what stands near it, with tabs between.
func readExamples(t *testing.T) (all []example) {
	t.Helper()
	if testing.Short() {
		t.Skip("a fit has one goroutine, and is slow under the race detector")
	}
	paths, _ := filepath.Glob("testdata/*.tsv")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			fields := append(strings.Split(strings.TrimRight(line, "\r\n"), "\t"), "")
			label := rules.Kind(fields[0])
			if len(fields) < 4 || label != Outside && !slices.Contains(rules.Kinds[rules.Code], label) {
				t.Fatalf("%s: this is no example: %s", path, line)
			}
			all = append(all, example{label, Error{fields[1], fields[2], fields[3]}})
		}
	}
	return all
}

func TestWeightsAreFittedToTheExamples(t *testing.T) {
	examples := readExamples(t)
	refitted := fit(examples)
	if *update {
		if err := os.WriteFile("weights.tsv", []byte(refitted), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	differ := 0
	for _, e := range examples {
		if Of(e.Error)[0].Kind != refitted.guess(e.Error)[0].Kind {
			differ++
		}
	}
	if differ > len(examples)/1000 { // processors round differently
		t.Errorf("a new fit changes %d guesses; run this test with -update", differ)
	}
}

func TestGuessesOnExamplesLeftOut(t *testing.T) {
	var fitTo, leftOut []example
	for _, e := range readExamples(t) {
		if crc32.ChecksumIEEE([]byte(e.Cause))%5 == 0 {
			leftOut = append(leftOut, e)
		} else {
			fitTo = append(fitTo, e)
		}
	}
	w, right := fit(fitTo), 0
	for _, e := range leftOut {
		if w.guess(e.Error)[0].Kind == e.label {
			right++
		}
	}
	if t.Logf("%d of %d are right", right, len(leftOut)); right < len(leftOut)*2/3 {
		t.Error("that is under two in three")
	}
}

func TestEveryKindHasAChance(t *testing.T) {
	for _, e := range []Error{{}, {Cause: "\xff 错误"}, {Cause: strings.Repeat("error ", 1000)}} {
		guesses, total := Of(e), 0.0
		for _, g := range guesses {
			total += g.Chance
		}
		if len(guesses) != len(rules.Kinds[rules.Code])+1 || math.Abs(total-1) > 1e-9 {
			t.Errorf("%.20q has %d kinds, whose chances come to %v", e.Cause, len(guesses), total)
		}
	}
}

func TestFindReachesEveryLine(t *testing.T) {
	for line := range strings.Lines(string(fitted)) {
		name, pairs, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fitted.find(name) != pairs || fitted.find(name+"~") != "" {
			t.Fatalf("%q gives %q, want %q", name, fitted.find(name), pairs)
		}
	}
}

func TestWordsOf(t *testing.T) {
	got := strings.Join(wordsOf("HTTPError: DiskFull, DISK_FULL (a 503 at v1.2345) née"), " ")
	if want := "http error disk full disk full 503 at"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
