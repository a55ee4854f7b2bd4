package terminal

import (
	"strings"
	"testing"
	"time"

	"whyred/rules"
	"whyred/triage"
	"whyred/triage/query"
	"whyred/triage/report"
)

func TestAnswersSayNoMoreThanIsTrue(t *testing.T) {
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.Local)
	flaky := func(f query.Flakiness) func(*Screen) { return func(s *Screen) { s.Flaky(f, now) } }
	leftOver := query.Branch{Tested: true, Shared: []report.Group{{Class: rules.BaseAlreadyRed, Check: "unit", Cause: "It broke."}}}
	for want, write := range map[string]func(*Screen){
		"1 of 7 runs (14.3%), in the job e2e": flaky(query.Flakiness{
			Total: 1, Tests: []query.FlakyTest{{Job: "e2e", FailedRuns: 1, Runs: 7, Rate: 1.0 / 7}},
		}),
		"flake since 2027-01-04 11:00.": flaky(query.Flakiness{Since: now.Add(-time.Hour)}),
		"flake since 2026-12-28.":       flaky(query.Flakiness{Since: now.AddDate(0, 0, -7)}),
		"[base-already-red] It broke.":  func(s *Screen) { s.Status(query.Health{Branches: []query.Branch{leftOver}}, now) },
	} {
		var out strings.Builder
		screen := New(&out)
		if write(screen); screen.Flush() != nil || !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestBlameOutsideAPullRequestNamesTheCommit(t *testing.T) {
	for pr, want := range map[int]string{0: "Yours, if you made 9c1d2e0.", 7: "Yours."} {
		c := triage.Case{Run: triage.Run{PR: pr, HeadSHA: "9c1d2e0aaa"}, Verdict: triage.Verdict{Whose: triage.Yours}}
		if got := whoseSentence(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
