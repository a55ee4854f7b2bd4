package report

import (
	"cmp"
	"slices"
	"time"

	"whyred/rules"
	"whyred/triage"
)

const (
	listLength      = 10
	mendFirstLength = 3
	// sharedCausePulls is how many pull requests make a code failure the team's problem.
	sharedCausePulls = 3
)

// Lists ranks what cost the period most.
type Lists struct {
	Causes     List `json:"top_causes"`
	FlakyTests List `json:"flaky_tests"`
	RedSpells  List `json:"red_spells"`
	Secrets    List `json:"secrets"`
	Runners    List `json:"runners"`
	Weakened   List `json:"weakened"`
	Unknowns   List `json:"unknowns"`
}

// A List is the top of a ranking by pull requests blocked, then by failed jobs.
type List struct {
	Total int     `json:"total"`
	Top   []Group `json:"top"`
}

// A Group is incidents that one fix would end.
type Group struct {
	Repo string `json:"repo"`
	// Name is the cause, test, branch, runner group, weakening or check.
	Name string `json:"name"`
	// Cause is the summary that most of its incidents have, and Check their check if they share one.
	Cause string      `json:"cause"`
	Check string      `json:"check,omitempty"`
	Class rules.Class `json:"class"`
	Kind  rules.Kind  `json:"kind"`
	URL   string      `json:"url"`

	Incidents   Set     `json:"incidents"`
	IncidentIDs []int64 `json:"incident_ids"`
	Jobs        int     `json:"failed_jobs"`
	Pulls       int     `json:"prs"`
	// PullsBefore is nil where there is no period before, and for a spell.
	PullsBefore *int      `json:"prs_before"`
	Ejections   int       `json:"merge_queue_ejections"`
	LastFailed  time.Time `json:"last_failed_at"`
	// Runner is set where several jobs failed, all on this one.
	Runner string `json:"runner,omitempty"`
	Spell  *Spell `json:"spell,omitempty"`
	// File and Owners are those of a flaky test. A ledger does not hold them, so Build leaves them to its caller.
	File   string   `json:"file,omitempty"`
	Owners []string `json:"owners,omitzero"`
}

// A groupKey is what the incidents of a group share. It includes the repository, so no group spans two.
type groupKey struct {
	repo         int64
	name, detail string
}

// A grouping sorts a period's incidents by what they have in common, and names each group.
type grouping struct {
	parts func(*Totals) map[groupKey]Set
	name  func(groupKey, *triage.Record) string
}

// groupBy groups some incidents by a key of their latest job.
func groupBy(of func(*Totals) Set, key func(*triage.Record) (name, detail string), name func(*triage.Record) string) grouping {
	return grouping{
		func(t *Totals) map[groupKey]Set {
			return split(of(t), func(in *Incident) groupKey {
				name, detail := key(in.Last())
				return groupKey{in.Last().RepoID, name, detail}
			})
		},
		func(_ groupKey, r *triage.Record) string { return name(r) },
	}
}

func makeLists(now, before *Totals, flaky flakyTests) Lists {
	ofClass := func(class rules.Class) func(*Totals) Set {
		return func(t *Totals) Set { return t.ByClass[class] }
	}
	onPulls := func(t *Totals) Set {
		return t.Incidents.where(func(in *Incident) bool { return in.OnPull() && in.Class() != rules.Unknown })
	}
	weakened := func(t *Totals) Set { return t.ByOutcome[triage.Weakened] }
	byName := func(of func(*Totals) Set, name func(*triage.Record) string) grouping {
		return groupBy(of, func(r *triage.Record) (string, string) { return name(r), "" }, name)
	}
	cause := func(r *triage.Record) (string, string) { return r.CauseKey, "" }
	lists := Lists{
		Causes:     groupBy(onPulls, cause, summaryOf).list(now, before),
		FlakyTests: flaky.grouping().list(now, before),
		Secrets:    groupBy(ofClass(rules.Secret), cause, summaryOf).list(now, before),
		Runners:    groupBy(ofClass(rules.Infra), infraKey, runnerGroup).list(now, before),
		Weakened:   byName(weakened, func(r *triage.Record) string { return r.Weakening }).list(now, before),
		Unknowns:   byName(ofClass(rules.Unknown), checkOf).list(now, before),
	}
	for i := range lists.FlakyTests.Top {
		lists.FlakyTests.Top[i].Class = rules.Flaky // its latest failure may not have been known for a flake
	}
	return lists
}

func summaryOf(r *triage.Record) string { return cmp.Or(r.Summary, r.Job) }

func checkOf(r *triage.Record) string { return r.Workflow + " / " + triage.CheckName(r.Job) }

// infraKey keeps timeouts apart by check: each has a limit and a cause of its own.
func infraKey(r *triage.Record) (kind, where string) {
	if r.Kind == rules.Timeout {
		return string(r.Kind), checkOf(r)
	}
	return string(r.Kind), runnerGroup(r)
}

// runnerGroup is empty where the machine had no part in the failure, and for
// GitHub's own runners.
func runnerGroup(r *triage.Record) string {
	if r.RunnerGroup == "GitHub Actions" || r.Kind != rules.Runner && r.Kind != rules.Disk && r.Kind != rules.Memory {
		return ""
	}
	return r.RunnerGroup
}

func (g grouping) list(now, before *Totals) List {
	parts := g.parts(now)
	var previous map[groupKey]Set
	if before != nil {
		previous = g.parts(before)
	}
	list := List{Total: len(parts), Top: []Group{}}
	for _, key := range costliest(parts, now.period) {
		group := newGroup(parts[key], now.period)
		group.Name = g.name(key, parts[key].Newest(1)[0].Last())
		if before != nil {
			group.PullsBefore = new(previous[key].countPulls())
		}
		list.Top = append(list.Top, group)
	}
	return list
}

// costliest returns as much of a ranking as a list shows.
func costliest(parts map[groupKey]Set, p period) []groupKey {
	return ranked(parts, p)[:min(len(parts), listLength)]
}

// ranked orders groups by pull requests blocked, then by failed jobs.
func ranked(parts map[groupKey]Set, p period) []groupKey {
	type scored struct {
		groupKey
		pulls, jobs int
		id          int64
	}
	scores := make([]scored, 0, len(parts))
	for key, s := range parts {
		scores = append(scores, scored{key, s.countPulls(), s.countJobs(p), s[0].ID()})
	}
	slices.SortFunc(scores, func(a, b scored) int {
		return cmp.Or(b.pulls-a.pulls, b.jobs-a.jobs, cmp.Compare(b.id, a.id), cmp.Compare(a.name, b.name))
	})
	var top []groupKey
	for _, s := range scores {
		top = append(top, s.groupKey)
	}
	return top
}

func newGroup(s Set, p period) Group {
	latest := s[len(s)-1]
	g := Group{
		Repo: latest.Repo.Name, Class: latest.Class(), Kind: latest.Kind(), URL: latest.URL(),
		Incidents: s, Pulls: s.countPulls(),
		Cause: summaryOf(largestFirst(split(s, func(in *Incident) string { return in.Last().Summary }))[0][0].Last()),
	}
	if checks := split(s, func(in *Incident) string { return triage.CheckName(in.First().Job) }); len(checks) == 1 {
		g.Check = triage.CheckName(latest.First().Job)
	}
	for _, in := range s {
		g.IncidentIDs = append(g.IncidentIDs, in.ID())
	}
	ejected, runners := map[int64]bool{}, map[string]bool{}
	for job := range s.jobs(p) {
		g.Jobs++
		g.LastFailed = triage.Later(g.LastFailed, job.FailedAt.UTC())
		g.Runner, runners[job.Runner] = job.Runner, true
		if job.Event == triage.MergeGroup {
			ejected[job.RunID] = true
		}
	}
	if g.Jobs < 2 || len(runners) > 1 {
		g.Runner = ""
	}
	g.Ejections = len(ejected)
	return g
}

// mendFirst picks, from what no single author can fix, the few that cost most.
func (l Lists) mendFirst() []Group {
	shared := slices.DeleteFunc(slices.Clone(l.Causes.Top), func(g Group) bool { return !l.isShared(g) })
	groups := slices.Concat(l.FlakyTests.Top, l.Runners.Top, l.Secrets.Top, l.RedSpells.Top, shared)
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(b.Pulls-a.Pulls, b.costInJobs()-a.costInJobs())
	})
	picked := []Group{}
	for _, g := range groups {
		if len(picked) < mendFirstLength && !slices.ContainsFunc(picked, g.overlaps) {
			picked = append(picked, g)
		}
	}
	return picked
}

// isShared reports whether a cause on pull requests is the team's to fix, and is in no other list. An inherited failure may
// have no spell: its base is another pull request, or failed before the first scan.
func (l Lists) isShared(cause Group) bool {
	if cause.Class == rules.BaseAlreadyRed {
		return !slices.ContainsFunc(l.RedSpells.Top, func(spell Group) bool { return cause.inCommon(spell) > 0 })
	}
	return cause.Class == rules.Code && cause.Pulls >= sharedCausePulls
}

// costInJobs is the failed jobs, or 0 for a spell that is over and blocked no pull request.
func (g Group) costInJobs() int {
	if g.Spell != nil && !g.Spell.Open && g.Pulls == 0 {
		return 0
	}
	return g.Jobs
}

// overlaps reports whether fixing another group would fix most of this one too.
func (g Group) overlaps(other Group) bool {
	if g.Spell != nil && other.Spell != nil && g.Repo == other.Repo && g.Cause == other.Cause {
		return true
	}
	return 2*g.inCommon(other) > len(g.Incidents)
}

// inCommon counts the incidents that are in both groups.
func (g Group) inCommon(other Group) int {
	theirs := map[*Incident]bool{}
	for _, in := range other.Incidents {
		theirs[in] = true
	}
	return len(g.Incidents.where(func(in *Incident) bool { return theirs[in] }))
}
