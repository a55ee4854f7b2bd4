package report

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"testing"

	"whyred/rules"
	"whyred/triage"
)

func TestEveryFigureOfAWorkedHistory(t *testing.T) {
	worked, err := os.ReadFile("testdata/worked.json")
	if err != nil {
		t.Fatal(err)
	}
	var want, got any
	if err := json.Unmarshal(worked, &want); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(render(t, workedHistory(), JSON)), &got); err != nil {
		t.Fatal(err)
	}
	compareJSON(t, "report", got, want)
}

// compareJSON checks the fields that want has, and numbers to four places.
func compareJSON(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for key, value := range want {
			if _, ok := fields[key]; !ok {
				t.Errorf("%s has no %s", path, key)
			}
			compareJSON(t, path+"."+key, fields[key], value)
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			t.Errorf("%s has %d items, want %d", path, len(items), len(want))
			return
		}
		for i := range want {
			compareJSON(t, fmt.Sprintf("%s[%d]", path, i), items[i], want[i])
		}
	default:
		n, _ := got.(float64)
		if wanted, ok := want.(float64); got != want && (!ok || n == 0 || math.Abs(n-wanted) > 0.0001) {
			t.Errorf("%s = %v, want %v", path, got, want)
		}
	}
}

func TestLoadFrom(t *testing.T) {
	if got := theWeek.LoadFrom(); !got.Equal(at(168 - 4*168)) {
		t.Errorf("a week loads from %v, want four weeks back", got)
	}
	if got := (Options{Since: at(0), Until: at(1000)}).LoadFrom(); !got.Equal(at(-1000)) {
		t.Errorf("a long period loads from %v, want the start of the one before", got)
	}
}

func TestIncidentBoundaries(t *testing.T) {
	lint := func(h *history, hour float64, pr int) story { return h.fail(hour, pr, rules.Code, rules.Lint, "a") }
	for name, c := range map[string]struct {
		tell            func(*history)
		incidents, jobs int
	}{
		"red throughout":      {func(h *history) { lint(h, 1, 1); lint(h, 90, 1) }, 1, 2},
		"green between":       {func(h *history) { lint(h, 1, 1).fixed(2); lint(h, 3, 1) }, 2, 2},
		"began before green":  {func(h *history) { lint(h, 1, 1).fixed(2); lint(h, 2.1, 1) }, 1, 2},
		"another PR":          {func(h *history) { lint(h, 1, 1); lint(h, 1, 2) }, 2, 2},
		"another repository":  {func(h *history) { lint(h, 1, 1); lint(h, 1, 1).RepoID = 2 }, 2, 2},
		"another branch":      {func(h *history) { lint(h, 1, 0); lint(h, 1, 0).Branch = "release" }, 2, 2},
		"began last week":     {func(h *history) { lint(h, -1, 1); lint(h, 1, 1) }, 1, 1},
		"GitHub's clock fast": {func(h *history) { lint(h, 168.01, 1); lint(h, 169, 2) }, 1, 1},
		"closed while it ran": {func(h *history) {
			lint(h, 2, 1).ends(1, triage.Abandoned, triage.Inconclusive)
			lint(h, 3, 1).ends(1, triage.Abandoned, triage.Inconclusive)
		}, 1, 2},
		"push run alone": {func(h *history) { lint(h, 1, 1).Event = triage.Push }, 1, 1},
		"push run failed otherwise": {func(h *history) {
			pushed := h.fail(1, 1, rules.Infra, rules.Disk, "disk")
			pushed.Event, pushed.HeadSHA = triage.Push, lint(h, 1, 1).HeadSHA
		}, 2, 2},
	} {
		var h history
		c.tell(&h)
		if r := Build(h.ledger(), theWeek); len(r.Incidents) != c.incidents || r.FailedJobs != c.jobs {
			t.Errorf("%s: %d incidents and %d jobs, want %d and %d", name, len(r.Incidents), r.FailedJobs, c.incidents, c.jobs)
		}
	}
}

func TestPredictionIsTheFirstVerdictUnderTheProfile(t *testing.T) {
	var h history
	h.fail(1, 1, rules.Flaky, rules.Snapshot, "a").rerun(2).FirstClass = rules.Code
	h.fail(1, 2, rules.Code, rules.Docs, "b").fixed(2)
	r := Build(h.ledger(), theWeek)
	if len(r.Tractable.Predicted) != 1 || len(r.Tractable.Refuted) != 1 || len(r.ByTractability[rules.GoodFit]) != 0 {
		t.Errorf("a good fit that proved flaky must be refuted, and no longer a good fit: %+v", r.Tractable)
	}
	o := theWeek
	o.Profile = rules.Profile{rules.Snapshot: rules.NeedsReview, rules.Docs: rules.GoodFit}
	if r = Build(h.ledger(), o); len(r.Tractable.Predicted) != 1 || len(r.Tractable.Confirmed) != 1 {
		t.Errorf("the profile must predict docs and not snapshot: %+v", r.Tractable)
	}
}

func TestOwnRecord(t *testing.T) {
	for _, c := range []struct {
		first, now, feedback rules.Class
		kind                 rules.Kind
		outcome              triage.Outcome
		judgement            triage.Judgement
		want                 string
	}{
		{rules.Code, rules.Code, "", rules.Test, triage.StillOpen, triage.Pending, verdictUntested},
		{rules.Code, rules.Code, "", rules.Test, triage.Fixed, triage.Inconclusive, verdictConfirmed},
		{rules.Code, rules.Code, "", rules.Test, triage.RerunPassed, triage.Refuted, verdictOverturned},
		{rules.Code, rules.Code, "", rules.Test, triage.BaseUpdated, triage.Inconclusive, verdictOverturned},
		{rules.Code, rules.Code, "", rules.Policy, triage.RerunPassed, triage.Refuted, verdictUntested},
		{rules.Code, rules.BaseAlreadyRed, "", rules.Test, triage.StillOpen, triage.Pending, verdictOverturned},
		{rules.Code, rules.Code, rules.Infra, rules.Test, triage.Fixed, triage.Confirmed, verdictOverturned},
		{rules.Flaky, rules.Code, "", rules.Test, triage.StillOpen, triage.Pending, verdictOverturned},
		{rules.Flaky, rules.Flaky, "", rules.Test, triage.Fixed, triage.Confirmed, verdictOverturned},
		{rules.Flaky, rules.Flaky, "", rules.Test, triage.Fixed, triage.Refuted, verdictUntested},
		{rules.BaseAlreadyRed, rules.BaseAlreadyRed, "", rules.Test, triage.Fixed, triage.Confirmed, verdictUntested},
		{rules.Secret, rules.Secret, "", rules.Rejected, triage.RerunPassed, triage.Refuted, verdictConfirmed},
		{rules.Unknown, rules.Flaky, "", rules.Silent, triage.RerunPassed, triage.Refuted, verdictUntested},
	} {
		in := incident{records: []*triage.Record{{FirstClass: c.first, Class: c.now, Feedback: c.feedback, Kind: c.kind, Outcome: c.outcome, Judgement: c.judgement}}}
		if got := in.standing(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestDecision(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*history)
		want []string
	}{
		"a pilot": {
			func(h *history) {
				h.addSettled(rules.Format, 46, 4)
				h.addSettled(rules.Lint, 38, 6)
				h.addSettled(rules.Type, 9, 12)
			},
			[]string{
				"Pilot auto-fix on lint in people's PRs. Use a formatter, not an agent, for format. Leave the rest off.",
				"At most 10 fixes and 9.5 h of red PRs saved a week.", "Reach of the 44 lint incidents",
				"46/50 (81–97%) 1 h Run `prettier --write` in a hook", "38/44 (73–94%) 1 h Pilot", "9/21 (24–63%) 1 h Off",
			},
		},
		"one short":   {func(h *history) { h.addSettled(rules.Lint, 19, 0) }, []string{"Too little data", "has 19 of the 20 settled"}},
		"just enough": {func(h *history) { h.addSettled(rules.Lint, 20, 0) }, []string{"Pilot auto-fix on lint"}},
		"a near miss": {func(h *history) { h.addSettled(rules.Lint, 18, 2) }, []string{"Leave auto-fix off", "18/20 (69–97%)"}},
		"origins are not pooled": {func(h *history) {
			h.addSettled(rules.Lint, 30, 0)
			for _, r := range h.records[:15] {
				r.Origin = triage.FromFork
			}
		}, []string{"Too little data", "Counted apart: forks' PRs (15 incidents)"}},
		"no people": {func(h *history) {
			h.addSettled(rules.Lockfile, 20, 0)
			for _, r := range h.records {
				r.Origin = triage.FromDependencyBot
			}
		}, []string{"Pilot auto-fix on lockfile in dependency bots' PRs.", "Last 4 weeks, dependency bots' PRs."}},
	} {
		t.Run(name, func(t *testing.T) {
			var h history
			c.tell(&h)
			wantAll(t, render(t, h.ledger(), Text), c.want...)
		})
	}
}

func TestAShortScanIsNotComparedOrExtrapolated(t *testing.T) {
	var h history
	h.addSettled(rules.Lint, 5, 0)
	l := h.ledger()
	l.Repos[0].Since = at(100)
	if r := Build(l, theWeek); r.Previous != nil || r.Decision.Weeks != 1 {
		t.Errorf("previous = %v, weeks = %v", r.Previous, r.Decision.Weeks)
	}
	wantAll(t, render(t, l, Text), "Scans reach back only to 6 Mar. `whyred scan --since 28d`", "no change is shown")
}

// largeLedger is a year in which nearly every failure is an incident of its own.
func largeLedger(records int) triage.Ledger {
	var h history
	for i := range records {
		hour, class := 168-8760*float64(i)/float64(records), rules.Classes[i%len(rules.Classes)]
		kinds := rules.Kinds[class]
		if kinds == nil {
			kinds = rules.Kinds[rules.Code]
		}
		h.fail(hour, i/3, class, kinds[i/6%len(kinds)], fmt.Sprint("cause ", i%60_001)).
			ends(hour+2, triage.Outcomes[1+i/7%6], []triage.Judgement{triage.Confirmed, triage.Confirmed, triage.Refuted}[i/11%3])
	}
	return h.ledger()
}

func BenchmarkYearOf100000Failures(b *testing.B) {
	l, year := largeLedger(100_000), Options{Since: at(168 - 8760), Until: at(168)}
	for _, f := range Formats {
		b.Run(string(f), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := Write(io.Discard, Build(l, year), f); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
