package match

import (
	"path"
	"strings"
	"unicode/utf8"

	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/rules/pack"
)

// A Hit is a rule's match. Its numbers are indexes of the step's lines, and its
// texts are not yet redacted.
type Hit struct {
	Rule        *pack.Rule
	Line        int   // what the pattern matched
	At          int   // what to read first
	Found       []int // what the looks matched
	First, Last int   // the block: the whole diagnostic
	Fields      lazy.Fields

	Test, File, Message string
	// Rooted means that the log gave File's whole path, so it is no other workspace's.
	Rooted bool
	Kind   rules.Kind
	// KindGuessed means that Kind is not the rule's, but a guess from the message or the script.
	KindGuessed bool
	Variant     *pack.Variant
}

func newHit(r *pack.Rule, line int, found lazy.Fields) *Hit {
	return &Hit{Rule: r, Line: line, At: line, First: line, Last: line, Fields: found, Kind: r.Kind}
}

// Covers reports whether a line is in the hit's block.
func (h *Hit) Covers(line int) bool { return h.First <= line && line <= h.Last }

// KeyLines are the lines that the rule's patterns picked out, the one to read first leading.
func (h *Hit) KeyLines() []int { return append([]int{h.At, h.Line}, h.Found...) }

// Tool names what printed the hit, if the rule knows.
func (h *Hit) Tool() string {
	if h.Variant != nil && h.Variant.Tool != "" {
		return h.Variant.Tool
	}
	return h.Rule.Tool
}

// name settles the hit's test, file and message. text is the line to read first.
func (h *Hit) name(text string) {
	value := func(template, name string) string {
		if template == "" {
			return strings.TrimSpace(h.Fields.Get(name))
		}
		return strings.TrimSpace(pack.Render(template, func(s pack.Slot) string { return strings.Join(h.Fields.All(s.Name), " ") }))
	}
	h.Test, h.Message = strings.TrimSuffix(value(h.Rule.Test, "test"), ":"), value(h.Rule.Message, "message")
	h.File, h.Rooted = RelativePath(value(h.Rule.File, "file"))
	if folder := h.Fields.Get("folder"); h.File != "" && !strings.Contains(h.File, "/") {
		h.File = path.Join(folder, h.File)
	}
	if details := h.Fields.All("detail"); len(details) > 0 {
		h.Message = strings.Join(append([]string{h.Message}, details...), " ")
	}
	if h.Message == "" && h.Test == "" {
		h.Message = text
	}
	h.Message = singleSpaced(h.Message)
}

func singleSpaced(text string) string {
	for i := range len(text) {
		if b := text[i]; b < ' ' || b >= utf8.RuneSelf || b == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return strings.Join(strings.Fields(text), " ")
		}
	}
	return text
}

// TestKey is a test's name, less the way in which its parts are joined.
func TestKey(name string) string { return testSeparators.Replace(name) }

var testSeparators = strings.NewReplacer("::", ".", " › ", ".", " > ", ".", "#", ".")
