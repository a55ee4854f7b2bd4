package report

import (
	"whyred/rules"
	"whyred/triage"
)

// OwnRecord is how whyred's first verdicts stood up to hindsight and feedback.
type OwnRecord struct {
	Score
	// ByFeedback is the part of Overturned that someone corrected.
	ByFeedback Set `json:"overturned_by_feedback"`
	// Excuses said "not yours", or "probably not", and have been tested. WrongExcuses proved to be the change's.
	Excuses      Set `json:"excuses"`
	WrongExcuses Set `json:"wrong_excuses"`
	// Graded leaves out the first verdicts that could not tell whose the failure was.
	Graded Score `json:"-"`
	// ByFirstWhose has every grade.
	ByFirstWhose map[triage.Whose]Score `json:"by_first_whose"`
}

// A Score sorts incidents by the Accuracy of their first verdicts.
type Score struct {
	Confirmed  Set `json:"confirmed"`
	Overturned Set `json:"overturned"`
	Untested   Set `json:"untested"`
	// Interval is that of the share confirmed, or nil while none is tested.
	Interval *Interval `json:"interval"`
}

// An Accuracy says whether hindsight and feedback showed a first verdict to be right.
type Accuracy string

// The values of Accuracy.
const (
	Confirmed  Accuracy = "confirmed"
	Overturned Accuracy = "overturned"
	Untested   Accuracy = "untested"
)

func ownRecord(s Set) OwnRecord {
	record := OwnRecord{Score: score(s), ByFirstWhose: map[triage.Whose]Score{}}
	record.Graded = score(s.where(func(in *Incident) bool { return in.FirstWhose() != triage.Unclear }))
	record.ByFeedback = record.Overturned.where(func(in *Incident) bool { return in.Feedback() != "" })
	record.Excuses = s.where(func(in *Incident) bool { return in.FirstWhose().Excuses() && in.FirstVerdict() != Untested })
	record.WrongExcuses = record.Excuses.where(func(in *Incident) bool {
		return in.FirstVerdict() == Overturned && (in.Feedback() == "" || in.Feedback() == rules.Code)
	})
	for grade, part := range split(s, (*Incident).FirstWhose, triage.Grades...) {
		record.ByFirstWhose[grade] = score(part)
	}
	return record
}

func score(s Set) Score {
	by := split(s, (*Incident).FirstVerdict)
	result := Score{Confirmed: by[Confirmed], Overturned: by[Overturned], Untested: by[Untested]}
	if tested := len(result.Confirmed) + len(result.Overturned); tested > 0 {
		result.Interval = new(wilson(len(result.Confirmed), tested))
	}
	return result
}

// FirstVerdict tests what the first verdict said of whose failure it was. One that
// could not tell is tested by its class: code points to the change, the rest away.
func (in *Incident) FirstVerdict() Accuracy {
	said, class := in.FirstWhose(), in.First().FirstClass
	blamed := said.Blames() || said == triage.Unclear && class == rules.Code
	switch feedback := in.Feedback(); {
	case class == rules.Unknown && said == triage.Unclear && (feedback == "" || feedback == class):
		return Untested // it claimed nothing
	case feedback == class && blamed == (class == rules.Code):
		return Confirmed
	case feedback != "":
		return Overturned
	}
	switch blame := in.blame(); {
	case blame == unproven:
		return Untested
	case (blame == onChange) == blamed:
		return Confirmed
	}
	return Overturned
}

// A blame is whose a failure has since proved to be.
type blame int

const (
	unproven blame = iota
	onChange
	elsewhere
)

func (in *Incident) blame() blame {
	first, outcome := in.First(), in.Outcome()
	switch {
	case first.Kind == rules.Policy && outcome != triage.Fixed: // a title or a label is fixed without a commit
		return unproven
	case outcome == triage.RerunPassed, outcome == triage.BaseUpdated:
		return elsewhere
	case first.Whose.Excuses() && !first.FirstWhose.Excuses():
		return elsewhere
	case first.FirstWhose.Excuses() && (in.Whose().Blames() || first.Whose.Blames()), in.wasFixedByAuthor():
		return onChange
	case outcome == triage.WentAway && first.Class == rules.Code && !first.FirstWhose.Excuses():
		// For any other verdict, "went away" only repeats what the verdict said.
		return elsewhere
	}
	return unproven
}

// wasFixedByAuthor reports whether a related fix, or a weakening, shows that the failure was the change's fault.
func (in *Incident) wasFixedByAuthor() bool {
	first, outcome := in.First(), in.Outcome()
	if outcome != triage.Weakened && (outcome != triage.Fixed || !in.Last().FixRelated) {
		return false
	}
	if first.FirstWhose.Excuses() {
		// People also fix or mute what they did not break: an inherited failure, a new advisory, a secret.
		// A "flake" that failed until its fix was a break.
		return first.FirstClass == rules.Flaky && (in.isPersistent() || in.OnPull() && in.Judgement() == triage.Confirmed)
	}
	// A flaky test passes after any edit, and on a branch a test is often muted for flaking.
	byChance := in.onlyFlakyTests && !in.isPersistent()
	return !byChance && (outcome == triage.Fixed || in.OnPull() || first.Kind != rules.Test)
}
