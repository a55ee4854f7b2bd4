package report

import (
	"whyred/rules"
	"whyred/triage"
)

// OwnRecord is how whyred's first verdicts stood up to hindsight and feedback.
type OwnRecord struct {
	Confirmed  Set `json:"confirmed"`
	Overturned Set `json:"overturned"`
	// ByFeedback is the part of Overturned that someone corrected.
	ByFeedback Set `json:"overturned_by_feedback"`
	// Excuses said "not yours" and have been tested. WrongExcuses proved to be code.
	Excuses      Set `json:"excuses"`
	WrongExcuses Set `json:"wrong_excuses"`
}

func ownRecord(s Set) OwnRecord {
	by := split(s, (*incident).standing)
	excuses := s.where(func(in *incident) bool { return in.first().FirstClass.Excused() && in.trueClass() != "" })
	return OwnRecord{
		Confirmed:    by[verdictConfirmed],
		Overturned:   by[verdictOverturned],
		ByFeedback:   by[verdictOverturned].where(func(in *incident) bool { return in.feedback() != "" }),
		Excuses:      excuses,
		WrongExcuses: excuses.where(func(in *incident) bool { return in.trueClass() == rules.Code }),
	}
}

// trueClass is the class that feedback or hindsight showed the incident to have.
// It is empty while nothing has.
func (in *incident) trueClass() rules.Class {
	first, outcome := in.first(), in.outcome()
	said := first.FirstClass
	switch {
	case in.feedback() != "":
		return in.feedback()
	case said == rules.Unknown:
		return "" // it claimed nothing
	case first.Class != said && first.Class != rules.Unknown:
		return first.Class
	case said == rules.Code:
		return codeInHindsight(outcome, first.Kind)
	case said == rules.BaseAlreadyRed && outcome == triage.BaseUpdated, said != rules.BaseAlreadyRed && outcome == triage.RerunPassed:
		return said
	case (said == rules.Flaky || said == rules.Infra) && in.judgement() == triage.Confirmed:
		return rules.Code // a small edit to the files that the log named ended it
	}
	return ""
}

func codeInHindsight(outcome triage.Outcome, kind rules.Kind) rules.Class {
	switch {
	case outcome == triage.Fixed, outcome == triage.Weakened:
		return rules.Code
	case kind == rules.Policy: // a title or a label is mended without a commit
		return ""
	case outcome == triage.RerunPassed:
		return rules.Flaky
	case outcome == triage.BaseUpdated:
		return rules.BaseAlreadyRed
	}
	return ""
}

// How a first verdict stands after hindsight and feedback.
const (
	verdictConfirmed  = "confirmed"
	verdictOverturned = "overturned"
	verdictUntested   = "untested"
)

func (in *incident) standing() string {
	switch in.trueClass() {
	case "":
		return verdictUntested
	case in.first().FirstClass:
		return verdictConfirmed
	default:
		return verdictOverturned
	}
}
