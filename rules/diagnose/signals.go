package diagnose

import (
	"bytes"
	"math"

	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/rules/pack"
)

// A lineContext is a line with its surroundings, which is all that a signal sees.
type lineContext struct {
	*line
	text []byte
	// above and below are the nearest lines that are not empty; an empty one at the step's ends.
	above, below *line
	aboveText    []byte
	// distance counts the later lines that are not indented, and ordinaryAfter those of them that look like no error.
	distance, ordinaryAfter int
	repeated                bool // an earlier line has the same text
	errorAfterWork          bool // ordinary lines follow it, and then a program logs an error
	amongTicks              bool // some line near the step's end starts with a tick
}

// A signal speaks for or against a line as the cause. Its value is 0 or 1, or a logarithm.
type signal struct {
	name   string
	weight int
	value  func(*lineContext) float64
}

// signals is the whole of the ranking: a line's score is the sum of weight times
// value. docs/accuracy.md says how the weights were fitted.
var signals = []signal{
	{"error label", 31, says(errorLabel)},
	{"words of trouble", 20, says(troubleWords)},
	{"words of demand", 17, says(demandWords)},
	{"closing remark", -18, says(closingWords)},
	{"words of success", -15, says(successWords)},
	{"says that it goes on", -30, says(skipWords)},
	{"a cross among ticks", 40, is((*lineContext).failsAmongPasses)},
	{"marked by the runner", 19, is(func(s *lineContext) bool { return s.marked })},
	{"file and line", 7, is(func(s *lineContext) bool { return s.located })},
	{"names a path", 13, matches(`\w/[\w.-]+\.[a-z]\w*`)},
	{"hint", 27, is(func(s *lineContext) bool { return s.role() == pack.Hint })},
	{"an exception that was caught", -80, is((*lineContext).wasCaught)},
	{"rule's priority", 2, priority},
	{"fallout", -33, is(func(s *lineContext) bool { return s.role() == pack.Fallout })},
	{"only says that it failed", -17, is(func(s *lineContext) bool { return s.generic })},
	{"warning", -21, is(func(s *lineContext) bool { return s.warning })},
	{"progress", -9, matches(`(?i)^\W*(?:\w+ing\b[^:]*$|\w+ing\b.*\.\.\.$|\d+ upgraded)`)},
	{"says what is wrong", 6, matches(`(?i)\b(?:is|are|was|has|does|must|already|exceeds?|greater|larger` +
		`|invalid|unknown|missing|duplicate|undefined|no such|not found)\b`)},
	{"echoed command", -10, is(func(s *lineContext) bool { return echoedCommand.Match(s.text) })},
	{"repeats a line", -13, is(func(s *lineContext) bool { return s.repeated })},
	{"follows an error", -2, is(func(s *lineContext) bool { return s.above.severity >= medium && !s.underHeading() })},
	{"under an error's heading", 23, is((*lineContext).underHeading)},
	{"before a stack trace", -7, is(func(s *lineContext) bool { return s.below.frame })},
	{"lines after it", 13, func(s *lineContext) float64 { return logScale(s.distance) }},
	{"ordinary lines after it", -18, func(s *lineContext) float64 { return logScale(s.ordinaryAfter) }},
}

func is(holds func(*lineContext) bool) func(*lineContext) float64 {
	return func(s *lineContext) float64 {
		if holds(s) {
			return 1
		}
		return 0
	}
}

func says(words cues) func(*lineContext) float64 {
	return is(func(s *lineContext) bool { return s.cues&words != 0 })
}

func matches(source string) func(*lineContext) float64 {
	pattern := lazy.New(source)
	return is(func(s *lineContext) bool { return pattern.Match(s.text) })
}

func priority(s *lineContext) float64 {
	if s.hit == nil {
		return 0
	}
	return float64(s.hit.Rule.Priority)
}

func logScale(lines int) float64 { return math.Log2(1 + float64(lines)/2) }

func (l *line) role() pack.Role {
	if l.hit == nil {
		return ""
	}
	return l.hit.Rule.Role
}

// underHeading reports whether the line above announces an error and leaves it to this one to say which.
func (s *lineContext) underHeading() bool {
	return s.above.severity > harmless && bytes.HasSuffix(s.aboveText, []byte(":"))
}

var tick, cross = lazy.New(`^\s*[✓✔√]`), lazy.New(`^\s*[✗✘✖✕❌] `)

// failsAmongPasses knows a script's own list of checks, in which other errors are most likely what the passing ones provoked.
func (s *lineContext) failsAmongPasses() bool {
	return s.amongTicks && !s.generic && cross.Match(s.text)
}

// wasCaught knows an exception that a program printed and outlived, to log another error later.
// Plain lines after it show nothing by themselves: a buffered stdout is written after the crash.
func (s *lineContext) wasCaught() bool {
	return s.errorAfterWork && s.role() == pack.Hint && s.hit.Rule.Class == rules.Code && s.hit.First < s.index
}
