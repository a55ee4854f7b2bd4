package report

import (
	"cmp"
	"fmt"
	"time"

	"whyred/rules"
	"whyred/triage"
)

// An incident is one cause on one pull request or branch, from first red to green.
type incident struct {
	repo    *triage.RepoStatus
	records []*triage.Record // oldest first
	// place numbers its pull request or branch, which keeps maps by place small.
	place int
	// predicted is the tier of its first verdict, and tier that of its latest.
	predicted, tier rules.Tractability
	// redUntil is when it ended or, while it is open, when the report does.
	redUntil time.Time
}

// A place is a pull request or, failing that, a branch.
type place struct {
	repo   int64
	pr     int
	branch string
}

func placeOf(r *triage.Record) place {
	if r.PR != 0 {
		return place{repo: r.RepoID, pr: r.PR}
	}
	return place{repo: r.RepoID, branch: r.Branch}
}

func groupIncidents(l triage.Ledger, o Options) Set {
	repos := map[int64]*triage.RepoStatus{}
	for i := range l.Repos {
		repos[l.Repos[i].ID] = &l.Repos[i]
	}
	type key struct {
		place int
		cause string
	}
	var all Set
	places, latest := map[place]int{}, map[key]*incident{}
	twins := pushTwins(l.Records)
	for i := range l.Records {
		r := &l.Records[i]
		if twins[r.JobID] || !r.FailedAt.Before(o.current().to) {
			continue
		}
		if places[placeOf(r)] == 0 {
			places[placeOf(r)] = len(places) + 1
		}
		k := key{places[placeOf(r)], r.CauseKey}
		in := latest[k]
		if in == nil || in.wasGreenBefore(r) {
			if repos[r.RepoID] == nil {
				repos[r.RepoID] = &triage.RepoStatus{}
			}
			in = &incident{repo: repos[r.RepoID], place: k.place, predicted: o.Profile.Tier(r.FirstClass, r.Kind, r.Tractability)}
			latest[k] = in
			all = append(all, in)
		}
		in.records = append(in.records, r)
		in.tier = o.Profile.Tier(r.Class, r.Kind, r.Tractability)
		in.redUntil = later(r.FailedAt, earlier(cmp.Or(r.EndedAt, o.Until), o.Until))
	}
	return all
}

// pushTwins finds the jobs of push runs whose failure the same commit's pull
// request run has too.
func pushTwins(records []triage.Record) map[int64]bool {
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
	twins := map[int64]bool{}
	for i := range records {
		r := &records[i]
		if jobs := pushed[of(r)]; r.Event.OfPull() && len(jobs) > 0 {
			twins[jobs[0]], pushed[of(r)] = true, jobs[1:]
		}
	}
	return twins
}

func (in *incident) wasGreenBefore(r *triage.Record) bool {
	last := in.last()
	sameAttempt := last.RunID == r.RunID && last.Attempt == r.Attempt
	return in.wentGreen() && !sameAttempt && !last.EndedAt.After(cmp.Or(r.StartedAt, r.FailedAt))
}

func (in *incident) first() *triage.Record { return in.records[0] }
func (in *incident) last() *triage.Record  { return in.records[len(in.records)-1] }

func (in *incident) start() time.Time        { return in.first().FailedAt }
func (in *incident) timeRed() time.Duration  { return in.redUntil.Sub(in.start()) }
func (in *incident) class() rules.Class      { return in.last().Class }
func (in *incident) kind() rules.Kind        { return in.first().Kind }
func (in *incident) outcome() triage.Outcome { return cmp.Or(in.last().Outcome, triage.StillOpen) }
func (in *incident) onPull() bool            { return in.first().PR != 0 }
func (in *incident) isPredicted() bool       { return in.predicted == rules.GoodFit }
func (in *incident) firstCalledCode() bool   { return in.first().FirstClass == rules.Code }
func (in *incident) judgement() triage.Judgement {
	return cmp.Or(in.last().Judgement, triage.Pending)
}

// origin falls back on the place for a failure that has not been followed yet.
func (in *incident) origin() triage.Origin {
	if in.onPull() {
		return cmp.Or(in.first().Origin, triage.FromPerson)
	}
	return triage.FromBranch
}

func (in *incident) wentGreen() bool {
	o := in.outcome()
	return o != triage.StillOpen && o != triage.MergedRed && o != triage.Abandoned
}

func (in *incident) agentAttempts() int {
	most := 0
	for _, r := range in.records {
		most = max(most, r.AgentAttempts)
	}
	return most
}

func (in *incident) feedback() rules.Class {
	var latest rules.Class
	for _, r := range in.records {
		latest = cmp.Or(r.Feedback, latest)
	}
	return latest
}

// firstFailure is when the incident first failed a job within p, or zero.
func (in *incident) firstFailure(p period) time.Time {
	for _, r := range in.records {
		if p.holds(r.FailedAt) {
			return r.FailedAt
		}
	}
	return time.Time{}
}

// url leads to the incident's first failed job.
func (in *incident) url() string {
	r := in.first()
	if r.JobID < 0 {
		return fmt.Sprintf("%s/actions/runs/%d", in.repo.URL, r.RunID)
	}
	return fmt.Sprintf("%s/actions/runs/%d/job/%d", in.repo.URL, r.RunID, r.JobID)
}

// id is what "whyred show" takes: the first failed job, or a run that had none.
func (in *incident) id() int64 { return max(in.first().JobID, -in.first().JobID) }
