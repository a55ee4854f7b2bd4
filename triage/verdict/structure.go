package verdict

import (
	"slices"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// isBystander reports whether the job is red only because of something else,
// and so gets no verdict.
func (q *inquiry) isBystander() bool {
	switch {
	case q.Job.Copy || q.isTolerated():
		return true
	case q.own.Class != rules.Unknown:
		return false
	case q.Job.Conclusion == triage.Cancelled && q.Job.FailedStep == 0:
		return true
	case q.own.Kind == rules.Cancelled && q.Run.Conclusion == triage.Cancelled:
		return true
	case q.own.Kind == rules.Gate && q.hasCulprit(), q.own.Kind == rules.Silent && q.isSilentGate():
		return true
	}
	// With nothing else to blame, the author still has to hear of a red job.
	q.own.Kind = rules.Silent
	return false
}

// isTolerated finds a job under continue-on-error: it failed, and its run passed.
func (q *inquiry) isTolerated() bool {
	if q.Run.Conclusion != triage.Success || q.Job.IsStandIn() {
		return false
	}
	jobs, _ := q.jobs(q.Run)
	return slices.ContainsFunc(triage.Executions(jobs, q.Job.Name), func(j triage.Job) bool { return j.ID == q.Job.ID })
}

// hasCulprit reports whether a gate had anything to report, in its own workflow
// or in another on the same commit.
func (q *inquiry) hasCulprit() bool {
	inOwnRun := slices.ContainsFunc(q.siblings(), func(j triage.Job) bool { return j.Conclusion != triage.Success })
	return inOwnRun || q.Run.Conclusion == triage.Cancelled || slices.ContainsFunc(q.facts.RunsOn(q.Run.HeadSHA), func(r triage.Run) bool {
		return r.WorkflowID != q.Run.WorkflowID && (r.Attempt > 1 || r.Conclusion != triage.Success && r.Conclusion != triage.Skipped)
	})
}

// isSilentGate knows a gate that prints nothing by its timing: it waited for a
// job that failed, and then ended at once.
func (q *inquiry) isSilentGate() bool {
	const brief = 30 * time.Second
	if q.own.Unread != "" || q.Job.CompletedAt.Sub(q.Job.StartedAt) > brief {
		return false
	}
	siblings := q.siblings()
	waitedForAll := !slices.ContainsFunc(siblings, func(j triage.Job) bool { return j.CompletedAt.After(q.Job.StartedAt) })
	return waitedForAll && slices.ContainsFunc(siblings, func(j triage.Job) bool { return j.Conclusion.Suspect() })
}

// siblings returns the run's other checks, as they stood in the job's attempt.
func (q *inquiry) siblings() []triage.Job {
	check := triage.CheckName(q.Job.Name)
	return slices.DeleteFunc(slices.Clone(q.facts.Jobs(q.Run.ID)), func(j triage.Job) bool {
		return j.Attempt > q.Job.Attempt || triage.CheckName(j.Name) == check
	})
}
