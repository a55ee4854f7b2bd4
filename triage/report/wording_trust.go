package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"whyred/triage"
)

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
			apart = append(apart, say("{} ({})", say(originName(origin)), words("%s", english.Plural(len(part), "incident", "")).leadsTo(part, originName(origin))))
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
		sentences = append(sentences, fmt.Sprintf("Read %s of %s.", number(t.JobsRead), english.Plural(failed, "failed job", "")))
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
