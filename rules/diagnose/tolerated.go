package diagnose

import (
	"slices"
	"strings"

	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
	"whyred/rules/script"
)

// Scripts let commands fail, as in "ls a || true". Such a command's error is set aside while the step has another.

// A tolerance says which of a step's lines its script got past.
type tolerance struct {
	words []string
	// milestone is the line after the last that shows the script to have gone on.
	milestone int
}

func (t tolerance) any() bool { return len(t.words) > 0 || t.milestone > 0 }

func toleranceOf(m *match.Matcher) tolerance {
	read := script.Read(m.Command)
	t := tolerance{words: read.Tolerated}
	// Only a text's first line counts, since a later command may print the same.
	for i := 0; i < m.Len() && len(read.Milestones) > 0; i++ {
		if at := slices.Index(read.Milestones, string(m.Text(i))); at >= 0 {
			t.milestone, read.Milestones = i+1, slices.Delete(read.Milestones, at, at+1)
		}
	}
	return t
}

var (
	// complainer is the program that prints an error, or that the shell cannot run, and subject the path that it is about.
	complainer = lazy.New(`^(?:\S*sh: (?:line )?\d+: )?(?:\S*/)?(?P<program>[\w.-]+): (?:[^']*'(?P<subject>[^']+)')?`)
	// leavesWorkUndone are the kinds of failure that a later command's error may only follow from.
	leavesWorkUndone = []rules.Kind{rules.Compile, rules.Import, rules.Dependency}
)

// isTolerated reports whether a tolerated command printed a line. h is the line's hit, or nil.
func (s *step) isTolerated(line int, h *match.Hit) bool {
	switch {
	case !s.tolerance.any(), h != nil && (h.Rule.Class.Excused() || slices.Contains(leavesWorkUndone, h.Kind)):
		return false
	case line < s.tolerance.milestone:
		return true
	case h != nil && slices.Contains(s.tolerance.words, strings.ToLower(h.Tool())):
		return true
	}
	found, _ := complainer.Capture(s.Text(line))
	return slices.ContainsFunc(found, func(f lazy.Field) bool { return slices.Contains(s.tolerance.words, f.Value) })
}

// standsAlone reports whether a diagnosis is an error of its own, so that tolerated ones are not needed to explain the step.
func (d Diagnosis) standsAlone() bool {
	if d.Lead == nil || d.Lead.Rule.Role == pack.Fallout {
		return false
	}
	return d.Lead.Rule.ID != rules.NoRule || d.step.line(d.Lead.At).severity >= medium
}
