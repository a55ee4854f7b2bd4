package reader

import (
	"slices"
	"strings"

	"whyred/rules"
	"whyred/rules/joblog"
	"whyred/rules/lazy"
)

// A pipe or "|| true" lets a step pass though its tool failed, and so does a step that prints a server's log.
// What is here decides whether such an error is why another step failed.

var (
	hidesFailure = lazy.New(`\| *tee\b|\| *(?:tail|head|grep|xcpretty|xcbeautify|\S*report)|\|\| *(?:true|echo|\w+=)|set \+e`)
	printsLog    = lazy.New(`\b(?:cat|tail)\b[^\n>]*\.log\b|\b(?:docker|compose|kubectl|pm2)\b[^\n>]* logs\b`)
	serverIsDown = lazy.New(`(?i)(?:refused|connect).*(?:localhost|127\.0\.0\.1|::1)|unhealthy|container \S+ exited` +
		`|(?:not|never|failed to) (?:\w+ )?(?:ready|healthy|start)`)
	onlyAnalyses = lazy.New(`(?i)mypy|pyright|noEmit|check|analy[sz]e`)
	installs     = lazy.New(`\b(?:install|ci|restore|sync)\b`)
)

// checkKinds are the failures of tools that make nothing for a later step to miss.
var checkKinds = []rules.Kind{rules.Format, rules.Lint, rules.Test, rules.Snapshot, rules.Coverage, rules.Audit, rules.Policy}

// withHiddenFailure looks beside a step that names no failure of its own, for one in
// a step that passed. That one leads if the failed step only shows its consequence.
func (j *jobReader) withHiddenFailure(steps []stepResult, lead int) ([]stepResult, int) {
	failed := &steps[lead]
	if failed.definite || failed.outcome != joblog.Failed || failed.Class != rules.Code && failed.Kind != rules.Silent {
		return steps, lead
	}
	for _, step := range slices.Backward(j.piped) {
		hidden, ok := j.readHiddenFailure(step)
		if !ok {
			continue
		}
		if !failed.followsFrom(hidden) {
			failed.Evidence = rules.MergeEvidence(failed.Evidence, hidden.Quote())
			continue
		}
		hidden.Evidence = rules.MergeEvidence(hidden.Evidence, failed.Quote())
		failed.fallout = true
		return append([]stepResult{hidden}, steps...), 0
	}
	return steps, lead
}

// followsFrom reports whether a step failed because it passes a hidden failure on, or lacks what the other was to make.
func (s stepResult) followsFrom(hidden stepResult) bool {
	switch {
	case printsLog.MatchString(hidden.Step.Command) && hidden.Step.Line > s.Step.Line:
		// Servers log outages that they live through.
		return hidden.Class != rules.Infra && (!s.explains() || serverIsDown.MatchString(s.Cause.Text))
	case !s.isConsequence():
		return false
	case hidden.Class.Excused():
		return installs.MatchString(hidden.Step.Command) || s.namesFileOf(hidden) || onlyReports.MatchString(s.Step.Command)
	case hidden.Kind == rules.Workflow && hidden.isConsequence(): // scripts look for files that need not be there
		return s.namesFileOf(hidden)
	case s.lacksFile():
		return !slices.Contains(checkKinds, hidden.Kind) && (hidden.Kind != rules.Type || !onlyAnalyses.MatchString(hidden.Step.Command))
	}
	return true
}

// namesFileOf reports whether the step's script or cause names a file that another step's script does.
func (s stepResult) namesFileOf(other stepResult) bool {
	text := s.Step.Command
	if s.Cause != nil {
		text += " " + s.Cause.Text
	}
	own := fileNames(text)
	return slices.ContainsFunc(fileNames(other.Step.Command), func(name string) bool { return slices.Contains(own, name) })
}

var fileName = lazy.New(`^[\w.-]+\.[a-z]\w*$`)

func fileNames(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n/\\'\"`:=<>;()", r) })
	return slices.DeleteFunc(words, func(word string) bool { return !fileName.MatchString(word) })
}
