package handoff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"whyred/rules"
	"whyred/triage"
)

// ForMostSuitable makes the task for the failure that suits an agent best: a good fit before one that
// needs review, and then the one most surely caused by the change. It also returns the names of the checks
// that failed for other causes. If no failure suits, the error says why for each.
func ForMostSuitable(cases []triage.Case, p rules.Profile) (task Task, otherChecks []string, err error) {
	tier := func(c triage.Case) int {
		if isBranchStillRed(c, triage.Case{}) {
			c.Verdict = asOwn(c.Verdict)
		}
		return slices.Index(rules.Tiers, p.Tier(c.Verdict.Class, c.Verdict.Kind, c.Verdict.Tractability))
	}
	cases = slices.SortedStableFunc(slices.Values(cases), func(a, b triage.Case) int {
		return cmp.Or(tier(a)-tier(b), a.Verdict.Whose.Compare(b.Verdict.Whose))
	})
	var refusals []error
	for _, c := range cases {
		if task, err = For(c, p); err != nil {
			refusals = append(refusals, fmt.Errorf("%s: %w", c.Job.Name, err))
			continue
		}
		for _, other := range cases {
			name := triage.CheckName(other.Job.Name)
			if other.Verdict.CauseKey != c.Verdict.CauseKey && !slices.Contains(otherChecks, name) {
				otherChecks = append(otherChecks, name)
			}
		}
		return task, otherChecks, nil
	}
	return Task{}, nil, errors.Join(refusals...)
}
