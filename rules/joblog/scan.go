package joblog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"whyred/rules/redact"
)

// A Job is what a log says of a job as a whole.
type Job struct {
	Name         string // known only from the columns of `gh run view`
	SecretSource string
	Head, Base   string // the merge that the checkout step tested
}

// A Visitor is told of a log's parts in order. A Step is reused once the call returns.
type Visitor interface {
	// StepFull must drop lines with Keep: the step has outgrown its window.
	StepFull(*Step)
	StepEnded(*Step)
	JobEnded(Job)
}

const (
	stepMarker = "##[group]Run "
	exitMarker = "Process completed with exit code "
	maxBlanks  = 8
	maxScript  = 16 << 10
)

// A place is where in a step the scanner stands.
type place uint8

const (
	inOutput    place = iota
	afterMarker       // the next line tells a step from a tool's own group
	inScript
	inSettings // shell, inputs and environment
)

type scanner struct {
	visitor Visitor
	number  int
	blanks  int    // empty lines in a row
	columns []byte // the current "job\tstep\t", if the log has them
	job     Job
	step    *Step

	place     place
	title     []byte // of the marker just seen
	script    []byte
	scriptKey redact.KeyBlock
	inSetUp   bool
	container bool  // the step runs a container action
	level     Level // of the last stamped line, which its continuations share
	errors    bool  // the step has a line marked as an error
	anyFailed bool
}

type buffers struct {
	raw, text *bufio.Reader
	step      Step
}

// spare keeps a few scans' buffers for the next. A sync.Pool loses them too often for their size.
var spare = make(chan *buffers, 4)

func takeBuffers() *buffers {
	select {
	case b := <-spare:
		return b
	default:
		return &buffers{raw: bufio.NewReaderSize(nil, 64<<10), text: bufio.NewReaderSize(nil, 32<<10)}
	}
}

func (b *buffers) release() {
	b.raw.Reset(nil)
	select {
	case spare <- b:
	default:
	}
}

// Scan reads a log in UTF-8 or, given a byte order mark, UTF-16. It may be a
// job's raw log, the output of `gh run view --log`, or any other text, which is
// one step. At least one job is reported unless reading fails.
func Scan(r io.Reader, v Visitor) error {
	b := takeBuffers()
	defer b.release()
	b.raw.Reset(r)
	b.text.Reset(transform.NewReader(b.raw, unicode.BOMOverride(transform.Nop)))
	b.step.reset(1)
	s := scanner{visitor: v, step: &b.step, inSetUp: true}
	// Binary formats have padding in their header. Their strings are no diagnostics.
	head, err := b.text.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.Contains(head, []byte{0, 0, 0}) {
		_, err = b.text.WriteTo(io.Discard) // a cut or oversized input is still an error
	} else {
		err = eachLine(b.text, s.line)
	}
	if err != nil {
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
	line, stamped := trimMarkAndStamp(s.trimColumns(line))
	if s.place != inOutput && s.header(line) {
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
	if s.place == afterMarker && !s.startStep(line) {
		return false
	}
	if hasPrefix(line, "##[") {
		s.step.Command, s.place = strings.TrimSpace(string(s.script)), inOutput
		return hasPrefix(line, "##[endgroup]")
	}
	if s.place == inScript {
		if hasPrefix(line, "shell: ") {
			s.place = inSettings
		} else if text := visible(cut(line)); len(s.script) < maxScript && !s.scriptKey.Hides(text) {
			s.script = append(append(s.script, text...), '\n')
		}
	}
	return true
}

// startStep decides, from the line after a "Run" marker, whether the runner wrote it.
func (s *scanner) startStep(next []byte) bool {
	title := s.title
	text := bytes.TrimSpace(visible(bytes.Clone(cut(next))))
	settings := string(text) == "with:" || string(text) == "env:" || hasPrefix(text, "##[endgroup]")
	isAction := settings && !bytes.Contains(title, []byte(" ")) && bytes.Contains(title, []byte("/"))
	echoed := bytes.Contains(next, []byte("[36;1m")) || bytes.HasPrefix(text, title)
	if !settings && !echoed && !hasPrefix(text, "shell: ") {
		s.place = inOutput
		return false
	}
	s.endStep(s.number - 1)
	s.script, s.scriptKey, s.inSetUp = s.script[:0], redact.KeyBlock{}, false
	switch {
	case isAction:
		s.step.Action, s.place = string(title), inSettings
	case echoed:
		s.place = inScript
	default:
		s.script, s.place = append(s.script, title...), inSettings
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
			s.title, s.place = append(s.title[:0], bytes.TrimSpace(cut(line[len(stepMarker):]))...), afterMarker
		} else {
			s.add(text)
		}
	case "command":
		s.container = s.container || bytes.Contains(text, []byte("docker run --name "))
	case "notice":
		s.add(text)
	}
}

func (s *scanner) output(line []byte) {
	switch {
	case string(line) == "Post job cleanup." || string(line) == "Cleaning up orphan processes":
		s.doubtLastStep(s.step.Command == "")
		s.endStep(s.number)
		s.step.Cleanup = true
		return
	case s.inSetUp && hasPrefix(line, "Secret source: ") && s.job.SecretSource == "":
		s.job.SecretSource = string(cut(line[len("Secret source: "):]))
	case hasPrefix(line, "HEAD is now at ") && s.job.Head == "" && strings.Contains(strings.ToLower(s.step.Action), "/checkout@"):
		words := strings.Fields(string(line))
		if n := len(words); n == 9 && words[n-4] == "Merge" && words[n-2] == "into" && isCommit(words[n-3]) && isCommit(words[n-1]) {
			s.job.Head, s.job.Base = words[n-3], words[n-1]
		}
	}
	s.add(line)
}

func isCommit(word string) bool {
	return len(word) >= 40 && strings.Trim(word, "0123456789abcdef") == ""
}

// travis follows the markers of Travis CI, and reports whether line was one.
func (s *scanner) travis(line []byte) bool {
	marked := bytes.Contains(line, []byte("travis_"))
	if !marked && !bytes.Contains(line, []byte("mThe command \"")) {
		return false
	}
	text := visible(bytes.Clone(line))
	if command, ok := bytes.CutPrefix(text, []byte("$ ")); ok && bytes.Contains(line, []byte("travis_time:start:")) {
		s.endStep(s.number)
		s.step.Command = string(cut(command))
		return true
	}
	if hasPrefix(text, "The command \"") && bytes.HasSuffix(text, []byte(" times.")) {
		s.exit(1)
		return true
	}
	if _, code, ok := bytes.Cut(text, []byte(" exited with ")); ok && hasPrefix(text, "The command \"") {
		if n := leadingNumber(code); n != 0 {
			s.exit(n)
		}
		return true
	}
	return marked && (len(text) == 0 || hasPrefix(text, "travis_"))
}

func (s *scanner) add(text []byte) {
	s.step.add(s.number, text, s.level)
	if s.step.full() {
		s.visitor.StepFull(s.step)
	}
}

func (s *scanner) exit(code int) {
	s.step.ExitCode, s.step.Outcome = code, Failed
	s.endStep(s.number + 1)
}

// doubtLastStep marks the job's last step as the suspect if nothing else failed.
func (s *scanner) doubtLastStep(mayFailUnmarked bool) {
	if mayFailUnmarked && !s.anyFailed && !s.step.Cleanup {
		s.step.Outcome = Unsure
	}
}

// endStep reports the current step, and starts the next at the given line.
func (s *scanner) endStep(next int) {
	step := s.step
	switch {
	case step.Outcome == Failed:
	case s.errors && (step.Command == "" || s.stoppedByRunner()):
		step.Outcome = Failed
	case s.errors || s.container:
		step.Outcome = Unsure
	}
	s.anyFailed = s.anyFailed || step.Outcome == Failed
	if step.Len() > 0 || step.Command != "" || step.Action != "" {
		s.visitor.StepEnded(step)
	}
	cleanup := step.Cleanup
	step.reset(next)
	step.Cleanup = cleanup
	s.errors, s.container, s.level, s.place = false, false, Plain, inOutput
}

var runnerEndings = []string{
	"The operation was canceled", "The action ", "The runner has received", "An error occurred trying to start process",
	"The job running on runner", "No space left on device", "Executing the custom container",
}

// stoppedByRunner reports whether the runner ended a script that never exited.
// Other errors in such a step are a problem matcher's, and were tolerated.
func (s *scanner) stoppedByRunner() bool {
	for i := max(0, s.step.Len()-20); i < s.step.Len(); i++ {
		for _, ending := range runnerEndings {
			if s.step.Level(i) == Error && hasPrefix(s.step.Whole(i), ending) {
				return true
			}
		}
	}
	return false
}

func (s *scanner) endJob() {
	s.doubtLastStep(true)
	s.endStep(s.number)
	s.visitor.JobEnded(s.job)
	s.job, s.inSetUp, s.anyFailed, s.step.Cleanup = Job{}, true, false, false
}
