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
	onlyAnalyses   = lazy.New(`(?i)mypy|pyright|noEmit|check|analy[sz]e`)
	installs       = lazy.New(`\w +(?:install|ci|restore|sync)(?:\s|$)`)
	missingProgram = lazy.New(`(?:command|:) not found|node_modules`)
	handsOn        = lazy.New(`GITHUB_(?:OUTPUT|ENV)`)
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
			if hidden.failedToInstall() && (failed.Kind == rules.Dependency || failed.lacksFile()) {
				failed.doubt("an install that the job let fail may have left out what this step lacks")
			}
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
		return s.followsFromServer(hidden)
	case hidden.Class.Excused():
		return s.followsFromOutside(hidden)
	case !s.isConsequence():
		return false
	case hidden.Kind == rules.Workflow && hidden.isConsequence(): // scripts look for files that need not be there
		return s.namesFileOf(hidden)
	case s.lacksFile():
		return hidden.makesFiles()
	}
	return true
}

// followsFromServer allows for the outages and refusals that servers log, and live through.
func (s stepResult) followsFromServer(logged stepResult) bool {
	isDown := s.Cause != nil && serverIsDown.MatchString(s.Cause.Text)
	return isDown && logged.Class != rules.Infra || !s.explains() && logged.Class == rules.Code
}

// followsFromOutside asks for a link between the two steps, since an outside error excuses the job.
func (s stepResult) followsFromOutside(hidden stepResult) bool {
	switch {
	case onlyReports.MatchString(s.Step.Command):
		return handsOn.MatchString(hidden.Step.Command) || s.namesFileOf(hidden)
	case s.lacksFile(), s.fallout:
		return s.namesFileOf(hidden) || hidden.failedToInstall() && (s.fallout || missingProgram.MatchString(s.Cause.Text))
	}
	return false
}

func (s stepResult) failedToInstall() bool {
	return s.Class.Excused() && installs.MatchString(s.Step.Command)
}

// makesFiles reports whether the tool that failed leaves files that a later step may miss.
func (s stepResult) makesFiles() bool {
	return !slices.Contains(checkKinds, s.Kind) && (s.Kind != rules.Type || !onlyAnalyses.MatchString(s.Step.Command))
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
