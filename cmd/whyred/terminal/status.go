package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
	"whyred/triage/layout"
	"whyred/triage/query"
)

// Status writes the state of each default branch.
func (s *Screen) Status(h query.Health, now time.Time) {
	for i, b := range h.Branches {
		if i > 0 && len(h.Branches[i-1].Red)+len(h.Branches[i-1].Shared)+len(b.Shared) > 0 {
			s.Blank()
		}
		s.branch(b, now)
	}
}

func (s *Screen) branch(b query.Branch, now time.Time) {
	style, state := Green, "is green"
	if len(b.Red) > 0 {
		style, state = Red, "is red, for "+redFor(b.Red[0], now)
	} else if !b.Tested {
		style, state = Yellow, "has no finished run"
	}
	s.row(s.paint(Bold, b.Repo.Name), gutter, s.paint(style, b.Repo.DefaultBranch+" "+state), gutter,
		s.paint(Dim, "(scanned "+duration(now.Sub(b.Repo.ScannedAt))+" ago)"))

	label := checkLabels(b)
	for _, red := range b.Red {
		if red.Class == rules.Infra || red.Class == rules.Secret || red.Class == rules.Flaky {
			red.FirstRedPR = nil // naming it would read as blame
		}
		if red.Class == rules.BaseAlreadyRed { // on the branch itself that only means an earlier commit's fault
			red.Class = rules.Code
		}
		s.Blank()
		s.Prose(ClassStyle(red.Class), label(checkName(b, red)), withClass(red.Class, red.Summary))
		s.Prose(Plain, label(""), streakSentence(red.Streak)+blocked(red.PRs))
		s.Line(Dim, label("")+red.URL)
	}
	if len(b.Shared) > 0 {
		s.Heading(gutter + "Now on several pull requests")
	}
	for _, g := range b.Shared {
		s.Prose(ClassStyle(g.Class), label(cmp.Or(g.Check, string(g.Kind))), withClass(g.Class, g.Cause))
		s.Prose(Plain, label(""), pullList(g.Incidents.Pulls()))
	}
}

// checkLabels pads the names of a branch's checks to one width.
func checkLabels(b query.Branch) func(string) string {
	widest := 0
	for _, red := range b.Red {
		widest = max(widest, width(checkName(b, red)))
	}
	for _, g := range b.Shared {
		widest = max(widest, width(cmp.Or(g.Check, string(g.Kind))))
	}
	widest = min(widest, widestColumn)
	return func(name string) string {
		name = fit(name, widest)
		return gutter + name + layout.Padding(name, widest) + gutter
	}
}

// checkName names the shard if only one is red, and the workflow if two have a check of that name.
func checkName(b query.Branch, red query.RedCheck) string {
	name := red.Job
	if len(red.Shards) == 1 {
		name = red.Shards[0]
	}
	for _, other := range b.Red {
		if other.Job == red.Job && other.Workflow != red.Workflow {
			return red.Workflow + " / " + name
		}
	}
	return name
}

func withClass(class rules.Class, summary string) string {
	if class == rules.Code {
		return summary
	}
	return fmt.Sprintf("[%s] %s", class, summary)
}

func redFor(red query.RedCheck, now time.Time) string {
	if red.LastGreenSHA == nil {
		return "at least " + duration(now.Sub(red.Since))
	}
	return duration(now.Sub(red.Since))
}

func streakSentence(red query.Streak) string {
	text := fmt.Sprintf("first red %.7s", red.FirstRedSHA)
	if red.FirstRedPR != nil {
		text += fmt.Sprintf(" (#%d)", *red.FirstRedPR)
	}
	switch {
	case red.LastGreenSHA == nil:
		text += ", with no earlier pass known"
	case *red.LastGreenSHA == red.FirstRedSHA:
		text += ", which had passed before: no commit broke it"
	case red.UntestedBetween:
		text += fmt.Sprintf(", last green %.7s, with untested commits between", *red.LastGreenSHA)
	default:
		text += fmt.Sprintf(", last green %.7s", *red.LastGreenSHA)
	}
	if red.CauseSHA != "" {
		text += fmt.Sprintf("; failing this way since %.7s", red.CauseSHA)
	}
	if red.CausePR != 0 {
		text += fmt.Sprintf(" (#%d)", red.CausePR)
	}
	return text
}

func blocked(pulls []int) string {
	if len(pulls) == 0 {
		return ""
	}
	return "; blocks " + pullList(pulls)
}

func pullList(numbers []int) string {
	const few = 6
	var named []string
	for _, number := range numbers[:min(len(numbers), few)] {
		named = append(named, fmt.Sprint("#", number))
	}
	if len(numbers) > few {
		named = append(named, "…")
	}
	return english.Plural(len(numbers), "pull request", "") + ": " + strings.Join(named, ", ")
}

// duration is a length of time, as exact as a reader cares.
func duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute), " 0 min")
	}
	return fmt.Sprintf("%d days", d/day)
}

// LastScan is a sentence on how old an answer is.
func LastScan(scans query.Scans, now time.Time) string {
	text := "Last scanned " + duration(now.Sub(scans.Newest)) + " ago"
	if scans.Newest.Sub(scans.Oldest) > time.Hour {
		text += ", but one repository " + duration(now.Sub(scans.Oldest)) + " ago"
	}
	return text + "."
}
