package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whyred/rules"
	"whyred/triage"
)

const (
	listLength = 10
	mendLength = 3
	// sharedCause is how many pull requests make a code failure the team's problem.
	sharedCause = 3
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

// A Group is incidents that have one thing to mend.
type Group struct {
	Repo string `json:"repo"`
	// Name is the cause, test, branch, runner group, weakening or check.
	Name  string      `json:"name"`
	Class rules.Class `json:"class"`
	Kind  rules.Kind  `json:"kind"`
	URL   string      `json:"url"`

	Incidents   Set     `json:"incidents"`
	IncidentIDs []int64 `json:"incident_ids"`
	Jobs        int     `json:"failed_jobs"`
	Pulls       int     `json:"prs"`
	// PullsBefore is nil where there is no period before, and for a spell.
	PullsBefore *int `json:"prs_before"`
	Ejections   int  `json:"merge_queue_ejections"`
	// Runner is set where several jobs failed, all on this one.
	Runner string `json:"runner,omitempty"`
	Spell  *Spell `json:"spell,omitempty"`
}

// A Spell is an unbroken time for which a workflow was red on a base branch.
type Spell struct {
	Workflow string    `json:"workflow"`
	From     time.Time `json:"from"`
	Length   Duration  `json:"red_seconds"`
	Open     bool      `json:"open"`
}

// A topic is what a group's incidents share. Nothing crosses repositories.
type topic struct {
	repo       int64
	name, more string
}

// A grouping says what an incident has in common with others, and names it.
type grouping struct {
	of    func(*Totals) Set
	topic func(*triage.Record) (name, more string)
	name  func(*triage.Record) string
}

func makeLists(now Totals, before *Totals) Lists {
	ofClass := func(class rules.Class) func(*Totals) Set {
		return func(t *Totals) Set { return t.ByClass[class] }
	}
	cause := func(r *triage.Record) (string, string) { return r.CauseKey, "" }
	summary := func(r *triage.Record) string { return cmp.Or(r.Summary, r.Job) }
	list := func(g grouping) List { return g.list(&now, before) }
	return Lists{
		Causes: list(grouping{func(t *Totals) Set {
			return t.Incidents.where(func(in *incident) bool { return in.onPull() && in.class() != rules.Unknown })
		}, cause, summary}),
		FlakyTests: list(grouping{
			ofClass(rules.Flaky),
			func(r *triage.Record) (string, string) { return cmp.Or(r.Test, r.CauseKey), "" },
			func(r *triage.Record) string { return cmp.Or(r.Test, triage.CheckName(r.Job)) },
		}),
		RedSpells: redSpells(&now),
		Secrets:   list(grouping{ofClass(rules.Secret), cause, summary}),
		Runners: list(grouping{
			ofClass(rules.Infra),
			func(r *triage.Record) (string, string) { return string(r.Kind), runnerGroup(r) },
			runnerGroup,
		}),
		Weakened: list(grouping{
			func(t *Totals) Set { return t.ByOutcome[triage.Weakened] },
			func(r *triage.Record) (string, string) { return r.Weakening, "" },
			func(r *triage.Record) string { return r.Weakening },
		}),
		Unknowns: list(grouping{
			ofClass(rules.Unknown),
			func(r *triage.Record) (string, string) { return r.Workflow, triage.CheckName(r.Job) },
			func(r *triage.Record) string { return r.Workflow + " / " + triage.CheckName(r.Job) },
		}),
	}
}

// runnerGroup is empty where the machine had no part in the failure, and for
// GitHub's own runners.
func runnerGroup(r *triage.Record) string {
	if r.RunnerGroup == "GitHub Actions" || r.Kind != rules.Runner && r.Kind != rules.Disk && r.Kind != rules.Memory {
		return ""
	}
	return r.RunnerGroup
}

func (g grouping) topicOf(in *incident) topic {
	name, more := g.topic(in.last())
	return topic{in.first().RepoID, name, more}
}

func (g grouping) list(now, before *Totals) List {
	list := rank(slices.Collect(maps.Values(split(g.of(now), g.topicOf))), now.period)
	previous := map[topic]Set{}
	for i := range list.Top {
		group := &list.Top[i]
		group.Name = g.name(group.Incidents.newest(1)[0].last())
		previous[g.topicOf(group.Incidents[0])] = nil
	}
	if before == nil {
		return list
	}
	for _, in := range g.of(before) {
		if s, wanted := previous[g.topicOf(in)]; wanted {
			previous[g.topicOf(in)] = append(s, in)
		}
	}
	for i, group := range list.Top {
		list.Top[i].PullsBefore = new(previous[g.topicOf(group.Incidents[0])].countPulls())
	}
	return list
}

func rank(parts []Set, p period) List {
	type scored struct {
		Set
		pulls, jobs int
		id          int64
	}
	scores := make([]scored, len(parts))
	for i, s := range parts {
		scores[i] = scored{s, s.countPulls(), s.countJobs(p), s[0].id()}
	}
	slices.SortFunc(scores, func(a, b scored) int {
		return cmp.Or(b.pulls-a.pulls, b.jobs-a.jobs, cmp.Compare(b.id, a.id))
	})
	list := List{Total: len(parts), Top: []Group{}}
	for _, s := range scores[:min(len(scores), listLength)] {
		list.Top = append(list.Top, newGroup(s.Set, p))
	}
	return list
}

func newGroup(s Set, p period) Group {
	latest := s[len(s)-1]
	g := Group{
		Repo: latest.repo.Name, Class: latest.class(), Kind: latest.kind(), URL: latest.url(),
		Incidents: s, Pulls: s.countPulls(),
	}
	for _, in := range s {
		g.IncidentIDs = append(g.IncidentIDs, in.id())
	}
	ejected, runners := map[int64]bool{}, map[string]bool{}
	for job := range s.jobs(p) {
		g.Jobs++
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

// redSpells joins the overlapping incidents of each workflow on a base branch,
// then adds to each spell the pull requests that inherited its failures.
func redSpells(t *Totals) List {
	inherited := t.ByClass[rules.BaseAlreadyRed].where((*incident).onPull)
	causeOf := func(in *incident) topic { return topic{repo: in.first().RepoID, name: in.first().CauseKey} }
	inheritedCauses := split(inherited, causeOf)

	type spell struct {
		Spell
		incidents Set
		end       time.Time
	}
	var spells []*spell
	byWorkflow, byCause := map[topic]*spell{}, map[topic]*spell{}
	for _, in := range t.Incidents {
		r := in.first()
		switch {
		case in.onPull() && in.class() == rules.BaseAlreadyRed:
			s := byCause[causeOf(in)]
			// A pull request may inherit only some of the base's failures.
			if open := byWorkflow[topic{r.RepoID, r.Workflow, in.repo.DefaultBranch}]; s == nil && open != nil && !open.end.Before(in.start()) {
				s = open
			}
			if s != nil {
				s.incidents = append(s.incidents, in)
			}
		case !in.onPull() && (r.Branch == in.repo.DefaultBranch || inheritedCauses[causeOf(in)] != nil):
			key := topic{r.RepoID, r.Workflow, r.Branch}
			s := byWorkflow[key]
			if s == nil || s.end.Before(in.start()) {
				s = &spell{Spell: Spell{Workflow: r.Workflow, From: in.start()}}
				spells, byWorkflow[key] = append(spells, s), s
			}
			s.incidents, s.end, byCause[causeOf(in)] = append(s.incidents, in), later(s.end, in.redUntil), s
			s.Length, s.Open = Duration(s.end.Sub(s.From)), s.Open || in.outcome() == triage.StillOpen
		}
	}

	parts, startedBy := make([]Set, len(spells)), map[*incident]*Spell{}
	for i, s := range spells {
		parts[i], startedBy[s.incidents[0]] = s.incidents, &s.Spell
	}
	list := rank(parts, t.period)
	for i := range list.Top {
		g := &list.Top[i]
		origin := g.Incidents[0]
		g.Name, g.Class, g.Kind, g.URL, g.Spell = origin.first().Branch, rules.BaseAlreadyRed, origin.kind(), origin.url(), startedBy[origin]
	}
	return list
}

// mendFirst picks, from what no single author can mend, the few that cost most.
func (l Lists) mendFirst() []Group {
	shared := slices.DeleteFunc(slices.Clone(l.Causes.Top), func(g Group) bool { return g.Class != rules.Code || g.Pulls < sharedCause })
	groups := append([]Group{}, slices.Concat(l.FlakyTests.Top, l.RedSpells.Top, l.Runners.Top, l.Secrets.Top, shared)...)
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(b.Pulls-a.Pulls, b.Jobs-a.Jobs) })
	return groups[:min(len(groups), mendLength)]
}
