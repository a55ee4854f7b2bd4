package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
	"whyred/triage"
)

// change compares a count with the period before. It is empty if there is none.
func (r Report) change(count func(*Totals) int) string {
	if r.Previous == nil {
		return ""
	}
	return signed(count(&r.Totals)-count(r.Previous), number)
}

// counted is a figure of this period, with its change.
func (r Report) counted(caption string, of func(*Totals) Set) line {
	return withChange(figure(of(&r.Totals), caption), r.change(func(t *Totals) int { return len(of(t)) }))
}

func (r Report) timeChange(of func(*Totals) Duration) string {
	if r.Previous == nil {
		return ""
	}
	const minute = 60e9
	return signed((of(&r.Totals)-of(r.Previous))/minute*minute, Duration.String)
}

func withChange(value span, change string) line {
	if change == "" {
		return line{value}
	}
	return say("{} {}", value, words("(%s)", change).toned("change"))
}

func (r Report) totalSections() []section {
	return []section{r.overview(), r.funnel(), r.outcomes(), r.classes(), r.timeLost(), r.kinds(), r.origins()}
}

func (r Report) overview() section {
	count := func(label string, value span, of func(*Totals) int) tile { return tile{label, value, r.change(of)} }
	lost := func(label string, of func(*Totals) Duration) tile {
		return tile{label, words("%s", of(&r.Totals)), r.timeChange(of)}
	}
	compared := "Changes are from the period before."
	if r.Previous == nil {
		compared = "Scans do not cover the period before, so no change is shown."
	}
	return section{"overview", "This period", []block{
		tiles{
			count("Incidents", figure(r.Incidents, "all of this period"), func(t *Totals) int { return len(t.Incidents) }),
			count("Failed jobs", words("%s", number(r.FailedJobs)).leadsTo(r.Incidents, "all of this period"), func(t *Totals) int { return t.FailedJobs }),
			lost("Runner time lost", func(t *Totals) Duration { return t.Lost.Runner }),
			lost("Waiting time", func(t *Totals) Duration { return t.Lost.Waiting }),
			count("Model tokens", words("%s", number(r.ModelTokens)), func(t *Totals) int { return t.ModelTokens }),
		},
		note(say("From here on, every author's work is counted. " + compared)),
	}}
}

func (r Report) funnel() section {
	chart := barChart{title: "From all incidents to confirmed simple fixes", table: table{columns: columns("Step", ">Incidents")}}
	for i, step := range []struct {
		label string
		of    func(*Totals) Set
	}{
		{"All incidents", func(t *Totals) Set { return t.Incidents }},
		{"First called code", func(t *Totals) Set { return t.FirstCalledCode }},
		{"Predicted a good fit", func(t *Totals) Set { return t.Tractable.Predicted }},
		{"Settled", func(t *Totals) Set { return t.Tractable.Settled }},
		{"Confirmed a simple fix", func(t *Totals) Set { return t.Tractable.Confirmed }},
	} {
		s := step.of(&r.Totals)
		chart.add(fmt.Sprint("step", i), newRow(s, say(step.label), r.counted(strings.ToLower(step.label), step.of)), float64(len(s)))
	}
	return section{"funnel", "What an agent could have taken", []block{chart}}
}

func (r Report) outcomes() section {
	chart := barChart{title: "Incidents by outcome", table: table{columns: columns("Outcome", ">Incidents")}}
	for _, o := range triage.Outcomes {
		if s := r.ByOutcome[o]; len(s) > 0 {
			count := r.counted("outcome "+string(o), func(t *Totals) Set { return t.ByOutcome[o] })
			chart.add(string(o), newRow(s, say(string(o)), count), float64(len(s)))
		}
	}
	return section{"outcomes", "How they ended", []block{chart}}
}

func (r Report) classes() section {
	chart := columnChart{title: "Incidents by class over time", table: table{columns: columns("Class", ">Incidents")}, buckets: r.Timeline}
	for _, class := range r.classesSeen() {
		count := r.counted("class "+string(class), func(t *Totals) Set { return t.ByClass[class] })
		chart.table.rows = append(chart.table.rows, newRow(r.ByClass[class], className(class), count))
	}
	return section{"classes", "Whose failures they were", []block{chart}}
}

func (r Report) classesSeen() []rules.Class {
	return slices.DeleteFunc(slices.Clone(rules.Classes), func(c rules.Class) bool {
		return len(r.ByClass[c]) == 0 && r.LostByClass[c].Runner == 0
	})
}

func className(c rules.Class) span { return words("%s", c).toned("class " + string(c)) }

func (r Report) timeLost() section {
	chart := barChart{title: "Time lost by class", table: table{columns: columns("Class", ">Waiting time", ">Runner time")}}
	for _, class := range r.classesSeen() {
		s, lost := r.ByClass[class], r.LostByClass[class]
		cell := func(of func(Loss) Duration) line {
			return withChange(words("%s", of(lost)).leadsTo(s, "class "+string(class)), r.timeChange(func(t *Totals) Duration { return of(t.LostByClass[class]) }))
		}
		chart.add(string(class), newRow(s, say(string(class)), cell(func(l Loss) Duration { return l.Waiting }), cell(func(l Loss) Duration { return l.Runner })),
			float64(lost.Waiting), float64(lost.Runner))
	}
	return section{"lost", "Time lost", []block{chart}}
}

func tallyColumns(first ...string) []column {
	return columns(append(first, ">Predicted", ">Confirmed", ">Refuted", ">Inconclusive", ">Open")...)
}

func (t Tally) cells(caption string) []phrase {
	if len(t.Predicted) == 0 {
		return []phrase{say("–"), line{}, line{}, line{}, line{}}
	}
	return []phrase{
		figure(t.Predicted, "predicted: "+caption), figure(t.Confirmed, "confirmed: "+caption), figure(t.Refuted, "refuted: "+caption),
		figure(t.Inconclusive, "inconclusive: "+caption), figure(t.Open, "open: "+caption),
	}
}

func (r Report) kinds() section {
	t := table{columns: tallyColumns("Kind", ">Incidents")}
	for _, kind := range slices.SortedFunc(maps.Keys(r.ByKind), func(a, b rules.Kind) int {
		return cmp.Or(len(r.TractableByKind[b].Predicted)-len(r.TractableByKind[a].Predicted), len(r.ByKind[b])-len(r.ByKind[a]), cmp.Compare(a, b))
	}) {
		caption := "kind " + string(kind)
		cells := []phrase{say(kindName(kind)), r.counted(caption, func(t *Totals) Set { return t.ByKind[kind] })}
		t.rows = append(t.rows, newRow(r.ByKind[kind], append(cells, r.TractableByKind[kind].cells(caption)...)...))
	}
	var tiers []line
	for _, tier := range rules.Tiers {
		tiers = append(tiers, say("{} {}", say(string(tier)), r.counted(string(tier), func(t *Totals) Set { return t.ByTractability[tier] })))
	}
	return section{"kinds", "By kind", []block{t, note(say("By the latest verdict: {}.", joined(tiers, ", ")))}}
}

// kindName adds the class to a kind that is not one of code, where "missing" alone says little.
func kindName(kind rules.Kind) string {
	for _, class := range []rules.Class{rules.Infra, rules.Secret, rules.Unknown} {
		if kind != rules.Other && slices.Contains(rules.Kinds[class], kind) {
			return fmt.Sprintf("%s: %s", class, kind)
		}
	}
	return string(kind)
}

func (r Report) origins() section {
	t := table{columns: tallyColumns("Origin", ">Incidents", ">Failed jobs")}
	for _, origin := range triage.Origins {
		if s, caption := r.ByOrigin[origin], originName(origin); len(s) > 0 {
			cells := []phrase{
				say(caption), r.counted(caption, func(t *Totals) Set { return t.ByOrigin[origin] }),
				words("%s", number(s.countJobs(r.period))).leadsTo(s, caption),
			}
			t.rows = append(t.rows, newRow(s, append(cells, r.TractableByOrigin[origin].cells(caption)...)...))
		}
	}
	return section{"origins", "By author", []block{t}}
}

func (r Report) listSections() []section {
	summary := func(g Group) line { return line{quote(g.Name).linked(g.URL)} }
	named := func(g Group) line { return line{name(g.Name).linked(g.URL)} }
	var sections []section
	var none []string
	for _, l := range []struct {
		title, column string
		list          List
		label         func(Group) line
	}{
		{"Top causes", "Cause", r.Causes, func(g Group) line { return say("{}: {}", className(g.Class), summary(g)) }},
		{"Flaky tests", "Test", r.FlakyTests, named},
		{"Spells of red on the base", "Spell", r.RedSpells, func(g Group) line {
			return say("{} from {}, in {}", g.trouble(), say(r.date(g.Spell.From)), name(g.Spell.Workflow))
		}},
		{"Failing secrets", "Cause", r.Secrets, summary},
		{"Failing runners and services", "Trouble", r.Runners, Group.trouble},
		{"Weakened checks", "Change", r.Weakened, func(g Group) line {
			return line{quote(g.Name).linked(g.Incidents.newest(1)[0].placeURL())}
		}},
		{"Unknown causes", "Check", r.Unknowns, named},
	} {
		if l.list.Total == 0 {
			none = append(none, strings.ToLower(l.title))
			continue
		}
		t := table{columns: columns(l.column, ">PRs", ">Failed jobs")}
		for _, g := range l.list.Top {
			pulls := line{words("%s", number(g.Pulls)).leadsTo(g.Incidents, g.caption())}
			if g.PullsBefore != nil {
				pulls = withChange(pulls[0], signed(g.Pulls-*g.PullsBefore, number))
			}
			t.rows = append(t.rows, newRow(g.Incidents, say("{}{}", r.repoPrefix(g.Repo), l.label(g)), pulls, words("%s", number(g.Jobs)).leadsTo(g.Incidents, g.caption())))
		}
		s := section{strings.ToLower(strings.ReplaceAll(l.title, " ", "-")), l.title, []block{t}}
		if l.list.Total > len(t.rows) {
			s.blocks = append(s.blocks, note{words("The top %d of %s.", len(t.rows), number(l.list.Total))})
		}
		sections = append(sections, s)
	}
	if len(none) > 0 {
		sections = append(sections, section{id: "none", blocks: []block{note{words("None in this period: %s.", strings.Join(none, "; "))}}})
	}
	return sections
}

func incidentColumns() []column {
	return columns("Cause", "Where", "First red", "Class", "Prediction", "Outcome", ">Time red")
}

func (r Report) incidentRow(in *incident) []line {
	first := in.first()
	class := say("{} · {}", className(in.class()), say(string(in.kind())))
	if first.FirstClass != in.class() {
		class = say("{} {}", class, words("(first %s)", first.FirstClass).toned("change"))
	}
	prediction := say("–")
	if in.isPredicted() {
		prediction = say(string(in.judgement()))
	}
	return newRow(nil,
		say("{} {}", name(first.Job).linked(in.url()), quote(in.last().Summary)),
		say("{}{}", r.repoPrefix(in.repo.Name), in.where().linked(in.placeURL())),
		say(r.date(in.start())), class, prediction, say(string(in.outcome())), words("%s", Duration(in.timeRed())),
	).cells
}

func (in *incident) where() span {
	if in.onPull() {
		return words("PR %d", in.first().PR)
	}
	return name(in.first().Branch)
}

// placeURL leads to the incident's pull request, or else to its job.
func (in *incident) placeURL() string {
	if in.onPull() {
		return fmt.Sprintf("%s/pull/%d", in.repo.URL, in.first().PR)
	}
	return in.url()
}

// shownOf says that a list of incidents is cut short, and where the rest are.
func shownOf(shown, all int) string {
	if shown >= all {
		return english.Plural(all, "incident", "") + ", newest first."
	}
	return fmt.Sprintf("The newest %d of %s. The CSV format lists every incident of a period.", shown, english.Plural(all, "incident", ""))
}

func termsSection() section {
	var asOf []string
	for _, agent := range triage.HostedAgents {
		asOf = append(asOf, agent.Name+" "+agent.AsOf)
	}
	return section{"terms", "Terms", []block{glossary{
		{"Class", "Whose problem it is: the repository's content (code), a test that also passes on the same code (flaky), the world (infra), a credential (secret), or a failure that the base had too (base-already-red). The kind says what broke."},
		{"Predicted", "The first verdict, made without hindsight, called the failure a good fit for an agent: the log names the problem, and any engineer would fix it the same way. Other code needs review; the rest is not suitable."},
		{"Confirmed", "It had a simple fix: at most 30 lines in the files that the log named, or any amount of formatting, lockfile, snapshot or generated code, and nothing else."},
		{"Refuted", "It went green by a rerun, by weakening the check, or by a commit that touched none of those files."},
		{"Inconclusive", "The fix was larger, mixed with other work, lost in a force-push or came from the base, or the PR closed. Until then a prediction is open."},
		{"Settled", "Confirmed or refuted. The range beside it is the 95% Wilson interval of the share confirmed."},
		{"Outcome", "The check passed on the same commit (rerun-passed), after the author's change (fixed), after only taking in the base (base-updated) or after a test was skipped, a warning suppressed or the check loosened (weakened); or it never did (open, merged-red, abandoned)."},
		{"Waiting time", "How long PRs stayed red, by the clock, nights included. Overlapping incidents on one PR count once. Runner time is how long the failed jobs ran."},
		{"Reach", "The incidents that a hosted agent would have taken on, by the limits it documented (" + strings.Join(asOf, "; ") + "). One incident can meet several limits."},
	}}}
}
