package report

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// A Spell is an unbroken time for which a workflow was red on a base branch, not counting flakes.
type Spell struct {
	Workflow string    `json:"workflow"`
	From     time.Time `json:"from"`
	Length   Duration  `json:"red_seconds"`
	Open     bool      `json:"open"`
	// Recurred means that it is over, but that the branch is now red again for the same cause.
	Recurred bool `json:"back,omitempty"`
	// Test is the leading test of its first failure, if any, and Causes counts the causes that overlapped in it.
	Test   string `json:"test,omitempty"`
	Causes int    `json:"causes"`

	// own holds the branch's incidents, and blocked those of pull requests.
	own, blocked Set
	end          time.Time
}

// redSpells ranks the spells that reach into the period. Each is counted whole.
func redSpells(all Set, o Options) List {
	spells := findSpells(all)
	for _, in := range all.where((*Incident).mayBeBlocked) {
		if s := spells.blocking(in); s != nil {
			s.blocked = append(s.blocked, in)
		}
	}
	parts, byKey := map[groupKey]Set{}, map[groupKey]*Spell{}
	for i, s := range spells.all {
		if key := (groupKey{name: strconv.Itoa(i)}); s.isReported(o) {
			parts[key], byKey[key] = slices.Concat(s.own, s.blocked).inOrder(), s
		}
	}
	always := period{to: o.current().to}
	list := List{Total: len(parts), Top: []Group{}}
	for _, key := range costliest(parts, always) {
		g, origin := newGroup(parts[key], always), byKey[key].own[0]
		first := origin.First()
		g.Name, g.Cause, g.Check = first.Branch, summaryOf(first), triage.CheckName(first.Job)
		again := spells.byFailure[origin.causeKey()]
		byKey[key].Recurred = !byKey[key].Open && slices.ContainsFunc(again, func(s *Spell) bool { return s.Open && s.isReported(o) })
		g.Class, g.Kind, g.URL, g.Spell = rules.BaseAlreadyRed, origin.Kind(), origin.URL(), byKey[key]
		list.Top = append(list.Top, g)
	}
	return list
}

// isReported reports whether a spell reaches into the period. One that is open only because its workflow has stopped running
// does not.
func (s *Spell) isReported(o Options) bool {
	recently := period{triage.Earlier(o.Since, o.last(DecisionWeeks*week).from), o.current().to}
	stale := s.Open && len(s.own.during(recently)) == 0
	return len(s.blocked.during(o.current())) > 0 || !s.end.Before(o.Since) && !stale
}

// A spellIndex finds spells, oldest first, by what failed in them.
type spellIndex struct {
	all        []*Spell
	byFailure  map[groupKey][]*Spell
	byWorkflow map[groupKey][]*Spell
}

// causeKey identifies the cause of an incident's first job within its repository.
func (in *Incident) causeKey() groupKey {
	return groupKey{repo: in.First().RepoID, detail: in.First().CauseKey}
}

// failureKeys lists what an incident may share with one elsewhere: its cause and its tests.
func (in *Incident) failureKeys() []groupKey {
	r := in.First()
	keys := []groupKey{in.causeKey()}
	for test := range r.Tests() {
		keys = append(keys, groupKey{repo: r.RepoID, name: test})
	}
	return keys
}

// findSpells joins the overlapping incidents of each workflow on a base branch:
// the default one, or any from which a pull request inherited a failure.
func findSpells(all Set) spellIndex {
	inherited := map[groupKey]bool{}
	for _, in := range all {
		if in.OnPull() && in.Class() == rules.BaseAlreadyRed {
			inherited[in.causeKey()] = true
		}
	}
	index := spellIndex{byFailure: map[groupKey][]*Spell{}, byWorkflow: map[groupKey][]*Spell{}}
	for _, in := range all {
		r := in.First()
		if in.OnPull() || !r.Event.TestsCommit() {
			continue
		}
		wasInherited := inherited[in.causeKey()] && in.Class() != rules.Flaky
		if wasInherited || r.Branch == in.Repo.DefaultBranch && !in.mayBeIntermittent() {
			index.add(in)
		}
	}
	return index
}

// mayBeIntermittent reports whether nothing shows that the branch was broken. Unknown
// failures in a row may each have had a cause of their own.
func (in *Incident) mayBeIntermittent() bool {
	switch {
	case in.Class() == rules.Flaky, in.Class() == rules.Unknown && in.passedWithNoFix():
		return true
	case in.isPersistent():
		return false
	}
	return in.passedWithNoFix() || in.onlyFlakyTests || in.Class() == rules.Unknown && in.wentGreen()
}

func (x *spellIndex) add(in *Incident) {
	r := in.First()
	key := groupKey{r.RepoID, r.Workflow, r.Branch}
	known := x.byWorkflow[key]
	if len(known) == 0 || known[len(known)-1].end.Before(in.Start()) {
		known = append(known, &Spell{Workflow: r.Workflow, From: in.Start(), Test: r.Test})
		x.all, x.byWorkflow[key] = append(x.all, known[len(known)-1]), known
	}
	s := known[len(known)-1]
	sameCause := func(key groupKey) bool { return slices.Contains(x.byFailure[key], s) }
	if !slices.ContainsFunc(in.failureKeys(), sameCause) {
		s.Causes++
	}
	s.own, s.end = append(s.own, in), triage.Later(s.end, in.redUntil)
	s.Length, s.Open = Duration(s.end.Sub(s.From)), s.Open || in.Outcome() == triage.StillOpen
	for _, key := range in.failureKeys() {
		x.byFailure[key] = append(x.byFailure[key], s)
	}
}

// mayBeBlocked reports whether a pull request's incident could be due to a red base. It is wider than base-already-red, which
// needs proof.
func (in *Incident) mayBeBlocked() bool {
	return in.OnPull() && in.Whose() != triage.Yours && in.Class() != rules.Flaky
}

// blocking returns the spell whose failure a pull request's incident shares, or nil.
func (x *spellIndex) blocking(in *Incident) *Spell {
	first, inherited := in.First(), in.Class() == rules.BaseAlreadyRed
	began := cmp.Or(first.StartedAt, first.FailedAt)
	for _, key := range in.failureKeys() {
		// A branch that is behind can inherit a failure after the base has fixed it.
		if s := lastStartedBy(x.byFailure[key], in.Last().FailedAt); s != nil && (inherited || !s.end.Before(began)) {
			return s
		}
	}
	// It may have inherited only some of the base's failures, and so have another cause.
	s := lastStartedBy(x.byWorkflow[groupKey{first.RepoID, first.Workflow, in.Repo.DefaultBranch}], in.Last().FailedAt)
	if s != nil && inherited && !s.end.Before(began) {
		return s
	}
	return nil
}

// lastStartedBy returns the last spell whose first job had started by t. The branch was broken by then, though the job had not
// yet failed.
func lastStartedBy(spells []*Spell, t time.Time) *Spell {
	for _, s := range slices.Backward(spells) {
		if !cmp.Or(s.own[0].First().StartedAt, s.From).After(t) {
			return s
		}
	}
	return nil
}
