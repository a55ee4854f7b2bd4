package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
)

// headline says whose problem it is, and for which commit.
func (p *page) headline() string {
	var ejected string
	if slices.ContainsFunc(p.failing, func(c cause) bool { return c.queued }) {
		ejected = "ejected from the merge queue"
	}
	return join(" · ", "**"+p.state()+"**", shortSHA(p.HeadSHA), ejected)
}

func (p *page) state() string {
	switch {
	case len(p.failing) > 0:
		return whose(p.failing)
	case len(p.Unverified) > 0 || p.AwaitingApproval:
		return "Not verified"
	case len(p.Weakened) > 0:
		return "Resolved, but by weakening a check"
	}
	return "Resolved: the checks that failed now pass"
}

func whose(failing []cause) string {
	owned := map[owner]int{}
	for _, c := range failing {
		owned[c.owner()]++
	}
	total, own, unsure := len(failing), owned[yours], owned[cannotTell]
	switch {
	case owned[notYours] == total:
		return "Not yours: " + tally(failing)
	case total == 1 && own == 1:
		return "This failure is yours"
	case total == 1:
		return "Cannot tell whose failure this is"
	case own == 2 && total == 2:
		return "Both failures are yours"
	case own == total:
		return fmt.Sprintf("All %d failures are yours", total)
	case unsure == total:
		return fmt.Sprintf("Cannot tell whose these %d failures are", total)
	case own == 0:
		return fmt.Sprintf("Cannot tell whose %d of %d failures %s", unsure, total, english.PluralWord(unsure, "is", "are"))
	}
	headline := fmt.Sprintf("%d of %d failures %s yours", own, total, english.PluralWord(own, "is", "are"))
	if unsure > 0 {
		headline += fmt.Sprintf("; cannot tell for %d", unsure)
	}
	return headline
}

// tally counts causes by class: "1 broken on main, 2 flaky".
func tally(causes []cause) string {
	var parts []string
	for _, class := range []rules.Class{rules.BaseAlreadyRed, rules.Flaky, rules.Infra, rules.Secret, rules.Code, rules.Unknown} {
		these := slices.DeleteFunc(slices.Clone(causes), func(c cause) bool { return c.Verdict.Class != class })
		if len(these) > 0 {
			parts = append(parts, these[0].tallied(len(these)))
		}
	}
	return strings.Join(parts, ", ")
}

func (c cause) tallied(n int) string {
	switch c.Verdict.Class {
	case rules.BaseAlreadyRed:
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
