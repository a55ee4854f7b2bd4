package query

import (
	"slices"
	"strings"
	"time"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
)

// A Streak says since when a check has been red.
type Streak struct {
	// Since is when it first failed. With no LastGreenSHA, it may have been red for longer.
	Since        time.Time `json:"since"`
	FirstRedSHA  string    `json:"first_red_sha"`
	LastGreenSHA *string   `json:"last_green_sha"`
	// FirstRedPR is nil unless the check passed on the commit just before that pull request's.
	FirstRedPR *int `json:"first_red_pr"`
	// UntestedBetween means that commits with no result lie between the two. Any of them may have broken it.
	UntestedBetween bool `json:"untested_between"`
	// CauseSHA is the first commit that failed as the latest does, if the streak began with another cause.
	CauseSHA string `json:"cause_sha,omitempty"`
	// CausePR is that commit's pull request, if the commit before is known to lack the failure.
	CausePR int `json:"cause_pr,omitempty"`
}

// A result is what a run says of a check.
type result int

const (
	noResult result = iota // skipped, cancelled, still running, or not read
	passed
	failed
	absent // the run ended without such a job
)

// resultOf returns what a run says of a job's check and, if it failed, the first shard to fail.
func resultOf(tx *store.Tx, run triage.Run, job triage.Job) (result, triage.Job) {
	jobs := tx.Jobs(run.ID)
	shards := triage.Shards(jobs, job.Name)
	for _, shard := range shards {
		timedOut := shard.Conclusion == triage.Cancelled && !tx.SeenAt(shard.ID).IsZero() // no other cancelled job has a verdict
		if shard.Conclusion.Failed() || timedOut {
			return failed, shard
		}
	}
	// A reusable workflow that is skipped is listed under its caller's name alone.
	skippedCaller := slices.ContainsFunc(jobs, func(j triage.Job) bool { return strings.HasPrefix(job.Name, j.Name+" / ") })
	switch _, ok := triage.Pass(jobs, job); {
	case ok, run.Conclusion == triage.Success && run.LacksJobs():
		return passed, triage.Job{}
	case len(shards) > 0, skippedCaller, run.LacksJobs(), slices.ContainsFunc(jobs, triage.Job.IsPlaceholder):
		return noResult, triage.Job{}
	case run.Conclusion == triage.Success, run.Conclusion == triage.Failure:
		return absent, triage.Job{}
	}
	return noResult, triage.Job{}
}

// stillRed reports whether nothing has ended a failure. Its outcome can lag behind
// a pass, and stays open for ever once the check has been renamed or removed.
func stillRed(tx *store.Tx, c triage.Case) bool {
	if c.Outcome != triage.StillOpen {
		return false
	}
	for run := range tx.RunsAfter(c.Run) {
		if run.PR != 0 || run.Fork || !run.Event.TestsCommit() {
			continue
		}
		if r, _ := resultOf(tx, run, c.Job); r == passed || r == absent && mayHaveRemovedChecks(tx, c.Run, run) {
			return false
		}
	}
	return true
}

// mayHaveRemovedChecks is false where the workflows are known to be the same: a
// matrix that is computed from the change also leaves jobs out.
func mayHaveRemovedChecks(tx *store.Tx, from, to triage.Run) bool {
	change, known := tx.Change(triage.Range{From: from.HeadSHA, To: to.HeadSHA})
	return from.HeadSHA != to.HeadSHA && (!known || change.Partial ||
		slices.ContainsFunc(change.Files, func(f triage.FileChange) bool { return triage.IsWorkflow(f.Path) }))
}

// streakOf dates a failure's streak. It also returns the case with which that failure began.
func streakOf(tx *store.Tx, c triage.Case) (Streak, triage.Case) {
	s, began := walkBack(tx, c)
	origin, reached := originOf(tx, c, s.Since)
	if _, judged := tx.Case(began.ID); judged && reached && origin.Run.HeadSHA != s.FirstRedSHA {
		s.CauseSHA = origin.Run.HeadSHA
		s.CausePR = pullThatCaused(tx, origin)
	}
	return s, origin
}

// pullThatCaused returns the pull request of a case's commit. It is 0 unless the check ran to its end
// on the commit just before, and so would have shown the failure there.
func pullThatCaused(tx *store.Tx, c triage.Case) int {
	run, _, job := resultBefore(tx, c.Run, c.Job)
	before, _ := tx.Case(job.ID)
	commit, known := tx.Commit(c.Run.HeadSHA)
	v := before.Verdict
	ranToItsEnd := (v.Class == rules.Code || v.Class == rules.BaseAlreadyRed) && v.Kind == c.Verdict.Kind && !v.Stopped && !v.Truncated
	if !known || commit.Parent != run.HeadSHA || c.Verdict.Class != rules.Code || !ranToItsEnd {
		return 0
	}
	return pullOf(tx, commit)
}

// originOf follows a case's leading failure back to the commit that did not inherit it. The cause key
// changes on the way wherever another failure came or went. reached is false if the stored history ends first.
func originOf(tx *store.Tx, c triage.Case, since time.Time) (_ triage.Case, reached bool) {
	const mostCauses = 25
	var lead rules.Failure
	if failures := append(c.Verdict.Own(), c.Verdict.Failures...); len(failures) > 0 {
		lead = failures[0]
	}
	isLead := func(f rules.Failure) bool { return f.Signature == lead.Signature && f.Test == lead.Test }
	for range mostCauses {
		first, found := tx.FirstOfCause(c, since)
		if !found {
			break
		}
		if c = first; c.Verdict.Class != rules.BaseAlreadyRed && !slices.ContainsFunc(c.Verdict.Inherited, isLead) {
			return c, true
		}
		_, _, job := resultBefore(tx, c.Run, c.Job)
		before, judged := tx.Case(job.ID)
		if !judged || !slices.ContainsFunc(before.Verdict.Failures, isLead) {
			break
		}
		c = before
	}
	return c, false
}

// walkBack goes from a failure to the check's last pass. It also returns the streak's first job.
func walkBack(tx *store.Tx, c triage.Case) (Streak, triage.Job) {
	run, job := c.Run, c.Job
	var green triage.Run
	for more := true; more; {
		run = tx.FirstToFail(run, job.Name)
		if r, shard := resultOf(tx, run, job); r == failed {
			job = shard
		}
		before, r, shard := resultBefore(tx, run, job)
		if more = r == failed; more {
			run, job = before, shard
		} else if r == passed {
			green = before
		}
	}
	if _, ok := triage.EarlierPass(tx.Jobs(run.ID), job); ok {
		green = run
	}
	s := Streak{Since: firstFailure(tx.Jobs(run.ID), job), FirstRedSHA: run.HeadSHA}
	if green.ID == 0 {
		return s, job
	}
	s.LastGreenSHA = &green.HeadSHA
	commit, known := tx.Commit(run.HeadSHA)
	if known && green.HeadSHA != run.HeadSHA {
		s.UntestedBetween = commit.Parent != green.HeadSHA
		if pr := pullOf(tx, commit); pr != 0 && !s.UntestedBetween {
			s.FirstRedPR = &pr
		}
	}
	return s, job
}

// resultBefore returns the nearest earlier run in which a check passed or failed.
func resultBefore(tx *store.Tx, run triage.Run, job triage.Job) (triage.Run, result, triage.Job) {
	const longestGap = 100
	gap := 0
	for before := range tx.RunsOnBranchBefore(run) {
		r, shard := resultOf(tx, before, job)
		if r == passed || r == failed {
			return before, r, shard
		}
		if gap++; gap == longestGap {
			break
		}
	}
	return triage.Run{}, noResult, triage.Job{}
}

// firstFailure is when a job first failed in any attempt of its run.
func firstFailure(jobs []triage.Job, job triage.Job) time.Time {
	at := job.CompletedAt
	for _, j := range jobs {
		if j.Name == job.Name && j.Conclusion.Failed() {
			at = triage.Earlier(at, j.CompletedAt)
		}
	}
	return at
}

// pullOf returns the pull request that a commit's subject names, or whose entry in the merge queue it was.
func pullOf(tx *store.Tx, commit triage.Commit) int {
	for _, run := range tx.AllRunsOn(commit.SHA) {
		if run.Event == triage.MergeGroup && commit.PR == 0 {
			return run.PR
		}
	}
	return commit.PR
}
