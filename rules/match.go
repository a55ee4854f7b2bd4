package rules

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"whyred/rules/joblog"
)

// Work on a step is bounded, but its last lines are always examined.
const (
	maxHitsPerRule = 2*maxFailures + 1
	maxAttempts    = 150_000   // pattern runs
	maxWalked      = 3_000_000 // lines that looks pass over
	alwaysExamined = 300
	usualBlock     = 30 // indented lines that belong to the line above them
)

// A hit is a rule's match. Its numbers are indexes of the step's lines.
type hit struct {
	rule        *rule
	line        int   // what the pattern matched
	at          int   // what to read first
	found       []int // what the looks matched
	first, last int   // the whole diagnostic
	fields      fields

	test, file, message string
	kind                Kind
	variant             *variant
}

func newHit(r *rule, line int, found fields) *hit {
	return &hit{rule: r, line: line, at: line, first: line, last: line, fields: found, kind: r.Kind}
}

func (h *hit) covers(line int) bool { return h.first <= line && line <= h.last }

func (h *hit) tool() string {
	if h.variant != nil && h.variant.Tool != "" {
		return h.variant.Tool
	}
	return h.rule.Tool
}

// name settles the hit's test, file and message. text is the line it matched.
func (h *hit) name(text string) {
	value := func(template, name string) string {
		if template == "" {
			return strings.TrimSpace(h.fields.get(name))
		}
		return strings.TrimSpace(render(template, func(s slot) string { return strings.Join(h.fields.all(s.name), " ") }))
	}
	h.test, h.file, h.message = value(h.rule.Test, "test"), relativePath(value(h.rule.File, "file")), value(h.rule.Message, "message")
	h.test = strings.TrimSuffix(h.test, ":")
	if details := h.fields.all("detail"); len(details) > 0 {
		h.message = strings.Join(append([]string{h.message}, details...), " ")
	}
	if h.message == "" && h.test == "" {
		h.message = text
	}
	h.message = strings.Join(strings.Fields(h.message), " ")
}

// A candidate is a line that holds one of a rule's keywords.
type candidate struct{ line, rule int32 }

// A matcher applies rules to one step.
type matcher struct {
	engine     *Engine
	step       *joblog.Step
	candidates []candidate // by line, then by the rules' order
	holds      []bool      // for each of the engine's needs
	applies    map[*rule]bool
	counts     map[*rule]int
	lastLook   map[*look]lookMemo
	attempts   int
	walked     int
	bounded    bool // some lines were not examined
}

// A lookMemo spares each diagnostic of a long section the walk up to its header.
type lookMemo struct{ from, found int }

func newMatcher(e *Engine, step *joblog.Step) *matcher {
	step.Clean()
	m := &matcher{engine: e, step: step, holds: make([]bool, len(e.needs)), applies: map[*rule]bool{}, counts: map[*rule]int{}, lastLook: map[*look]lookMemo{}}
	const maxCandidates = 400_000
	var owners []int32
	m.candidates = make([]candidate, 0, step.Len())
	for i := range step.Len() {
		if len(m.candidates) > maxCandidates && !m.nearEnd(i) {
			m.bounded = true
			continue
		}
		owners = e.index.owners(step.Text(i), owners[:0])
		slices.Sort(owners)
		for _, owner := range slices.Compact(owners) {
			if need := int(owner) - len(e.rules); need < 0 {
				m.candidates = append(m.candidates, candidate{int32(i), owner})
			} else if !m.holds[need] {
				m.holds[need] = bytes.Contains(step.Text(i), []byte(e.needs[need]))
			}
		}
	}
	return m
}

func (m *matcher) nearEnd(line int) bool { return line >= m.step.Len()-alwaysExamined }

// between returns the candidates on lines first to last.
func (m *matcher) between(first, last int) []candidate {
	find := func(line int) int {
		i, _ := slices.BinarySearchFunc(m.candidates, line, func(c candidate, line int) int { return int(c.line) - line })
		return i
	}
	return m.candidates[find(first):find(last+1)]
}

// hits runs the wanted rules on lines first to last. The first to match a line takes it.
func (m *matcher) hits(first, last int, wanted func(*rule) bool) []*hit {
	var all []*hit
	taken := -1
	for _, c := range m.between(first, last) {
		r, line := m.engine.rules[c.rule], int(c.line)
		if line == taken || !wanted(r) {
			continue
		}
		found := m.match(r, line)
		if len(found) == 0 {
			continue
		}
		if taken = line; !r.Role.diagnoses() || !m.isNoise(line, r.Priority) {
			all = append(all, found...)
		}
	}
	return all
}

func (m *matcher) everywhere(wanted func(*rule) bool) []*hit {
	return m.hits(0, m.step.Len()-1, wanted)
}

// isNoise reports whether a noise rule of at least this priority matches the line.
func (m *matcher) isNoise(line, priority int) bool {
	return len(m.hits(line, line, func(r *rule) bool { return r.Role == RoleNoise && r.Priority >= priority })) > 0
}

// match gives a rule's hits on one line: none, one, or one for each item of a list.
func (m *matcher) match(r *rule, line int) []*hit {
	if !r.accepts(m.step.Level(line)) || !m.appliesHere(r) {
		return nil
	}
	if r.Role != RoleNoise && !m.nearEnd(line) && (m.attempts > maxAttempts || m.walked > maxWalked || m.counts[r] >= maxHitsPerRule) {
		m.bounded = m.bounded || r.lists()
		return nil
	}
	text := m.step.Text(line)
	found, ok := m.capture(r.Pattern, line)
	if !ok || r.Unless.matches(text) || r.packUnless.matches(text) {
		return nil
	}
	hits := m.follow(newHit(r, line, found), r.Looks, line)
	for _, h := range hits {
		if r.Role != RoleNoise {
			m.complete(h)
		}
	}
	m.counts[r] += len(hits)
	return hits
}

func (m *matcher) capture(p pattern, line int) (fields, bool) {
	text := m.step.Text(line)
	m.attempts += 1 + len(text)/128
	return p.capture(text)
}

// lists reports whether the rule's hits are entries of a finding's failures.
func (r *rule) lists() bool {
	return r.Class == Code && (r.Role == RoleFailure || r.Role == RoleWrapper)
}

func (r *rule) accepts(level joblog.Level) bool {
	switch r.Level {
	case "error":
		return level == joblog.Error
	case "warning":
		return level == joblog.Warning
	default:
		return level != joblog.Warning || r.Level == "any" || !r.Role.diagnoses()
	}
}

// script is what rules see of how the step was started.
func (m *matcher) script() string { return cmp.Or(m.step.Command, m.step.Action) }

func (m *matcher) appliesHere(r *rule) bool {
	if r.On == "annotation" {
		return false
	}
	if !r.Command.given() && len(r.Needs) == 0 {
		return true
	}
	applies, known := m.applies[r]
	if !known {
		applies = (len(r.Needs) == 0 || slices.ContainsFunc(r.needs, func(need int) bool {
			return m.holds[need] || strings.Contains(m.script(), m.engine.needs[need])
		})) && (!r.Command.given() || r.Command.matches([]byte(m.script())))
		m.applies[r] = applies
	}
	return applies
}

// follow applies looks to a hit. previous is the line that the look before matched.
func (m *matcher) follow(h *hit, looks []look, previous int) []*hit {
	for i := range looks {
		l, from := &looks[i], h.line
		if l.Chain {
			from = previous
		}
		lines := m.seek(l, from, render(l.Holds, func(s slot) string { return h.fields.get(s.name) }))
		switch {
		case l.Absent && len(lines) > 0, l.Required && len(lines) == 0:
			return nil
		case len(lines) == 0:
			if !l.Chain {
				previous = -1
			}
			continue
		case l.Take == "each":
			var items []*hit
			for _, line := range lines {
				item := *h
				item.fields, item.found = slices.Clone(h.fields), slices.Clone(h.found)
				m.absorb(&item, l, line)
				item.at = line
				items = append(items, m.follow(&item, looks[i+1:], line)...)
			}
			return items
		}
		for _, line := range lines {
			m.absorb(h, l, line)
		}
		previous = lines[0]
	}
	return []*hit{h}
}

func (m *matcher) absorb(h *hit, l *look, line int) {
	found, _ := m.capture(l.Pattern, line)
	if len(found) > 0 || l.Cause {
		h.fields, h.found = append(h.fields, found...), append(h.found, line)
	}
	if l.Cause && h.at == h.line {
		h.at = line
	}
}

// seek returns the lines that a look takes, in the log's order. They must
// hold the given text, at their end if it ends in "$".
func (m *matcher) seek(l *look, from int, holds string) []int {
	if from < 0 {
		return nil
	}
	held, atEnd := bytes.CutSuffix([]byte(holds), []byte("$"))
	direction, reach := 1, l.Below
	if l.Above > 0 {
		direction, reach = -1, l.Above
	}
	nearest := l.Take == "" || l.Take == "first"
	memo, remembered := m.lastLook[l]
	remembered = remembered && nearest && holds == "" && direction < 0 && bytes.Equal(m.step.Scope(from), m.step.Scope(memo.from))
	var lines []int
	for line := range m.walk(from, direction, reach) {
		if remembered && line == memo.from-1 && memo.found >= 0 {
			if from-memo.found <= reach {
				lines = append(lines, memo.found)
			}
			break
		}
		text := m.step.Text(line)
		if m.walked++; l.Until.matches(text) {
			break
		}
		if bytes.Contains(text, held) && (!atEnd || bytes.HasSuffix(text, held)) && l.Pattern.matches(text) {
			if lines = append(lines, line); nearest {
				break
			}
		}
	}
	switch {
	case nearest && len(lines) > 0:
		m.lastLook[l] = lookMemo{from, lines[0]}
	case l.Take == "last" && len(lines) > 0:
		lines = lines[len(lines)-1:]
	}
	slices.Sort(lines)
	return lines
}

// walk yields up to reach lines beyond from, passing over other packages'
// output and stopping at the runner's exit line.
func (m *matcher) walk(from, direction, reach int) func(func(int) bool) {
	return func(yield func(int) bool) {
		scope := m.step.Scope(from)
		for line := from + direction; line >= 0 && line < m.step.Len() && reach > 0 && !m.isExit(line); line += direction {
			reach--
			if other := m.step.Scope(line); len(scope) > 0 && len(other) > 0 && !bytes.Equal(scope, other) {
				continue
			}
			if !yield(line) {
				return
			}
		}
	}
}

func (m *matcher) isExit(line int) bool {
	return line == m.step.Len()-1 && m.step.ExitCode != 0 && m.step.Level(line) == joblog.Error
}

// complete gives a hit its names, its block and its variant.
func (m *matcher) complete(h *hit) {
	r := h.rule
	h.name(string(m.step.Text(h.at)))
	for line := range m.walk(h.line, -1, r.Above) {
		if r.From.matches(m.step.Text(line)) {
			break
		}
		h.first = line
	}
	if r.Below == 0 && !r.Until.given() {
		h.last = m.indentedEnd(h.line)
	}
	for line := range m.walk(h.line, 1, cmp.Or(r.Below, untilReach(r))) {
		if r.Until.matches(m.step.Text(line)) {
			break
		}
		h.last = line
	}
	h.last = max(h.last, h.at)
	for i := range r.Variants {
		if v := &r.Variants[i]; m.fits(v, h) {
			h.variant, h.kind = v, cmp.Or(v.Kind, h.kind)
			break
		}
	}
}

func untilReach(r *rule) int {
	if r.Until.given() {
		return 100
	}
	return 0
}

// indentedEnd finds the last of the lines that hang under a line.
func (m *matcher) indentedEnd(from int) int {
	depth, last := indent(m.step.Text(from)), from
	for line := range m.walk(from, 1, usualBlock) {
		text := m.step.Text(line)
		switch {
		case len(text) == 0 && line <= last+1:
		case indent(text) > depth:
			last = line
		default:
			return last
		}
	}
	return last
}

func indent(text []byte) int { return len(text) - len(bytes.TrimLeft(text, " \t")) }

func (m *matcher) fits(v *variant, h *hit) bool {
	if v.Message.given() && !v.Message.matches([]byte(h.message)) || v.Command.given() && !v.Command.matches([]byte(m.script())) {
		return false
	}
	for line := h.first; line <= h.last && v.Block.given(); line++ {
		if v.Block.matches(m.step.Text(line)) {
			return true
		}
	}
	return !v.Block.given()
}
