package verdict

import (
	"slices"
	"time"

	"whyred/triage"
)

// The check can end in a run that a newer commit then supersedes. A busy branch has
// long stretches of such runs, so the search for a base opens only a few.

// cancelledCommits sums up the commits, passed so far, of which every run was cancelled.
type cancelledCommits struct {
	count   int
	longest time.Duration
}

// maxCancelled is the number of cancelled commits past which none is worth a request.
const maxCancelled = 20

func (c *cancelledCommits) add(runs []triage.Run) {
	if !allCancelled(runs) {
		return
	}
	c.count++
	for _, run := range runs {
		c.longest = max(c.longest, lasted(run))
	}
}

// hide reports whether the next commit's runs are cancelled, unread, and too far back to ask about.
func (c *cancelledCommits) hide(runs []triage.Run) bool {
	return c.count >= maxCancelled && allCancelled(runs) && slices.ContainsFunc(runs, triage.Run.LacksJobs)
}

// leaveRoomFor reports whether a run is among the nearest, or lasted longer than all that are nearer.
// A break stays in later commits, so a run that had no more time than theirs is unlikely to show more.
func (c *cancelledCommits) leaveRoomFor(run triage.Run) bool {
	const nearest = 3
	return c.count < nearest || c.count < maxCancelled && lasted(run) > c.longest
}

func lasted(run triage.Run) time.Duration { return run.UpdatedAt.Sub(run.StartedAt) }

func allCancelled(runs []triage.Run) bool {
	return len(runs) > 0 && !slices.ContainsFunc(runs, func(r triage.Run) bool { return r.Conclusion != triage.Cancelled })
}

// isInCancelledPush finds a failure that may have come to light only as another's base. If
// it had its own base opened in turn, one failure would open every run of a red stretch.
func (q *analysis) isInCancelledPush() bool {
	return !q.inPull() && q.Run.Conclusion == triage.Cancelled && !q.Job.OnlyCancelled()
}

// unopenedAmong returns a commit's superseded runs in which the check may have ended: none, if another run went to its end.
func (q *analysis) unopenedAmong(runs []triage.Run) []triage.Run {
	if slices.ContainsFunc(runs, func(r triage.Run) bool { return r.Conclusion == triage.Success || r.Conclusion == triage.Failure }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(runs), func(r triage.Run) bool { return !r.IsUnopened(q.facts.Jobs(r.ID)) })
}

// needsOpening asks for the jobs of one of the runs, unless each was stopped too soon to be likely to have a result.
func (q *analysis) needsOpening(unopened []triage.Run, nearer cancelledCommits) bool {
	const speedUp = 4 // as with a warm cache
	for _, run := range slices.Backward(unopened) {
		if lasted(run)*speedUp >= q.Job.CompletedAt.Sub(q.Job.StartedAt) && nearer.leaveRoomFor(run) {
			q.needs.Add(triage.Need{Kind: triage.NeedUnopenedRun, ID: run.ID})
			return true
		}
	}
	return false
}
