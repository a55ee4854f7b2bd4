package verdict

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"whyred/rules"
	"whyred/triage"
)

// The evidence on an infra or secret failure.

func externalFault(q *analysis) *evidence {
	switch {
	case q.isGuess():
		return newEvidence("%s", q.describeGuess()).settling(triage.ProbablyNot, q.adviseOnSecret())
	case q.mayBeExhaustedByChange() && !q.baseFailsAlike():
		return newEvidence("A change can use up time or memory, and %s has no pass to compare with.", q.base.name).
			settling(triage.ProbablyNot, "")
	}
	if q.mayAddHostUnseen() {
		return newEvidence("GitHub does not show all of this change, so it is not known whether it adds %s.", code(q.own.Names[0])).
			settling(triage.ProbablyNot, "")
	}
	e := newEvidence("The error comes from outside the code.").settling(triage.NotYours, q.adviseOnSecret())
	e.Obvious = true
	return e
}

// addsWhatErrorNames finds the line of the diff that brought in a failing host or secret.
func addsWhatErrorNames(q *analysis) *evidence {
	return q.addedIn(q.ownRange(), "This change adds", triage.ProbablyYours)
}

// addedByChangeBefore does so for earlier pushes with no result for the check. A rerun would not help.
func addedByChangeBefore(q *analysis) *evidence {
	if q.base.before == "" {
		return nil
	}
	subject := "The check has no result for the earlier changes up to " + shortSHA(q.base.before) + ", which add"
	e := q.addedIn(triage.Range{From: q.base.sha, To: q.base.before}, subject, triage.NotYours)
	if e == nil {
		return nil
	}
	if edit := editsTheWorkflow(q); edit != nil { // either may be the cause
		e.Text, e.grade, e.Leans = e.Text+" "+edit.Text, triage.Unclear, triage.NeitherWay
	} else if q.isGuess() {
		e.Text, e.grade = e.Text+" "+q.describeGuess(), triage.ProbablyNot
	}
	return e
}

func (q *analysis) addedIn(r triage.Range, subject string, grade triage.Whose) *evidence {
	if q.own.Class != rules.Secret && !q.isRemoteFault() {
		return nil
	}
	q.change(r) // which asks for its lines
	named := q.wordsOfError()
	for _, a := range q.facts.ChangedLines(r).Additions {
		isNamed := slices.Contains(named, strings.ToLower(a.Name)) || a.Alias != "" && slices.Contains(named, strings.ToLower(a.Alias))
		if !isNamed || a.Secret && q.own.Class != rules.Secret || q.failsWithoutTheChange() {
			continue
		}
		nextStep := "Check that the address is right and that CI can reach it, with a credential if it needs one."
		if a.Secret {
			nextStep = q.adviseOnSecret()
		}
		return newEvidence("%s %s, at %s.", subject, code(a.Name), code(fmt.Sprintf("%s:%d", a.File, a.Line))).settling(grade, nextStep)
	}
	return nil
}

func (q *analysis) isRemoteFault() bool {
	return slices.Contains([]rules.Kind{rules.Network, rules.Service, rules.RateLimit, rules.Other}, q.own.Kind)
}

// mayAddHostUnseen reports whether the failing host could be in a part of the diff that is
// not known. GitHub gives no patch for a large edit, which a lockfile's often is.
func (q *analysis) mayAddHostUnseen() bool {
	if !q.inPull() || !q.isRemoteFault() || len(q.own.Names) == 0 || publicHost().MatchString(q.own.Names[0]) {
		return false
	}
	_, unseen := q.editedFile(func(f triage.FileChange) bool {
		_, shown := q.changedLines().Edits[f.Path]
		return !shown && !f.Deleted && f.Previous == "" && triage.IsDependencyFile(f.Path)
	})
	return (unseen || q.diff().Partial) && !q.failsWithoutTheChange()
}

// editsTheWorkflow suspects a change to the file that hands the job its secrets and permissions.
func editsTheWorkflow(q *analysis) *evidence {
	// A fork or Dependabot goes without them whatever the workflow says, and pull_request_target runs the base's workflow.
	if q.own.Class != rules.Secret || q.own.Kind == rules.Rejected || q.adviseOnSecret() != "" || q.Run.Event == triage.PullRequestTarget {
		return nil
	}
	if !q.diff().Touches(q.Run.Path) || q.failsWithoutTheChange() {
		return nil
	}
	return newEvidence("This change edits the job's workflow, at %s.", code(q.firstEditOf(q.Run.Path))).
		settling(triage.ProbablyYours, "Check that the workflow still gives the step the secrets and permissions that it needs.")
}

// firstEditOf returns a changed file with, if known, the line of its first edit.
func (q *analysis) firstEditOf(path string) string {
	if edits := q.changedLines().Edits[path].Reverse(); len(edits) > 0 {
		return fmt.Sprintf("%s:%d", path, edits[0].At)
	}
	return path
}

// failsWithoutTheChange shows that a name was in use already, which a diff's few lines of context cannot.
// One other pull request does not show it: that may make the same change, as a backport does.
func (q *analysis) failsWithoutTheChange() bool {
	opened := *q // an outside fault's base was found without opening superseded runs
	opened.base = q.nearestResult(q.testedBase(), !q.isInCancelledPush())
	return q.baseFailsAlike() || opened.baseFailsAlike() || len(q.own.Names) > 0 && q.isSharedBy(severalPulls)
}

// wordsOfError returns the names and words of the error that ended the step, in lower case.
func (q *analysis) wordsOfError() []string {
	text := strings.Join(q.own.Names, " ")
	if cause := q.own.Cause; cause != nil {
		text += " " + cause.Text
		for _, line := range q.own.Evidence {
			if goesOn := line.Number > cause.Number && line.Number <= cause.Number+3; goesOn && len(q.own.Names) == 0 {
				text += " " + line.Text
			}
		}
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	})
	for i, word := range words {
		words[i] = strings.Trim(word, ".-")
	}
	return words
}

// exhaustedByChange suspects the change where time or memory ran out in a check that passed without it.
func exhaustedByChange(q *analysis) *evidence {
	passes := q.base.state == triage.BaseGreen || q.base.passed.Name == q.Job.Name && !q.baseFailsAlike()
	if !passes || !q.mayBeExhaustedByChange() {
		return nil
	}
	if q.isSharedBy(enoughPulls) {
		return q.sharedEvidence().settling(triage.ProbablyNot, "")
	}
	resource, nextStep := "time", "Look for a loop or a wait that the change added. If there is none, rerun the job."
	if q.own.Kind == rules.Memory {
		resource, nextStep = "memory", "Look for what the change allocates or keeps. If that is nothing much, rerun the job."
	}
	file, ok := q.editedFile(func(f triage.FileChange) bool { return !triage.IsDocumentation(f.Path) })
	if !ok {
		return newEvidence("It ran out of %s, and what this change edits is not known.", resource).settling(triage.Unclear, "")
	}
	words := "has enough " + resource + " on " + q.base.name
	return newEvidence("The check %s, and this change edits code, as at %s.", words, code(q.firstEditOf(file.Path))).
		linking(words, q.base.passed).settling(triage.ProbablyYours, nextStep)
}

func (q *analysis) mayBeExhaustedByChange() bool {
	exhausted := q.own.Kind == rules.Timeout || q.own.Kind == rules.Memory
	return exhausted && !q.Job.StepsPassed && !q.diff().OnlyDocumentation()
}

// baseFailsAlike reports whether the base's closest shard had the same kind of fault.
func (q *analysis) baseFailsAlike() bool {
	if len(q.base.failed) == 0 {
		return false
	}
	reading, ok := q.comparable(q.base.failed[0].ID)
	sameNames := len(q.own.Names) == 0 || slices.Equal(reading.Names, q.own.Names)
	return ok && reading.Class == q.own.Class && reading.Kind == q.own.Kind && sameNames
}

// adviseOnSecret replaces the rule's advice where the run itself explains why
// it had no working credential. Otherwise it is empty.
func (q *analysis) adviseOnSecret() string {
	source := q.own.SecretSource
	dependabot := source == "Dependabot" || source == "" && q.Run.Actor == "dependabot[bot]"
	switch {
	case q.own.Class != rules.Secret:
	case q.Run.Event == triage.PullRequestTarget && source != "Dependabot": // it has the repository's own secrets
	case q.Run.Fork && q.Run.Event.OfPull() && source != "Actions":
		return rules.ForkAdvice(q.own.Kind)
	case dependabot:
		return rules.DependabotAdvice(q.own.Kind)
	}
	return ""
}
