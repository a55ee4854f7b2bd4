package store

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whyred/triage"
)

// Each release leaves a database in testdata, beside a line for each verdict that
// it listed. Neither file may change: later migrations are held to them. A line has
// the fields that its release knew, so describe adds new ones at the end.
// fixture_test.go writes the pair for a new format.
func TestEveryReleasedDatabaseOpensWhole(t *testing.T) {
	released, _ := filepath.Glob("testdata/format-*.db")
	if len(released) == 0 {
		t.Error("testdata has no database")
	}
	for _, original := range released {
		db := open(t, copyOf(t, original))
		found := describeAll(t, db)
		if want := lines(t, strings.TrimSuffix(original, ".db")+".txt"); !slices.EqualFunc(found, want, strings.HasPrefix) {
			t.Errorf("%s holds:\n%s\nwant:\n%s", original, strings.Join(found, "\n"), strings.Join(want, "\n"))
		}
		if ledger, err := db.Ledger(t.Context(), "", time.Time{}); err != nil || len(ledger.Records) != len(found) {
			t.Errorf("%s gives a report %d of %d verdicts: %v", original, len(ledger.Records), len(found), err)
		}
	}
}

// An edited migration would leave users' databases of that format without the edit.
func TestEveryReleasedDatabaseIsMigratedToTheSchemaOfANewOne(t *testing.T) {
	schema := func(path string) (statements []string) {
		update(t, open(t, path), func(tx *Tx) {
			statements = all(tx, itself[string], `SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name`)
		})
		return statements
	}
	want := schema(filepath.Join(t.TempDir(), "whyred.db"))
	for format := 1; format <= latestVersion(); format++ {
		if !slices.Equal(schema(copyOf(t, fmt.Sprintf("testdata/format-%d.db", format))), want) {
			t.Errorf("format-%d.db ends with another schema; if the format is unreleased, run: go test ./store -run Fixture -update", format)
		}
	}
}

// describeAll gives a line for each verdict.
func describeAll(t *testing.T, db *DB) (found []string) {
	if err := db.Cases(t.Context(), Filter{}, func(listed triage.Case) error {
		c, err := db.Case(t.Context(), listed.Job.ID)
		if err != nil {
			return err
		}
		rulings, err := db.Rulings(t.Context(), c.Job.ID)
		found = append(found, describe(c, rulings))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return found
}

func describe(c triage.Case, rulings []triage.Ruling) string {
	v := c.Verdict
	explanation := ""
	if c.Explanation != nil {
		explanation = c.Explanation.Text
	}
	return fmt.Sprintf("%s#%d job %d %q: %s %s, first %s, base %s, %d rulings, %d witnesses, %d failures, "+
		"%d lines, %s %s, feedback %q, %q, %q, %s, first %s, %d reasons, read by %s, %s, %s",
		c.Repo.Name, c.Run.PR, c.Job.ID, c.Job.Name, v.Class, v.Kind, c.FirstClass, v.Base, len(rulings), len(v.Witnesses), len(v.Failures),
		len(v.Evidence), c.Outcome, c.Judgement, c.Feedback, v.Summary, explanation,
		v.Whose, c.FirstWhose, len(v.Reasons), v.ReadBy, c.Run.Path, c.Job.URL)
}

func lines(t *testing.T, path string) (all []string) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for scanner := bufio.NewScanner(file); scanner.Scan(); {
		all = append(all, scanner.Text())
	}
	return all
}
