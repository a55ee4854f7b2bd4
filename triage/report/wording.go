package report

import (
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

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
		return english.Plural(int(length.Round(day)/day), "day", "")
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

func repoNames(repos []string) span {
	if len(repos) > mendLength {
		return words("%d repositories", len(repos))
	}
	return quote(english.WordSeries(repos, "and"))
}

func (r Report) date(t time.Time) string { return t.In(r.Until.Location()).Format("2 Jan") }
