package terminal

import (
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
	"whyred/rules/pack"
	"whyred/rules/reader"
	"whyred/triage"
	"whyred/triage/report"
)

// RuleTable starts the table of "whyred rules list". Fill it with AddRule.
func (s *Screen) RuleTable() *Table {
	return s.Table("RULE", "ROLE", "CLASS", "KIND", "TRACTABILITY", "PACK", "TOOL")
}

// AddRule adds a row to a RuleTable.
func (t *Table) AddRule(r pack.Info) {
	t.Add(cell(r.ID), cell(r.Role), classCell(r.Class), cell(r.Kind), cell(r.Tractability), cell(r.Pack), cell(r.Tool))
}

// RuleCount says how many rules are in force. file is the team's own rules, or empty.
func RuleCount(engine *reader.Engine, file string) string {
	count := english.Plural(len(engine.Rules()), "rule", "")
	if file == "" {
		return count + ", all built in"
	}
	return count + ", with those of " + file
}

// CaseTable starts the table of "whyred list". Fill it with AddCase.
func (s *Screen) CaseTable() *Table {
	return s.Table(withoutGradeInPipe(s, []string{"JOB ID", "FAILED", "WHERE", "JOB", "WHOSE", "CLASS", "KIND", "OUTCOME", "SUMMARY"})...)
}

// AddCase adds a row to a CaseTable. It may use only the fields that store.BriefCases gives.
func (t *Table) AddCase(c triage.Case) {
	v := c.Verdict
	t.Add(withoutGradeInPipe(t.screen, []Cell{
		cell(strconv.FormatInt(report.ShownID(c.Job.ID), 10)), cell(localTime(c.Job.CompletedAt)), cell(location(c)), cell(c.Job.Name),
		cell(v.Whose), classCell(v.Class), cell(v.Kind), cell(c.Outcome), cell(v.Summary),
	})...)
}

// withoutGradeInPipe drops the WHOSE column in a pipe, where scripts rely on the documented positions of the others.
func withoutGradeInPipe[T any](screen *Screen, row []T) []T {
	const grade = 4
	if screen.IsTerminal() {
		return row
	}
	return slices.Delete(row, grade, grade+1)
}

func cell[T ~string](text T) Cell { return Cell{Text: string(text)} }

func classCell(class rules.Class) Cell {
	return Cell{Style: ClassStyle(class), Text: string(class)}
}
