package verdict

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"whyred/rules"
	"whyred/triage"
)

// Limits on the search for an ancestor that has a result.
const (
	maxAncestors = 500
	// maxCostlyAncestors bounds those that take requests to rule out, other than for cancelled runs.
	maxCostlyAncestors = 6
)

// A base is the check's latest result on the code that the job built on.
type base struct {
	state  triage.BaseState
	branch string
	name   string // for a sentence: "main", "the commit before"
	// from is the commit at which the author's change starts, if known.
	from string
	// before is the latest push, or entry in the queue, between the job's and the one with the result.
	// It has no result for the check, so for a failure of code what it changed comes after from too.
	before string
	// cutShort means that the runs of such a push or entry ended badly, and did not just skip the check.
	cutShort bool
	// ahead is the pull request whose entry in the merge queue gave the result.
	ahead int

	sha      string     // the commit that has the result
	ancestor bool       // which is older than the tested base
	run      triage.Run // the latest that gave it
	// failed holds the failing shards, the one with the job's name first.
	failed []triage.Job
	// passed is the shard with the job's name if that passed, or else any shard that did.
	passed triage.Job
	// pastUnopened means that a nearer commit has a superseded run that was not worth opening.
	pastUnopened bool

	missing string       // why there is no result, as a sentence
	pending bool         // whether one is on its way
	awaited []triage.Run // the runs that may bring it
}

func (b base) describeAncestor() string {
	if !b.ancestor {
		return ""
	}
	return ", at " + shortSHA(b.sha) + ", the nearest commit with a result"
}

func (q *analysis) findBase() base {
	from := q.testedBase()
	b := base{state: triage.BaseNotObserved}
	if !q.Job.IsPlaceholder() {
		b = q.nearestResult(from, q.restsOnBase() && !q.isInCancelledPush())
	}
	b.from, b.ancestor = from, b.sha != from
	queued := q.Run.Event == triage.MergeGroup
	switch observed := b.state != triage.BaseNotObserved; {
	case observed && (q.Run.PR == 0 || queued): // one push or entry can bring several commits
		b.from = b.sha
		b.before, b.cutShort = q.untestedSince(b.sha, from)
		if q.own.Class.Excused() { // an outside fault has no lines to follow through the earlier changes
			b.from = cmp.Or(b.before, b.from)
		}
	case queued: // its parent may be the author's too
		b.from = cmp.Or(q.nearestWithRuns(from), q.pull.BaseSHA)
	}
	q.nameBase(&b)
	return b
}

// nearestWithRuns finds where the push or the entry before ended: only its last commit is tested.
func (q *analysis) nearestWithRuns(sha string) string {
	for sha, runs := range q.ancestors(sha) {
		if len(runs) > 0 {
			return sha
		}
	}
	return ""
}

// untestedSince finds the latest push or entry after the check's result, up to a commit, and whether any of them ended badly.
func (q *analysis) untestedSince(result, upTo string) (latest string, cutShort bool) {
	for sha, runs := range q.ancestors(upTo) {
		if sha == result {
			break
		}
		if len(runs) > 0 {
			latest, cutShort = cmp.Or(latest, sha), cutShort || !slices.ContainsFunc(runs, endedWell)
		}
	}
	return latest, cutShort
}

func endedWell(r triage.Run) bool {
	return r.Conclusion == triage.Success || r.Conclusion == triage.Skipped
}

func (q *analysis) nameBase(b *base) {
	b.branch = q.pull.BaseBranch
	if entry, ok := triage.ParseQueueBranch(q.Run.Branch); ok {
		b.branch = entry.BaseBranch
	}
	b.name = branchName(b.branch)
	switch {
	case !q.inPull():
		b.branch, b.name, b.ancestor = q.Run.Branch, "the commit before", false
		if b.sha != "" && b.sha != q.testedBase() {
			b.name = "the earlier commit " + shortSHA(b.sha)
		}
	case q.isEntryAhead(*b):
		b.ahead, b.name = b.run.PR, fmt.Sprintf("the entry ahead in the merge queue (#%d)", b.run.PR)
	case b.run.Event.OfPull() && b.run.PR != 0:
		b.branch, b.name = b.run.Branch, fmt.Sprintf("the pull request below (#%d)", b.run.PR)
	case b.run.Branch == q.DefaultBranch: // the base branch may have had no run since it left that one
		b.name = branchName(b.run.Branch)
	}
	b.missing = fmt.Sprintf("The check has no result on %s to compare with.", b.name)
	if b.pending {
		b.missing = fmt.Sprintf("The check has not ended on %s yet, so there is nothing to compare with.", b.name)
	}
}

// isEntryAhead reports whether the base's entry was still in the queue. One that had landed counts as the branch itself.
func (q *analysis) isEntryAhead(b base) bool {
	if q.Run.Event != triage.MergeGroup || b.run.Event != triage.MergeGroup {
		return false
	}
	return b.state == triage.BaseRed || b.passed.CompletedAt.After(q.Run.CreatedAt) || q.wasStillOpen(b.run.PR)
}

// wasStillOpen reports whether another pull request was open when the job's run began.
func (q *analysis) wasStillOpen(number int) bool {
	if number == 0 || number == q.Run.PR {
		return false
	}
	pull, ok := q.pullNumbered(number)
	return ok && (pull.Open() || pull.ClosedAt.After(q.Run.CreatedAt))
}

// testedBase is the commit that the job's code was merged into or built on. A
// push to a pull request's branch is set against where it left the base: the
// commit before is the author's own.
func (q *analysis) testedBase() string {
	ofPull := q.Run.Event.OfPull()
	switch {
	case ofPull && q.own.Checkout.Head == q.Run.HeadSHA:
		return q.own.Checkout.Base
	case ofPull && q.own.Step.Line == 0: // no log says what was checked out, and the default is the merge
		return q.pull.BaseSHA
	case q.inPull() && q.Run.Event != triage.MergeGroup:
		return q.change(triage.Range{From: q.pull.BaseSHA, To: q.Run.HeadSHA}).MergeBase
	case q.Run.Event.TestsCommit():
		head, _ := q.commit(q.Run.HeadSHA)
		return head.Parent
	}
	return ""
}

// restsOnBase reports whether the base's result can change whose a failure is, whatever the change.
// Where it can only clear the change of a suspicion, failsWithoutTheChange looks.
func (q *analysis) restsOnBase() bool {
	outsideFault := q.own.Class.Excused() && q.own.Kind != rules.Timeout && q.own.Kind != rules.Memory
	return q.own.Unread == "" && !outsideFault && q.own.Kind != rules.Policy
}

// nearestResult follows first parents from a commit to the first that has a result for the check.
// With openSuperseded, it looks for one in superseded runs too.
func (q *analysis) nearestResult(sha string, openSuperseded bool) base {
	none := base{state: triage.BaseNotObserved}
	var nearer cancelledCommits
	passedSince, passedOver := false, false
	for sha, runs := range q.ancestors(sha) {
		unopened, tooFar := q.unopenedAmong(runs), nearer.hide(runs)
		if openSuperseded && q.needsOpening(unopened, nearer) {
			return none
		}
		nearer.add(runs)
		if passedOver = passedOver || tooFar || len(unopened) > 0; tooFar {
			continue
		}
		b, ends := q.resultOn(sha, runs)
		switch {
		case b.state == triage.BaseNotObserved && !b.pending && slices.ContainsFunc(runs, q.passedBeforeCancellation):
			passedSince = true
		case b.state == triage.BaseRed && passedSince: // the failure may have been mended, or have moved to a cancelled shard
			return none
		case ends:
			b.pastUnopened = passedOver
			return b
		}
	}
	return none
}

// ancestors yields a commit and its first parents, each with the runs that can stand for
// it. It stops where runs may be missing, or ruling commits out has cost too much.
func (q *analysis) ancestors(sha string) iter.Seq2[string, []triage.Run] {
	return func(yield func(string, []triage.Run) bool) {
		for steps, costly := 0, 0; sha != "" && steps < maxAncestors && costly < maxCostlyAncestors; steps++ {
			runs := q.baseRunsOn(sha)
			if !yield(sha, runs) {
				return
			}
			commit, known := q.commit(sha)
			if !known || !q.allRunsKnown(commit) {
				return
			}
			if len(runs) > 0 && !allCancelled(runs) || !q.facts.ListedAt(commit.At) {
				costly++
			}
			sha = commit.Parent
		}
	}
}

// passedBeforeCancellation reports whether the job's own shard passed in a run where another was cancelled.
func (q *analysis) passedBeforeCancellation(run triage.Run) bool {
	shards := q.sameNameFirst(triage.Shards(q.facts.Jobs(run.ID), q.Job.Name))
	return slices.ContainsFunc(shards, triage.Job.OnlyCancelled) && shards[0].Name == q.Job.Name && shards[0].Conclusion == triage.Success
}

// baseRunsOn returns the runs that tested a commit by itself or, failing those, as
// the head of the pull request that the job's is stacked on.
func (q *analysis) baseRunsOn(sha string) []triage.Run {
	all := q.facts.RunsOn(sha, q.Run.WorkflowID)
	if own := slices.DeleteFunc(slices.Clone(all), func(r triage.Run) bool { return !q.canBeBase(r) }); len(own) > 0 {
		return own
	}
	return slices.DeleteFunc(all, func(r triage.Run) bool { return !q.isOfPullBelow(r) })
}

// isOfPullBelow cannot go by the base branch alone: GitHub changes that when the pull request below is merged.
func (q *analysis) isOfPullBelow(r triage.Run) bool {
	if r.Event != triage.PullRequest || r.Fork || r.Branch == q.DefaultBranch {
		return false
	}
	return r.Branch == q.pull.BaseBranch || q.Run.Event.OfPull() && q.wasStillOpen(r.PR)
}

func (q *analysis) canBeBase(r triage.Run) bool {
	return r.Event.TestsCommit() && !r.Fork && r.ID != q.Run.ID
}

// resultOn gives the check's result in a commit's runs. ends is false if it has none, and will have none.
func (q *analysis) resultOn(sha string, runs []triage.Run) (b base, ends bool) {
	shards, pending := q.latestShards(runs)
	if len(shards) == 0 {
		running := slices.DeleteFunc(slices.Clone(runs), func(r triage.Run) bool { return r.Conclusion != triage.Unfinished })
		return base{state: triage.BaseNotObserved, pending: len(running) > 0, awaited: running}, pending
	}
	b = base{state: triage.BaseGreen, sha: sha, run: runs[len(runs)-1]}
	for _, j := range q.sameNameFirst(shards) {
		if failed(j) {
			b.state, b.failed = triage.BaseRed, append(b.failed, j)
		} else if b.passed.ID == 0 {
			b.passed = j
		}
	}
	return b, true
}

// latestShards returns the latest result of each of the check's shards in a
// commit's runs. It is pending, with no shards, if a result is yet to come.
func (q *analysis) latestShards(runs []triage.Run) (shards []triage.Job, pending bool) {
	covered := map[string]bool{}
	for _, run := range slices.Backward(runs) {
		found, awaited, known := q.shardsIn(run)
		if !known {
			return nil, true
		}
		pending = pending || awaited
		found = slices.DeleteFunc(found, func(j triage.Job) bool { return covered[j.Name] })
		for _, j := range found {
			covered[j.Name] = true
		}
		shards = append(shards, found...)
		if covered[q.Job.Name] { // an older run would only cost a request
			return shards, false
		}
	}
	if pending { // the other shards say nothing about the job's own
		return nil, true
	}
	return shards, false
}

// shardsIn returns a run's results for the check, and whether it has more to come.
func (q *analysis) shardsIn(run triage.Run) (found []triage.Job, awaited, known bool) {
	jobs, ok := q.jobs(run)
	if !ok {
		return nil, false, false
	}
	ended := slices.DeleteFunc(slices.Clone(jobs), func(j triage.Job) bool {
		return j.Conclusion == triage.Unfinished || !q.isVisible(j.CompletedAt)
	})
	found, ok = q.results(run, triage.Shards(ended, q.Job.Name))
	running := run.Conclusion == triage.Unfinished
	beingRerun := running && q.isVisible(run.StartedAt) && slices.ContainsFunc(found, func(j triage.Job) bool {
		return failed(j) && j.Attempt < run.Attempt
	})
	return found, running || len(triage.Shards(ended, q.Job.Name)) < len(triage.Shards(jobs, q.Job.Name)), ok && !beingRerun
}

func failed(j triage.Job) bool { return j.Conclusion.Failed() }

// results keeps the shards that passed or failed. A cancelled one may have timed
// out, which is a failure; if not, the passes beside it prove nothing. known is false if that cannot
// be told yet, or if skipping the run would let an older failure count for a shard that has passed since.
func (q *analysis) results(run triage.Run, shards []triage.Job) (_ []triage.Job, known bool) {
	shards = q.sameNameFirst(shards)
	cancelled := slices.IndexFunc(shards, func(j triage.Job) bool { return j.Conclusion == triage.Cancelled })
	if cancelled >= 0 && !slices.ContainsFunc(shards, failed) {
		passed := shards[0].Name == q.Job.Name && shards[0].Conclusion == triage.Success
		if shards[cancelled].Stopped || q.wasSuperseded(run, shards[cancelled]) {
			return nil, !passed
		}
		reading, ok := q.reading(shards[cancelled].ID)
		if reading.Class == rules.Unknown || !ok {
			return nil, ok && reading.Unread == "" && !passed
		}
		shards[cancelled].Conclusion = triage.TimedOut
	}
	return slices.DeleteFunc(shards, func(j triage.Job) bool { return j.Conclusion != triage.Success && !failed(j) }), true
}

// allRunsKnown reports whether every run on a commit is known, so that having none means that none ran.
func (q *analysis) allRunsKnown(commit triage.Commit) bool {
	if q.facts.ListedAt(commit.At) {
		return true
	}
	if commit.Search == triage.NotSearched {
		q.needs.Add(triage.Need{Kind: triage.NeedRunsOfCommit, SHA: commit.SHA})
	}
	return commit.Search == triage.Exhaustive
}

// sameNameFirst puts the shard with the job's name before the others.
func (q *analysis) sameNameFirst(shards []triage.Job) []triage.Job {
	if i := slices.IndexFunc(shards, func(j triage.Job) bool { return j.Name == q.Job.Name }); i > 0 {
		return slices.Concat(shards[i:i+1], shards[:i], shards[i+1:])
	}
	return shards
}
