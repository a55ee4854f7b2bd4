package comment

import (
	"cmp"
	"slices"

	"whyred/rules"
	"whyred/triage"
)

// What "whyred explain" prints as Markdown. Unlike a posted comment, it may be about something that never failed.

// ForCommit writes the comment for a commit's failed jobs, and gives its headline too.
func ForCommit(headSHA string, failing []triage.Case, u triage.Unsettled) (headline, body string) {
	s := triage.PRState{HeadSHA: headSHA, Failing: failing}
	for _, check := range u.Running {
		s.Running = append(s.Running, cmp.Or(triage.CheckName(check.Job), check.Workflow))
	}
	slices.Sort(s.Running)
	s.Running = slices.Compact(s.Running)
	state := "Not verified"
	switch {
	case u.IsZero():
		state = "Green: nothing has failed, and every job has ended"
	case len(u.Failed) > 0:
		state = "Red, and not diagnosed"
	}
	u.Running = nil // the headline has them
	s.Answers = u.Sentences()

	d := newDraft(s)
	if len(failing) > 0 {
		d.outsidePull = !slices.ContainsFunc(failing, func(c triage.Case) bool { return c.Run.PR != 0 })
		return d.headline(), d.renderToFit()
	}
	headline = joinNonEmpty(" · ", "**"+state+"**", shortSHA(headSHA), d.stillRunning())
	d.add(headline)
	for _, sentence := range s.Answers {
		d.add(prose(sentence, maxPassage))
	}
	return headline, d.text()
}

// ForLog writes a saved log's finding in the comment's style. A log alone cannot say whose the failure is.
func ForLog(title string, f rules.Finding, e *triage.Explanation) string {
	c := cause{Case: triage.Case{Verdict: triage.Verdict{Finding: f}, Explanation: e}}
	var d draft
	quote := logQuote(f)
	d.add(joinNonEmpty(" · ", "**"+code(title, maxPath)+"**", string(f.Class), string(f.Kind), string(f.Tractability), triage.Caveat(f)))
	d.add(c.linkedProse(f.Summary, maxSentence), quote, c.failuresNotIn(quote))
	d.addAdvice(c)
	return d.text()
}
