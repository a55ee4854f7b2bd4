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
	script.Script
	// milestone is the line after the last that shows the script to have gone on.
	milestone int
	// setsAside hides those lines from the deciders. Otherwise a cause among them is only doubted.
	setsAside bool
}

func (t tolerance) any() bool { return len(t.Programs)+len(t.Arguments)+t.milestone > 0 }

func toleranceOf(m *match.Matcher) tolerance {
	t := tolerance{Script: script.Read(m.Command)}
	awaited := map[string]bool{}
	for _, text := range t.Milestones {
		awaited[text] = true
	}
	// Only a text's first line counts, since a later command may print the same.
	for i := 0; i < m.Len() && len(awaited) > 0; i++ {
		if awaited[string(m.Text(i))] {
			t.milestone = i + 1
			delete(awaited, string(m.Text(i)))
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
	t := s.tolerance
	switch {
	case !t.any():
		return false
	case line < t.milestone, h != nil && slices.Contains(t.Tools, strings.ToLower(h.Tool())):
		return true
	}
	found, _ := complainer.Capture(s.Text(line))
	return slices.Contains(t.Programs, found.Get("program")) || slices.Contains(t.Arguments, found.Get("subject"))
}

// isSetAside reports whether the deciders are to pass over a line.
func (s *step) isSetAside(line int, h *match.Hit) bool {
	mayHaveEffects := h != nil && (h.Rule.Class.Excused() || slices.Contains(leavesWorkUndone, h.Kind))
	return s.tolerance.setsAside && !mayHaveEffects && s.isTolerated(line, h)
}

// withoutTolerated drops the failures that are set aside, and a stale lockfile that a plain install got past.
// It notes their lines, so that ranking does not pick them up again.
func (s *step) withoutTolerated(hits []*match.Hit) []*match.Hit {
	return slices.DeleteFunc(hits, func(h *match.Hit) bool {
		unlocked := h.Kind == rules.Lockfile && slices.Contains(s.tolerance.Unlocked, strings.ToLower(h.Tool()))
		if !unlocked && !s.isSetAside(h.At, h) {
			return false
		}
		s.setAside = append(s.setAside, h)
		return true
	})
}

// isPassedOver reports whether ranking is to leave a line out.
func (s *step) isPassedOver(l *line) bool {
	ownLine := func(h *match.Hit) bool { return h.Line == l.index || h.At == l.index }
	return s.isSetAside(l.index, l.hit) || s.tolerance.setsAside && slices.ContainsFunc(s.setAside, ownLine)
}

// excusesAfterFailure reports whether an outside error leads only because a failing test or diagnostic was set aside.
func (s *step) excusesAfterFailure(d Diagnosis) bool {
	return d.Lead.Rule.Class.Excused() && slices.ContainsFunc(s.setAside, definite)
}

// standsAlone reports whether a diagnosis is an error of its own, so that tolerated ones are not needed to explain the step.
func (d Diagnosis) standsAlone() bool {
	if d.Lead == nil || d.Lead.Rule.Role == pack.Fallout {
		return false
	}
	return d.Lead.Rule.ID != rules.NoRule || d.step.line(d.Lead.At).severity >= medium
}
