package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"whyred/triage/query"
)

// Flaky writes the ranking of flaky tests.
func (s *Screen) Flaky(f query.Flakiness, now time.Time) {
	period := "since " + periodStart(f.Since, now)
	if f.Total == 0 {
		s.Prose(Plain, "", "No test has been seen to flake "+period+". "+LastScan(f.Scans, now))
	} else {
		s.Prose(Plain, "", fmt.Sprintf("%s %s, the costliest first. %s", english.Plural(f.Total, "flaky test", ""), period,
			LastScan(f.Scans, now)))
	}
	for _, t := range f.Tests {
		s.Heading(t.Test)
		where := t.Repo
		if t.File != "" && !strings.Contains(t.Test, t.File) {
			where += gutter + t.File
		}
		s.row(gutter, s.paint(Plain, where), gutter, s.paint(Cyan, cmp.Or(strings.Join(t.Owners, " "), "(no owner known)")))
		s.Prose(Plain, gutter, fmt.Sprintf("failed in %d of %s (%g%%), in the job %s; blocked %s; last %s ago",
			t.FailedRuns, english.Plural(t.Runs, "run", ""), max(math.Round(1000*t.Rate), 1)/10, t.Job,
			english.Plural(t.PRsBlocked, "pull request", ""), duration(now.Sub(t.LastSeen))))
		s.Line(Dim, gutter+t.URL)
	}
	if more := f.Total - len(f.Tests); more > 0 {
		s.Blank()
		s.Line(Dim, fmt.Sprintf("And %d more; --limit %d shows all.", more, f.Total))
	}
	s.unnamedFlakes(f)
}

// periodStart is a date, with the time if the period is so short that the rest of that day matters.
func periodStart(start, now time.Time) string {
	if now.Sub(start) < 3*24*time.Hour {
		return localTime(start)
	}
	return start.Local().Format(time.DateOnly)
}

func (s *Screen) unnamedFlakes(f query.Flakiness) {
	const few = 5
	jobs := map[string]int{}
	for check, n := range f.Unnamed {
		jobs[check.Name] += n
	}
	names := slices.SortedFunc(maps.Keys(jobs), func(a, b string) int { return cmp.Or(jobs[b]-jobs[a], cmp.Compare(a, b)) })
	var parts []string
	for _, name := range names[:min(len(names), few)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", name, english.Plural(jobs[name], "job", "")))
	}
	if len(parts) > 0 {
		s.Blank()
		s.Prose(Bold, "Flaked without naming a test: ", strings.Join(parts, ", ")+".")
	}
}
