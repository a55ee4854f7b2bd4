package pipeline

import (
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

// This file holds all priority: what may spend the quota, which lane work goes
// in, its place there, and what waits for what.

// The shares of GitHub's limits, from the most urgent work down. The last fifth of
// the hourly quota is for finding fresh failures and commenting on them.
var (
	forComments = github.Allowance{PointsPerMinute: 890}
	forFailures = github.Allowance{PointsPerMinute: 860, Reserve: 0.005}
	forPolls    = github.Allowance{PointsPerMinute: 800, Reserve: 0.005}
	forReruns   = github.Allowance{PointsPerMinute: 800, Reserve: 0.2}
	// Early looks stop first: a failure that they miss is found when its run ends.
	forEarlyLooks = github.Allowance{PointsPerMinute: 750, Reserve: 0.2, Spread: 0.3}
	forBackfill   = github.Allowance{PointsPerMinute: 700, Reserve: 0.2}
	// A daemon's backfill can take hours, and must not cost it the early looks.
	forBackfillWhileBusy = github.Allowance{PointsPerMinute: 700, Reserve: 0.2, Spread: 0.6}
)

// Each lane is a queue with workers of its own, so that none can hold up another.
// Work queued in two lanes goes in the later. The numbers are stored, so add new ones at the end.
const (
	BackfillLane store.Lane = iota
	PollingLane
	ModelLane
	FreshLane
	PostingLane
	PagingLane // through the past of a feed
	EarlyLane  // looks at runs that have not ended
)

// A lane bounds the work in flight: in all, and for one repository, so that a
// slow or busy one leaves room for the others.
type lane struct {
	store.Lane
	workers, perRepo int
	allowance        github.Allowance
}

var lanes = []lane{
	{PostingLane, 8, 4, forComments},
	{FreshLane, 12, 8, forFailures},
	{PollingLane, 8, 8, forPolls},
	{EarlyLane, 8, 4, forEarlyLooks},
	{ModelLane, 2, 2, forPolls},
	// One worker for each of a repository's feeds. A page is slow to parse and save, and more at once hold up fresh work.
	{PagingLane, 3, 3, forBackfill},
	{BackfillLane, 8, 8, forBackfill},
}

func (w worker) allowance() github.Allowance {
	now := w.db.Now()
	a := lanes[slices.IndexFunc(lanes, func(l lane) bool { return l.Lane == w.task.Lane })].allowance
	switch {
	case isNoLongerUrgent(w.task, now), w.task.Kind == store.Guesses:
		return forReruns
	case a == forBackfill && w.serving.Load() && now.Sub(w.Stats().LastEarlyLook) < 10*time.Minute:
		return forBackfillWhileBusy
	}
	return a
}

// urgentFor is how long work on a failure may use the reserve. A first scan can find more
// failures from the last day than the quota covers, and the next one to fail must not wait for those.
const urgentFor = time.Hour

// isNoLongerUrgent finds work that goes ahead of the backfill, but may not use the reserve.
func isNoLongerUrgent(t store.Task, now time.Time) bool {
	return t.Lane == FreshLane && now.Sub(t.At) >= urgentFor
}

// lastActive is when a run ended, as nearly as GitHub says, or now if it goes on.
func lastActive(run triage.Run, now time.Time) time.Time {
	switch {
	case run.Conclusion == triage.Unfinished:
		return now
	case run.UpdatedAt.After(run.StartedAt):
		return run.UpdatedAt
	}
	return run.StartedAt
}

func isBackfill(l store.Lane) bool { return l == BackfillLane || l == PagingLane }

// laneOfKind gives the lane of work that does not come from a changed fact.
var laneOfKind = map[store.Kind]store.Lane{
	store.Discover: PollingLane, store.Poll: PollingLane, store.History: PagingLane, store.Look: EarlyLane,
	store.Decide: FreshLane, store.Explain: ModelLane, store.Guesses: ModelLane,
	store.Recheck: BackfillLane, store.Owners: BackfillLane, store.Setup: BackfillLane, store.Prune: BackfillLane,
}

// laneOfRun goes by a run's start and allows for a long run, since GitHub does not list its end.
func laneOfRun(run triage.Run, now time.Time) store.Lane {
	const longRun = 6 * time.Hour
	if now.Sub(run.StartedAt) < triage.FreshFor+longRun {
		return FreshLane
	}
	return BackfillLane
}

func laneOfJob(failedAt, now time.Time, cause store.Lane) store.Lane {
	if isBackfill(cause) && now.Sub(failedAt) >= triage.FreshFor {
		return BackfillLane
	}
	return FreshLane
}

func laneOfComment(cause store.Lane) store.Lane {
	if isBackfill(cause) {
		return BackfillLane
	}
	return PostingLane
}

// stages orders a pull request's work, so that its comment is written once and
// not after each job.
var stages = [][]store.Kind{{store.Look, store.Jobs, store.Decide}, {store.Follow}, {store.Publish}}

func stageOf(kind store.Kind) int {
	return slices.IndexFunc(stages, func(kinds []store.Kind) bool { return slices.Contains(kinds, kind) })
}

// rank orders a lane, the lowest first. The backfill makes verdicts before outcomes. Elsewhere
// work goes by time, with two exceptions that go last: guesses that no comment shows, and verdicts
// redone because another pull request had the same cause, so that an outage costs each comment one edit.
func rank(t store.Task, cause store.Subject) int {
	switch {
	case t.Lane == BackfillLane:
		return stageOf(t.Kind) + 1
	case cause == store.AboutCause, t.Kind == store.Guesses:
		return 1
	}
	return 0
}

// prerequisites says which tasks must let others go first, at one moment. Work that has
// failed in this pass holds up nothing.
type prerequisites struct {
	tx        *store.Tx
	passStart time.Time
	due       map[store.Selection]bool
}

func newPrerequisites(tx *store.Tx, passStart time.Time) prerequisites {
	return prerequisites{tx, passStart, map[store.Selection]bool{}}
}

// reposStillPaging holds back a repository's backfill until its past is listed, which
// saves looking up what is about to come.
func (u prerequisites) reposStillPaging(l store.Lane) map[int64]bool {
	closed := map[int64]bool{}
	if l == BackfillLane {
		for _, id := range u.tx.ReposDueIn(PagingLane, u.passStart) {
			closed[id] = true
		}
	}
	return closed
}

func (u prerequisites) waits(t store.Task) bool {
	if t.Kind == store.Recheck { // until the repository has no verdict to make
		return u.anyDue(store.Selection{RepoID: t.RepoID, PR: store.AnyPull}, store.Jobs, store.Decide)
	}
	if t.Kind == store.Guesses { // until no comment may be about to ask the model
		fresh := store.Selection{RepoID: t.RepoID, PR: store.AnyPull, FromLane: BackfillLane + 1}
		return u.anyDue(fresh, store.Poll, store.Jobs, store.Decide, store.Publish, store.Explain)
	}
	if t.Kind == store.Look && t.PR == 0 { // until the poll has shown whether a newer push has cancelled the commit's runs
		return u.anyDue(store.Selection{PR: store.AnyPull}, store.Discover) || // which has yet to queue the poll
			u.anyDue(store.Selection{RepoID: t.RepoID, PR: store.AnyPull}, store.Poll)
	}
	earlier := store.Selection{RepoID: t.RepoID, PR: t.PR}
	if t.Lane != BackfillLane { // nothing else waits for the backfill
		earlier.FromLane = BackfillLane + 1
	}
	return u.anyDue(earlier, slices.Concat(stages[:max(stageOf(t.Kind), 0)]...)...)
}

func (u prerequisites) anyDue(s store.Selection, kinds ...store.Kind) bool {
	for _, s.Kind = range kinds {
		if _, asked := u.due[s]; !asked {
			u.due[s] = u.tx.AnyDue(s, u.passStart)
		}
		if u.due[s] {
			return true
		}
	}
	return false
}

// A watchedRun is a run that may yet change, with what decides whether that matters.
type watchedRun struct {
	store.Watch
	pull triage.Pull // zero outside pull requests
	// seen means that this pass's poll has shown it.
	seen bool
}

// isOnCurrentHead reports whether the run is not that of an earlier head. A list of pull
// requests that is older than the run says nothing.
func (x watchedRun) isOnCurrentHead() bool {
	return x.Event == triage.MergeGroup || x.HeadSHA == x.pull.HeadSHA || !x.CreatedAt.Before(x.pull.UpdatedAt)
}

// isLive reports whether the run's code is proposed or has been merged.
func (x watchedRun) isLive() bool { return x.isOnCurrentHead() && (x.pull.Open() || x.pull.Merged) }

// worthWatching keeps watching a run until it ends, and a red one while someone might rerun it.
// Once its pull request has moved on, a failed run is fetched one last time, in case it was rerun first.
func worthWatching(x watchedRun) bool {
	switch {
	case !isCI(x.Run), x.Event == triage.MergeGroup && x.Conclusion != triage.Unfinished:
		return false
	case x.Conclusion == triage.Unfinished, x.pull.Open() && x.isOnCurrentHead():
		return true
	}
	return x.Conclusion != triage.Cancelled && !x.seen && x.CheckedAt.Before(x.pull.UpdatedAt)
}

// worthEarlyLooks picks a run of each commit whose failures someone is waiting to
// hear of: the heads of open and merged pull requests, their entries in the merge queue, and
// the newest of the default branch.
func worthEarlyLooks(running []watchedRun, repo triage.Repo, now time.Time) (runs []triage.Run) {
	var tip triage.Run
	for _, x := range running {
		switch {
		case now.Sub(x.StartedAt) >= triage.FreshFor:
		case x.PR != 0:
			if x.isLive() && !slices.ContainsFunc(runs, func(r triage.Run) bool { return r.HeadSHA == x.HeadSHA }) {
				runs = append(runs, x.Run)
			}
		case x.Branch == repo.DefaultBranch && x.Event.TestsCommit() && !x.Fork && x.After(tip):
			tip = x.Run
		}
	}
	if tip.ID != 0 {
		runs = append(runs, tip)
	}
	return runs
}

// worthAwaitingBase reports whether someone is waiting for a failure's verdict, which makes
// its base's running jobs worth early looks too.
func worthAwaitingBase(tx *store.Tx, run triage.Run, job triage.Job, now time.Time) bool {
	x := watchedRun{Watch: store.Watch{Run: run}}
	if run.PR != 0 {
		x.pull, _ = tx.Pull(run.PR)
	}
	return now.Sub(job.CompletedAt) < triage.FreshFor && (run.PR == 0 || x.isLive())
}

// worthPaging reports whether reading more pages of runs would cost less than fetching
// the unfinished ones on them by id. The last page spanned from top to floor.
func worthPaging(unfinished []time.Time, top, floor time.Time) bool {
	var pagesAway []int
	for _, t := range unfinished {
		if !t.After(floor) {
			pagesAway = append(pagesAway, 1+int(floor.Sub(t)/max(top.Sub(floor), time.Second)))
		}
	}
	slices.Sort(pagesAway)
	for nearer, pages := range pagesAway {
		if nearer >= pages {
			return true
		}
	}
	return false
}

func isRecentAndUnfinished(w store.Watch, now time.Time) bool {
	return w.Conclusion == triage.Unfinished && now.Sub(w.StartedAt) < triage.FreshFor
}

func allowanceOfWatch(w store.Watch, now time.Time) github.Allowance {
	if isRecentAndUnfinished(w, now) {
		return forPolls
	}
	return forReruns
}

// dueWatches picks each unfinished run, those of pull requests first, then up to
// a hundred red ones: each fresh one, and an older one once an hour has passed for each day
// of its age. If none of those is due, the runs that are still red take turns at one a pass.
func dueWatches(watches []store.Watch, now time.Time) []store.Watch {
	const most = 100
	var ofPulls, ofBranches, fresh, old, spare []store.Watch
	for _, w := range watches {
		switch age := now.Sub(w.StartedAt); {
		case isRecentAndUnfinished(w, now) && w.PR != 0:
			ofPulls = append(ofPulls, w)
		case isRecentAndUnfinished(w, now):
			ofBranches = append(ofBranches, w)
		case age < triage.FreshFor:
			fresh = append(fresh, w)
		case w.ETag == "" || now.Sub(w.CheckedAt) >= age/24:
			old = append(old, w)
		case spare == nil && (w.Open || w.Conclusion == triage.Unfinished):
			spare = []store.Watch{w}
		}
	}
	if old == nil {
		old = spare
	}
	red := slices.Concat(fresh, old)
	slices.SortStableFunc(red, func(a, b store.Watch) int { return a.CheckedAt.Compare(b.CheckedAt) })
	return slices.Concat(ofPulls, ofBranches, red[:min(len(red), most)])
}
