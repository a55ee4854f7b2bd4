package store

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"whyred/triage"
)

func TestBriefCasesAgreeWithWholeOnes(t *testing.T) {
	rows := func(stream func(context.Context, Filter, func(triage.Case) error) error, f Filter) (rows []string) {
		if err := stream(t.Context(), f, func(c triage.Case) error {
			v := c.Verdict
			rows = append(rows, fmt.Sprintln(c.Repo.Name, c.Run.ID, c.Run.PR, c.Run.Branch, c.Job.ID, c.Job.Name, c.Job.CompletedAt,
				c.Outcome, v.Whose, v.Class, v.Kind, v.Summary))
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return rows
	}
	for format := 1; format <= latestVersion(); format++ {
		db := open(t, copyOf(t, fmt.Sprintf("testdata/format-%d.db", format)))
		for f, count := range map[Filter]int{{Limit: 9}: 9, {Test: "FREE_SHIP"}: 2, {Test: "test_refunds.py"}: 1, {Test: "basket.ts"}: 0} {
			if got, want := rows(db.BriefCases, f), rows(db.Cases, f); len(got) != count || !slices.Equal(got, want) {
				t.Errorf("format %d, %+v: got\n%v\nwant %d of\n%v", format, f, got, count, want)
			}
		}
	}
}
