package joblog

import (
	"cmp"
	"sort"
	"time"

	"whyred/rules/internal/reuse"
	"whyred/rules/redact"
)

// A step's output is held up to these bounds; then the Visitor thins it.
const (
	windowBytes = 4 << 20
	windowLines = 80_000
)

// A Level is the runner's marking of a line.
type Level uint8

// The levels.
const (
	Plain Level = iota
	Warning
	Error
)

// An Outcome is what the log shows of how a step ended.
type Outcome uint8

// The outcomes. A step is Unsure when it would have left no mark by failing:
// a container action, or the place where a log breaks off.
const (
	Passed Outcome = iota
	Unsure
	Failed
)

// A Step is one step of a job, with what it printed. The echoed script, inputs
// and environment are not among its lines.
type Step struct {
	Command  string    // the script of a run step
	Action   string    // owner/name@ref of a uses step
	Line     int       // where the step starts
	Started  time.Time // zero if the log has no times
	ExitCode int
	Outcome  Outcome
	Cleanup  bool // it ran after the job's own steps
	InAction bool // it is a step of a composite action
	// MaskedSetting means that an input or variable holds a secret, and EmptySettings names those that hold nothing.
	MaskedSetting bool
	EmptySettings []string

	text    []byte // every line, each followed by a line feed
	lines   []entry
	cleaned int // how many lines Clean has seen
	key     redact.KeyBlock
	tasks   taskList
}

type entry struct {
	number     int32
	start, end int32
	prefix     uint16 // bytes that a task runner put before the tool's own text
	stream     uint16 // the label in that prefix, as a number from 1
	task       uint16 // in taskList.names, from 1
	level      Level
}

// Len is the number of lines held.
func (s *Step) Len() int { return len(s.lines) }

// Text is line i as the tool printed it, without any task runner's prefix.
// It is valid until the Visitor returns.
func (s *Step) Text(i int) []byte {
	e := &s.lines[i]
	return s.text[e.start+int32(e.prefix) : e.end]
}

// Whole is line i with its prefix.
func (s *Step) Whole(i int) []byte { return s.text[s.lines[i].start:s.lines[i].end] }

// Stream tells apart the lines of tools that print at the same time. It is 0 for a line with no label.
func (s *Step) Stream(i int) int { return int(s.lines[i].stream) }

// Task names the workspace, target or labelled stream that printed line i, if any did.
func (s *Step) Task(i int) string {
	if task := s.lines[i].task; task > 0 {
		return s.tasks.names[task-1]
	}
	return ""
}

// Size is the number of bytes held.
func (s *Step) Size() int { return len(s.text) }

// Script is what rules see of how the step was started.
func (s *Step) Script() string { return cmp.Or(s.Command, s.Action) }

// IsExit reports whether line i is the runner's "Process completed with exit code".
func (s *Step) IsExit(i int) bool {
	return i == len(s.lines)-1 && s.ExitCode != 0 && s.lines[i].level == Error
}

// Number is line i's place in the log, from 1.
func (s *Step) Number(i int) int { return int(s.lines[i].number) }

// Level is the runner's marking of line i.
func (s *Step) Level(i int) Level { return s.lines[i].level }

// Keep drops every line for which wanted is false.
func (s *Step) Keep(wanted func(i int) bool) {
	kept, size := 0, int32(0)
	for i, e := range s.lines {
		if !wanted(i) {
			continue
		}
		length := int32(copy(s.text[size:], s.text[e.start:e.end+1]))
		e.start, e.end = size, size+length-1
		s.lines[kept] = e
		kept, size = kept+1, size+length
	}
	s.lines, s.text, s.cleaned = s.lines[:kept], s.text[:size], kept
}

// Tail returns an independent copy of the step, with at most its last size bytes. It takes over the memory of old, unless that is nil.
func (s *Step) Tail(size int, old *Step) *Step {
	if old == nil {
		old = new(Step)
	}
	first := sort.Search(len(s.lines), func(i int) bool { return len(s.text)-int(s.lines[i].start) <= size })
	start := int32(len(s.text))
	if first < len(s.lines) {
		start = s.lines[first].start
	}
	lines, text := old.lines[:0], old.text[:0]
	lines, text = append(lines, s.lines[first:]...), append(text, s.text[start:]...)
	for i := range lines {
		lines[i].start -= start
		lines[i].end -= start
	}
	*old = *s
	old.lines, old.text, old.cleaned = lines, text, max(0, s.cleaned-first)
	return old
}

func (s *Step) add(number int, text []byte, level Level) {
	if len(text) > maxLine {
		text = cut(text)
	}
	if len(s.text)+len(text) >= cap(s.text) {
		// Most steps are short. The others get a whole window, of which only what they fill is ever touched.
		size := windowBytes + 2*maxLine
		if cap(s.text) == 0 {
			size = 256 << 10
		}
		s.text = append(make([]byte, 0, size), s.text...)
	}
	start := int32(len(s.text))
	s.text = append(append(s.text, text...), '\n')
	// Filled in place: an entry that is built on the stack and then copied stalls the processor.
	s.lines = append(reuse.Grow(s.lines, 1), entry{})
	e := &s.lines[len(s.lines)-1]
	e.number, e.start, e.end, e.level = int32(number), start, int32(len(s.text)-1), level
}

func (s *Step) full() bool { return len(s.text) >= windowBytes || len(s.lines) >= windowLines }

func (s *Step) reset(line int) { *s = Step{Line: line, text: s.text[:0], lines: s.lines[:0]} }
