// Package reading makes one reading of a failed job from what its log, its
// annotations and a model say. It is pure: it names the source that it still needs.
package reading

import (
	"slices"

	"whyred/rules"
	"whyred/triage"
)

// A Source is something to fetch about a job.
type Source int

// The sources.
const (
	Nothing Source = iota
	Log
	Annotations
)

// A State says what came of fetching a source.
type State int

// The states of a source.
const (
	NotAsked State = iota
	Read
	// Unavailable means that GitHub does not have it, or may not show it.
	Unavailable
	// Faulted means that reading it failed.
	Faulted
)

// Sources is what has been fetched about a job, as the rules read it.
type Sources struct {
	Job triage.Job

	Log      rules.Finding
	LogState State
	// Annotations is zero unless a rule matched one.
	Annotations      rules.Finding
	AnnotationsState State
}

// Next returns the source to fetch next. Annotations cost a request, so they are
// fetched only for a job that was stopped from outside, or whose log says too little.
func (s Sources) Next() Source {
	unasked := s.AnnotationsState == NotAsked
	switch {
	case s.Job.Stopped:
		return Nothing
	case unasked && (s.Job.Stranded || s.Job.Conclusion != triage.Failure):
		return Annotations
	case s.LogState == NotAsked && !s.annotationsSuffice():
		return Log
	case unasked && s.logSaysTooLittle():
		return Annotations
	}
	return Nothing
}

func (s Sources) annotationsExplain() bool {
	return s.Annotations.Class != "" && s.Annotations.Class != rules.Unknown
}

func (s Sources) annotationsSuffice() bool {
	if s.annotationsExplain() {
		return s.Job.Stranded
	}
	return s.Job.OnlyCancelled() && s.AnnotationsState == Read
}

func (s Sources) logSaysTooLittle() bool {
	return s.LogState == Unavailable || s.LogState == Read && s.Log.Class == rules.Unknown && s.Log.Kind != rules.Gate
}

// Finding joins the sources, once Next is Nothing. It reports false if the log is
// needed and could not be had.
func (s Sources) Finding() (rules.Finding, bool) {
	// Tests that failed before a timeout are a real break.
	testsFailed := s.Log.Class == rules.Code && slices.ContainsFunc(s.Log.Failures, func(f rules.Failure) bool { return f.Test != "" })
	switch {
	case s.LogState == Faulted:
		return rules.Finding{}, false
	case s.annotationsExplain() && testsFailed:
		s.Log.Truncated = true // the job was cut short, so more may be wrong than it lists
		return s.Log, true
	case s.annotationsExplain():
		return withContext(s.Annotations, s.Log), true
	case s.Job.OnlyCancelled() && s.Log.Kind != rules.Timeout:
		return Unknown(rules.Cancelled, "The job was cancelled.", ""), true
	}
	return s.Log, s.LogState == Read
}

// LikelyTimeout stands in for the annotations of a job that triage.LooksTimedOut.
func LikelyTimeout(job triage.Job) rules.Finding {
	f := Unknown(rules.Cancelled, "", "").AsLikelyTimeout(job.CompletedAt.Sub(job.StartedAt))
	f.NextStep += " With the Checks permission, whyred could say for certain."
	return f
}

// withContext adds where the job had got to, such as the test that hung.
func withContext(noted, logged rules.Finding) rules.Finding {
	const lines = 10
	noted.Step, noted.Checkout, noted.SecretSource = logged.Step, logged.Checkout, logged.SecretSource
	noted.Evidence = slices.Concat(noted.Evidence, logged.Evidence[max(0, len(logged.Evidence)-lines):])
	return noted
}

// Unknown is the finding of a job that shows no cause.
func Unknown(kind rules.Kind, summary, nextStep string) rules.Finding {
	return rules.Finding{
		Class: rules.Unknown, Kind: kind, Tractability: rules.NotSuitable, ReadBy: rules.ByRules, Summary: summary, NextStep: nextStep,
		Evidence: []rules.Line{}, Failures: []rules.Failure{},
	}
}
