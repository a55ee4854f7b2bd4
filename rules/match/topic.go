package match

import (
	"iter"
	"slices"
	"strings"

	"whyred/rules/pack"
)

// Rules with on = "guess" pick no line. They say what a text is about.

// Says returns what a hit says: its line, its message and the lines just under it.
func (m *Matcher) Says(h *Hit) []byte {
	const linesUnder, longest = 2, 400
	parts := []string{string(m.Text(h.At))}
	if !strings.Contains(parts[0], h.Message) {
		parts = append(parts, h.Message)
	}
	for line := range m.Walk(h.At, 1, min(h.Last-h.At, linesUnder)) {
		if text := m.Text(line); !isStackFrame(text) {
			parts = append(parts, string(text))
		}
	}
	text := []byte(strings.Join(parts, " "))
	return text[:min(len(text), longest)]
}

// Topics yields the wanted guess rules whose patterns match a text.
func (m *Matcher) Topics(text []byte, wanted func(*pack.Rule) bool) iter.Seq[*pack.Rule] {
	return func(yield func(*pack.Rule) bool) {
		var room [16]int32
		owners := m.index.topicKeywords.Owners(text, room[:0])
		for i, r := range m.index.topics {
			mayMatch := len(r.Keywords) == 0 || slices.Contains(owners, int32(i))
			if mayMatch && wanted(r) && m.matches(r.Pattern, text) && r.Accepts(text) && !yield(r) {
				return
			}
		}
	}
}

// Topic returns a hit as the first wanted guess rule to match what it says would have made it, or nil.
func (m *Matcher) Topic(h *Hit, wanted func(*pack.Rule) bool) *Hit {
	text := m.Says(h)
	for r := range m.Topics(text, wanted) {
		found, _ := r.Fields(text)
		guessed := *h
		guessed.Rule, guessed.Kind, guessed.Fields = r, r.Kind, slices.Concat(found, h.Fields)
		if guessed.Variant = m.Variant(&guessed, r.Variants); guessed.Variant != nil && guessed.Variant.Kind != "" {
			guessed.Kind = guessed.Variant.Kind
		}
		return &guessed
	}
	return nil
}
