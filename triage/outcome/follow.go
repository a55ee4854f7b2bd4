// Package outcome follows a failure to what became of it, and judges whether a
// simple fix ended it. It is pure: it names the facts that it still lacks.
package outcome

import (
	"iter"
	"slices"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// Facts is an unchanging view of what is stored about one repository.
type Facts interface {
	Pull(number int) (triage.Pull, bool)
	Run(id int64) (triage.Run, bool)
	// RunsAfter yields the later runs of a run's workflow on its pull request
	// or, outside one, on its branch, oldest first.
	RunsAfter(run triage.Run) iter.Seq[triage.Run]
	// HeadAt returns the head that a pull request's CI had last run on by then.
	HeadAt(pr int, t time.Time) (triage.Run, bool)
	// FailedHeads counts a pull request's heads that had failed by then.
	FailedHeads(pr int, t time.Time) int
	Jobs(runID int64) []triage.Job
	Case(jobID int64) (triage.Case, bool)
	Change(r triage.Range) (triage.Change, bool)
	Commands(pr int) []triage.Command
}

// maxSkippedRuns bounds the requests spent on runs that turn out to have
// skipped the check.
const maxSkippedRuns = 100

// Follow finds a case's outcome. It stays open while a needed fact is missing.
func Follow(c triage.Case, facts Facts, agents Agents) (triage.Hindsight, []triage.Need) {
	f := follower{Case: c, facts: facts, agents: agents}
	if c.Run.PR != 0 {
		f.pull, _ = facts.Pull(c.Run.PR)
	}
	h := f.findPass()
	if h.Outcome == triage.StillOpen && len(f.needs) == 0 && !f.pull.Open() {
		h.Outcome, h.EndedAt = triage.Abandoned, f.pull.ClosedAt
		if f.pull.Merged {
			h.Outcome = triage.MergedRed
		}
	}
	h.Origin, h.Blockers = f.origin(), f.blockers(h.EndedAt)
	h.Judgement = Judge(c.Verdict.Finding, h)
	return h, f.needs
}

type follower struct {
	triage.Case
	facts  Facts
	agents Agents
	pull   triage.Pull // zero, and so open, outside pull requests
	needs  triage.Needs
}

func (f *follower) findPass() triage.Hindsight {
	h := triage.Hindsight{Outcome: triage.StillOpen}
	if at, ok := f.passedRerun(); ok {
		return f.passed(h, f.Run, at)
	}
	lastHead, skipped := f.Run.HeadSHA, 0
	for run := range f.facts.RunsAfter(f.Run) {
		if !f.continues(run) {
			continue
		}
		if run.LacksJobs() {
			if skipped >= maxSkippedRuns {
				continue
			}
			f.needs.Add(triage.Need{Kind: triage.NeedJobs, ID: run.ID})
			break
		}
		if run.HeadSHA != lastHead && run.Event != triage.MergeGroup && f.agents.wrote(run) {
			h.AgentAttempts++
		}
		lastHead = run.HeadSHA
		jobs := f.facts.Jobs(run.ID)
		if next, ok := f.nextFailure(jobs); ok {
			return f.shareFate(h, next)
		}
		if pass, ok := triage.Pass(jobs, f.Job); ok {
			return f.noteDroppedShard(f.passed(h, run, pass.CompletedAt), jobs)
		}
		if run.Conclusion == triage.Success {
			// On a branch, a path filter skips a job often, and each look costs a request.
			if skipped++; f.Run.PR == 0 && (skipped > 1 || len(triage.Shards(jobs, f.Job.Name)) > 0) {
				continue
			}
			if removed := f.removedBy(h, run); removed.Outcome == triage.Weakened || len(f.needs) > 0 {
				return removed
			}
		}
	}
	return h
}

// continues reports whether a later run carries on the same story. A push run
// and a pull request's run of one commit do not.
func (f *follower) continues(run triage.Run) bool {
	sameKind := run.Event == f.Run.Event || f.Run.PR == 0 && run.Event.TestsCommit() && f.Run.Event.TestsCommit()
	return sameKind && run.HeadRepoID == f.Run.HeadRepoID && run.SettledAttempts() > 0 &&
		run.Conclusion != triage.Skipped && run.Conclusion != triage.ActionRequired
}

func (f *follower) passedRerun() (time.Time, bool) {
	if f.Job.IsStandIn() {
		return f.Run.StartedAt, f.Run.Conclusion == triage.Success
	}
	pass, ok := triage.RerunPass(f.facts.Jobs(f.Run.ID), f.Job)
	return pass.CompletedAt, ok
}

// nextFailure finds the check still failing in a later run: for the same cause
// in any shard, or else for another in this one.
func (f *follower) nextFailure(jobs []triage.Job) (next triage.Case, found bool) {
	for _, job := range triage.Shards(jobs, f.Job.Name) {
		if !job.Conclusion.Suspect() {
			continue
		}
		switch c, ok := f.facts.Case(job.ID); {
		case ok && c.Verdict.CauseKey == f.Verdict.CauseKey:
			return c, true
		case ok && job.Name == f.Job.Name:
			next, found = c, true
		}
	}
	return next, found
}

// shareFate ends where the next failure ends, so that a long red streak costs
// one step a failure. With the same cause, the fix is the same too.
func (f *follower) shareFate(h triage.Hindsight, next triage.Case) triage.Hindsight {
	h.AgentAttempts += next.AgentAttempts
	run, passed := f.facts.Run(next.PassedIn)
	switch {
	case !passed:
		return h
	case next.Verdict.CauseKey != f.Verdict.CauseKey || next.Outcome == triage.RerunPassed:
		return f.passed(h, run, next.EndedAt)
	}
	h.Outcome, h.PassedIn, h.EndedAt, h.Fix = next.Outcome, next.PassedIn, next.EndedAt, next.Fix
	return h
}

// passed says how the check came to pass in a run.
func (f *follower) passed(h triage.Hindsight, run triage.Run, at time.Time) triage.Hindsight {
	from, to := f.authored(f.Run), f.authored(run)
	if from.HeadSHA == to.HeadSHA {
		h.Outcome = triage.RerunPassed
		if run.ID != f.Run.ID && f.Run.PR != 0 && f.Verdict.Class == rules.BaseAlreadyRed {
			h.Outcome = triage.BaseUpdated // a new run merges the base as it is by then
		}
		h.PassedIn, h.EndedAt = run.ID, at
		return h
	}
	r := triage.Range{From: from.HeadSHA, To: to.HeadSHA, OwnOf: f.Run.PR}
	change, ok := f.facts.Change(r)
	if !ok {
		f.needs.Add(triage.Need{Kind: triage.NeedChange, Range: r})
		return h
	}
	h.PassedIn, h.EndedAt = run.ID, at
	if len(change.Files) == 0 && !change.Partial && (change.TookInBase || change.Rewritten) {
		h.Outcome = triage.BaseUpdated
		return h
	}
	h.Outcome, change.Files = triage.Fixed, f.withoutStrayWeakening(change)
	if slices.ContainsFunc(change.Files, func(file triage.FileChange) bool { return file.Weakens != "" }) {
		h.Outcome = triage.Weakened
	}
	h.Fix = &triage.Fix{Change: change, SHA: to.HeadSHA, Author: to.HeadAuthor, ByAgent: f.agents.wrote(to)}
	return h
}

// withoutStrayWeakening forgets a weakening that need have nothing to do with the
// failure: one among other people's merges, or after a fault of the world's.
func (f *follower) withoutStrayWeakening(change triage.Change) []triage.FileChange {
	ofTheWorld := f.Verdict.Class == rules.Infra || f.Verdict.Class == rules.Secret
	if !ofTheWorld && (f.Run.PR != 0 || change.Commits <= 1) {
		return change.Files
	}
	files := slices.Clone(change.Files)
	for i, file := range files {
		if !file.Is(f.Run.Path) && !slices.ContainsFunc(f.Verdict.Failures, func(failed rules.Failure) bool { return file.Is(failed.File) }) {
			files[i].Weakens = ""
		}
	}
	return files
}

// noteDroppedShard finds a check that passed by losing the shard that failed.
func (f *follower) noteDroppedShard(h triage.Hindsight, jobs []triage.Job) triage.Hindsight {
	if h.Fix == nil || len(triage.Executions(jobs, f.Job.Name)) > 0 ||
		len(triage.Shards(jobs, f.Job.Name)) >= len(triage.Shards(f.facts.Jobs(f.Run.ID), f.Job.Name)) || f.Job.IsStandIn() {
		return h
	}
	if i := slices.IndexFunc(h.Fix.Files, func(file triage.FileChange) bool { return file.Is(f.Run.Path) }); i >= 0 {
		h.Outcome, h.Fix.Files[i].Weakens = triage.Weakened, "drops the failing job from the matrix"
	}
	return h
}

// removedBy looks at a green run that lacks the check: if the workflow's file
// was weakened on the way, that is how it went green.
func (f *follower) removedBy(h triage.Hindsight, run triage.Run) triage.Hindsight {
	removed := f.passed(h, run, run.StartedAt)
	if removed.Fix != nil && slices.ContainsFunc(removed.Fix.Files, func(file triage.FileChange) bool { return file.Weakens != "" && file.Is(f.Run.Path) }) {
		return removed
	}
	return h
}

// authored returns a run of the commit that the author made. A merge queue's
// commit is GitHub's, and new each time.
func (f *follower) authored(run triage.Run) triage.Run {
	if run.Event == triage.MergeGroup {
		if head, ok := f.facts.HeadAt(run.PR, run.CreatedAt); ok {
			return head
		}
	}
	return run
}
