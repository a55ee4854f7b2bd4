package report

import (
	"time"

	"whyred/triage"
)

// A FlakyTest is a row of the report's flaky tests, with the details that "whyred flaky" adds.
type FlakyTest struct {
	Group
	// Unnamed means that the log named no test, so that Name is the check's.
	Unnamed bool
	// Failures are its failed jobs within the period.
	Failures []*triage.Record
}

// LedgerFrom is how far back a report's ledger reaches.
func (o Options) LedgerFrom() time.Time {
	return triage.Earlier(o.previous().from, o.last(DecisionWeeks*week).from)
}

// RankFlakyTests returns the whole of the ranking whose top a report shows.
func RankFlakyTests(l triage.Ledger, o Options) []FlakyTest {
	all, p := groupIncidents(l, o), o.current()
	grouping := findFlakyTests(all).grouping()
	parts := grouping.parts(&Totals{Counts: Counts{Incidents: all.during(p)}})
	tests := make([]FlakyTest, 0, len(parts))
	for _, key := range ranked(parts, p) {
		test := FlakyTest{Group: newGroup(parts[key], p), Unnamed: key.name == ""}
		for r := range parts[key].jobs(p) {
			test.Failures = append(test.Failures, r)
		}
		test.Name = grouping.name(key, test.Failures[len(test.Failures)-1])
		tests = append(tests, test)
	}
	return tests
}
