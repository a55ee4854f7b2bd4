package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
	"whyred/triage"
)

// headline says whose problem it is, and for which commit.
func (d *draft) headline() string {
	var ejected string
	if slices.ContainsFunc(d.failing, func(c cause) bool { return c.queued }) {
		ejected = "ejected from the merge queue"
	}
	return joinNonEmpty(" · ", "**"+d.state()+"**", shortSHA(d.HeadSHA), ejected, d.stillRunning())
}

// stillRunning gives a few names and no count, so that a large matrix does not edit the comment as each job ends.
func (d *draft) stillRunning() string {
	const shown = 3
	if len(d.Running) == 0 {
		return ""
	}
	names := shortList(d.Running[:min(len(d.Running), shown)], shown, func(name string) string { return code(name, maxShard) })
	if len(d.Running) > shown {
		names += " and others"
	}
	return names + " still running"
}

func (d *draft) state() string {
	switch {
	case len(d.failing) > 0:
		return d.gradeHeadline()
	case len(d.Unverified) > 0 || d.AwaitingApproval:
		return "Not verified"
	case d.Withdrawn:
		return "Nothing to fix: the job that failed does not count against this pull request"
	case len(d.Weakened) > 0:
		return "Resolved, but by weakening a check"
	}
	return "Resolved: the checks that failed now pass"
}

// gradeHeadline counts by grade the causes that may be the author's. They come sorted, the most blamed first.
func (d *draft) gradeHeadline() string {
	failing := d.failing
	first, total := failing[0].Verdict.Whose, len(failing)
	if first.Excuses() {
		return first.Headline() + ": " + countByClass(failing)
	}
	count := map[triage.Whose]int{}
	for _, c := range failing {
		count[c.Verdict.Whose]++
	}
	if !first.Blames() {
		return unclearHeadline(count[first], total)
	}
	parts := []string{blameHeadline(first, count[first], total)}
	if d.outsidePull { // whoever asks about a branch is seldom its last author
		parts[0] += ", if you made this commit"
	}
	if n := count[triage.ProbablyYours]; n > 0 && first == triage.Yours {
		parts = append(parts, fmt.Sprintf("%d more probably %s", n, english.PluralWord(n, "is", "are")))
	}
	if n := count[triage.Unclear]; n > 0 {
		parts = append(parts, fmt.Sprintf("cannot tell for %d", n))
	}
	return strings.Join(parts, "; ")
}

func blameHeadline(grade triage.Whose, n, total int) string {
	yours := strings.ToLower(grade.Headline())
	switch {
	case total == 1:
		return "This failure is " + yours
	case n == total && total == 2:
		return "Both failures are " + yours
	case n == total:
		return fmt.Sprintf("All %d failures are %s", total, yours)
	}
	return fmt.Sprintf("%d of %d failures %s %s", n, total, english.PluralWord(n, "is", "are"), yours)
}

func unclearHeadline(n, total int) string {
	switch {
	case total == 1:
		return "Cannot tell whose failure this is"
	case n == total:
		return fmt.Sprintf("Cannot tell whose these %d failures are", total)
	}
	return fmt.Sprintf("Cannot tell who should fix %d of %d failures", n, total)
}

// countByClass counts causes by class: "1 broken on main, 2 flaky".
func countByClass(causes []cause) string {
	var parts []string
	for _, class := range []rules.Class{rules.BaseAlreadyRed, rules.Flaky, rules.Infra, rules.Secret, rules.Code, rules.Unknown} {
		these := slices.DeleteFunc(slices.Clone(causes), func(c cause) bool { return c.Verdict.Class != class })
		if len(these) > 0 {
			parts = append(parts, these[0].countLabel(len(these)))
		}
	}
	return strings.Join(parts, ", ")
}

func (c cause) countLabel(n int) string {
	switch c.Verdict.Class {
	case rules.BaseAlreadyRed:
		if c.Verdict.Ahead != 0 {
			return fmt.Sprintf("%d already broken ahead in the queue", n)
		}
		return fmt.Sprintf("%d already broken on %s", n, c.base())
	case rules.Flaky:
		return fmt.Sprintf("%d flaky", n)
	case rules.Infra:
		return english.Plural(n, "infrastructure failure", "")
	case rules.Secret:
		return english.Plural(n, "credential problem", "")
	}
	return english.Plural(n, "failure", "")
}

// base names the base branch, if its name is harmless in Markdown and HTML alike.
func (c cause) base() string {
	name := c.Verdict.BaseBranch
	if name == "" || strings.Contains(name, "`") || prose(name, maxShard) != name {
		return "the base branch"
	}
	return name
}
