package comment

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
	"whyred/triage"
)

// excuse says why the failure is not the author's, and links the proof.
func (c cause) excuse() string {
	v := c.Verdict
	failed := names(v.Failures)
	subject, summary := someNames(failed), ""
	if subject == "" {
		subject, summary = "It", prose(v.Summary, maxSentence)
	}
	switch {
	case v.Class == rules.BaseAlreadyRed:
		verb := english.PluralWord(max(len(failed), 1), "fails", "fail")
		if v.BaseRecovered {
			verb = "failed"
		}
		return sentences(summary, subject+" "+link(verb+" the same way on "+c.base(), witness(v, false))+".")
	case v.Class == rules.Flaky && v.Basis == triage.ByHistory:
		var often string
		if v.Flakes > 1 {
			often = fmt.Sprintf(", %d times in %s", v.Flakes, english.Plural(v.FlakeDays, "day", ""))
		}
		return sentences(summary, fmt.Sprintf("%s %s, then %s on the same code elsewhere%s.", subject, link("failed", witness(v, false)), link("passed", witness(v, true)), often))
	case v.Class == rules.Flaky:
		return sentences(summary, subject+" failed, then "+link("passed", witness(v, true))+" on the same code.")
	case v.Cause != nil && !overlap(v.Summary, v.Cause.Text):
		return sentences(prose(v.Summary, maxSentence), "The log says "+code(strings.TrimSuffix(v.Cause.Text, "."), maxPath)+".")
	}
	return prose(v.Summary, maxSentence)
}

// overlap reports whether the summary already holds most words of the line.
func overlap(summary, line string) bool {
	words := strings.Fields(line)
	held := 0
	for _, word := range words {
		if strings.Contains(summary, word) {
			held++
		}
	}
	return 2*held >= len(words)
}

func witness(v triage.Verdict, passed bool) string {
	for _, w := range v.Witnesses {
		if w.Passed == passed {
			return w.URL
		}
	}
	return ""
}

// skipped warns that an excused failure may hide one of the author's own.
func (c cause) skipped() string {
	if len(c.Job.SkippedSteps) == 0 {
		return ""
	}
	return "Later steps were skipped, so " + some(c.Job.SkippedSteps, 3, func(step string) string { return code(step, maxShard) }) + " did not run."
}
