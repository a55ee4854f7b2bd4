package verdict

import (
	"fmt"
	"slices"

	"whyred/rules"
	"whyred/triage"
)

// Each look-up returns what is stored, and notes a need for what is not.

func (q *inquiry) jobs(run triage.Run) ([]triage.Job, bool) {
	if run.LacksJobs() {
		q.needs.Add(triage.Need{Kind: triage.NeedJobs, ID: run.ID})
		return nil, false
	}
	return q.facts.Jobs(run.ID), true
}

func (q *inquiry) reading(jobID int64) (triage.Reading, bool) {
	reading, ok := q.facts.Reading(jobID)
	if reading.SettledFor != q.RulesVersion {
		q.needs.Add(triage.Need{Kind: triage.NeedReading, ID: jobID})
	}
	return reading, ok
}

// comparable returns another job's reading, if its signatures can be set beside
// the subject's: both were read, by the same rules.
func (q *inquiry) comparable(jobID int64) (triage.Reading, bool) {
	if jobID < 0 { // a stand-in has no log
		return triage.Reading{}, false
	}
	reading, ok := q.reading(jobID)
	return reading, ok && reading.Unread == "" && reading.Version == q.own.Version
}

func (q *inquiry) commit(sha string) (triage.Commit, bool) {
	commit, ok := q.facts.Commit(sha)
	if !ok {
		q.needs.Add(triage.Need{Kind: triage.NeedAncestors, SHA: sha})
	}
	return commit, ok
}

// diff returns the author's change. One that is not known is Partial.
func (q *inquiry) diff(b base) triage.Change {
	if b.from == "" {
		return triage.Change{Partial: true}
	}
	r := triage.Range{From: b.from, To: q.Run.HeadSHA}
	change, ok := q.facts.Change(r)
	if !ok {
		q.needs.Add(triage.Need{Kind: triage.NeedChange, Range: r})
		change.Partial = true
	}
	return change
}

// touchesAny is asked only where it decides between "yours" and "cannot tell".
func (q *inquiry) touchesAny(failures []rules.Failure, b base) bool {
	if b.state == triage.BaseGreen || q.Run.PR == 0 || !q.hasHindsight() {
		return false
	}
	return slices.ContainsFunc(failures, func(f rules.Failure) bool {
		return f.File != "" && slices.ContainsFunc(q.diff(b).Files, func(file triage.FileChange) bool { return file.IsSurely(f.File) })
	})
}

func (q *inquiry) findPull() {
	if q.Run.PR == 0 {
		if q.Run.Event.OfPull() && !q.Run.PullSought {
			q.needs.Add(triage.Need{Kind: triage.NeedPullOfRun, ID: q.Run.ID})
		}
		return
	}
	var ok bool
	if q.pull, ok = q.facts.Pull(q.Run.PR); !ok {
		q.needs.Add(triage.Need{Kind: triage.NeedPull, ID: int64(q.Run.PR)})
	}
}

func (q *inquiry) readOwnLog() (ok bool) {
	if !q.Job.IsStandIn() {
		q.own, ok = q.reading(q.Job.ID)
		return ok
	}
	const message = "the run failed without a failing job"
	q.own.Finding = rules.Finding{
		Class: rules.Code, Kind: rules.Workflow, Tractability: rules.DefaultTractability(rules.Code, rules.Workflow),
		Summary:  fmt.Sprintf("GitHub could not run the workflow `%s`: %s.", q.Run.Path, message),
		NextStep: "Open the run for GitHub's message, and check the workflow file with `actionlint`.",
		Evidence: []rules.Line{},
		Failures: []rules.Failure{{File: q.Run.Path, Message: message, Kind: rules.Workflow, Count: 1}},
	}
	return true
}
