package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"whyred/rules"
	"whyred/rules/signature"
	"whyred/triage"
)

// A source looks for one kind of evidence, and returns nil if there is none.
type source func(*analysis) *evidence

// sources lists the evidence that applies to a reading, strongest first.
func (q *analysis) sources() []source {
	switch {
	case q.own.Unread != "":
		return []source{unreadLog}
	case q.isOnlyWitness(): // others ask only whether it inherited its cause
		return []source{passedOnSameCode, failsOnBase}
	case q.own.Class == rules.Unknown:
		return []source{passedOnSameCode, failsOnBase, noCause, baseResult}
	case q.own.Class != rules.Code:
		return []source{
			passedOnSameCode, failsOnBase, addsWhatErrorNames, addedByChangeBefore, editsTheWorkflow, exhaustedByChange, externalFault,
		}
	}
	return []source{
		passedOnSameCode, failsOnBase, knownFlakes, // these can excuse failures
		similarOnBase, otherErrorOnBase, editsWhatFailed, checksThePull, baseResult, // these can blame the change for the rest
		// And these cast doubt on that.
		untestedCommits, untestedChangeBefore, unopenedRun, passedInAnotherRun, passedAgainUnfixed, flakeNotExcused, guessed,
		flakyCheck, errorOnlyMoved, onlyDocumentation, sameDependencies, sharedCause,
	}
}

// gather asks each source in turn, until one settles the verdict.
func (q *analysis) gather() []evidence {
	q.open = nil
	for _, f := range q.own.Failures {
		q.open = append(q.open, failure{Match: signature.Match{Failure: f}})
	}
	var found []evidence
	for _, find := range q.sources() {
		if e := find(q); e != nil {
			if found = append(found, *e); e.effect == settles {
				break
			}
		}
	}
	if !slices.ContainsFunc(found, func(e evidence) bool { return len(e.sharedWith) > 0 }) {
		found = append(found, q.mentionOtherPulls()...)
	}
	return found
}

// weigh grades the evidence. Blame needs some that points at the change, and
// each doubt then sets a limit to it.
func weigh(found []evidence) triage.Whose {
	blame, limit := triage.Unclear, triage.Yours
	for _, e := range found {
		switch e.effect {
		case settles:
			return e.grade
		case blames:
			blame = triage.Yours
		case limits:
			limit = weaker(limit, e.grade)
		case informs:
		}
	}
	return weaker(blame, limit)
}

// weaker returns the grade that blames less.
func weaker(a, b triage.Whose) triage.Whose {
	return slices.MaxFunc([]triage.Whose{a, b}, triage.Whose.Compare)
}

// An effect is what a piece of evidence does to the grade.
type effect int

const (
	informs effect = iota // nothing: it is only shown
	blames                // makes it "yours", but for any limit
	limits                // allows no more blame than its own grade
	settles               // gives its own grade, whatever else is known
)

// An evidence is one thing that history or the change says about a failure.
type evidence struct {
	triage.Reason
	effect effect
	grade  triage.Whose
	// class, basis and nextStep replace the reading's, where they are set.
	class    rules.Class
	basis    triage.Basis
	nextStep string

	inherited, flaky []rules.Failure
	sharedWith       []int
}

func newEvidence(format string, args ...any) *evidence {
	return &evidence{Reason: triage.Reason{Text: fmt.Sprintf(format, args...)}}
}

func (e *evidence) blaming() *evidence {
	e.effect, e.Leans = blames, triage.AtChange
	return e
}

func (e *evidence) atMost(grade triage.Whose) *evidence {
	e.effect, e.grade = limits, grade
	return e
}

func (e *evidence) pointingAway() *evidence {
	e.Leans = triage.AwayFromChange
	return e
}

func (e *evidence) settling(grade triage.Whose, nextStep string) *evidence {
	e.effect, e.grade, e.nextStep, e.Leans = settles, grade, nextStep, triage.AwayFromChange
	if grade.Blames() {
		e.Leans = triage.AtChange
	}
	return e
}

func (e *evidence) as(class rules.Class, basis triage.Basis) *evidence {
	e.class, e.basis = class, basis
	return e
}

// linking makes a job the witness for some words of the sentence.
func (e *evidence) linking(words string, job triage.Job) *evidence {
	e.Witnesses = append(e.Witnesses, triage.Witness{URL: job.URL, Passed: job.Conclusion == triage.Success, Words: words})
	return e
}

// record writes the evidence into a verdict.
func (e *evidence) record(v *triage.Verdict) {
	v.Reasons = append(v.Reasons, e.Reason)
	for _, w := range e.Witnesses {
		if w.Words = ""; !slices.Contains(v.Witnesses, w) {
			v.Witnesses = append(v.Witnesses, w)
		}
	}
	v.Inherited, v.KnownFlakes = append(v.Inherited, e.inherited...), append(v.KnownFlakes, e.flaky...)
	v.SharedWith = append(v.SharedWith, e.sharedWith...)
	v.Class, v.Basis, v.NextStep = cmp.Or(e.class, v.Class), cmp.Or(e.basis, v.Basis), cmp.Or(e.nextStep, v.NextStep)
	if v.Class.Excused() {
		v.Tractability = rules.NotSuitable
	}
	if e.effect == settles && e.class.Excused() {
		v.Mend = ""
	}
}

// A failure is one of the job's, with the most similar one on the base.
type failure struct {
	signature.Match
	witness triage.Job // the base's job that has Match.Base
}

// openWhere returns the open failures that have one of the given relations to the base.
func (q *analysis) openWhere(relations ...signature.Relation) []failure {
	return slices.DeleteFunc(slices.Clone(q.open), func(f failure) bool { return !slices.Contains(relations, f.Relation) })
}

// leading returns the failures that nothing excused, those least like the base's first.
func (q *analysis) leading() []rules.Failure {
	open := slices.Clone(q.open)
	slices.SortStableFunc(open, func(a, b failure) int { return cmp.Compare(a.Relation, b.Relation) })
	return unwrap(open)
}

func unwrap(failures []failure) []rules.Failure {
	var all []rules.Failure
	for _, f := range failures {
		all = append(all, f.Failure)
	}
	return all
}
