package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLineChars    = 400
	maxMessageChars = 400
	maxNameChars    = 500
	maxClauseChars  = 160 // of a log's text inside a sentence
	maxMendFiles    = 8
	filesMark       = "{files}"
)

// A shower is Engine.show, or a cache of it.
type shower func(text string, limit int) string

// show makes a log's text fit to leave the package: redacted, then printable and short.
func (e *Engine) show(text string, limit int) string {
	if text == "" {
		return ""
	}
	return shorten(strings.Map(func(r rune) rune {
		if r != '\t' && r != '\n' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, e.redactor.Text(text)), limit)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

func tierOf(class Class, kind Kind, given Tractability) Tractability {
	if given == "" || class != Code {
		return DefaultTractability(class, kind)
	}
	return given
}

// advise words a hit for its reader. script is the step's command.
func advise(show shower, h *hit, script string) Advice {
	r, v := h.rule, cmp.Or(h.variant, &variant{})
	tier := r.Tractability
	if v.Kind != "" || v.Tractability != "" {
		tier = v.Tractability
	}
	a := Advice{Rule: r.ID, Tool: h.tool(), Tractability: tierOf(r.Class, h.kind, tier)}
	value := func(s slot) string {
		switch s.name {
		case "files":
			return filesMark
		case "tool":
			return a.Tool
		case "mend":
			return a.Mend
		case "command":
			return show(repeatable(script), maxClauseChars)
		}
		text, isName := capturedText(show, h, s.name)
		switch {
		case s.inCode && !s.alone:
			return shellWord(text)
		case isName && !s.inCode:
			return codeSpan(text)
		default:
			return text
		}
	}
	a.Mend = render(cmp.Or(v.Mend, r.Mend), func(s slot) string { return value(slot{name: s.name, inCode: true}) })
	a.Summary = sentence(render(cmp.Or(v.Summary, r.Summary, usualSummary(h)), value))
	next := cmp.Or(v.NextStep, r.NextStep)
	if v.NextStep == "" && v.Mend != "" || next == "" {
		next = usualNextStep(h, a.Mend != "")
	}
	a.NextStep = sentence(render(next, value))
	return a
}

// errorLabel is what marks a line as an error, which a sentence says in its own words.
var errorLabel = lazyPattern(`^[ │›×✖❌]*(?:\[?(?:error|Error|ERROR|fatal|FATAL)\]?: +|\[ERROR\] +|ERROR +)([^\s"])`)

// capturedText is a capture as it may be shown, and whether it names a test or a file.
func capturedText(show shower, h *hit, name string) (text string, isName bool) {
	switch name {
	case "test":
		return show(h.test, maxNameChars), true
	case "file":
		return show(h.file, maxNameChars), true
	case "location":
		if line := h.fields.get("line"); line != "" && h.file != "" {
			return show(h.file+":"+line, maxNameChars), true
		}
		return show(h.file, maxNameChars), true
	case "message":
		return strings.TrimRight(errorLabel.replace(show(h.message, maxClauseChars), "$1"), ".:"), false
	default:
		return show(strings.TrimSpace(h.fields.get(name)), maxClauseChars), false
	}
}

// oneLine is a script if it is short enough to retype, and otherwise empty.
func oneLine(script string) string {
	if strings.ContainsAny(script, "\n`") || len(script) > 80 {
		return ""
	}
	return script
}

var sideEffects = lazyPattern(`(?i)deploy|publish|push|upload|apply|destroy|migrat|upgrade|(?:^|[^-])(?-i:release)|\b(?:ssh|scp|rsync|sudo|rm|aws|az|gcloud|gsutil|gh|curl|kubectl|up|login|\w*sql|dbt|ansible-playbook|vercel|netlify|wrangler|flyctl|heroku|prod|delete|drop|reset|clean|prune|seed)\b|\*\*\*|\$`)

// repeatable is oneLine for a script that a reader can safely run to check a fix.
func repeatable(script string) string {
	if sideEffects.matches([]byte(script)) {
		return ""
	}
	return oneLine(script)
}

func sentence(text string) string {
	text = strings.TrimSpace(text)
	if last, _ := utf8.DecodeLastRuneInString(text); strings.ContainsRune(".!?…", last) {
		return text
	}
	return text + "."
}

func usualSummary(h *hit) string {
	switch {
	case h.test != "":
		return "[[{tool}: ]]{test} failed[[ in {file}]][[: {message}]]"
	case h.file != "":
		return "[[{tool}: ]]{location}: {message}"
	case h.tool() != "":
		return "{tool} failed: {message}"
	default:
		return "The step[[ `{command}`]] failed: {message}"
	}
}

func usualNextStep(h *hit, mends bool) string {
	switch {
	case mends:
		return "Run `{mend}`, then push"
	case h.rule.Class == Secret && h.kind == Permission:
		return "Ask a maintainer to grant the credential the permission that it lacks"
	case h.rule.Class == Secret:
		return "Ask a maintainer to set or renew the credential, then rerun the job"
	case h.rule.Class == Infra:
		return "Rerun the job; if it fails the same way, tell whoever runs your CI"
	case h.kind == Gate:
		return "Read the jobs that this one waits for"
	case h.rule.Class == Unknown:
		return "Rerun the job if its result is still needed"
	case h.test != "":
		return "Reproduce the failure of {test} locally, then fix the code or the test's expectation"
	case h.file != "":
		return "Fix {location}[[, check with `{command}`]], then push"
	case h.kind == Workflow:
		return "Correct the step in the workflow file, or the script that it runs"
	case h.kind == Dependency:
		return "Correct the dependency in the project's manifest, then push"
	default:
		return "Fix the quoted error[[, check with `{command}`]], then push"
	}
}

// findingOf starts the finding for a cause.
func findingOf(show shower, h *hit, cause Line, step Step) Finding {
	f := Finding{
		Class: h.rule.Class, Kind: h.kind, Cause: &cause, Step: step,
		Fingerprint: fingerprint(cause.Text), Evidence: []Line{}, Failures: []Failure{},
	}
	f.follow(advise(show, h, step.Command), shellWord(show(h.file, maxNameChars)))
	return f
}

func (f *Finding) follow(a Advice, files string) {
	withFiles := func(text string) string { return strings.ReplaceAll(text, filesMark, files) }
	f.Rule, f.Tool, f.Tractability = a.Rule, a.Tool, a.Tractability
	f.Summary, f.NextStep, f.Mend = withFiles(a.Summary), withFiles(a.NextStep), withFiles(a.Mend)
}

// aimAt makes the finding speak of some failures, led by the first.
func (f *Finding) aimAt(failures []Failure) {
	lead := failures[0]
	var files []string
	others, tier := -1, 0
	for _, other := range failures {
		others += max(other.Count, 1)
		// A line that was only ranked may be no more than an echo of a known failure.
		if other.Advice.Rule != unruled.ID || lead.Advice.Rule == unruled.ID {
			tier = max(tier, slices.Index(Tiers, tierOf(Code, other.Kind, other.Advice.Tractability)))
		}
		if word := shellWord(other.File); other.Advice.Mend == lead.Advice.Mend && word != "" && !slices.Contains(files, word) {
			files = append(files, word)
		}
	}
	if len(files) == 0 || len(files) > maxMendFiles {
		files = []string{"."}
	}
	f.follow(lead.Advice, strings.Join(files, " "))
	f.Kind, f.Tractability, f.Cause, f.Fingerprint = lead.Kind, Tiers[tier], &lead.At, fingerprint(lead.At.Text)
	switch summary := strings.TrimSuffix(f.Summary, "."); {
	case others > 0 && f.Truncated:
		f.Summary = fmt.Sprintf("%s (and at least %d more).", summary, others)
	case others > 0:
		f.Summary = fmt.Sprintf("%s (and %d more).", summary, others)
	}
}

// blameSecretSource explains a missing or weak credential by where the run came from.
func (f *Finding) blameSecretSource() {
	switch {
	case f.Class != Secret:
	case f.SecretSource == "None":
		f.NextStep = "Runs from a fork get no secrets and a read-only token: a maintainer can run this from a branch of the repository, or skip the step for forks."
	case f.SecretSource == "Dependabot":
		f.NextStep = "Dependabot's runs get only Dependabot secrets and a read-only token: a maintainer can add the secret under Settings, Secrets and variables, Dependabot, or grant the permission in the workflow."
	}
}
