package report

import (
	"cmp"
	"fmt"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// An Incident is one cause on one pull request or branch, from first red to green.
type Incident struct {
	Repo *triage.RepoStatus
	// Predicted is the tier of its first verdict, and Tier that of its latest.
	Predicted, Tier rules.Tractability

	records []*triage.Record // oldest first
	// location numbers its pull request or branch. A number makes a smaller map key than a location does.
	location int
	// redUntil is when it ended or, while it is open, when the report does.
	redUntil time.Time
	// onlyFlakyTests means that each of its tests has been seen to flake.
	onlyFlakyTests bool
	// inheritedBy counts the pull requests that inherited it while it was red. It is set only for a branch failure that went away.
	inheritedBy int
}

// A location is a pull request or, for a failure outside one, a branch.
type location struct {
	repo   int64
	pr     int
	branch string
}

func locationOf(r *triage.Record) location {
	if r.PR != 0 {
		return location{repo: r.RepoID, pr: r.PR}
	}
	return location{repo: r.RepoID, branch: r.Branch}
}

func groupIncidents(l triage.Ledger, o Options) Set {
	repos := map[int64]*triage.RepoStatus{}
	for i := range l.Repos {
		repos[l.Repos[i].ID] = &l.Repos[i]
	}
	type key struct {
		location int
		cause    string
	}
	var all Set
	locations, latest := map[location]int{}, map[key]*Incident{}
	duplicates := duplicatePushJobs(l.Records)
	for i := range l.Records {
		r := &l.Records[i]
		if duplicates[r.JobID] || !r.FailedAt.Before(o.current().to) {
			continue
		}
		if locations[locationOf(r)] == 0 {
			locations[locationOf(r)] = len(locations) + 1
		}
		k := key{locations[locationOf(r)], r.CauseKey}
		in := latest[k]
		if in == nil || in.wasGreenBefore(r) {
			if repos[r.RepoID] == nil {
				repos[r.RepoID] = &triage.RepoStatus{}
			}
			in = &Incident{Repo: repos[r.RepoID], location: k.location, Predicted: o.Profile.Tier(r.FirstClass, r.Kind, r.Tractability)}
			latest[k] = in
			all = append(all, in)
		}
		in.records = append(in.records, r)
		in.Tier = o.Profile.Tier(r.Class, r.Kind, r.Tractability)
		in.redUntil = triage.Later(r.FailedAt, triage.Earlier(cmp.Or(r.EndedAt, o.Until), o.Until))
	}
	return all
}

// duplicatePushJobs finds the jobs of push runs that fail as the same commit's pull request run does.
func duplicatePushJobs(records []triage.Record) map[int64]bool {
	type failure struct {
		repo            int64
		sha, job, cause string
	}
	of := func(r *triage.Record) failure { return failure{r.RepoID, r.HeadSHA, r.Job, r.CauseKey} }
	pushed := map[failure][]int64{}
	for i := range records {
		if r := &records[i]; r.PR != 0 && r.Event == triage.Push {
			pushed[of(r)] = append(pushed[of(r)], r.JobID)
		}
	}
	duplicates := map[int64]bool{}
	for i := range records {
		r := &records[i]
		if jobs := pushed[of(r)]; r.Event.OfPull() && len(jobs) > 0 {
			duplicates[jobs[0]], pushed[of(r)] = true, jobs[1:]
		}
	}
	return duplicates
}

func (in *Incident) wasGreenBefore(r *triage.Record) bool {
	last := in.Last()
	sameAttempt := last.RunID == r.RunID && last.Attempt == r.Attempt
	return in.wentGreen() && !sameAttempt && !last.EndedAt.After(cmp.Or(r.StartedAt, r.FailedAt))
}

// First is its first failed job.
func (in *Incident) First() *triage.Record { return in.records[0] }

// Last is its latest failed job.
func (in *Incident) Last() *triage.Record { return in.records[len(in.records)-1] }

// Start is when its first job failed.
func (in *Incident) Start() time.Time { return in.First().FailedAt }

// TimeRed runs to its end or, while it is open, to the report's.
func (in *Incident) TimeRed() time.Duration { return in.redUntil.Sub(in.Start()) }

// Class is that of its latest verdict.
func (in *Incident) Class() rules.Class { return in.decidingJob().Class }

// Whose is the grade of its latest verdict.
func (in *Incident) Whose() triage.Whose { return cmp.Or(in.decidingJob().Whose, triage.Unclear) }

// decidingJob is the job whose verdict is the incident's: the latest, unless that is a later commit on a branch which only
// inherited the failure.
func (in *Incident) decidingJob() *triage.Record {
	if !in.OnPull() && in.Last().Class == rules.BaseAlreadyRed {
		return in.First()
	}
	return in.Last()
}

// FirstWhose is the grade of its first verdict.
func (in *Incident) FirstWhose() triage.Whose { return cmp.Or(in.First().FirstWhose, triage.Unclear) }

// Kind is that of its first job.
func (in *Incident) Kind() rules.Kind { return in.First().Kind }

// Outcome is that of its latest job.
func (in *Incident) Outcome() triage.Outcome { return cmp.Or(in.Last().Outcome, triage.StillOpen) }

// Judgement is that of its latest job.
func (in *Incident) Judgement() triage.Judgement { return cmp.Or(in.Last().Judgement, triage.Pending) }

// OnPull reports whether it belongs to a pull request.
func (in *Incident) OnPull() bool { return in.First().PR != 0 }

// IsPredicted reports whether its first verdict called it a good fit for an agent.
func (in *Incident) IsPredicted() bool { return in.Predicted == rules.GoodFit }

func (in *Incident) firstCalledCode() bool { return in.First().FirstClass == rules.Code }

func (in *Incident) isSettled() bool {
	return in.Judgement() == triage.Confirmed || in.Judgement() == triage.Refuted
}

// Origin is that of its first job. A job that has not been followed yet has none, and counts as a person's if it is on a pull
// request.
func (in *Incident) Origin() triage.Origin {
	if in.OnPull() {
		return cmp.Or(in.First().Origin, triage.FromPerson)
	}
	return triage.FromBranch
}

func (in *Incident) wentGreen() bool {
	o := in.Outcome()
	return o != triage.StillOpen && o != triage.MergedRed && o != triage.Abandoned
}

// AgentAttempts counts the heads that agents pushed while it was red.
func (in *Incident) AgentAttempts() int {
	most := 0
	for _, r := range in.records {
		most = max(most, r.AgentAttempts)
	}
	return most
}

// Feedback is the class that someone last gave it, or "".
func (in *Incident) Feedback() rules.Class {
	var latest rules.Class
	for _, r := range in.records {
		latest = cmp.Or(r.Feedback, latest)
	}
	return latest
}

// firstFailure is when the incident first failed a job within p, or zero.
func (in *Incident) firstFailure(p period) time.Time {
	for _, r := range in.records {
		if p.contains(r.FailedAt) {
			return r.FailedAt
		}
	}
	return time.Time{}
}

// URL leads to the incident's first failed job.
func (in *Incident) URL() string { return JobURL(in.Repo.Repo, in.First()) }

// JobURL leads to a failed job, or to a run that had none.
func JobURL(repo triage.Repo, r *triage.Record) string {
	if r.JobID < 0 {
		return fmt.Sprintf("%s/actions/runs/%d", repo.URL, r.RunID)
	}
	return fmt.Sprintf("%s/actions/runs/%d/job/%d", repo.URL, r.RunID, r.JobID)
}

// ID is what "whyred show" takes: the first failed job, or a run that had none.
func (in *Incident) ID() int64 { return ShownID(in.First().JobID) }

// ShownID is the id that users see for a job. A run with no jobs is stored as a job with the run's id negated.
func ShownID(jobID int64) int64 { return max(jobID, -jobID) }
