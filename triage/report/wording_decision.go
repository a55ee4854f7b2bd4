package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/triage"
)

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
			pilots = append(pilots, fmt.Sprintf("on %s in %s", english.WordSeries(kinds, "and"), originName(origin)))
		}
	}
	if len(pilots) > 0 {
		sentences = append(sentences, "Pilot auto-fix "+english.WordSeries(pilots, "and")+".")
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
		saved := "At most " + english.Plural(int(math.Round(d.FixesAWeek)), "fix", "")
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
		return words("Too few; %d take about %s", pilotSettled, english.Plural(k.WeeksToSettle, "week", ""))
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
		what = english.WordSeries(kinds, "and")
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
	l := say("{} {}.", strong(fmt.Sprintf("Reach of the %s, from any author:", english.Plural(len(d.ReachOf), what+" incident", ""))), joined(agents, "; "))
	if lacking := d.LacksCopilotSetup; len(lacking) > 0 {
		l = say("{} Copilot has no {} in {}.", l, name("copilot-setup-steps.yml"), repoNames(lacking))
	}
	return paragraph(l)
}

func blockerName(b triage.Blocker) string {
	return cmp.Or(map[triage.Blocker]string{
		triage.NoPullRequest: "outside a PR", triage.ForkPull: "from forks", triage.UnsupportedRunner: "on macOS or ARM", triage.Over59Minutes: "over 59 minutes",
		triage.NotItsPullRequest: "in others' PRs", triage.HumanCommit: "on a person's commit", triage.FollowUp: "after a follow-up",
		triage.SwitchedOff: "where switched off", triage.BaseIsRed: "on a red base", triage.AttemptLimit: "past its attempts",
	}[b], string(b))
}
