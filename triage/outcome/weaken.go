package outcome

import (
	"slices"
	"strings"

	"whyred/triage"
)

// The ways to weaken a check. They are fixed, so no text of a patch is stored.
const (
	deletesTest      = "deletes a test"
	skipsTest        = "skips a test"
	focusesTest      = "runs only some tests"
	removesAssertion = "removes an assertion"
	addsRetry        = "adds a retry"
	addsSuppression  = "adds a suppression"
	loosensConfig    = "loosens a check's configuration"
	loosensThreshold = "loosens a threshold"
	ignoresFailure   = "lets a failing step pass"
	disablesStep     = "switches off a step"
	removesStep      = "removes a step"
)

// longestLine keeps minified files and data from being taken for code.
const longestLine = 1000

// Weakening returns every file, with Weakens set on those whose change weakens
// a check. It reads them together, since what one loses may have moved to another.
func Weakening(files []triage.FileChange) []triage.FileChange {
	files = slices.Clone(files)
	edits := make([]*fileEdit, len(files))
	for i, f := range files {
		edits[i] = newFileEdit(f)
	}
	cancelMoves(edits)
	for i, e := range edits {
		files[i].Weakens = e.weakens()
	}
	return files
}

// A fileEdit is a file's change, less the lines that only moved.
type fileEdit struct {
	triage.FileChange
	lines []diffLine
	// came and went hold the added and removed lines, trimmed.
	came, went []string
	// relocated means that most of what the file lost turned up in another.
	relocated bool
}

func newFileEdit(f triage.FileChange) *fileEdit {
	e := &fileEdit{FileChange: f}
	if isMechanical(f.Path) || prosePath.matches(f.Path) && !checkConfigPath.matches(f.Path) || hasGeneratedHeader(f.Patch) {
		return &fileEdit{}
	}
	e.lines = slices.DeleteFunc(parsePatch(f.Patch), func(l diffLine) bool { return len(l.text) > longestLine })
	for _, l := range e.lines {
		switch text := strings.TrimSpace(l.text); {
		case text == "":
		case l.sign == added:
			e.came = append(e.came, text)
		case l.sign == removed:
			e.went = append(e.went, text)
		}
	}
	return e
}

func hasGeneratedHeader(patch string) bool {
	return generatedHeader.matches(patch[:min(len(patch), 500)])
}

// cancelMoves strikes out each line that was removed in one place and added in
// another, within a file first.
func cancelMoves(edits []*fileEdit) {
	for _, e := range edits {
		cancelTwins([]*fileEdit{e})
	}
	lost := make([]int, len(edits))
	for i, e := range edits {
		lost[i] = len(e.went)
	}
	cancelTwins(edits)
	tests := 0
	for _, e := range edits {
		tests += e.gain(testDeclaration)
	}
	for i, e := range edits {
		e.relocated = tests >= 0 && len(e.went) < lost[i] && 2*len(e.went) <= lost[i]
	}
}

func cancelTwins(edits []*fileEdit) {
	came, went := map[string]int{}, map[string]int{}
	for _, e := range edits {
		for _, text := range e.came {
			came[text]++
		}
		for _, text := range e.went {
			went[text]++
		}
	}
	takeFrom := func(pool map[string]int) func(string) bool {
		return func(text string) bool {
			pool[text]--
			return pool[text] >= 0
		}
	}
	for _, e := range edits {
		e.came = slices.DeleteFunc(e.came, takeFrom(went))
		e.went = slices.DeleteFunc(e.went, takeFrom(came))
	}
}

// gain is how many more times the file's live code has the pattern than it had.
// Counting matches, not lines, makes an edit or a reformatting come to nothing.
func (e *fileEdit) gain(p lazyPattern) int {
	return e.gainBy(func(line string) int {
		if inertLine.matches(line) {
			return 0
		}
		return p.count(line)
	})
}

func (e *fileEdit) gainBy(count func(line string) int) int {
	n := 0
	for _, line := range e.came {
		n += count(line)
	}
	for _, line := range e.went {
		n -= count(line)
	}
	return n
}

func (e *fileEdit) weakens() string {
	for _, find := range []func() string{e.weakensTests, e.weakensWorkflow, e.weakensConfig} {
		if how := find(); how != "" {
			return how
		}
	}
	if e.gainBy(countSuppressions) > 0 {
		return addsSuppression
	}
	return ""
}
