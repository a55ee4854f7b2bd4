package diagnose

import (
	"bytes"
	"math"
	"unicode"

	"whyred/rules/joblog"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
)

// A severity says how much a line looks like an error, by its own text.
type severity uint8

const (
	harmless severity = iota
	weak              // a warning, a count, or a line that follows from another error
	medium            // it speaks of trouble
	strong            // it is labelled as an error, by the tool, the runner or a hint
)

// A line is what can be said of one line, whichever tool printed it.
type line struct {
	index    int
	severity severity
	cues     cues
	hit      *match.Hit // of a hint or fallout rule

	empty    bool // it has no words, is not text, or is the runner's exit line
	indented bool
	marked   bool // the runner marked it as an error
	frame    bool // of a stack trace, or quoted source
	located  bool // it starts with a file and a line number
	warning  bool
	noise    bool // a noise rule matched, or a retry follows
	generic  bool // it says only that something failed, or how many
}

var (
	location = lazy.New(`^\W{0,8}?\s*(?:[a-zE]: (?:file://)?)?(?P<file>(?:[A-Za-z]:)?[\w./\\@+-]*\w\.[A-Za-z]\w*)` +
		`(?::(?P<line>\d+)(?::(?P<column>\d+))?|\((?P<line>\d+)(?:,(?P<column>\d+))?\))[: ]\s*(?P<message>\S.*)`)
	stackFrame = lazy.New(`^(?:\[\w+\])?\s+(?:at |from |File "|in |\.\.\. \d+ )|^\s*>? *\d+ +(?:[|│]|Γöé)(?: |$)` +
		`|^\s*#?\d+:? +(?:0x|/)|^\s+\d+: +\S+::|^\s+(?:raise|throw) `)
	// wordlessField is a field of a dumped object that holds no text, and so says nothing whatever its name.
	wordlessField = lazy.New(`^\s+\S+: (?:\[[A-Z*].*|null|true|false|undefined|-?\d\d?|.*[{\[]),?$`)
	warning       = lazy.New(`(?i)^[^a-z]*(?:\w+\W+)?(?:warn|warning|note|notice|info|debug|hint|help|deprecat\w+)\b` +
		`|Warning: | WARN |level=(?:warn|info|debug)|^w: |\[(?:W|I|D|WARN|WARNING|INFO|DEBUG)\]`)
	// echoedCommand is how shells, package managers, actions and image builds show what they run.
	echoedCommand = lazy.New(`^(?:[>$] |\++ |\[command\]|#\d+ \[[^\]]+\] RUN )[a-z./]`)
	retry         = lazy.New(`(?i)^\W*(?:warning: .*)?(?:retrying|will retry|trying again)\b`)
)

var noneSucceeded = lazy.New(`(?i)(?:^|[\s(:])(?:0|no|none)(?: of \d+|/\d+)? (?:\w+ ){0,2}(?:succe|downloaded)`)

func (s *step) line(i int) *line {
	l := s.lines[i]
	if l == nil {
		l = s.examine(i)
		s.lines[i] = l
	}
	return l
}

func (s *step) examine(i int) *line {
	text := s.Text(i)
	l := &line{index: i, indented: match.Indent(text) > 0}
	if l.empty = !bytes.ContainsFunc(text, unicode.IsLetter) || s.IsExit(i) || !isText(text); l.empty {
		return l
	}
	l.marked = s.startsMarkedError(l)
	if l.hit = s.On(i, (*pack.Rule).IsRanked); l.hit == nil && !l.marked && isTrace(text) {
		l.frame = true
		return l
	}
	l.cues, l.located = cuesOfLine(text), location.Match(text)
	if l.cues != 0 || l.located || l.marked || l.hit != nil {
		s.grade(l, text)
	}
	return l
}

// isWork reports whether a line is ordinary output, and no part of an error's report.
func (l *line) isWork() bool { return l.severity == harmless && !l.empty && !l.indented && !l.frame }

func isTrace(text []byte) bool {
	return stackFrame.Match(text) || isDumpLine(text) && wordlessField.Match(text)
}

// cuesOfLine corrects a line's cues by what single words cannot show.
func cuesOfLine(text []byte) cues {
	found := cuesOf(text)
	if len(text) > 2 && bytes.EqualFold(text[:3], []byte("e: ")) { // too short to be a keyword
		found |= errorLabel
	}
	if found&errorLabel != 0 { // a cross mark says as much as the word
		found |= troubleWords
	}
	if found&recoveryWords != 0 && noneSucceeded.Match(text) {
		found &^= recoveryWords | successWords
	}
	return found
}

// startsMarkedError is false for the indented lines that continue an error which the runner marked.
func (s *step) startsMarkedError(l *line) bool {
	i := l.index
	return s.Level(i) == joblog.Error && (i == 0 || s.Level(i-1) != joblog.Error || !l.indented)
}

// grade sets the severity of a line that shows some sign of an error.
func (s *step) grade(l *line, text []byte) {
	i := l.index
	l.warning = !l.marked && (s.Level(i) == joblog.Warning || warning.Match(text))
	l.noise = l.hit == nil && (s.IsNoise(i, math.MinInt) || !l.marked && i+1 < s.Len() && retry.Match(s.Text(i+1)))
	l.generic = l.hit == nil && !l.located && (isGeneric(text) || s.On(i, isTotals) != nil)
	l.severity = severityOf(l)
}

func severityOf(l *line) severity {
	switch {
	case l.hit != nil && l.hit.Rule.Role == pack.Hint:
		return strong
	case l.noise, l.cues&(errorLabel|troubleWords|demandWords) == 0 && !l.located && !l.marked && l.hit == nil:
		return harmless
	case l.hit != nil, l.warning, l.generic:
		return weak
	case l.marked, l.cues&errorLabel != 0:
		return strong
	case l.located, l.cues&troubleWords != 0:
		return medium
	}
	return weak
}

func isText(text []byte) bool {
	return bytes.Count(text, []byte("\ufffd"))+bytes.Count(text, []byte{0}) <= len(text)/16
}
