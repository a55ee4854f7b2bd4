package diagnose

import (
	"slices"

	"whyred/rules"
	"whyred/rules/match"
	"whyred/rules/pack"
)

// codeHits returns the step's failing tests and diagnostics, each once.
func (s *step) codeHits() []*match.Hit {
	hits := s.mergeTests(withoutWrappers(withoutRepeats(s.All((*pack.Rule).Lists))))
	passes := map[string][]*match.Hit{}
	if slices.ContainsFunc(hits, func(h *match.Hit) bool { return h.Test != "" }) {
		for _, pass := range s.All(func(r *pack.Rule) bool { return r.Role == pack.Passed }) {
			passes[s.testKey(pass)] = append(passes[s.testKey(pass)], pass)
		}
	}
	return slices.DeleteFunc(hits, func(h *match.Hit) bool {
		passedLater := func(pass *match.Hit) bool { return h.Line < pass.Line && sameFile(h.File, pass.File) }
		return h.Test != "" && slices.ContainsFunc(passes[s.testKey(h)], passedLater)
	})
}

// withoutRepeats drops what matched inside a failing test's report, or on a
// line that another diagnostic has taken as its own.
func withoutRepeats(hits []*match.Hit) []*match.Hit {
	var kept []*match.Hit
	var test *match.Hit
	for _, h := range hits {
		if h.Test == "" {
			inReport := test != nil && test.Covers(h.Line) && h.Rule.Tool != test.Rule.Tool
			if inReport || len(kept) > 0 && takes(kept[len(kept)-1], h) {
				continue
			}
		} else if h.Rule.Role == pack.Failure {
			test = h
		}
		kept = append(kept, h)
	}
	return kept
}

func takes(h, other *match.Hit) bool {
	return h.Rule != other.Rule && h.Rule.Role == pack.Failure && slices.Contains(h.Found, other.Line)
}

// withoutWrappers drops each wrapper whose block holds a failure of its own. hits are in the log's order.
func withoutWrappers(hits []*match.Hit) []*match.Hit {
	var failures []int
	for _, h := range hits {
		if h.Rule.Role == pack.Failure {
			failures = append(failures, h.Line)
		}
	}
	return slices.DeleteFunc(hits, func(h *match.Hit) bool {
		i, _ := slices.BinarySearch(failures, h.First)
		return h.Rule.Role == pack.Wrapper && i < len(failures) && h.Covers(failures[i])
	})
}

func (s *step) testKey(h *match.Hit) string { return s.Task(h.Line) + "\x00" + match.TestKey(h.Test) }

// sameFile is true too where a report names no file.
func sameFile(a, b string) bool { return a == "" || b == "" || rules.SamePath(a, b) }

// A testReports is what several rules say of one test.
type testReports struct {
	merged *match.Hit
	rules  []*pack.Rule
}

// mergeTests joins what different rules of one tool say of one test: its
// progress line, its report and its line in the summary.
func (s *step) mergeTests(hits []*match.Hit) []*match.Hit {
	tests := map[string][]*testReports{}
	var merged []*match.Hit
	for _, h := range hits {
		if h.Test == "" {
			merged = append(merged, h)
			continue
		}
		key := h.Rule.Tool + "\x00" + s.testKey(h)
		if same := sameTest(tests[key], h); same != nil {
			same.add(h)
			continue
		}
		first := *h // the matcher keeps the original
		tests[key], merged = append(tests[key], &testReports{&first, []*pack.Rule{h.Rule}}), append(merged, &first)
	}
	slices.SortStableFunc(merged, func(a, b *match.Hit) int { return a.Line - b.Line })
	return merged
}

// sameTest finds the test that a hit is about. A second report by one rule is of a namesake, unless it only repeats the name.
func sameTest(namesakes []*testReports, h *match.Hit) *testReports {
	var repeated *testReports
	for _, t := range namesakes {
		if !sameFile(t.merged.File, h.File) {
			continue
		}
		if !slices.Contains(t.rules, h.Rule) {
			return t
		}
		if repeated == nil && h.Message == "" && h.Fields.Get("key") == "" {
			repeated = t
		}
	}
	return repeated
}

// add takes the cause line from the report that has a message, and then from the rule of higher priority.
func (t *testReports) add(h *match.Hit) {
	better, other := *t.merged, *h
	if other.Message != "" && (better.Message == "" || other.Rule.Priority > better.Rule.Priority) {
		better, other = other, better
	}
	better.Test = longer(better.Test, other.Test)
	if len(other.File) > len(better.File) {
		better.File, better.Rooted = other.File, other.Rooted
	}
	if !slices.Contains(t.rules, h.Rule) {
		better.Fields, better.Found = slices.Concat(better.Fields, other.Fields), append(slices.Clone(better.Found), other.Line)
		t.rules = append(t.rules, h.Rule)
	}
	*t.merged = better
}

func longer(a, b string) string {
	if len(b) > len(a) {
		return b
	}
	return a
}
