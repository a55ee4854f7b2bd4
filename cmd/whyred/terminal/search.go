package terminal

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"whyred/triage"
	"whyred/triage/query"
	"whyred/triage/sanitize"
)

// MoreMatches says that a limit cut a search short.
const MoreMatches = "There are more matches; raise --limit to see them."

// Matches writes each cause that a search found, with what ended it.
func (s *Screen) Matches(m query.Matches, now time.Time) {
	if len(m.Causes) == 0 {
		s.Prose(Plain, "", fmt.Sprintf(`No failure stored since %s matches. `+
			`Try fewer words, or look further back with "whyred scan --since 90d".`,
			periodStart(m.Scans.From, now)))
	}
	for _, match := range m.Causes {
		c := match.Cases[0]
		s.Prose(ClassStyle(c.Verdict.Class), string(c.Verdict.Class)+gutter, c.Verdict.Summary)
		if cause := c.Verdict.Cause; cause != nil && !strings.Contains(c.Verdict.Summary, strings.TrimSpace(cause.Text)) {
			s.Line(Dim, gutter+"> "+sanitize.Clip(strings.TrimSpace(cause.Text), 2*proseWidth))
		}
		s.Prose(Plain, gutter, fmt.Sprintf("%s, %s, %s%s", location(c), c.Job.Name, localTime(c.Job.CompletedAt), timesSeen(match.Seen)))
		s.Prose(Plain, gutter, ending(c))
		if c.Outcome != triage.Fixed && match.Fixed != nil {
			s.Prose(Plain, gutter, earlierEnding(*match.Fixed))
		}
		s.Line(Dim, gutter+c.Job.StepURL())
		s.Blank()
	}
	if m.More {
		s.Line(Dim, MoreMatches)
	}
	s.Line(Dim, LastScan(m.Scans, now))
}

func timesSeen(n int) string {
	switch {
	case n >= query.MostSeen:
		return fmt.Sprintf("; seen in at least %d jobs", n)
	case n > 1:
		return fmt.Sprintf("; seen in %d jobs", n)
	}
	return ""
}

var endings = map[triage.Outcome]string{
	triage.StillOpen:   "Not fixed yet",
	triage.RerunPassed: "Passed on a rerun",
	triage.Fixed:       "Fixed",
	triage.WentAway:    "Went away with no fix",
	triage.BaseUpdated: "Passed once the branch took in its base",
	triage.Weakened:    "Passed once the check was weakened",
	triage.MergedRed:   "Merged while red",
	triage.Abandoned:   "Closed while red",
}

func earlierEnding(c triage.Case) string {
	return fmt.Sprintf("On %s, %s: %s", location(c), localTime(c.Job.CompletedAt), ending(c))
}

func ending(c triage.Case) string {
	const few = 3
	text := endings[c.Outcome]
	if c.Fix == nil {
		return text + "."
	}
	text += fmt.Sprintf(" in %.7s by %s", c.Fix.SHA, c.Fix.Author)
	var paths []string
	for _, file := range c.Fix.Files[:min(len(c.Fix.Files), few)] {
		paths = append(paths, file.Path)
	}
	if more := len(c.Fix.Files) - few; more > 0 {
		paths = append(paths, english.Plural(more, "other file", ""))
	}
	if len(paths) > 0 {
		text += ", which changed " + english.WordSeries(paths, "and")
	}
	return text + "."
}
