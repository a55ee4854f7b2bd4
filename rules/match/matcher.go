package match

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

	"whyred/rules"
	"whyred/rules/internal/reuse"
	"whyred/rules/joblog"
	"whyred/rules/lazy"
	"whyred/rules/pack"
)

const (
	maxHitsPerRule = 250
	maxCandidates  = 400_000
	// lastLines is how many of a step's last lines are examined whatever came before.
	lastLines = 300
)

// A candidate is a line that holds one of a rule's keywords.
type candidate struct {
	line, rule int32
	result     int32 // untried, missed, or an index of Matcher.results from 1
}

const untried, missed = 0, -1

// A Matcher applies rules to one step.
type Matcher struct {
	*joblog.Step
	// Bounded means that the budget ran out, so that a failure may have been passed over.
	Bounded bool
	// Skipped counts the failures that were passed over, where a line alone shows one.
	Skipped int

	index       *Index
	budget      *Budget
	candidates  []candidate // by line, then by the rules' order
	starts      []int32     // where each line's candidates start, and then where the last end
	results     [][]*Hit
	holds       []bool      // for each of the index's needs
	states      []ruleState // by the rules' position
	lastLook    map[*pack.Look]lookMemo
	lastSkipped int
	// withLabels is set while a rule is tried on lines with their prefixes left on.
	withLabels bool
}

type ruleState struct {
	checked bool
	applies bool // its command and needs are met
	hits    int32
}

// Match finds a step's candidate lines, and adds to the budget by the step's size.
func (x *Index) Match(step *joblog.Step, budget *Budget) *Matcher {
	step.Clean()
	budget.earn(step.Size())
	m := spare.Take()
	*m = Matcher{
		Step: step, index: x, budget: budget, candidates: m.candidates[:0], starts: slices.Grow(m.starts[:0], step.Len()+1),
		states: append(m.states[:0], make([]ruleState, len(x.rules))...), holds: make([]bool, len(x.needs)), lastLook: map[*pack.Look]lookMemo{},
	}
	m.findCandidates()
	return m
}

var spare = reuse.NewPool(func() *Matcher { return new(Matcher) })

// Release lets the next step use the matcher's memory.
func (m *Matcher) Release() {
	*m = Matcher{candidates: m.candidates, starts: m.starts, states: m.states}
	spare.Put(m)
}

var lineSeed = maphash.MakeSeed()

func (m *Matcher) findCandidates() {
	var owners []int32
	// A third of a log's text repeats an earlier line, whose candidates it has. These are the last lines, from 1, by their hashes.
	var earlier [4096]int32
	for i := range m.Len() {
		text, first := m.Text(i), int32(len(m.candidates))
		m.starts, m.candidates = append(m.starts, first), reuse.Grow(m.candidates, 64)
		if first > maxCandidates && !m.NearEnd(i) {
			m.Bounded = true
			continue
		}
		if len(text) == 0 || isStackFrame(text) {
			continue
		}
		twin := &earlier[maphash.Bytes(lineSeed, m.Whole(i))%uint64(len(earlier))]
		if line := int(*twin) - 1; line >= 0 && bytes.Equal(m.Whole(line), m.Whole(i)) {
			for _, c := range m.candidates[m.starts[line]:m.starts[line+1]] {
				m.candidates = append(m.candidates, candidate{line: int32(i), rule: c.rule})
			}
			continue
		}
		*twin, owners = int32(i+1), m.index.keywords.Owners(m.Whole(i), owners[:0])
		m.addCandidates(i, owners)
	}
	m.starts = append(m.starts, int32(len(m.candidates)))
}

func (m *Matcher) addCandidates(line int, owners []int32) {
	slices.Sort(owners)
	for _, owner := range slices.Compact(owners) {
		if need := int(owner) - len(m.index.rules); need < 0 {
			m.candidates = append(m.candidates, candidate{line: int32(line), rule: owner})
		} else if !m.holds[need] {
			m.holds[need] = bytes.Contains(m.Whole(line), []byte(m.index.needs[need]))
		}
	}
}

// isStackFrame knows the frames of the JVM and Node.js, which no diagnostic starts with.
func isStackFrame(text []byte) bool {
	return bytes.HasSuffix(text, []byte(")")) && (bytes.HasPrefix(text, []byte("\tat ")) || bytes.HasPrefix(text, []byte("    at ")))
}

// NearEnd reports whether a line is one of the step's last few hundred.
func (m *Matcher) NearEnd(line int) bool { return line >= m.Len()-lastLines }

// between returns the candidates on lines first to last.
func (m *Matcher) between(first, last int) []candidate {
	find := func(line int) int32 { return m.starts[max(0, min(line, m.Len()))] }
	return m.candidates[find(first):find(max(first, last+1))]
}

// Hits runs the wanted rules on lines first to last. The first to match a line takes it.
func (m *Matcher) Hits(first, last int, wanted func(*pack.Rule) bool) []*Hit {
	var all []*Hit
	taken := -1
	candidates := m.between(first, last)
	for i := range candidates {
		c := &candidates[i]
		r, line := m.index.rules[c.rule], int(c.line)
		if line == taken || !wanted(r) {
			continue
		}
		found := m.try(c)
		if len(found) == 0 {
			continue
		}
		if taken = line; !r.Role.Diagnoses() || !m.IsNoise(line, r.Priority) {
			all = append(all, found...)
		}
	}
	return all
}

// All runs the wanted rules on the whole step.
func (m *Matcher) All(wanted func(*pack.Rule) bool) []*Hit { return m.Hits(0, m.Len()-1, wanted) }

// On returns the first hit of the wanted rules on one line, or nil.
func (m *Matcher) On(line int, wanted func(*pack.Rule) bool) *Hit {
	if hits := m.Hits(line, line, wanted); len(hits) > 0 {
		return hits[0]
	}
	return nil
}

// IsNoise reports whether a noise rule of at least this priority matches the line.
func (m *Matcher) IsNoise(line, priority int) bool {
	return m.On(line, func(r *pack.Rule) bool { return r.Role == pack.Noise && r.Priority >= priority }) != nil
}

// LinesOf returns the lines that a rule matches, whichever rule would take them.
func (m *Matcher) LinesOf(r *pack.Rule) []int {
	var lines []int
	for i := range m.candidates {
		if c := &m.candidates[i]; m.index.rules[c.rule] == r && len(m.try(c)) > 0 {
			lines = append(lines, int(c.line))
		}
	}
	return lines
}

// try gives a rule's hits on one line: none, one, or one for each item of a list.
func (m *Matcher) try(c *candidate) []*Hit {
	if c.result == untried {
		c.result = missed
		if hits := m.apply(c.rule, int(c.line)); len(hits) > 0 {
			m.results = append(m.results, hits)
			c.result = int32(len(m.results))
		}
	}
	if c.result == missed {
		return nil
	}
	return m.results[c.result-1]
}

func (m *Matcher) apply(position int32, line int) []*Hit {
	r, state := m.index.rules[position], m.state(position)
	if !state.applies || !accepts(r, m.Level(line)) {
		return nil
	}
	if !m.budget.allows(m.NearEnd(line)) {
		m.Bounded = m.Bounded || r.Lists()
		return nil
	}
	if r.Role != pack.Noise && state.hits >= maxHitsPerRule && !m.NearEnd(line) {
		m.skip(r, line)
		return nil
	}
	hits := m.hitsOn(r, line)
	// What looks like a task runner's label may be the very words that a rule is about.
	if len(hits) == 0 && len(m.Text(line)) < len(m.Whole(line)) && !m.matches(r.Pattern, m.Text(line)) {
		m.withLabels = true
		hits = m.hitsOn(r, line)
		m.withLabels = false
	}
	state.hits += int32(len(hits))
	return hits
}

// skip passes over a line for a rule that has matched too many.
func (m *Matcher) skip(r *pack.Rule, line int) {
	if !r.Lists() || !m.matches(r.Pattern, m.Text(line)) {
		return
	}
	m.Bounded = true
	// A test has several lines, and its tool's totals count it better.
	if r.Kind != rules.Test && len(r.Vetoes) == 0 && line != m.lastSkipped {
		m.Skipped, m.lastSkipped = m.Skipped+1, line
	}
}

func (m *Matcher) hitsOn(r *pack.Rule, line int) []*Hit {
	text := m.text(line)
	if !m.matches(r.Pattern, text) {
		return nil
	}
	if m.budget.spend((len(r.With) + len(r.Vetoes)) * (costPerRun + len(text))); !r.Accepts(text) {
		return nil
	}
	found, steps := r.Fields(text)
	m.budget.spend(costPerHit + costPerStep*steps)
	hits := m.follow(newHit(r, line, found), r.Looks, line)
	if r.Role != pack.Noise {
		for _, h := range hits {
			m.complete(h)
		}
	}
	return hits
}

// Claim makes a hit on a line that no rule matched, as if r had.
func (m *Matcher) Claim(r *pack.Rule, line int, found lazy.Fields) *Hit {
	h := newHit(r, line, found)
	m.complete(h)
	return h
}

// text is a line as the rule being tried sees it.
func (m *Matcher) text(line int) []byte {
	if m.withLabels {
		return m.Whole(line)
	}
	return m.Text(line)
}

func (m *Matcher) matches(p lazy.Pattern, text []byte) bool {
	if !p.Given() {
		return false
	}
	m.budget.spend(costPerRun + len(text))
	return p.Match(text)
}

func accepts(r *pack.Rule, level joblog.Level) bool {
	switch r.Level {
	case "error":
		return level == joblog.Error
	case "warning":
		return level == joblog.Warning
	default:
		return level != joblog.Warning || r.Level == "any" || !r.Role.Diagnoses()
	}
}

func (m *Matcher) state(position int32) *ruleState {
	r := m.index.rules[position]
	state := &m.states[position]
	if !state.checked {
		needs := m.index.needsOf[position]
		met := len(needs) == 0 || slices.ContainsFunc(needs, func(need int) bool {
			return m.holds[need] || strings.Contains(m.Script(), m.index.needs[need])
		})
		*state = ruleState{checked: true, applies: met && r.ReadsLog() && (!r.Command.Given() || m.matches(r.Command, []byte(m.Script())))}
	}
	return state
}
