package report

import (
	"maps"
	"slices"

	"whyred/rules"
	"whyred/triage"
)

// severalPulls is how many pull requests must share a cause for Blockage to list it.
const severalPulls = 2

// A Check is a workflow's job, with all its shards.
type Check struct {
	RepoID         int64
	Workflow, Name string
}

// CheckOf returns the check that a failed job belongs to.
func CheckOf(r *triage.Record) Check { return Check{r.RepoID, r.Workflow, triage.CheckName(r.Job)} }

// Blockage is what holds up pull requests.
type Blockage struct {
	// ByCheck holds the incidents that each red check of a default branch accounts for.
	ByCheck map[Check]Set
	// Shared lists the other causes that several pull requests have, the costliest first.
	Shared []Group
}

// FindBlockage takes a ledger of open failures, and matches them with red branches as a report does.
func FindBlockage(l triage.Ledger, o Options) Blockage {
	all := groupIncidents(l, o)
	findFlakyTests(all)
	spells := findSpells(all)
	b := Blockage{ByCheck: map[Check]Set{}}
	var rest Set
	for _, in := range all.where((*Incident).OnPull) {
		if s := spells.blocking(in); s != nil && in.mayBeBlocked() {
			for _, check := range s.checksThatBlock(in) {
				b.ByCheck[check] = append(b.ByCheck[check], in)
			}
		} else if in.Class() != rules.Unknown && in.Kind() != rules.Policy {
			rest = append(rest, in)
		}
	}
	causes := split(rest, (*Incident).causeKey)
	maps.DeleteFunc(causes, func(_ groupKey, s Set) bool { return s.countPulls() < severalPulls })
	for _, key := range ranked(causes, o.current()) {
		b.Shared = append(b.Shared, newGroup(causes[key], o.current()))
	}
	return b
}

// checksThatBlock returns the spell's checks that share a failure with a blocked pull request. If none does, it returns the
// checks that fail on the pull request.
func (s *Spell) checksThatBlock(blocked *Incident) []Check {
	failureKeys := blocked.failureKeys()
	alike := s.own.where(func(in *Incident) bool {
		return slices.ContainsFunc(in.failureKeys(), func(key groupKey) bool { return slices.Contains(failureKeys, key) })
	})
	if len(alike) == 0 {
		alike = Set{blocked}
	}
	checks := map[Check]bool{}
	for r := range alike.Records() {
		checks[CheckOf(r)] = true
	}
	return slices.Collect(maps.Keys(checks))
}

// Pulls returns the numbers of the set's pull requests, in order. It is never nil.
func (s Set) Pulls() []int {
	numbers := []int{}
	for _, in := range s.where((*Incident).OnPull) {
		numbers = append(numbers, in.First().PR)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
