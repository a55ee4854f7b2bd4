package comment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
	"whyred/triage"
	"whyred/triage/inert"
)

const (
	maxQuotedLines = 12
	maxQuotedLine  = 240
	maxNamed       = 5
)

// addInFull gives a cause that may be the author's all that it takes to act.
func (p *page) addInFull(c cause) {
	v := c.Verdict
	quote := quoted(v.Finding)
	p.add(join(" · ", c.title(), c.grounds()))
	// A quote that shows the failures says all that the summary would.
	if quote == "" || len(v.Failures) == 0 {
		p.add(prose(v.Summary, maxSentence))
	}
	p.add(quote, sentences(c.unquoted(quote), c.inherited(), c.shared(), c.feedback()))
	if explanation := p.explanation(c); explanation != "" {
		p.add("> " + explanation)
	}
	p.add(c.nextStep()...)
}

// brief gives a cause one line.
func (p *page) brief(c cause) string {
	v := c.Verdict
	if c.owner() != notYours {
		return c.title() + ": " + sentences(prose(v.Summary, maxSentence), c.feedback(), prose(v.NextStep, maxPassage))
	}
	line := c.title() + ": " + sentences(c.excuse(), c.inherited(), c.shared(), c.skipped(), c.feedback(), prose(v.NextStep, maxPassage))
	return join("\n  > ", line, p.explanation(c))
}

func clearedItem(c cause) string {
	what := prose(c.Verdict.Summary, maxSentence)
	if c.Verdict.Class == rules.Flaky {
		what = c.excuse()
	}
	return c.title() + ": " + sentences(what, c.feedback())
}

// quoted returns the lines to read, less the indentation that they share.
func quoted(f rules.Finding) string {
	quote := f.Quote()
	var lines []string
	margin := math.MaxInt
	for _, line := range quote[:min(len(quote), maxQuotedLines)] {
		text := strings.ReplaceAll(inert.TerminalLines(line.Text), "\n", " ")
		lines = append(lines, text)
		margin = min(margin, len(text)-len(strings.TrimLeft(text, " \t")))
	}
	for i, line := range lines {
		lines[i] = inert.Clip(line[margin:], maxQuotedLine)
	}
	return inert.Block(lines)
}

// grounds says why the failure is the author's, or why that is not known.
func (c cause) grounds() string {
	switch v := c.Verdict; {
	case v.RerunsUnread:
		return "still checking whether it is a known flake"
	case v.Base == triage.BaseGreen:
		return "passes on " + c.base()
	case v.Yours():
		return "in a file that you changed"
	case v.Class != rules.Code:
		return ""
	case v.Base == triage.BaseRed:
		return c.base() + " is red too, but is not known to fail this way"
	}
	return "no result on " + c.base() + " to compare with"
}

// unquoted names the failing tests and files that the quote leaves out.
func (c cause) unquoted(quote string) string {
	all := names(c.Verdict.Own())
	missing := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return shows(quote, name) })
	if len(missing) == 0 {
		return ""
	}
	label := "Also failing: "
	if len(missing) == len(all) {
		label = "Failing: "
	}
	if c.Verdict.Truncated {
		return label + someNames(missing[:min(len(missing), maxNamed)]) + " and more."
	}
	return label + someNames(missing) + "."
}

// shows reports whether text holds name, and not just a longer one.
func shows(text, name string) bool {
	for _, after := range strings.Split(text, name)[1:] {
		if after == "" || !isWordByte(after[0]) {
			return true
		}
	}
	return false
}

func (c cause) inherited() string {
	v := c.Verdict
	if len(v.Inherited) == 0 {
		return ""
	}
	what := cmp.Or(someNames(names(v.Inherited)), english.Plural(len(v.Inherited), "other failure", ""))
	// Witnesses of flakes come first, and each pair of them ends with a pass.
	var proof string
	for _, w := range slices.Backward(v.Witnesses) {
		if w.Passed {
			break
		}
		proof = w.URL
	}
	return link("Already failing on "+c.base(), proof) + ": " + what + "."
}

// shared gives numbers as code: a reference would leave a note on each of them.
func (c cause) shared() string {
	others := c.Verdict.SharedWith
	if len(others) == 0 {
		return ""
	}
	numbers := some(others, 3, func(number int) string { return fmt.Sprintf("`#%d`", number) })
	howMany := english.Plural(len(others), "other pull request", "")
	if len(others) == triage.MaxSharedWith {
		howMany = "at least " + howMany
	}
	return "The same failure is on " + howMany + ": " + numbers + "."
}

func (c cause) feedback() string {
	if c.Feedback == "" {
		return ""
	}
	return "Marked as " + code(string(c.Feedback), maxShard) + " by feedback."
}

// explanation gives the model's words, labelled as such.
func (p *page) explanation(c cause) string {
	e := c.Explanation
	if e == nil || e.Dropped != "" || e.Text == "" {
		return ""
	}
	if !slices.Contains(p.models, e.Model) {
		p.models = append(p.models, e.Model)
	}
	var step, guess string
	// The model's advice never competes with a tool's own fix, or with an excuse.
	if c.owner() != notYours && c.Verdict.Mend == "" {
		step = prose(e.NextStep, maxSentence)
	}
	if c.Verdict.Class == rules.Unknown && e.Guess != "" && e.Guess != rules.Unknown {
		guess = "(Its guess: " + code(string(e.Guess), maxShard) + ".)"
	}
	return sentences("Model:", prose(e.Text, maxPassage), step, guess)
}

// names returns each failing test, or else its file, once.
func names(failures []rules.Failure) []string {
	var all []string
	for _, f := range failures {
		if name := strings.TrimSpace(cmp.Or(f.Test, f.File)); name != "" && !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}

func someNames(all []string) string {
	return some(all, maxNamed, func(name string) string { return code(name, maxPath) })
}
