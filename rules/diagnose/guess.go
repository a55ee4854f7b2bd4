package diagnose

import (
	"slices"
	"strconv"

	"whyred/rules"
	"whyred/rules/joblog"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
)

// noRule takes the place of a rule where a line was picked by ranking alone, and
// noRuleGeneric where that line is too general to identify the failure.
var (
	noRule        = &pack.Rule{Info: pack.Info{ID: rules.NoRule, Role: pack.Hint, Class: rules.Code, Kind: rules.Other}}
	noRuleGeneric = &pack.Rule{Info: noRule.Info, Generic: true}
)

// bestGuess returns the best-ranked line, followed by the other errors of the same form.
func (s *step) bestGuess() []*match.Hit {
	const muchWorse = 20
	for _, c := range s.rank() {
		l := c.lineContext.line
		if !s.couldEndStep(l) || s.survived(l) {
			continue
		}
		run := s.similarErrors(l)
		// A tool's later errors often follow from its first, so the first of those that adjoin the best leads, unless it says much less.
		lead := slices.IndexFunc(run, func(h *match.Hit) bool { return h.Line == l.index || h.At == l.index })
		for lead > 0 && run[lead-1].Last+1 == run[lead].Line && s.scoreOf(run[lead-1].Line) > c.Score-muchWorse {
			lead--
		}
		return slices.Concat(run[lead:lead+1], s.code, run[:lead], run[lead+1:])
	}
	return nil
}

// couldEndStep is false for a mere warning in a step that was killed. A step that may not have failed at all needs
// a clear error or, if it is an action, any error as its last line.
func (s *step) couldEndStep(l *line) bool {
	const lowestSignalCode = 129
	switch {
	case l.severity >= medium:
		return true
	case s.Outcome == joblog.Unsure:
		return s.Action != "" && l.index == s.Len()-1 && l.cues&errorLabel != 0 && !l.warning && !l.noise
	case l.severity == harmless: // what a failing linter or formatter prints is a complaint, whatever its words
		return s.ExitCode == 1 && !progress.Match(s.Text(l.index)) && (s.runsLinter(l) || s.hasTopic(l))
	}
	return s.ExitCode < lowestSignalCode || l.hit != nil || !l.warning && !l.generic
}

func (s *step) runsLinter(l *line) bool {
	return linterCommand.MatchString(s.Command) || linterCommand.Match(s.commandAt(l.index))
}

// survived reports whether a line is an outside error that the step got past.
func (s *step) survived(l *line) bool {
	if l.hit != nil && l.hit.Rule.Class.Excused() {
		const closingLines = 1
		remark := l.hit.Rule.Role == pack.Hint && !l.marked && l.cues&troubleWords == 0
		return !s.gaveUpAt(l.hit) || remark && s.after(l.hit).ordinary > closingLines
	}
	h := s.On(l.index, (*pack.Rule).Excuses)
	if h == nil {
		return false
	}
	after := s.after(h)
	return after.recovered || after.anotherError
}

var linterCommand = lazy.New(`(?i)^[^\n]*(?:lint|fmt\b|\bformat\b|--check\b|spell|diff\b)[^\n]*$`)

func (s *step) hitOf(l *line) *match.Hit {
	if l.hit != nil && !s.isOwnSubject(l.hit) {
		return l.hit
	}
	if above, _ := s.above(l.index); above.role() == pack.Hint && above.hit.At == l.index && above.hit.Rule.Class == rules.Code {
		return above.hit
	}
	if l.generic {
		return s.Claim(noRuleGeneric, l.index, nil)
	}
	found, located := location.Capture(s.Text(l.index))
	if !located {
		found = lazy.Fields{{Name: "place", Value: strconv.Itoa(l.index)}} // keeps two errors with one text apart
	}
	return s.Claim(noRule, l.index, found)
}

// similarErrors returns a guessed error and the others of its form, such as the rest of an unknown linter's list, in the log's order.
func (s *step) similarErrors(of *line) []*match.Hit {
	guessed := s.hitOf(of)
	all := []*match.Hit{guessed}
	for _, c := range s.rank() {
		l := c.lineContext.line
		alike := l.severity == of.severity && l.located == of.located && l.role() == of.role() && l.indented == of.indented
		distinct := of.severity == strong || of.located
		if !alike || !distinct || guessed.Covers(l.index) || l.cues&closingWords != 0 || s.survived(l) {
			continue
		}
		if h := s.hitOf(l); h.Rule == guessed.Rule && h.At != guessed.At {
			all = append(all, h)
		}
	}
	slices.SortFunc(all, func(a, b *match.Hit) int { return a.Line - b.Line })
	return all
}

// BestPlainLine returns the best-ranked line of a step in which none looks like an error. ok is false if it printed nothing.
func (d Diagnosis) BestPlainLine() (line int, ok bool) {
	for _, c := range d.step.rank() {
		if !d.step.survived(c.lineContext.line) {
			return c.Line, true
		}
	}
	for i := d.step.Len() - 1; i >= 0; i-- {
		if len(d.step.Text(i)) > 0 && !d.step.IsExit(i) && isText(d.step.Text(i)) {
			return i, true
		}
	}
	return 0, false
}
