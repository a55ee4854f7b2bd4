package report

import (
	"cmp"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
)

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
		l := say("{} blocked", words("%s", english.Plural(g.Pulls, "PR", "")).leadsTo(g.Incidents, g.caption()))
		if g.PullsBefore != nil && *g.PullsBefore != g.Pulls {
			l = say("{} ({})", l, words("%s", signed(g.Pulls-*g.PullsBefore, number)))
		}
		parts = append(parts, l)
	}
	parts = append(parts, line{words("%s", english.Plural(g.Jobs, "failed job", "")).leadsTo(g.Incidents, g.caption())})
	if g.Ejections > 0 {
		parts = append(parts, say(english.Plural(g.Ejections, "merge-queue ejection", "")))
	}
	if g.Class == rules.Infra && g.Runner != "" {
		parts = append(parts, say("all on runner {}", name(g.Runner)))
	}
	return joined(parts, ", ")
}

func (g Group) caption() string { return clip(cmp.Or(g.Name, string(g.Kind))) }
