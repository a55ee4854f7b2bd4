package reader

import (
	"maps"
	"slices"
	"time"

	"whyred/rules"
	"whyred/rules/joblog"
	"whyred/rules/lazy"
	"whyred/rules/signature"
)

// Several of a job's steps can fail. What is here picks the one that failed the job, and joins the rest to it.

var (
	// reportsOutcome is a script that may pass on an earlier step's result, and onlyReports one that does nothing else.
	reportsOutcome = lazy.New(`(?m)^\s*exit 1$`)
	onlyReports    = lazy.New(`^(?:\s*(?:echo |if |fi\b|exit \d)[^\n]*(?:\n|$)){1,6}$`)
	missingFile    = lazy.New(`(?i)no such file|not found|does not exist|could not find|cannot (?:stat|find|open)`)
)

// explains reports whether the step gives a cause of its own.
func (s stepResult) explains() bool { return s.Class != rules.Unknown && !s.fallout }

// isConsequence reports whether the step fails as steps do when an earlier one left its work undone.
func (s stepResult) isConsequence() bool {
	return !s.explains() || onlyReports.MatchString(s.Step.Command) || s.lacksFile()
}

// lacksFile reports whether the step's own error is that something is not there.
func (s stepResult) lacksFile() bool {
	return s.explains() && !onlyReports.MatchString(s.Step.Command) && missingFile.MatchString(s.Cause.Text)
}

// failsByItself reports whether the step failed at ordinary work, and neither reports on an earlier step nor passes on its result.
func (s stepResult) failsByItself() bool {
	return s.outcome == joblog.Failed && (s.definite || !s.isConsequence() && s.doesOrdinaryWork())
}

func (s stepResult) doesOrdinaryWork() bool {
	return isOrdinaryWork(s.Step.Command+s.Step.Action) && !reportsOutcome.MatchString(s.Step.Command)
}

var (
	// runsAfterFailure matches steps that often run after a failure too, so they do not show that the job went on.
	runsAfterFailure = lazy.New(`(?i)upload|artifact|report|codecov|coveralls|summary|comment|notif|slack|clean|teardown` +
		`|\blogs?\b|\bdown\b|\bstop\b|\bkill|cache|annotat|publish|^(?:echo|cat|ls|rm|exit)\b|github-script`)
	banner = lazy.New(`^(?:(?:echo [^\n>|&;]*|#[^\n]*)?\n)+`)
)

// isOrdinaryWork goes by a step's action, or by its script less the banner that it opens with.
func isOrdinaryWork(script string) bool {
	return !runsAfterFailure.MatchString(banner.Replace(script, ""))
}

// isAdvisory reports whether the step failed in a way that workflows often only warn of.
func (s stepResult) isAdvisory() bool {
	return slices.Contains([]rules.Kind{rules.Format, rules.Lint, rules.Type, rules.Audit, rules.Coverage}, s.Kind)
}

// startedBefore allows for GitHub's times, which have no fractions.
func (s stepResult) startedBefore(t time.Time) bool { return s.started.Before(t.Add(-time.Second)) }

// mayHavePassed is false if GitHub says that this step, or one before it, failed the job.
func (s stepResult) mayHavePassed(failedFrom time.Time) bool {
	return failedFrom.IsZero() || s.startedBefore(failedFrom)
}

// withoutTolerated drops the steps that failed before the one that failed the job started. A workflow often lets a
// step go on only to fail on its outcome at the end, so they stay unless every later failure is a rule's, and its step's own.
// An outside error is then only a guess: it may have kept such a last step from running.
func withoutTolerated(steps []stepResult, failedFrom time.Time) []stepResult {
	first := slices.IndexFunc(steps, func(s stepResult) bool { return !s.startedBefore(failedFrom) })
	if first <= 0 {
		return steps
	}
	if steps[first].cleanup && steps[first].outcome == joblog.Failed { // every step that could pass a result on has passed
		return steps[first:]
	}
	later := slices.DeleteFunc(slices.Clone(steps[first:]), func(s stepResult) bool {
		return s.outcome != joblog.Failed || s.fallout && s.Step.Command == "" // such as an upload with nothing to send
	})
	mayPassOn := func(s stepResult) bool {
		return !s.failsByItself() && !s.outweighs(steps[first-1]) || !s.definite && !s.Sure
	}
	if len(later) == 0 || slices.ContainsFunc(later, mayPassOn) {
		return steps
	}
	if later[0].Class.Excused() && slices.ContainsFunc(steps[:first], func(s stepResult) bool { return s.definite }) {
		later[0].doubt("an earlier step failed too, though the job went on")
	}
	return later
}

// laterCause returns a step that did ordinary work after the leading one, and failed in a way that shows no fault of the code.
func laterCause(steps []stepResult, lead int) (_ stepResult, ok bool) {
	for _, s := range steps[lead+1:] {
		if s.failsByItself() && !s.definite && s.Kind != steps[lead].Kind {
			return s, true
		}
	}
	return stepResult{}, false
}

// doubt makes a step's finding a guess, whichever of its failures comes to lead.
func (s *stepResult) doubt(reason string) {
	if !s.Sure {
		return
	}
	s.Sure, s.Summary, s.trace.Doubt = false, guessMark+s.Summary, reason
	for i := range s.Failures {
		if a := &s.Failures[i].Advice; a.Summary != "" && !a.Guess {
			a.Guess, a.Summary = true, guessMark+a.Summary
		}
	}
}

// likelyFailedSteps drops the steps that may have passed, if another surely failed and says why.
func likelyFailedSteps(steps []stepResult) []stepResult {
	failed := func(s stepResult) bool { return s.outcome == joblog.Failed }
	if !slices.ContainsFunc(steps, failed) {
		return steps
	}
	explained := slices.ContainsFunc(steps, func(s stepResult) bool { return failed(s) && s.Kind != rules.Silent && !s.fallout })
	return slices.DeleteFunc(steps, func(s stepResult) bool { return !failed(s) && (explained || !s.definite) })
}

// leadingStep picks the step that really failed. That is the first, unless a later one displaces it.
func leadingStep(steps []stepResult, failedFrom time.Time) int {
	lead := 0
	for i, s := range steps {
		// The job went on with its ordinary work, so it tolerated the failure.
		tolerated := slices.ContainsFunc(steps[lead:i], func(s stepResult) bool { return s.passedAfter > 0 })
		if s.explains() && (s.displaces(steps[lead], tolerated) || steps[lead].mayHavePassed(failedFrom) && s.outweighs(steps[lead])) {
			lead = i
		}
	}
	return lead
}

func (s stepResult) displaces(earlier stepResult, tolerated bool) bool {
	switch {
	case earlier.definite: // it is never passed over for an excuse or a guess
		return tolerated && s.definite
	case s.definite, tolerated:
		return true
	}
	return earlier.fallout && earlier.Class != rules.Unknown && s.ruled
}

// outweighs reports whether a step's own code failure follows one that the job may only have warned of.
// An error that no rule knows may be a script's verdict on that one.
func (s stepResult) outweighs(earlier stepResult) bool {
	ownFailure := s.Class == rules.Code && s.outcome == joblog.Failed && (s.definite || s.ruled && s.doesOrdinaryWork())
	missesItsWork := s.lacksFile() && !s.definite && earlier.makesFiles()
	return ownFailure && !s.isAdvisory() && (earlier.isAdvisory() && !missesItsWork || earlier.Kind == rules.Workflow && s.failsByItself())
}

// combine makes one finding of the leading step and the other steps' code failures.
func combine(steps []stepResult, lead int) rules.Finding {
	f := steps[lead].Finding
	for i, s := range steps {
		if i != lead && s.explains() && f.Cause != nil {
			f.Evidence = rules.MergeEvidence(f.Quote(), s.Quote(), f.Evidence)
		}
	}
	if f.Class != rules.Code {
		return f
	}
	return withOtherFailures(f, steps, lead)
}

func withOtherFailures(f rules.Finding, steps []stepResult, lead int) rules.Finding {
	own := len(f.Failures)
	for i, s := range steps {
		switch {
		case i == lead || s.addsNoFailure(i > lead):
		case s.Class == rules.Code:
			addFailures(&f, s.Finding)
			if s.definite && steps[lead].definite {
				own = len(f.Failures)
			}
		case s.Kind == rules.Silent && !s.fallout && !reportsOutcome.MatchString(s.Step.Command):
			// It names no failure, so history can only compare that it failed.
			script := s.Step.Command + s.Step.Action
			f.Outline.FailedTasks = append(f.Outline.FailedTasks, rules.Mark{Digest: signature.Digest(script, s.Fingerprint)})
		}
	}
	f.AimAt(f.Failures[:own])
	if len(f.Failures) > maxFailures {
		f.Failures, f.Truncated = f.Failures[:maxFailures], true
	}
	return f
}

// addsNoFailure reports whether a step other than the leading one adds no failure to the job's.
func (s stepResult) addsNoFailure(afterLead bool) bool {
	echoes := s.fallout && afterLead && (s.Step.Command == "" || !s.doesOrdinaryWork())
	// An action may mark lines as errors, and pass.
	passed := !s.ruled && s.passedAfter > 0 && s.Step.Action != ""
	return s.Kind == rules.Gate || echoes || passed
}

func addFailures(f *rules.Finding, other rules.Finding) {
	f.Failures, f.Unlisted = append(f.Failures, other.Failures...), f.Unlisted+other.Unlisted
	f.Truncated, f.Stopped = f.Truncated || other.Truncated, f.Stopped || other.Stopped
	f.Evidence = rules.MergeEvidence([]rules.Line{*f.Cause}, other.Failures[0].Lines, f.Evidence, other.Evidence)
	o, totals := &f.Outline, maps.Clone(other.Outline.Totals)
	o.FailedTasks, o.Errors = append(o.FailedTasks, other.Outline.FailedTasks...), append(o.Errors, other.Outline.Errors...)
	o.Output, o.MayHaveMore = append(o.Output, other.Outline.Output...), o.MayHaveMore || other.Outline.MayHaveMore
	if o.Rest += other.Outline.Rest; totals != nil {
		for noun, count := range o.Totals {
			totals[noun] += count
		}
		o.Totals = totals
	}
}
