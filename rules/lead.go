package rules

import (
	"cmp"
	"slices"
	"strings"
)

// LedBy returns the finding aimed at some of its failures, for when the others
// are not the author's. Failures still lists them all.
func (f Finding) LedBy(own []Failure) Finding {
	if len(own) == 0 {
		return f
	}
	own = slices.Clone(own)
	for i, failure := range own {
		if failure.Advice.Summary == "" {
			own[i].Advice.Summary = sentence(strings.TrimPrefix(cmp.Or(failure.Test, failure.File)+": "+failure.Message, ": "))
			own[i].Advice.NextStep = "Fix the quoted error, then push."
		}
	}
	f.aimAt(own)
	var lines []Line
	for _, failure := range own[:min(len(own), 5)] {
		lines = append(append(lines, failure.At), failure.Lines...)
	}
	f.Evidence = mergeEvidence(lines, f.Evidence)
	return f
}

// mergeEvidence joins excerpts in the log's order. Where they do not fit, the earlier argument stays.
func mergeEvidence(excerpts ...[]Line) []Line {
	merged, size := []Line{}, 0
	seen := map[int]bool{}
	for _, line := range slices.Concat(excerpts...) {
		if !seen[line.Number] && size+lineCost(line) <= maxEvidenceChars {
			seen[line.Number], size, merged = true, size+lineCost(line), append(merged, line)
		}
	}
	slices.SortFunc(merged, func(a, b Line) int { return a.Number - b.Number })
	return merged
}

// Quote returns the one to eight lines that show the cause best, in the log's
// order. It is empty only if the finding has no evidence.
func (f Finding) Quote() []Line {
	if f.Cause == nil {
		return f.Evidence[max(0, len(f.Evidence)-3):]
	}
	quote := []Line{*f.Cause}
	add := func(line Line, limit int) {
		text := strings.TrimSpace(line.Text)
		if len(quote) < limit && text != "" && !slices.ContainsFunc(quote, func(l Line) bool { return strings.TrimSpace(l.Text) == text }) {
			quote = append(quote, line)
		}
	}
	lead := slices.IndexFunc(f.Failures, func(failure Failure) bool { return failure.At.Number == f.Cause.Number })
	if lead >= 0 {
		for _, line := range f.Failures[lead].Lines {
			add(line, maxQuoteLines)
		}
	}
	// Only a finding that is led by its first failure speaks for the rest. Tests
	// are left to the summary: an assertion says little without its test's name.
	if lead == 0 && len(quote) == 1 {
		for _, other := range f.Failures[1:] {
			if other.Test == "" && len(other.Lines) == 1 {
				add(other.At, 4)
			}
		}
	}
	if lead < 0 {
		for _, line := range f.Evidence {
			if line.Number == quote[len(quote)-1].Number+1 && indent([]byte(line.Text)) > indent([]byte(f.Cause.Text)) {
				add(line, 3)
			}
		}
	}
	slices.SortFunc(quote, func(a, b Line) int { return a.Number - b.Number })
	return quote
}
