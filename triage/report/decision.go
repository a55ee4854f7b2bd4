package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"whyred/rules"
	"whyred/triage"
)

// The bar that a kind must clear for a pilot.
const (
	decisionWeeks   = 4
	pilotSettled    = 20
	pilotLowerBound = 0.70
)

// Advice is what to do about one kind of failure.
type Advice string

// The kinds of advice.
const (
	Pilot Advice = "pilot"
	// UseFormatter is Pilot for a kind that needs no agent.
	UseFormatter Advice = "formatter"
	LeaveOff     Advice = "off"
	TooFew       Advice = "too-few"
)

// A Decision says where to pilot auto-fix, from the last four weeks.
type Decision struct {
	// Weeks is how many of the four have been scanned, at least one.
	Weeks float64 `json:"weeks"`
	// Origin is whom the first screen is about: people, unless nothing of theirs failed.
	Origin triage.Origin `json:"origin"`
	// Kinds has an entry for each origin and kind with a prediction.
	Kinds []KindDecision `json:"kinds"`
	// Unpredicted holds the rest of Origin's code incidents.
	Unpredicted Set `json:"unpredicted"`
	// FixesAWeek and SavedAWeek are the most that the pilots could save.
	FixesAWeek float64  `json:"fixes_a_week"`
	SavedAWeek Duration `json:"saved_seconds_a_week"`
	FlakyAWeek Duration `json:"flaky_seconds_a_week"`

	AgentAttempts AgentAttempts `json:"agent_attempts"`
	// ReachOf holds the predictions of the piloted kinds, or all if there is no pilot.
	ReachOf           Set      `json:"reach_of"`
	Reach             []Reach  `json:"reach"`
	LacksCopilotSetup []string `json:"lacks_copilot_setup,omitempty"`
}

// A KindDecision is the advice for one kind of failure in one origin's work.
type KindDecision struct {
	Origin triage.Origin `json:"origin"`
	Kind   rules.Kind    `json:"kind"`
	Advice Advice        `json:"advice"`
	Tally
	MedianRed Duration `json:"median_red_seconds"`
	// WeeksToSettle is how long twenty settled predictions take at this rate, for TooFew.
	WeeksToSettle int `json:"weeks_to_settle,omitempty"`
	// Mend is the formatter's commonest command, for UseFormatter.
	Mend string `json:"mend,omitempty"`
}

// AgentAttempts is how agents fared where they pushed to a red branch.
type AgentAttempts struct {
	Tried Set `json:"tried"`
	Green Set `json:"green"`
	// Weakened is the part of Green that got there by weakening the check.
	Weakened Set `json:"weakened"`
}

// Reach is how many incidents a hosted agent would have taken on.
type Reach struct {
	Agent     string `json:"agent"`
	AsOf      string `json:"as_of"`
	Reachable Set    `json:"reachable"`
	// Blocked counts an incident under each blocker that it has.
	Blocked map[triage.Blocker]Set `json:"blocked"`
}

func decide(l triage.Ledger, recent Set, o Options) Decision {
	d := Decision{Weeks: weeksScanned(l, recent, o), Origin: triage.FromPerson, Kinds: []KindDecision{}}
	code := split(recent.where((*incident).firstCalledCode), (*incident).origin)
	if len(code[d.Origin]) == 0 {
		d.Origin = slices.MaxFunc(triage.Origins, func(a, b triage.Origin) int { return len(code[a]) - len(code[b]) })
	}
	d.Unpredicted = code[d.Origin].where(func(in *incident) bool { return !in.isPredicted() })
	for origin, part := range code {
		for kind, s := range split(part.where((*incident).isPredicted), (*incident).kind) {
			d.Kinds = append(d.Kinds, decideKind(origin, kind, s, d.Weeks))
		}
	}
	slices.SortFunc(d.Kinds, func(a, b KindDecision) int {
		return cmp.Or(slices.Index(triage.Origins, a.Origin)-slices.Index(triage.Origins, b.Origin),
			len(b.Predicted)-len(a.Predicted), cmp.Compare(a.Kind, b.Kind))
	})

	pilots := d.advised(Pilot)
	fixes := recent.where(func(in *incident) bool {
		return in.isPredicted() && in.judgement() == triage.Confirmed &&
			slices.ContainsFunc(pilots, func(k KindDecision) bool { return k.Kind == in.kind() && k.Origin == in.origin() })
	})
	weekly := func(s Set) Duration { return Duration(float64(s.waiting(o.decisionWeeks())) / d.Weeks) }
	d.FixesAWeek, d.SavedAWeek = float64(len(fixes))/d.Weeks, weekly(fixes)
	d.FlakyAWeek = weekly(recent.where(func(in *incident) bool { return in.class() == rules.Flaky }))

	d.AgentAttempts = agentAttempts(recent)
	d.ReachOf = recent.where(func(in *incident) bool {
		return in.isPredicted() && (len(pilots) == 0 || slices.ContainsFunc(pilots, func(k KindDecision) bool { return k.Kind == in.kind() }))
	})
	for _, agent := range triage.HostedAgents {
		d.Reach = append(d.Reach, reach(agent, d.ReachOf))
	}
	for _, repo := range l.Repos {
		if repo.LacksCopilotSetup {
			d.LacksCopilotSetup = append(d.LacksCopilotSetup, repo.Name)
		}
	}
	return d
}

func (d Decision) advised(advice Advice) []KindDecision {
	return slices.DeleteFunc(slices.Clone(d.Kinds), func(k KindDecision) bool { return k.Advice != advice })
}

// weeksScanned divides the weekly rates. It is never less than one, so that a
// bad afternoon is not taken for a usual week.
func weeksScanned(l triage.Ledger, recent Set, o Options) float64 {
	from := o.Until
	for _, repo := range l.Repos {
		from = earlier(from, repo.Since)
	}
	if len(recent) > 0 {
		from = earlier(from, recent[0].start())
	}
	return min(max(1, float64(o.Until.Sub(from))/float64(week)), decisionWeeks)
}

func decideKind(origin triage.Origin, kind rules.Kind, s Set, weeks float64) KindDecision {
	k := KindDecision{Origin: origin, Kind: kind, Tally: tally(s), MedianRed: s.medianRed()}
	switch settled := len(k.Settled); {
	case settled < pilotSettled:
		k.Advice = TooFew
		if settled > 0 {
			k.WeeksToSettle = int(math.Ceil(weeks * pilotSettled / float64(settled)))
		}
	case k.Interval.Low < pilotLowerBound:
		k.Advice = LeaveOff
	case kind == rules.Format:
		k.Advice, k.Mend = UseFormatter, commonMend(s)
	default:
		k.Advice = Pilot
	}
	return k
}

// commonMend is the command, less its files, that would have mended most of the set.
func commonMend(s Set) string {
	for command, part := range split(s, func(in *incident) string { return withoutFiles(in.first().Mend) }) {
		if 2*len(part) > len(s) {
			return command
		}
	}
	return ""
}

func withoutFiles(command string) string {
	words := strings.Fields(command)
	for len(words) > 1 && strings.ContainsAny(words[len(words)-1], "./") {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}

func agentAttempts(s Set) AgentAttempts {
	tried := s.where(func(in *incident) bool { return in.agentAttempts() > 0 || in.last().FixByAgent })
	green := tried.where(func(in *incident) bool { return in.wentGreen() && in.last().FixByAgent })
	return AgentAttempts{tried, green, green.where(func(in *incident) bool { return in.outcome() == triage.Weakened })}
}

// reach goes by each incident's first job, which is when an agent would have been called.
func reach(agent triage.HostedAgent, s Set) Reach {
	r := Reach{Agent: agent.Name, AsOf: agent.AsOf, Blocked: map[triage.Blocker]Set{}}
	for _, in := range s {
		free := true
		for _, blocker := range in.first().Blockers {
			if slices.Contains(agent.Blockers, blocker) {
				r.Blocked[blocker], free = append(r.Blocked[blocker], in), false
			}
		}
		if free {
			r.Reachable = append(r.Reachable, in)
		}
	}
	return r
}
