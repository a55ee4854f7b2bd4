package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"whyred/rules"
	"whyred/triage"
)

func firstScreen(r Report) document {
	doc := document{title: r.title(), sections: []section{r.decisionSection()}}
	if len(r.Incidents) > 0 {
		doc.sections = append(doc.sections, r.mendSection())
	}
	doc.sections = append(doc.sections, r.trustSection())
	return doc
}

func compose(r Report) document {
	doc := firstScreen(r)
	doc.incidents, doc.columns, doc.row = r.Incidents, incidentColumns(), r.incidentRow
	if len(r.Incidents) > 0 {
		doc.sections = slices.Concat(doc.sections, r.totalSections(), r.listSections())
	}
	doc.sections = append(doc.sections, termsSection())
	return doc
}

func (r Report) title() line {
	subject := words("%d repositories", len(r.Repos))
	if len(r.Repos) == 1 {
		subject = quote(r.Repos[0])
	}
	return say("{} · {}", subject, words("%s to %s", r.length(), r.Until.Format("2 Jan 2006")))
}

// length names the period: "week", "30 days".
func (r Report) length() string {
	switch length := r.Until.Sub(r.Since).Round(time.Minute); {
	case length.Round(day) == week:
		return "week"
	case length >= 2*day:
		return plural(int(length.Round(day)/day), "day")
	default:
		return Duration(length).String()
	}
}

func originName(o triage.Origin) string {
	return map[triage.Origin]string{
		triage.FromPerson: "people's PRs", triage.FromAgent: "agents' PRs", triage.FromDependencyBot: "dependency bots' PRs",
		triage.FromFork: "forks' PRs", triage.FromBranch: "pushes and schedules",
	}[o]
}

func (r Report) decisionSection() section {
	d := r.Decision
	s := section{id: "decision", blocks: []block{headline(say(d.headline()))}}
	add := func(b ...block) { s.blocks = append(s.blocks, b...) }
	if stakes := d.stakes(); stakes != "" {
		add(paragraph(say(stakes)))
	}
	if len(r.Incidents) == 0 {
		add(paragraph(say("No failed job is on record for this period.")))
	}
	if t := d.table(); len(t.rows) > 0 {
		scanned := fmt.Sprintf("Last %d weeks", decisionWeeks)
		if days := int(math.Round(d.Weeks * 7)); days < decisionWeeks*7 {
			scanned += fmt.Sprintf(" (at most %d days of them scanned)", days)
		}
		add(
			note(line{words("%s, %s. An incident is one cause on one PR or branch, from first red to green.", scanned, originName(d.Origin))}),
			t,
			note(line{words(`A pilot needs %d settled and a lower bound of %.0f%%. "Simple fix" is what a person did, not proof that an agent can.`, pilotSettled, 100*pilotLowerBound)}),
		)
	}
	if len(d.AgentAttempts.Tried) > 0 || len(d.Kinds) > 0 {
		add(d.AgentAttempts.sentence())
	}
	if len(d.ReachOf) > 0 {
		add(d.reachSentence())
	}
	return s
}

func (d Decision) headline() string {
	var sentences, pilots []string
	for _, origin := range triage.Origins {
		var kinds []string
		for _, k := range d.advised(Pilot) {
			if k.Origin == origin {
				kinds = append(kinds, string(k.Kind))
			}
		}
		if len(kinds) > 0 {
			pilots = append(pilots, fmt.Sprintf("on %s in %s", series(kinds), originName(origin)))
		}
	}
	if len(pilots) > 0 {
		sentences = append(sentences, "Pilot auto-fix "+series(pilots)+".")
	}
	if len(d.advised(UseFormatter)) > 0 {
		sentences = append(sentences, "Use a formatter, not an agent, for format.")
	}
	switch {
	case len(sentences) > 0:
		return strings.Join(sentences, " ") + " Leave the rest off."
	case len(d.advised(LeaveOff)) > 0:
		return "Leave auto-fix off: no kind of failure had a simple fix reliably enough."
	default:
		return "Too little data to recommend auto-fix."
	}
}

// stakes says what the advice is worth, or what it lacks.
func (d Decision) stakes() string {
	var sentences []string
	flaky := "Flaky tests keep PRs red for %s a week."
	switch {
	case len(d.advised(Pilot)) > 0:
		saved := "At most " + plural(int(math.Round(d.FixesAWeek)), "fix")
		if d.SavedAWeek > 0 {
			saved += fmt.Sprintf(" and %s of red PRs", d.SavedAWeek)
		}
		sentences = append(sentences, saved+" saved a week.")
		if d.FlakyAWeek > d.SavedAWeek {
			flaky = "Flaky tests cost more: %s."
		}
	case len(d.Kinds) == 0:
		sentences = append(sentences, fmt.Sprintf("No failure of the last %d weeks looked like a good fit for an agent.", decisionWeeks))
	case len(d.advised(TooFew)) == len(d.Kinds):
		best := slices.MaxFunc(d.Kinds, func(a, b KindDecision) int { return len(a.Settled) - len(b.Settled) })
		sentences = append(sentences, fmt.Sprintf("The nearest, %s in %s, has %d of the %d settled predictions needed.",
			best.Kind, originName(best.Origin), len(best.Settled), pilotSettled))
	}
	if d.FlakyAWeek > 0 {
		sentences = append(sentences, fmt.Sprintf(flaky, d.FlakyAWeek))
	}
	return strings.Join(sentences, " ")
}

// table has a row for each kind of the main origin, and for any other with enough data.
func (d Decision) table() table {
	t := table{columns: columns("Kind", ">Incidents", ">Simple fix / settled (95%)", ">Median red", "Decision")}
	for _, k := range d.Kinds {
		label := string(k.Kind)
		if k.Origin != d.Origin {
			if k.Advice == TooFew {
				continue
			}
			label += ", in " + originName(k.Origin)
		}
		caption := fmt.Sprintf("%s in %s, last %d weeks", k.Kind, originName(k.Origin), decisionWeeks)
		t.rows = append(t.rows, newRow(k.Predicted, say(label), figure(k.Predicted, caption), k.score(caption), median(k.MedianRed), k.advice()))
	}
	if s := d.Unpredicted; len(s) > 0 {
		caption := fmt.Sprintf("code failures not predicted to be a good fit, in %s, last %d weeks", originName(d.Origin), decisionWeeks)
		t.rows = append(t.rows, newRow(s, say("other code"), figure(s, caption), say("not predicted"), median(s.medianRed()), say("Off")))
	}
	return t
}

func median(d Duration) span {
	if d == 0 {
		return words("–")
	}
	return words("%s", d)
}

// score is "38/44 (73–94%)".
func (t Tally) score(caption string) line {
	if t.Interval == nil {
		return say("none settled")
	}
	low := math.Round(100 * t.Interval.Low)
	if t.Interval.Low < pilotLowerBound {
		low = min(low, 100*pilotLowerBound-1) // a near miss must not read as the bar itself
	}
	return say("{}{}/{} {}", span{gauge: &t}, figure(t.Confirmed, "confirmed: "+caption), figure(t.Settled, "settled: "+caption),
		words("(%.0f–%.0f%%)", low, 100*t.Interval.High))
}

func (k KindDecision) advice() phrase {
	switch {
	case k.Advice == Pilot:
		return strong("Pilot").toned("pilot")
	case k.Advice == UseFormatter && k.Mend != "":
		return say("Run {} in a hook", name(k.Mend))
	case k.Advice == UseFormatter:
		return say("Run the formatter in a hook")
	case k.Advice == LeaveOff:
		return say("Off")
	case k.WeeksToSettle > 0:
		return words("Too few; %d take about %s", pilotSettled, plural(k.WeeksToSettle, "week"))
	default:
		return say("Too few")
	}
}

func (a AgentAttempts) sentence() paragraph {
	l := line{strong("Agents' own attempts:")}
	if len(a.Tried) == 0 {
		return paragraph(say("{} none seen.", l))
	}
	l = say("{} {} of {} went green", l, figure(a.Green, "turned green by an agent"), figure(a.Tried, "attempted by an agent"))
	if len(a.Weakened) > 0 {
		l = say("{}, {} by {}", l, figure(a.Weakened, "turned green by an agent that weakened the check"),
			words("weakening a check").linked(a.Weakened.newest(1)[0].placeURL()))
	}
	return paragraph(say("{}.", l))
}

func (d Decision) reachSentence() paragraph {
	what := "good-fit"
	if len(d.advised(Pilot)) > 0 {
		var kinds []string
		for kind := range split(d.ReachOf, (*incident).kind) {
			kinds = append(kinds, string(kind))
		}
		slices.Sort(kinds)
		what = series(kinds)
	}
	var agents []line
	for _, r := range d.Reach {
		l := say("{} {}", span{text: r.Agent}, figure(r.Reachable, "within reach of "+r.Agent))
		var reasons []line
		for _, b := range slices.SortedFunc(maps.Keys(r.Blocked), func(a, b triage.Blocker) int {
			return cmp.Or(len(r.Blocked[b])-len(r.Blocked[a]), cmp.Compare(a, b))
		}) {
			reasons = append(reasons, say("{} {}", figure(r.Blocked[b], r.Agent+" would decline: "+blockerName(b)), span{text: blockerName(b)}))
		}
		if len(reasons) > 0 {
			l = say("{} (misses {})", l, joined(reasons, ", "))
		}
		agents = append(agents, l)
	}
	l := say("{} {}.", strong(fmt.Sprintf("Reach of the %s, from any author:", plural(len(d.ReachOf), what+" incident"))), joined(agents, "; "))
	if lacking := d.LacksCopilotSetup; len(lacking) > 0 {
		l = say("{} Copilot has no {} in {}.", l, name("copilot-setup-steps.yml"), repoNames(lacking))
	}
	return paragraph(l)
}

func repoNames(repos []string) span {
	if len(repos) > mendLength {
		return words("%d repositories", len(repos))
	}
	return quote(series(repos))
}

func blockerName(b triage.Blocker) string {
	return cmp.Or(map[triage.Blocker]string{
		triage.NoPullRequest: "outside a PR", triage.ForkPull: "from forks", triage.UnsupportedRunner: "on macOS or ARM", triage.Over59Minutes: "over 59 minutes",
		triage.NotItsPullRequest: "in others' PRs", triage.HumanCommit: "on a person's commit", triage.FollowUp: "after a follow-up",
		triage.SwitchedOff: "where switched off", triage.BaseIsRed: "on a red base", triage.AttemptLimit: "past its attempts",
	}[b], string(b))
}

func (r Report) mendSection() section {
	s := section{id: "mend", title: "Mend first, this period"}
	var items ranking
	for _, g := range r.MendFirst {
		items = append(items, say("{}{}: {}.", r.repoPrefix(g.Repo), g.trouble(), g.cost()))
	}
	if len(items) == 0 {
		s.blocks = []block{paragraph(say("Nothing shared: no flaky test, red base, failing runner or secret in this period."))}
	} else {
		s.blocks = []block{items}
	}
	return s
}

func (r Report) repoPrefix(repo string) line {
	if len(r.Repos) < 2 {
		return nil
	}
	return say("{} · ", quote(repo))
}

// trouble names what a group has in common, and links to a job that shows it.
func (g Group) trouble() line {
	switch {
	case g.Spell != nil && g.Spell.Open:
		return say("{} has been red for {}", name(g.Name).linked(g.URL), words("%s", g.Spell.Length))
	case g.Spell != nil:
		return say("{} was red for {}", name(g.Name).linked(g.URL), words("%s", g.Spell.Length))
	case g.Class == rules.Flaky:
		return say("{} is flaky", name(g.Name).linked(g.URL))
	case g.Class == rules.Infra && g.Name != "":
		return say("Runner group {} {}", name(g.Name), words("%s", infraTrouble(g.Kind)).linked(g.URL))
	case g.Class == rules.Infra:
		return say("Jobs {}", words("%s", infraTrouble(g.Kind)).linked(g.URL))
	default:
		return line{quote(strings.TrimSuffix(g.Name, ".")).linked(g.URL)}
	}
}

func infraTrouble(kind rules.Kind) string {
	return cmp.Or(map[rules.Kind]string{
		rules.Runner: "lost a runner", rules.Disk: "ran out of disk", rules.Memory: "ran out of memory", rules.Network: "failed on the network",
		rules.RateLimit: "hit a rate limit", rules.Service: "met a failing service", rules.Billing: "were stopped by billing", rules.Timeout: "timed out",
	}[kind], "failed on infrastructure")
}

func (g Group) cost() line {
	var parts []line
	if g.Pulls > 0 {
		l := say("{} blocked", words("%s", plural(g.Pulls, "PR")).leadsTo(g.Incidents, g.caption()))
		if g.PullsBefore != nil && *g.PullsBefore != g.Pulls {
			l = say("{} ({})", l, words("%s", signed(g.Pulls-*g.PullsBefore, number)))
		}
		parts = append(parts, l)
	}
	parts = append(parts, line{words("%s", plural(g.Jobs, "failed job")).leadsTo(g.Incidents, g.caption())})
	if g.Ejections > 0 {
		parts = append(parts, say(plural(g.Ejections, "merge-queue ejection")))
	}
	if g.Class == rules.Infra && g.Runner != "" {
		parts = append(parts, say("all on runner {}", name(g.Runner)))
	}
	return joined(parts, ", ")
}

func (g Group) caption() string { return clip(cmp.Or(g.Name, string(g.Kind))) }

func (r Report) trustSection() section {
	s := section{id: "trust", title: "How far to trust this"}
	add := func(l line) { s.blocks = append(s.blocks, paragraph(l)) }
	add(say(r.coverage()))
	if t := r.Trust; len(t.Unscanned) > 0 {
		add(say("Not yet scanned to the end: {}. Run {}.", repoNames(t.Unscanned), name("whyred scan")))
	} else if from := earlier(r.Since, r.Until.Add(-decisionWeeks*week)); t.ScannedFrom.After(from.Add(clockSkew)) {
		add(say("Scans reach back only to {}. {} fills in the rest.", words("%s", r.date(t.ScannedFrom)),
			name(fmt.Sprintf("whyred scan --since %dd", r.Until.Sub(from).Round(day)/day))))
	}
	if len(r.Incidents) == 0 {
		return s
	}
	add(r.OwnRecord.sentence())
	var apart []line
	for _, origin := range triage.Origins {
		if part := r.ByOrigin[origin]; origin != r.Decision.Origin && len(part) > 0 {
			apart = append(apart, say("{} ({})", say(originName(origin)), words("%s", plural(len(part), "incident")).leadsTo(part, originName(origin))))
		}
	}
	if len(apart) > 0 {
		add(say("Counted apart: {}.", joined(apart, ", ")))
	}
	return s
}

func (r Report) coverage() string {
	t := r.Trust
	var sentences []string
	if failed := r.FailedJobs + t.JobsWaiting; failed > 0 {
		sentences = append(sentences, fmt.Sprintf("Read %s of %s.", number(t.JobsRead), plural(failed, "failed job")))
	}
	if t.JobsWaiting > 0 {
		sentences = append(sentences, fmt.Sprintf("Awaiting a verdict: %s.", number(t.JobsWaiting)))
	}
	switch age := r.Until.Sub(t.LastScan); {
	case t.LastScan.IsZero():
		sentences = append(sentences, "No scan has finished.")
	case age < time.Minute:
		sentences = append(sentences, "The last scan is current.")
	default:
		sentences = append(sentences, fmt.Sprintf("Last scan %s before this report.", Duration(age)))
	}
	return strings.Join(sentences, " ")
}

func (o OwnRecord) sentence() line {
	if len(o.Confirmed)+len(o.Overturned) == 0 {
		return say("{} hindsight has not tested a verdict yet.", strong("Own record:"))
	}
	l := say("{} of whyred's first verdicts, hindsight confirmed {} and overturned {}", strong("Own record:"),
		figure(o.Confirmed, "first verdict confirmed"), figure(o.Overturned, "first verdict overturned"))
	if len(o.ByFeedback) > 0 {
		l = say("{} ({} on feedback)", l, figure(o.ByFeedback, "first verdict overturned by feedback"))
	}
	if len(o.Excuses) > 0 {
		l = say(`{}. "Not yours" was wrong in {} of {} tested`, l,
			figure(o.WrongExcuses, `first called "not yours", wrongly`), figure(o.Excuses, `first called "not yours", and since tested`))
	}
	return say("{}.", l)
}

func (r Report) date(t time.Time) string { return t.In(r.Until.Location()).Format("2 Jan") }
