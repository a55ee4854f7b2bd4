package reader

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"whyred/rules"
	"whyred/rules/diagnose"
	"whyred/rules/joblog"
	"whyred/rules/match"
	"whyred/rules/pack"
	"whyred/rules/redact"
	"whyred/rules/signature"
)

const (
	maxScriptChars  = 8000
	maxMessageChars = 400
	maxNameChars    = 500
	maxClauseChars  = 160 // of a log's text inside a sentence
)

// show makes a log's text fit to leave the package: redacted, printable and short.
func (e *Engine) show(text string, limit int) string { return shorten(e.redactor.Text(text), limit) }

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// A describer turns one step's diagnosis into a finding, whose every text is redacted.
type describer struct {
	*Engine
	diagnose.Diagnosis
	step      *match.Matcher
	reproduce string
	// Each text is redacted once: that is the costliest part of describing.
	texts    map[string]string
	lines    map[int]string
	document redact.Document
	nextLine int // of the document
	// forHistory asks for what only comparing two findings needs.
	forHistory bool
}

// A stepResult is a step's finding, with what the job needs to weigh it.
type stepResult struct {
	rules.Finding
	trace    StepTrace
	started  time.Time
	outcome  joblog.Outcome
	definite bool // a rule found a test or diagnostic
	ruled    bool // any rule gave the cause
	cleanup  bool // it ran after the job's own steps
	fallout  bool // its error is of a sort that follows from an earlier one
	// passedAfter counts the job's ordinary steps that ran after this one and before the next failure.
	passedAfter int
}

// readStep diagnoses one step. lossy means that lines were dropped unexamined.
func (j *jobReader) readStep(step *joblog.Step, lossy bool) stepResult {
	m := j.engine.index.Match(step, j.budget)
	defer m.Release()
	return j.describe(m, diagnose.Step(m), lossy)
}

// readHiddenFailure reads a step that passed. ok is false unless a rule finds an error of its own there.
func (j *jobReader) readHiddenFailure(step *joblog.Step) (_ stepResult, ok bool) {
	m := j.engine.index.Match(step, j.budget)
	defer m.Release()
	d := diagnose.Step(m)
	if d.Lead == nil || d.Lead.Rule.ID == rules.NoRule || d.Lead.Rule.Role == pack.Fallout || step.Cleanup {
		return stepResult{}, false
	}
	return j.describe(m, d, false), true
}

func (j *jobReader) describe(m *match.Matcher, diagnosis diagnose.Diagnosis, lossy bool) stepResult {
	e, step := j.engine, m.Step
	d := describer{Engine: e, Diagnosis: diagnosis, step: m, forHistory: j.forHistory, texts: map[string]string{}, lines: map[int]string{}}
	about := rules.Step{
		Command: shorten(d.redact(new(redact.Document), step.Command), maxScriptChars), Action: e.show(step.Action, maxNameChars),
		InAction: step.InAction, ExitCode: step.ExitCode, Line: step.Line,
	}
	d.reproduce = oneLine(about.Reproduce())
	result := stepResult{started: step.Started, outcome: step.Outcome, definite: d.Definite(), cleanup: step.Cleanup, fallout: step.Cleanup}
	evidence := d.evidence(about) // first, since lines are redacted fastest in their order
	if d.Lead == nil {
		result.Finding = d.unexplained(about)
	} else {
		result.Finding = d.wording(d.Lead, about).finding(d.line(d.Lead.At))
		result.ruled = d.Lead.Rule.ID != rules.NoRule
		result.fallout = result.fallout || d.Lead.Rule.Role == pack.Fallout
	}
	result.Evidence = evidence
	if len(d.Failures) > 0 {
		rest := d.listFailures(&result.Finding)
		if d.forHistory {
			result.Outline = d.outline(rest)
		}
		result.Truncated = result.Truncated || lossy || m.Bounded || d.Unexamined()
	}
	if e.tracing {
		result.trace = d.trace(about)
	}
	return result
}

func (d *describer) evidence(about rules.Step) []rules.Line {
	lines := []rules.Line{}
	if script := about.Command + about.Action; script != "" {
		lines = append(lines, rules.Line{Number: about.Line, Text: "Run " + shorten(firstLine(script), 200)})
	}
	for _, i := range d.Excerpt() {
		lines = append(lines, d.line(i))
	}
	if d.Lead == nil {
		return rules.MergeEvidence(lines)
	}
	return rules.MergeEvidence([]rules.Line{d.line(d.Lead.At)}, lines) // redaction can make lines longer
}

func firstLine(text string) string {
	if first, _, more := strings.Cut(text, "\n"); more {
		return first + " …"
	}
	return text
}

func (d *describer) line(i int) rules.Line {
	return rules.Line{Number: d.step.Number(i), Text: shorten(d.redactedLine(i), diagnose.MaxLineChars)}
}

// redactedLine goes by the lines around it too, where a secret's name may stand.
func (d *describer) redactedLine(i int) string {
	const above = 3
	safe, ok := d.lines[i]
	if ok {
		return safe
	}
	if d.nextLine > i || d.nextLine < i-above {
		d.document, d.nextLine = redact.Document{}, max(0, i-above)
	}
	for ; d.nextLine <= i; d.nextLine++ {
		if d.document.Below = nil; d.nextLine+1 < d.step.Len() {
			d.document.Below = d.step.Whole(d.nextLine + 1)
		}
		safe = d.redact(&d.document, string(d.step.Whole(d.nextLine)))
	}
	d.lines[i] = safe
	return safe
}

// redact charges the budget for a text that took more than one search.
func (d *describer) redact(document *redact.Document, text string) string {
	document.Searched = 0
	safe := d.redactor.Next(document, text)
	if again := document.Searched - len(text); again > 0 {
		d.step.Charge(match.CostToRedact * again)
	}
	return safe
}

// captured redacts what a rule took from a hit's lines. Out of its line a secret may
// not look like one, so whatever was redacted there is redacted here too.
func (d *describer) captured(h *match.Hit, text string, limit int) string {
	const examined = 40
	safe, ok := d.texts[text]
	if ok || text == "" {
		return shorten(safe, limit)
	}
	safe = shorten(d.redact(new(redact.Document), text), maxNameChars+100)
	lines := h.KeyLines()
	for _, i := range lines[:min(len(lines), examined)] {
		for _, word := range redactedWords(string(d.step.Whole(i)), d.redactedLine(i)) {
			safe = strings.ReplaceAll(safe, word, redacted)
		}
	}
	d.texts[text] = safe
	return shorten(safe, limit)
}

const redacted = "[redacted]"

func redactedWords(raw, safe string) []string {
	const shortest = 6
	if !strings.Contains(safe, redacted) {
		return nil
	}
	var lost []string
	for word := range strings.FieldsFuncSeq(raw, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) >= shortest && !strings.Contains(safe, word) {
			lost = append(lost, word)
		}
	}
	return lost
}

// wording prepares the advice on one of the step's hits.
func (d *describer) wording(h *match.Hit, about rules.Step) wording {
	w := wording{
		hit: h, step: about, guess: d.Doubt != "" || !h.Rule.IsSure(), file: d.ownFile(h), reproduce: d.reproduce,
		show: func(text string, limit int) string { return d.captured(h, text, limit) },
	}
	// What a compiler suggests for a dependency's source is not the project's to do.
	if match.IsDependency(h.File) {
		return w
	}
	if w.suggestion = h.Fields.Get("suggestion"); w.suggestion == "" {
		w.suggestion = d.Suggestion(h)
	}
	return w
}

// ownFile is the hit's file or, if that is a dependency's, the project's file that led there.
func (d *describer) ownFile(h *match.Hit) string {
	if !match.IsDependency(h.File) {
		return h.File
	}
	if origin := d.Origin(h); len(origin) > 0 {
		return origin[0].File
	}
	return ""
}

// unexplained is the finding for a step in which no line looks like an error.
func (d *describer) unexplained(about rules.Step) rules.Finding {
	f := noFailure()
	if f.Step = about; about.ExitCode == 0 {
		return f
	}
	f.NextStep = "Rerun the job with debug logging, to see what fails."
	last, printed := d.BestPlainLine()
	if !printed {
		f.Summary = fmt.Sprintf("The step exited with code %d and printed nothing.", about.ExitCode)
		return f
	}
	cause := d.line(last)
	f.Cause, f.Fingerprint = &cause, signature.Fingerprint(cause.Text)
	f.Summary = rules.Sentence(fmt.Sprintf(
		"The step exited with code %d, and whyred recognises no error in what it printed. It ended on: %s",
		about.ExitCode, shorten(strings.TrimSpace(cause.Text), maxClauseChars)))
	f.NextStep = "Read the step's last lines; if they do not say why, rerun the job with debug logging."
	return f
}

func noFailure() rules.Finding {
	return rules.Finding{
		Class: rules.Unknown, Kind: rules.Silent, Tractability: rules.NotSuitable, ReadBy: rules.ByRules,
		Summary: "The log shows no failure.", NextStep: "Check that this is the whole log of a job that failed.",
		Evidence: []rules.Line{}, Failures: []rules.Failure{},
	}
}
