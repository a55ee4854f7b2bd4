// Package verdict decides whose failure a failed job is. It is pure: from
// stored facts it gives a verdict, and names the facts that it still lacks.
// A missing fact never excuses anything. weigh.go lists the evidence that it
// gathers, and docs/verdicts.md explains it.
package verdict

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// Facts is an unchanging view of what is stored about one repository.
type Facts interface {
	Pull(number int) (triage.Pull, bool)
	// RunsOn returns a workflow's known runs on a commit, oldest first.
	RunsOn(sha string, workflowID int64) []triage.Run
	// AllRunsOn does so for every workflow.
	AllRunsOn(sha string) []triage.Run
	// RunsAfter yields the later runs of a run's workflow and branch, oldest first.
	RunsAfter(run triage.Run) iter.Seq[triage.Run]
	// RunsBefore returns the last few earlier runs of a run's workflow and pull request.
	RunsBefore(run triage.Run) []triage.Run
	// LatestRuns returns a workflow's last few runs on a branch, newest first.
	LatestRuns(workflowID int64, branch string) []triage.Run
	// CountRuns counts a workflow's runs in a period, less the cancelled and skipped.
	CountRuns(workflowID int64, from, to time.Time) int
	// ListedAt reports whether every run created since then is known.
	ListedAt(t time.Time) bool
	Jobs(runID int64) []triage.Job
	Reading(jobID int64) (triage.Reading, bool)
	Commit(sha string) (triage.Commit, bool)
	Change(r triage.Range) (triage.Change, bool)
	ChangedLines(r triage.Range) triage.ChangedLines
	// Blips returns a test's blips in a period, newest first.
	Blips(test string, from, to time.Time) []triage.Blip
	// BlipsOfCheck returns one blip for each of a check's jobs that had any in a period, newest first.
	BlipsOfCheck(workflowID int64, check string, from, to time.Time) []triage.Blip
	// PullsWithCause returns the first few pull requests to fail for a cause in a period, outside the
	// merge queue. One that only inherited it counts if its run began after inheritedSince.
	PullsWithCause(key string, from, to, inheritedSince time.Time) []triage.AffectedPull
}

// A Subject is the failed job to decide on.
type Subject struct {
	Run           triage.Run
	Job           triage.Job
	DefaultBranch string
	// SeenAt is when it was first decided on. Later facts are hidden from the first verdict.
	SeenAt time.Time
	// ProofOnly asks for no verdict, only for the blips that the job shows.
	ProofOnly bool
	// WitnessFor holds the cause keys of other jobs, for whose sake alone this one is read. If it has one of those
	// causes, its verdict says only whether the base has that too. Otherwise it gives only its blips.
	WitnessFor []string
}

func (s Subject) isOnlyWitness() bool { return len(s.WitnessFor) > 0 }

// Settings are the choices that bear on a verdict.
type Settings struct {
	RulesVersion string
	FlakyWindow  time.Duration
}

// Decide gives the best verdict that the facts allow.
func Decide(s Subject, facts Facts, settings Settings) triage.Decision {
	var needs triage.Needs
	now := analysis{Subject: s, Settings: settings, facts: cachedFacts{facts, map[cacheKey]any{}}, needs: &needs}
	if s.ProofOnly && !now.mayHaveBlipped() || now.isRoutineCancellation() || !now.readOwnLog() || now.isSideEffect() {
		return triage.Decision{Needs: needs}
	}
	if now.own.Class == rules.Unknown { // a gate with no failed job behind it is itself the failure
		now.own.Kind = rules.Silent
	}
	if s.isOnlyWitness() && !slices.Contains(s.WitnessFor, now.causeKey()) {
		blips := now.ownBlips()
		return triage.Decision{Blips: blips, Needs: needs}
	}
	now.findPull()
	if s.ProofOnly {
		blips := now.ownBlips()
		return triage.Decision{Blips: blips, Needs: needs}
	}

	then := now // the first verdict
	then.cutoff = s.SeenAt
	if s.SeenAt.Sub(s.Job.CompletedAt) > triage.FreshFor { // backfilled: use only what was known when the job ended
		then.cutoff = s.Job.CompletedAt
	}
	first, latest := then.judge(), now.judge()
	decision := triage.Decision{
		Verdict: &latest, FirstClass: first.Class, FirstWhose: first.Whose, OwnTier: now.own.Tractability, Blips: now.ownBlips(),
	}
	if first.Class == rules.Code {
		decision.OwnTier = first.Tractability
	}
	decision.Needs, decision.Awaited = needs, now.base.awaited
	return decision
}

// An analysis is one pass over the facts about a subject.
type analysis struct {
	Subject
	Settings
	facts Facts
	needs *triage.Needs
	own   triage.Reading
	pull  triage.Pull // zero outside pull requests
	// cutoff, if set, hides the job's reruns and whatever ended after it.
	cutoff time.Time

	base base
	// open holds the failures that no evidence has excused so far.
	open []failure
}

func (q *analysis) hasHindsight() bool { return q.cutoff.IsZero() }

func (q *analysis) isVisible(t time.Time) bool { return q.hasHindsight() || !t.After(q.cutoff) }

func (q *analysis) inPull() bool { return q.Run.PR != 0 || q.Run.Event.OfPull() }

func (q *analysis) judge() triage.Verdict {
	q.base = q.findBase()
	if q.Job.IsPlaceholder() {
		q.own.Finding = q.readRunWithoutJobs()
	}
	v := triage.Verdict{
		Finding: q.own.Finding, Basis: triage.ByRules, Base: q.base.state, BaseBranch: q.base.branch, Ahead: q.base.ahead,
		CauseKey: q.causeKey(), Unread: q.own.Unread != "", LogAwaitedUntil: q.logAwaitedUntil(),
	}
	found := q.gather()
	if own := q.leading(); v.Class == rules.Code && !slices.EqualFunc(own, v.Failures, sameLine) {
		v.Finding = v.LedBy(own)
	}
	for _, e := range found {
		e.record(&v)
	}
	v.Whose = weigh(found)
	v.Untested = v.Whose.Excuses() && v.Basis != triage.ByRerun && q.stoppedEarly()
	switch {
	case v.Untested && v.Stopped:
		v.Reasons = append(v.Reasons, triage.Reason{Text: "The job stopped there, so it has not tested your change."})
	case v.Untested && v.Outline.MayHaveMore:
		v.Reasons = append(v.Reasons, triage.Reason{Text: "The job may have stopped there, before it had tested all of your change."})
	}
	return v
}

func sameLine(a, b rules.Failure) bool { return a.At == b.At }

// logAwaitedUntil is how long to wait for a missing log: a few minutes from the
// job's end or, if the download failed, from the first try.
func (q *analysis) logAwaitedUntil() time.Time {
	const limit = 5 * time.Minute
	switch {
	case q.own.Unread == "" || q.own.FinalFor != "":
		return time.Time{}
	case q.own.Faulted:
		return q.SeenAt.UTC().Truncate(time.Second).Add(limit)
	}
	return q.Job.CompletedAt.Add(limit)
}

// causeKey names the job's set of signatures or, lacking any, its kind and
// cause line. With no line either, only the check itself is known to be alike.
func (q *analysis) causeKey() string {
	var parts []string
	for _, f := range q.own.Failures {
		if f.Signature != "" {
			parts = append(parts, f.Signature)
		}
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)
	if len(parts) == 0 {
		parts = append([]string{string(q.own.Class), string(q.own.Kind), q.own.Fingerprint}, q.own.Names...)
		if q.own.Fingerprint == "" || q.own.Class == rules.Unknown {
			parts = append(parts, q.Run.Path, triage.CheckName(q.Job.Name))
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%x", sum[:10])
}
