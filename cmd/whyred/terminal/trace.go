package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"whyred/rules"
	"whyred/rules/reader"
)

// Trace writes how each of a job's failed steps was diagnosed.
func (s *Screen) Trace(steps []reader.StepTrace) {
	for _, step := range steps {
		title := fmt.Sprintf("Step at line %d: %s", step.Line, cmp.Or(step.Script, "(no script)"))
		if step.Leads && len(steps) > 1 {
			title += " (leads)"
		}
		s.Blank()
		s.Line(Bold, title)
		if step.Decider != "" {
			s.Prose(Plain, "  Decider: ", step.Decider)
		}
		if step.Rule != "" && step.Rule != rules.NoRule {
			s.Prose(Plain, "  Rule:    ", step.Rule)
		}
		s.Prose(Plain, "  Doubt:   ", cmp.Or(step.Doubt, "none"))
		if len(step.Kinds) > 0 {
			chances := make([]string, len(step.Kinds))
			for i, g := range step.Kinds {
				chances[i] = fmt.Sprintf("%s %.2f", g.Kind, g.Chance)
			}
			s.Prose(Plain, "  Kinds:   ", strings.Join(chances, ", "))
		}
		for _, ranked := range step.Ranking {
			signals := make([]string, len(ranked.Signals))
			for i, signal := range ranked.Signals {
				signals[i] = fmt.Sprintf("%s %+.0f", signal.Name, signal.Points)
			}
			s.lines([]rules.Line{ranked.Line}, nil)
			s.Prose(Dim, fmt.Sprintf("      score %.0f: ", ranked.Score), strings.Join(signals, ", "))
		}
	}
}
