// Package report turns a ledger of failures into the tractability report: which
// failures an auto-fix agent could have been trusted with, checked against what
// really fixed them. It only counts: package render writes the result. Neither reads a clock or a file.
package report

import (
	"slices"
	"time"

	"whyred/rules"
	"whyred/triage"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	year = 365 * day
	// clockSkew keeps the newest failures in the report when GitHub's clock is ahead of ours.
	clockSkew = 5 * time.Minute
)

// Options says what to report on. Dates are shown in the time zone of Until.
type Options struct {
	Since, Until time.Time
	Profile      rules.Profile
}

// A period includes its start and not its end.
type period struct{ from, to time.Time }

func (p period) contains(t time.Time) bool { return !t.Before(p.from) && t.Before(p.to) }

func (o Options) current() period  { return period{o.Since, o.Until.Add(clockSkew)} }
func (o Options) previous() period { return period{o.Since.Add(-o.Until.Sub(o.Since)), o.Since} }

// last is the stretch of a given length that ends with the report.
func (o Options) last(d time.Duration) period { return period{o.Until.Add(-d), o.Until.Add(clockSkew)} }

// A Report is every figure of one period. Its JSON form is documented.
type Report struct {
	Repos    []string  `json:"repos"`
	Since    time.Time `json:"since"`
	Until    time.Time `json:"until"`
	Decision Decision  `json:"decision"`
	Totals
	ByRepo map[string]Counts `json:"by_repo"`
	// Makeup says what the period's failures are, the largest part first.
	Makeup []Part `json:"makeup"`
	// Previous is the period before, or nil where scans do not reach back over it.
	Previous  *Totals  `json:"previous"`
	Trust     Trust    `json:"trust"`
	Timeline  []Bucket `json:"timeline"`
	MendFirst []Group  `json:"mend_first"`
	Lists
}

// Trust says how much of what failed the report has seen.
type Trust struct {
	JobsRead int `json:"jobs_read"`
	// JobsWaiting have failed and have no verdict yet, so no other figure counts them.
	JobsWaiting int `json:"jobs_waiting"`
	// LastScan is that of the repository scanned longest ago.
	LastScan time.Time `json:"last_scan,omitzero"`
	// ScannedFrom is how far back every repository has been scanned.
	ScannedFrom time.Time `json:"scanned_from,omitzero"`
	Unscanned   []string  `json:"unscanned,omitempty"`
	// MissingScan is how far back a scan would have to reach to cover the period and the
	// decision's four weeks. It is zero if they are covered.
	MissingScan time.Duration `json:"-"`
}

// Build makes the report. It keeps pointers into the ledger.
func Build(l triage.Ledger, o Options) Report {
	o.Since = o.Since.In(o.Until.Location())
	all := groupIncidents(l, o)
	flaky := findFlakyTests(all)
	r := Report{Repos: []string{}, Since: o.Since, Until: o.Until, Totals: total(l, all, o.current())}
	for _, repo := range l.Repos {
		r.Repos = append(r.Repos, repo.Name)
	}
	slices.Sort(r.Repos)
	r.ByRepo = r.countByRepo()
	r.Trust = measureTrust(l, r.Incidents, o.current())
	if from := triage.Earlier(o.Since, o.last(DecisionWeeks*week).from); r.Trust.ScannedFrom.After(from.Add(clockSkew)) {
		r.Trust.MissingScan = o.Until.Sub(from)
	}
	if !r.Trust.ScannedFrom.After(o.previous().from.Add(clockSkew)) {
		r.Previous = new(total(l, all, o.previous()))
	}
	r.Decision = decide(l, all, o)
	r.Makeup = makeup(r.Incidents)
	r.Timeline = timeline(r.Incidents, o)
	r.Lists = makeLists(&r.Totals, r.Previous, flaky)
	r.RedSpells = redSpells(all, o)
	r.MendFirst = r.mendFirst()
	return r
}

// JobsOf counts the failed jobs that a set has within the period.
func (r Report) JobsOf(s Set) int { return s.countJobs(r.period) }

func measureTrust(l triage.Ledger, incidents Set, p period) Trust {
	var t Trust
	for job := range incidents.jobs(p) {
		if !job.Unread {
			t.JobsRead++
		}
	}
	for _, at := range l.Unjudged {
		if p.contains(at) {
			t.JobsWaiting++
		}
	}
	for _, repo := range l.Repos {
		t.ScannedFrom = triage.Later(t.ScannedFrom, repo.Since)
		switch {
		case repo.ScannedAt.IsZero():
			t.Unscanned = append(t.Unscanned, repo.Name)
		case !repo.Archived && (t.LastScan.IsZero() || repo.ScannedAt.Before(t.LastScan)):
			t.LastScan = repo.ScannedAt
		}
	}
	return t
}

// A Bucket is a stretch of the period, with the incidents that first failed in it.
type Bucket struct {
	From      time.Time           `json:"from"`
	Incidents Set                 `json:"incidents"`
	ByClass   map[rules.Class]Set `json:"by_class"`
}

// timeline cuts the period into calendar days or, if those are many, weeks.
func timeline(incidents Set, o Options) []Bucket {
	const mostDays, mostWeeks = 35, 53
	days := 1
	if length := o.Until.Sub(o.Since); length > mostDays*day {
		days = 7 * (1 + int(length/(mostWeeks*week)))
	}
	buckets := []Bucket{{From: time.Date(o.Since.Year(), o.Since.Month(), o.Since.Day(), 0, 0, 0, 0, o.Since.Location())}}
	for from := buckets[0].From.AddDate(0, 0, days); from.Before(o.Until); from = from.AddDate(0, 0, days) {
		buckets = append(buckets, Bucket{From: from})
	}
	for _, in := range incidents {
		at := in.firstFailure(o.current())
		i, exact := slices.BinarySearchFunc(buckets, at, func(b Bucket, t time.Time) int { return b.From.Compare(t) })
		if !exact {
			i--
		}
		buckets[i].Incidents = append(buckets[i].Incidents, in)
	}
	for i, b := range buckets {
		buckets[i].ByClass = split(b.Incidents, (*Incident).Class, rules.Classes...)
	}
	return buckets
}
