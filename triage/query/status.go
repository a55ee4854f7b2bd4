package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/report"
)

// staleAfter is how long a failure stays current with no further run of its check, as in the report.
const staleAfter = report.DecisionWeeks * 7 * 24 * time.Hour

// Health is the state of some repositories' default branches, the red ones first.
type Health struct {
	Branches []Branch
	Scans    Scans
}

// A Branch is a repository's default branch, with what holds up its pull requests.
type Branch struct {
	Repo triage.RepoStatus
	// Tested is false if no run on it is known to have passed or failed. It is then neither red nor green.
	Tested bool
	// Red lists its red checks, the longest red first.
	Red []RedCheck
	// Shared lists the other causes that several open pull requests have.
	Shared []report.Group
}

// A RedCheck is a check whose latest result on the default branch is a failure. Its JSON form is documented.
type RedCheck struct {
	Repo     string `json:"repo"`
	Branch   string `json:"branch"`
	Workflow string `json:"workflow"`
	// Job is the check's name, and Shards are the names of its red jobs.
	Job    string   `json:"job"`
	Shards []string `json:"shards"`
	// JobID, URL and Summary are those of its latest failure. JobID is nil if that has no verdict.
	JobID   *int64      `json:"job_id"`
	URL     string      `json:"url"`
	Class   rules.Class `json:"class"`
	Kind    rules.Kind  `json:"kind"`
	Summary string      `json:"summary"`
	Streak
	PRsBlocked int       `json:"prs_blocked"`
	PRs        []int     `json:"prs"`
	ScannedAt  time.Time `json:"scanned_at"`
}

// Status says what is red now, in one repository, an owner's, or all for "".
func Status(ctx context.Context, db *store.DB, repo string) (h Health, err error) {
	err = view(ctx, db, repo, func(tx *store.Tx, repos []triage.RepoStatus) {
		h = Health{Branches(tx, repos, db.Now()), scansOf(repos)}
	})
	slices.SortStableFunc(h.Branches, func(a, b Branch) int { return min(len(b.Red), 1) - min(len(a.Red), 1) })
	return h, err
}

// Branches is Status within a transaction, which it leaves switched to the last of the repositories.
func Branches(tx *store.Tx, repos []triage.RepoStatus, now time.Time) []Branch {
	from := scansOf(repos).Newest.Add(-staleAfter)
	open := triage.Ledger{Repos: repos, Records: tx.OpenRecords(repos, from)}
	blockage := report.FindBlockage(open, report.Options{Since: from, Until: now})
	failing := map[int64][]*triage.Record{}
	for i := range open.Records {
		if r := &open.Records[i]; r.PR == 0 {
			failing[r.RepoID] = append(failing[r.RepoID], r)
		}
	}
	branches := make([]Branch, len(repos))
	for i, repo := range repos {
		tx.UseRepo(repo.Repo)
		results := tx.LatestResults()
		b := Branch{Repo: repo}
		for check, failures := range redChecks(tx, repo, failing[repo.ID], results) {
			b.Red = append(b.Red, describeRed(tx, repo, failures, blockage.ByCheck[check].Pulls()))
		}
		slices.SortFunc(b.Red, func(a, b RedCheck) int {
			return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Workflow, b.Workflow), cmp.Compare(a.Job, b.Job))
		})
		b.Tested = len(results) > 0 || len(b.Red) > 0
		b.Shared = slices.DeleteFunc(slices.Clone(blockage.Shared), func(g report.Group) bool { return g.Incidents[0].Repo.ID != repo.ID })
		branches[i] = b
	}
	return branches
}

// redChecks returns the failed jobs of each red check, all from its latest failed run.
// It starts from the open failures, because a check stays red through runs that skip it.
func redChecks(tx *store.Tx, repo triage.RepoStatus, open []*triage.Record, results []triage.Run) map[report.Check][]triage.Case {
	latest := map[report.Check]int64{}
	for _, r := range open {
		latest[report.CheckOf(r)] = max(latest[report.CheckOf(r)], r.RunID)
	}
	failed := map[int64]triage.Run{}
	for _, id := range latest {
		failed[id], _ = tx.Run(id)
	}
	var newest time.Time
	for _, run := range results {
		newest = triage.Later(newest, run.CreatedAt)
	}
	for _, run := range results {
		if run.Conclusion.Failed() && newest.Sub(run.CreatedAt) < staleAfter { // or else the workflow is no longer in use
			failed[run.ID] = run
		}
	}
	red := map[report.Check][]triage.Case{}
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(failed))) {
		for _, c := range failuresOf(tx, failed[id]) {
			check := report.Check{RepoID: repo.ID, Workflow: c.Run.Workflow, Name: triage.CheckName(c.Job.Name)}
			if (len(red[check]) == 0 || red[check][0].Run.ID == id) && stillRed(tx, c) {
				red[check] = append(red[check], c)
			}
		}
	}
	return red
}

// failuresOf returns the cases of a run's jobs. If it failed and has none, as
// before the lookback, it returns cases without a verdict, so that the branch is not called green.
func failuresOf(tx *store.Tx, run triage.Run) []triage.Case {
	var judged, unjudged []triage.Case
	jobs := triage.Current(tx.Jobs(run.ID))
	if len(jobs) == 0 {
		jobs = []triage.Job{triage.Placeholder(run)}
	}
	for _, job := range jobs {
		if !job.Conclusion.FailedOrCancelled() && job.Conclusion != triage.Unfinished {
			continue
		}
		if c, ok := caseOf(tx, run, job); ok {
			judged = append(judged, c)
		} else if job.Conclusion.Failed() {
			unjudged = append(unjudged, triage.Case{Run: run, Job: job, Hindsight: triage.Hindsight{Outcome: triage.StillOpen}})
		}
	}
	if len(judged) > 0 { // the rest are gates and the like
		return judged
	}
	return unjudged
}

// caseOf returns a job's case or, while the job is being rerun, that of the attempt before.
func caseOf(tx *store.Tx, run triage.Run, job triage.Job) (triage.Case, bool) {
	if job.Conclusion != triage.Unfinished {
		return tx.Case(job.ID)
	}
	for _, earlier := range slices.Backward(tx.Jobs(run.ID)) {
		if earlier.Name == job.Name && earlier.Attempt < job.Attempt && !earlier.Copy {
			return tx.Case(earlier.ID)
		}
	}
	return triage.Case{}, false
}

func describeRed(tx *store.Tx, repo triage.RepoStatus, failures []triage.Case, blocked []int) RedCheck {
	c := failures[0]
	red := RedCheck{
		Repo: repo.Name, Branch: repo.DefaultBranch, Workflow: c.Run.Workflow, Job: triage.CheckName(c.Job.Name), URL: c.Job.URL,
		Class: c.Verdict.Class, Kind: c.Verdict.Kind, Summary: c.Verdict.Summary,
		PRsBlocked: len(blocked), PRs: blocked, ScannedAt: repo.ScannedAt,
	}
	for _, shard := range failures {
		red.Shards = append(red.Shards, shard.Job.Name)
	}
	var origin triage.Case
	red.Streak, origin = streakOf(tx, c)
	if c.Verdict.Class == "" {
		red.Class, red.Kind = rules.Unknown, rules.Silent
		red.Summary = `It has no verdict yet. "whyred explain ` + c.Job.URL + `" gives one.`
		return red
	}
	red.JobID = new(report.ShownID(c.Job.ID))
	if red.Class == rules.BaseAlreadyRed { // later commits only inherit what the first one broke
		red.Class = origin.Verdict.Class
	}
	return red
}
