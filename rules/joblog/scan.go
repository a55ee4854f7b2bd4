package joblog

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"whyred/rules/internal/reuse"
	"whyred/rules/redact"
)

// A Job is what a log says of a job as a whole.
type Job struct {
	Name         string // known only from the columns of `gh run view`
	SecretSource string
	Head, Base   string // the merge that the checkout step tested
	// Ran is how long after its start the runner cancelled the job. It is 0 if it did not, or the log lacks either time.
	Ran time.Duration
}

// A Visitor is told of a log's parts in order. A Step is reused once the call returns.
type Visitor interface {
	// StepFull must drop lines with Keep: the step has outgrown its window.
	StepFull(*Step)
	StepEnded(*Step)
	// FailureTolerated says that the step which has just ended did not fail its job.
	FailureTolerated()
	JobEnded(Job)
}

const (
	stepMarker   = "##[group]Run "
	postMarker   = "Post job cleanup."
	exitMarker   = "Process completed with exit code "
	cancelMarker = "##[error]The operation was canceled."
	maxBlanks    = 8
	maxScript    = 16 << 10
)

// A section is the part of a step that the scanner is in.
type section uint8

const (
	inOutput    section = iota
	afterMarker         // the next line tells a step from a tool's own group
	inScript
	inSettings // shell, inputs and environment
)

type scanner struct {
	visitor Visitor
	number  int
	blanks  int    // empty lines in a row
	columns []byte // the current "job\tstep\t", if the log has them
	job     Job
	started time.Time // of the job
	marked  time.Time // of the last marker that starts a step
	step    *Step

	section   section
	title     []byte // of the marker just seen
	headerEnd int    // the line that ended the last header
	script    []byte
	scriptKey redact.KeyBlock
	inSetUp   bool
	container bool  // the step runs a container action
	level     Level // of the last stamped line, which its continuations share
	errors    bool  // the step has a line marked as an error
	anyFailed bool
	// checkoutStep is where the step starts that gave the job its Head and Base.
	checkoutStep int
	// actionDepth counts the composite actions that the runner says it is in.
	actionDepth int
}

type buffers struct {
	raw, text *bufio.Reader
	step      Step
}

var spare = reuse.NewPool(func() *buffers {
	return &buffers{raw: bufio.NewReaderSize(nil, 64<<10), text: bufio.NewReaderSize(nil, 32<<10)}
})

func (b *buffers) release() {
	b.raw.Reset(nil)
	b.text.Reset(nil)
	spare.Put(b)
}

// Scan reads a log in UTF-8 or, given a byte order mark, UTF-16. It may be a
// job's raw log, the output of `gh run view --log`, or any other text, which is
// one step. At least one job is reported unless reading fails.
func Scan(r io.Reader, v Visitor) error {
	b := spare.Take()
	defer b.release()
	b.raw.Reset(r)
	b.text.Reset(transform.NewReader(b.raw, unicode.BOMOverride(transform.Nop)))
	b.step.reset(1)
	s := scanner{visitor: v, step: &b.step, inSetUp: true}
	head, err := peek(b.text, headBytes)
	if err != nil {
		return err
	}
	if err := refuseBinary(head); err != nil {
		return err
	}
	if err := eachLine(b.text, s.line); err != nil {
		return err
	}
	s.endJob()
	return nil
}

func (s *scanner) line(line []byte) {
	s.number++
	if s.blanks++; len(line) > 0 {
		s.blanks = 0
	} else if s.blanks > maxBlanks {
		return
	}
	whole := s.trimColumns(line)
	line, stamped := trimMarkAndStamp(whole)
	if stamped && (s.inSetUp || hasPrefix(line, "##[") || string(line) == postMarker) {
		s.noteTime(whole[:len(whole)-len(line)], line)
	}
	if s.section != inOutput && s.header(line) {
		return
	}
	switch {
	case hasPrefix(line, "##["):
		s.marker(line)
	case stamped:
		s.level = Plain
		s.output(line)
	case !s.travis(line):
		s.output(line)
	}
	if !stamped && s.level != Plain && hasPrefix(line, "##[") {
		s.level = Plain // without stamps, continuations cannot be told
	}
}

// trimColumns removes the columns of `gh run view`, and follows their job and step.
func (s *scanner) trimColumns(line []byte) []byte {
	if len(s.columns) > 0 && bytes.HasPrefix(line, s.columns) {
		return line[len(s.columns):]
	}
	const searched = 5 // the lines in which columns may first appear
	if len(s.columns) == 0 && s.number > searched {
		return line
	}
	n := columns(line)
	if n == 0 {
		return line
	}
	job := line[:bytes.IndexByte(line, '\t')]
	if _, stamped := trimMarkAndStamp(line[n:]); !stamped && (s.job.Name == "" || string(job) != s.job.Name) {
		return line
	}
	switch {
	case len(s.columns) == 0:
	case string(job) != s.job.Name:
		s.endJob()
	default:
		s.endStep(s.number)
	}
	s.job.Name, s.columns = string(job), append(s.columns[:0], line[:n]...)
	return line[n:]
}

// header reads the group that echoes a step, and reports whether line was part of it.
func (s *scanner) header(line []byte) bool {
	if s.section == afterMarker && !s.startStep(line) {
		return false
	}
	if hasPrefix(line, "##[") {
		s.step.Command, s.section, s.headerEnd = strings.TrimSpace(string(s.script)), inOutput, s.number
		return hasPrefix(line, "##[endgroup]")
	}
	if s.section == inSettings && hasPrefix(line, " ") {
		s.noteSetting(bytes.TrimSpace(line))
	}
	if s.section == inScript {
		if hasPrefix(line, "shell: ") {
			s.section = inSettings
		} else if text := visible(cut(line)); len(s.script) < maxScript && !s.scriptKey.Hides(text) {
			s.script = append(append(s.script, text...), '\n')
		}
	}
	return true
}

func (s *scanner) noteSetting(setting []byte) {
	const most, longest = 64, 100
	name, empty := bytes.CutSuffix(setting, []byte(":"))
	if empty && len(name) <= longest && len(s.step.EmptySettings) < most && !bytes.ContainsRune(name, ' ') {
		s.step.EmptySettings = append(s.step.EmptySettings, string(name))
	}
	s.step.MaskedSetting = s.step.MaskedSetting || bytes.Contains(setting, []byte("***"))
}

// startStep decides, from the line after a "Run" marker, whether the runner wrote it.
func (s *scanner) startStep(next []byte) bool {
	title := s.title
	text := bytes.TrimSpace(visible(cut(bytes.Clone(next))))
	settings := string(text) == "with:" || string(text) == "env:" || hasPrefix(text, "##[endgroup]")
	isAction := settings && !bytes.Contains(title, []byte(" ")) && bytes.Contains(title, []byte("/"))
	echoed := bytes.Contains(next, []byte("[36;1m")) || bytes.HasPrefix(text, title)
	if !settings && !echoed && !hasPrefix(text, "shell: ") {
		s.section = inOutput
		return false
	}
	// Where the runner does not mark them, a composite action shows by printing nothing before its first step.
	printedNothing := s.step.Len() == 0 && s.number-s.headerEnd <= 2
	inAction := s.actionDepth > 0 || printedNothing && s.step.Action != "" && !strings.HasPrefix(s.step.Action, "actions/")
	s.endStep(s.number - 1)
	s.step.InAction, s.step.Started = inAction, s.marked
	s.script, s.scriptKey, s.inSetUp = s.script[:0], redact.KeyBlock{}, false
	switch {
	case isAction:
		s.step.Action, s.section = string(title), inSettings
	case echoed:
		s.section = inScript
	default:
		s.script, s.section = append(s.script, title...), inSettings
	}
	return true
}

func (s *scanner) marker(line []byte) {
	s.level = Plain
	name, text, _ := bytes.Cut(line[len("##["):], []byte("]"))
	switch string(name) {
	case "error":
		s.level, s.errors = Error, true
		s.add(text)
		if hasPrefix(text, exitMarker) {
			s.exit(leadingNumber(text[len(exitMarker):]))
		}
	case "warning":
		s.level = Warning
		s.add(text)
	case "group":
		if hasPrefix(line, stepMarker) {
			s.title, s.section = append(s.title[:0], bytes.TrimSpace(cut(line[len(stepMarker):]))...), afterMarker
		} else {
			s.add(text)
		}
	case "command":
		s.container = s.container || bytes.Contains(text, []byte("docker run --name "))
	case "notice":
		s.add(text)
	default:
		if hasPrefix(name, "start-action ") {
			s.actionDepth++
		} else if hasPrefix(name, "end-action ") {
			s.endAction(name)
		}
	}
}

func (s *scanner) output(line []byte) {
	switch {
	case string(line) == postMarker || string(line) == "Cleaning up orphan processes":
		s.doubtLastStep(s.step.Command == "")
		s.endStep(s.number)
		s.step.Cleanup, s.step.Started = true, s.marked
		return
	case s.inSetUp && hasPrefix(line, "Secret source: ") && s.job.SecretSource == "":
		s.job.SecretSource = string(cut(line[len("Secret source: "):]))
	case hasPrefix(line, "HEAD is now at ") && strings.Contains(strings.ToLower(s.step.Action), "/checkout@"):
		s.noteCheckout(strings.Fields(string(line)))
	}
	s.add(line)
}

// noteCheckout reads "HEAD is now at 1234567 Merge HEAD into BASE". Only a step's last such
// line counts: a reused workspace first prints where the job before left it.
func (s *scanner) noteCheckout(words []string) {
	if s.checkoutStep == s.step.Line {
		s.job.Head, s.job.Base = "", ""
	}
	if len(words) == 9 && words[5] == "Merge" && words[7] == "into" && isCommit(words[6]) && isCommit(words[8]) {
		s.job.Head, s.job.Base, s.checkoutStep = words[6], words[8], s.step.Line
	}
}

func isCommit(word string) bool {
	return len(word) >= 40 && strings.Trim(word, "0123456789abcdef") == ""
}

func (s *scanner) add(text []byte) {
	s.step.add(s.number, text, s.level)
	if s.step.full() {
		s.visitor.StepFull(s.step)
	}
}

func (s *scanner) endJob() {
	s.doubtLastStep(true)
	s.endStep(s.number)
	s.visitor.JobEnded(s.job)
	s.job, s.inSetUp, s.anyFailed, s.step.Cleanup, s.actionDepth = Job{}, true, false, false, 0
	s.started, s.marked = time.Time{}, time.Time{}
}
