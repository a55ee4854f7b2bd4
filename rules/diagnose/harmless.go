package diagnose

import (
	"bytes"
	"unicode"

	"whyred/rules/lazy"
	"whyred/rules/match"
)

// The lines that an innocent change may add to a step's output. A missing word only
// leaves a verdict unclear, but a wrong one can excuse a break, so the lists stay narrow.

// isHarmless reports whether a line is routine, reports a pass or a warning that fails nothing, or belongs to such a line.
func (o *output) isHarmless(i int) bool {
	if o.isNonFailure(i) || o.belongsToWarning(i) {
		return true
	}
	l := o.line(i)
	if fatalWarning := l.warning && o.warningsCount && !logLine.Match(o.Text(i)); fatalWarning || l.severity >= medium {
		return false
	}
	return o.isRoutine(i) || o.headsNonFailure(i) || o.isNestedInNonFailure(i)
}

// onlyLooksLikeError reports whether a line with an error's words or a place belongs to work that passed, or to a warning.
func (o *output) onlyLooksLikeError(i int) bool {
	return o.kinds[i] == passedWork || o.belongsToWarning(i)
}

var (
	// A compiler says where a warning is on a line above it, as GCC does, or below it, as rustc does.
	contextAbove = lazy.New(`^\S+: (?:In|At) .*:$|^(?:In file included| +) from \S+:\d+[:,]$`)
	contextBelow = lazy.New(`^\s*--> `)
	warningLabel = lazy.New(`(?i)^\s*(?:npm )?warn(?:ing)?[: ]`)
)

// isWarning also covers a warning with no error word, which examine does not grade.
func (o *output) isWarning(i int) bool {
	l := o.line(i)
	return l.warning || !l.marked && warningLabel.Match(o.Text(i))
}

// belongsToWarning reports whether a line gives the place of a warning that fails nothing, or is a compiler's note.
func (o *output) belongsToWarning(i int) bool {
	const longestContext = 20
	switch text := o.Text(i); {
	case o.warningsCount:
		return false
	case contextBelow.Match(text):
		return i > 0 && o.isWarning(i-1)
	case contextAbove.Match(text):
		for next := range o.Walk(i, 1, longestContext) {
			if !contextAbove.Match(o.Text(next)) {
				return o.isWarning(next)
			}
		}
		return false
	default:
		return o.line(i).located && bytes.Contains(text, []byte(": note: "))
	}
}

var (
	passWords = `ok|okay|pass|passed|passing|success|successful|successfully|succeeded|` +
		`done|completed?|clean|valid|skip|skipped|up.to.date|unchanged`
	// passed has the verdict at either end of the line, where tools put it, and not within a name or a message.
	passed = lazy.New(`(?i)^[\s#\[(|*=>-]*(?:(?:` + passWords + `)(?:$|[\s\]:!.)])|[✓✔√✅])` +
		`|(?:[\s\[(.:](?:` + passWords + `)|[✓✔√✅])(?:[\s\])|.!✓✔]|\(.*\)|in |[\d.:]+ ?(?:[nµm]?s|secs?|seconds)?)*$` +
		`|\bno (?:\w+ )?(?:issues|errors|problems|warnings|violations|changes)\b`)
	opensWithPass = lazy.New(`(?i)^[\s#\[]*(?:ok|yes|pass|passed|skip|skipped|[✓✔√✅])[\s\]:]` +
		`|^\s*not ok .*# todo\b|^pending:|\| PASS \||\.\.\. ?(?:ok|passed)\s*$`)
	negated = lazy.New(`(?i)\b(?:not|never|no longer|expected|want|wanted|got|was)\b|n't\b|^[-+<>]\s?[^-+<>\s]`)
)

// isNonFailure reports whether a line says that something passed or was skipped, or is a warning that fails nothing.
func (o *output) isNonFailure(i int) bool {
	text, l := o.Text(i), o.line(i)
	if o.isWarning(i) && !o.warningsCount || opensWithPass.Match(text) {
		return true
	}
	return passed.Match(text) && !l.located && l.severity < strong && !negated.Match(text)
}

var (
	// activity matches a tool's report of what it is about to do, or has done.
	activity = lazy.New(`(?i)^[\s\[\]\d/%=>*#:-]*(?:run|ran|start|generated|loaded|built|compiled|checked|processed|` +
		`installed|downloaded|collected|wrote|` +
		`(?:run|start|check|build|compil|link|lint|test|scann|load|install|download|fetch|resolv|collect|process|validat|verify|` +
		`analy[sz]|generat|enter|leav|execut|us|read|pars|writ|copy|creat|prepar|updat|apply|` +
		`pack|packag|bundl|render|compar|sync|clean)n?ing)\b|^\w+ing .*\.\.\.$`)
	// activityResult is an outcome at the end of such a line, which may be bad: "checking a.json: stale".
	activityResult = lazy.New(`\w(?:: | ?\.\.\.+ ?| [-=]> )\S*[a-zA-Z]\S*(?: \S+){0,2}\s*$`)
	// workCount matches a line with only counts and times: "12 files checked in 3s".
	workCount = lazy.New(`(?i)^(?:[^\pL]|\b(?:(?:file|test|spec|example|check|assertion|suite|scenario|step|case|project|package|` +
		`module|line|second|sec|feature|target|rule|worker|thread)s?|` +
		`[nm]?s|passing|pass|passed|skipped|ok|total|time|duration\w*|elapsed|estimated|took|finished|scope|workspace|` +
		`ran|run|checked|scanned|inspected|processed|executed|analy[sz]ed|code|source|of|in|on|from|with|and|using)\b|\d[nm]?s\b)+$`)
	// progressMeter has a transfer's rate, or counts a build's steps.
	progressMeter = lazy.New(`(?i)\d ?(?:[kmg]i?b|b|bytes|it)/s(?:ec)?\b|^\[ *[\d,]+ ?/ ?[\d,]+\] `)
	// timedWork is "added 12 packages in 3s".
	timedWork = lazy.New(`^\s*(?:\w+ )?\w+ed \d+ \w+ in \d[\d.]* ?m?s\.?$`)
	// coverageRow is Istanbul's, coverage.py's or Go's. A threshold that is missed has a line of its own.
	coverageRow = lazy.New(`^[^|]+(?:\| +[\d.]+ ){4}\||^\S+(?: +\d+){2,4} +[\d.]+%|coverage: [\d.]+% of statements`)
	tapPlan     = lazy.New(`^\s*1\.\.\d+$`)
	// commandLine is a command after any prompt, or bare and with a flag, as make prints one.
	commandLine = lazy.New(`^(?:\S+ )?\S*[$>] [\w./]|^[\w./+-]+(?: [\w./-]+)? --?[a-zA-Z]`)
	logLine     = lazy.New(`(?i)^[^a-z]*(?:info|debug|trace)\b|\[(?:info|debug|trace)\]|(?-i: (?:INFO|DEBUG) )|level=(?:info|debug)`)
)

// isRoutine reports whether a line only reports progress.
func (o *output) isRoutine(i int) bool {
	text := o.Text(i)
	if echoedCommand.Match(text) || commandLine.Match(text) || logLine.Match(text) {
		return true
	}
	if valueComparison.Match(text) || o.line(i).cues&demandWords != 0 {
		return false
	}
	if o.onlyTool && (activity.Match(text) || progressMeter.Match(text) || coverageRow.Match(text)) {
		return true
	}
	countsWork := workCount.Match(text) && bytes.ContainsFunc(text, unicode.IsLetter)
	return countsWork || activity.Match(text) && !activityResult.Match(text) || tapPlan.Match(text) || o.isTimedWork(i)
}

func (o *output) isTimedWork(i int) bool {
	return timedWork.Match(o.Text(i)) && o.line(i).cues&troubleWords == 0
}

// headsNonFailure reports whether a line is the heading of a pass or a harmless warning.
func (o *output) headsNonFailure(i int) bool {
	const reach = 3
	text := o.Text(i)
	for next := range o.Walk(i, 1, reach) {
		if below := o.Text(next); !decoration.Match(below) {
			underlined := next > i+1 && len(o.Text(i+1)) > 0
			isHeading := underlined || match.Indent(below) > match.Indent(text) || bytes.IndexAny(bytes.TrimSpace(text), "#=[-") == 0
			return isHeading && !valueComparison.Match(text) && o.isNonFailure(next)
		}
	}
	return false
}

// isNestedInNonFailure reports whether a line is indented under a pass or a harmless warning, or in a paragraph that one heads.
func (o *output) isNestedInNonFailure(i int) bool {
	const reach = 20
	indent := match.Indent(o.Text(i))
	if o.kinds[i] != ordinary {
		return false
	}
	for above := range o.Walk(i, -1, reach) {
		text := o.Text(above)
		if len(text) == 0 || o.kinds[above] != ordinary {
			break
		}
		isHeading := bytes.HasSuffix(text, []byte(":"))
		if isParent := match.Indent(text) < indent || isHeading && match.Indent(text) == indent; !isParent {
			continue
		}
		if o.isNonFailure(above) || isHeading && logLine.Match(text) {
			return true
		}
		indent = match.Indent(text)
	}
	return false
}
