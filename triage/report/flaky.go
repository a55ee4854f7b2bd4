package report

import (
	"cmp"

	"whyred/rules"
	"whyred/triage"
)

// persistentRuns is how many runs in a row must fail before the failure is unlikely to be a flake.
const persistentRuns = 3

// flakyTests holds the tests that have been seen to flake.
type flakyTests map[groupKey]bool

// findFlakyTests also sets onlyFlakyTests on each incident. A flaky test is seldom recognised the first time that it fails, so
// evidence from one incident applies to all of that test's failures.
func findFlakyTests(all Set) flakyTests {
	countInheritingPulls(all)
	flaky := flakyTests{}
	for _, in := range all {
		if in.Class() == rules.Flaky || in.passedWithNoFix() && !in.isPersistent() && in.Kind() == rules.Test {
			for test := range in.Last().Tests() {
				flaky[groupKey{repo: in.Last().RepoID, name: test}] = true
			}
		}
	}
	for _, in := range all {
		for test := range in.Last().Tests() {
			if in.onlyFlakyTests = flaky[groupKey{repo: in.Last().RepoID, name: test}]; !in.onlyFlakyTests {
				break
			}
		}
	}
	return flaky
}

// countInheritingPulls sets inheritedBy. A failure that went away but was inherited by pull requests was a real break whose fix
// was not recognised, not a flake.
func countInheritingPulls(all Set) {
	inherited := all.where(func(in *Incident) bool { return in.OnPull() && in.Class() == rules.BaseAlreadyRed })
	byCause := split(inherited, (*Incident).causeKey)
	for _, in := range all {
		if !in.OnPull() && in.Outcome() == triage.WentAway {
			red := period{cmp.Or(in.First().StartedAt, in.Start()), in.redUntil}
			in.inheritedBy = byCause[in.causeKey()].during(red).countPulls()
		}
	}
}

func (in *Incident) passedWithNoFix() bool {
	return in.Outcome() == triage.RerunPassed || in.Outcome() == triage.WentAway
}

// isPersistent reports whether the incident failed too many runs or attempts to be a flake. Each pull request that inherited it
// counts as one.
func (in *Incident) isPersistent() bool {
	tries := 1 + in.inheritedBy
	for i, r := range in.records[1:] {
		if before := in.records[i]; r.RunID != before.RunID || r.Attempt != before.Attempt {
			tries++
		}
	}
	return tries >= persistentRuns
}

// isFlaky is true for the flaky class, and for known flaky tests that soon passed again with no fix.
func (in *Incident) isFlaky() bool {
	return in.Class() == rules.Flaky || in.onlyFlakyTests && in.passedWithNoFix() && !in.isPersistent()
}

// grouping gives each flaky test every incident in which it failed. A flake that names no test goes by its cause.
func (flaky flakyTests) grouping() grouping {
	parts := func(t *Totals) map[groupKey]Set {
		parts := map[groupKey]Set{}
		for _, in := range t.Incidents {
			r := in.Last()
			for test := range r.Tests() {
				if key := (groupKey{repo: r.RepoID, name: test}); flaky[key] {
					parts[key] = append(parts[key], in)
				}
			}
			if key := (groupKey{repo: r.RepoID, detail: r.CauseKey}); in.Class() == rules.Flaky && r.Test == "" && r.OtherTests == "" {
				parts[key] = append(parts[key], in)
			}
		}
		return parts
	}
	return grouping{parts, func(key groupKey, r *triage.Record) string { return cmp.Or(key.name, triage.CheckName(r.Job)) }}
}
