package reader

import (
	"cmp"
	"slices"
	"strings"

	"whyred/rules"
	"whyred/rules/command"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
	"whyred/rules/signature"
)

const guessMark = "A guess: "

// A wording is all that goes into the advice on one hit.
type wording struct {
	hit        *match.Hit
	step       rules.Step
	guess      bool
	file       string // the hit's, but never a dependency's
	reproduce  string // the step's script, if it is harmless and short enough to retype
	suggestion string // the tool's own
	// show redacts and shortens a text that was taken from the hit's lines.
	show func(text string, limit int) string
}

// finding starts the finding that the hit leads.
func (w wording) finding(cause rules.Line) rules.Finding {
	f := rules.Finding{
		Class: w.hit.Rule.Class, Kind: w.hit.Kind, Sure: true, ReadBy: rules.ByRules, Cause: &cause, Step: w.step,
		Fingerprint: signature.Fingerprint(cause.Text), Evidence: []rules.Line{}, Failures: []rules.Failure{},
	}
	f.Follow(w.advice(), rules.ShellWord(w.show(w.file, maxNameChars)))
	if f.Class.Excused() {
		for _, name := range slices.Concat(w.hit.Fields.All("host"), w.hit.Fields.All("secret")) {
			if name = w.show(name, maxClauseChars); !slices.Contains(f.Names, name) && name != "***" {
				f.Names = append(f.Names, name)
			}
		}
	}
	return f
}

func (w wording) advice() rules.Advice {
	r, v := w.hit.Rule, cmp.Or(w.hit.Variant, &pack.Variant{})
	a := rules.Advice{Rule: r.ID, Tool: w.hit.Tool(), Tractability: w.tier(v), Guess: w.guess}
	if mend, whole := w.fill(cmp.Or(v.Mend, r.Mend), a, true); whole {
		a.Mend = mend
	}
	summary, _ := w.fill(cmp.Or(v.Summary, r.Summary, w.usualSummary()), a, false)
	own := cmp.Or(v.NextStep, r.NextStep)
	if v.NextStep == "" && v.Mend != "" {
		own = ""
	}
	next, whole := w.fill(own, a, false)
	if own == "" || !whole {
		own = ""
		next, _ = w.fill(w.usualNextStep(a.Mend != ""), a, false)
	}
	a.Links = rules.LinksIn(cmp.Or(v.Summary, r.Summary), own)
	if w.guess {
		summary = guessMark + summary
		if own != "" || a.Mend != "" || r.Class.Excused() {
			next = "If that is the cause: " + next
		}
	}
	a.Summary, a.NextStep = rules.Sentence(summary), rules.Sentence(next)
	if suggestion := w.safeSuggestion(); suggestion != "" && a.Mend == "" && !strings.Contains(a.Summary+a.NextStep, suggestion) {
		a.NextStep = rules.Sentence(a.NextStep + " The tool suggests: " + suggestion)
	}
	return a
}

// tier is the tractability. A guess is a good fit only if it says what to change: it names a file, or its rule knows the mend.
func (w wording) tier(v *pack.Variant) rules.Tractability {
	h, tier := w.hit, w.hit.Rule.Tractability
	if v.Kind != "" || v.Tractability != "" {
		tier = v.Tractability
	}
	knowsMend := !h.KindGuessed && (h.Rule.IsSure() || cmp.Or(v.Mend, v.NextStep, h.Rule.Mend, h.Rule.NextStep) != "")
	if tier = rules.TierOf(h.Rule.Class, h.Kind, tier); tier == rules.GoodFit && w.file == "" && !knowsMend {
		return rules.NeedsReview
	}
	return tier
}

func (w wording) safeSuggestion() string {
	suggestion := w.show(w.suggestion, maxClauseChars)
	if suggestion == "" || leadsToSnippet.MatchString(suggestion) || !command.SafeAdvice(suggestion, w.step.Command) {
		return ""
	}
	return strings.TrimRight(suggestion, ".")
}

// leadsToSnippet is a suggestion that means nothing without the code printed under it.
var leadsToSnippet = lazy.New(`(?:^|\s)(?:to|with|try|use|this|these)$`)

// fill renders a template, which may be a command as a whole. whole is false if it lacks its file, or a part of a command.
func (w wording) fill(template string, a rules.Advice, isCommand bool) (text string, whole bool) {
	const lacking = "\x00" // no redacted text holds it
	text = pack.Render(template, func(s pack.Slot) string {
		value := w.value(s, a, isCommand || s.InCode && !s.Alone)
		needed := isCommand || s.InCode || s.Name == "file" || s.Name == "location"
		if value == "" && !s.Optional && needed {
			return lacking
		}
		return value
	})
	return strings.ReplaceAll(text, lacking, ""), !strings.Contains(text, lacking) && !danglingCommand.MatchString(text)
}

// danglingCommand is a command whose only argument was optional, and missing.
var danglingCommand = lazy.New("^(?:[^`]*`[^`]*`)*[^`]*`[^`]* `")

func (w wording) value(s pack.Slot, a rules.Advice, inCommand bool) string {
	switch s.Name {
	case "files":
		return rules.FilesMark
	case "tool":
		return a.Tool
	case "mend":
		return a.Mend
	case "command":
		return w.reproduce
	case "suggestion":
		return w.safeSuggestion()
	}
	text, isName := w.capture(s.Name)
	switch {
	case inCommand && (strings.HasPrefix(text, "-") || strings.HasSuffix(text, "…") || strings.Contains(text, redacted)):
		return "" // it would be taken for a flag, or is not what the log said
	case inCommand:
		return rules.ShellWord(text)
	case isName && !s.InCode:
		return codeSpan(text)
	}
	return text
}

// errorLabel is what marks a line as an error, which a sentence says in its own words.
var errorLabel = lazy.New(`^[ │›×✖❌]*(?:\[?(?:error|Error|ERROR|fatal|FATAL)\]?: +|\[ERROR\] +|ERROR +)([^\s"])`)

// decoration is what a tool puts before its words: marks, a time, klog's prefix.
var decoration = lazy.New(`^(?:(?:[│›>×✖✘❌]|\d{4}-\d\d-\d\dT[\d:.]+Z?|[EF]\d{4} [\d:.]+ +\d+ \S+\]) +)+`)

// leadIn is a message's last clause, where that only announces the next line.
var leadIn = lazy.New(`; \w+(?: \w+)?:$`)

// plainMessage is a message as a sentence can hold it.
func plainMessage(text string) string {
	text = errorLabel.Replace(decoration.Replace(signature.WithoutWorkspace(text), ""), "$1")
	return strings.TrimRight(shorten(leadIn.Replace(text, ""), maxClauseChars), ".:")
}

// capture is a captured text as it may be shown, and whether it names a test or a file.
func (w wording) capture(name string) (text string, isName bool) {
	h := w.hit
	switch name {
	case "test":
		return w.show(h.Test, maxNameChars), true
	case "file":
		return w.show(w.file, maxNameChars), true
	case "dependency":
		found, _ := installedPackage.Capture([]byte(h.File))
		return w.show(found.Get("name"), maxClauseChars), true
	case "location":
		if line := h.Fields.Get("line"); line != "" && w.file != "" && w.file == h.File {
			return w.show(w.file, maxNameChars) + ":" + w.show(line, maxClauseChars), true
		}
		return w.show(w.file, maxNameChars), true
	case "message":
		return plainMessage(w.show(h.Message, maxMessageChars)), false
	}
	return signature.WithoutWorkspace(w.show(strings.TrimSpace(h.Fields.Get(name)), maxClauseChars)), false
}

// installedPackage finds the innermost package's name, often with its version, in the path of one of its files.
var installedPackage = lazy.New(`^(?:.*/)?(?:(?:node_modules|(?:site|dist)-packages|gems|registry/src/[^/]+)/(?P<name>(?:@[^/]+/)?[^/]+)` +
	`|pkg/mod/(?P<name>[^@]+@[^/]+))/`)

// oneLine is a script if it is short enough to retype, and otherwise empty.
func oneLine(script string) string {
	if strings.Contains(script, "\n") || len(script) > 80 {
		return ""
	}
	return script
}

func (w wording) usualSummary() string {
	switch {
	case w.hit.Test != "" && w.hit.Test == w.file:
		return "[[{tool}: ]]{test} failed[[: {message}]]"
	case w.hit.Test != "":
		return "[[{tool}: ]]{test} failed[[ in {file}]][[: {message}]]"
	case w.file != "":
		return "[[{tool}: ]]{location}: {message}"
	case w.hit.Tool() != "":
		return "{tool} failed: {message}"
	case w.guess:
		return "{message}"
	}
	return "The step[[ `{command}`]] failed: {message}"
}

const thenPush = "[[, check with `{command}`]], then push"

// nextStepsInFile are for a failure that names a file.
var nextStepsInFile = map[rules.Kind]string{
	rules.Lint:    "Change {location} as the linter asks[[ (rule `{type}`)]], rather than silence it" + thenPush,
	rules.Type:    "Make the types agree at {location}, or update the declaration that it goes by" + thenPush,
	rules.Compile: "Correct {location} first (later errors often follow from it)" + thenPush,
	rules.Import:  "Correct the import at {location}, or commit the file that it names (letter case counts on Linux)" + thenPush,
	rules.Format:  "Run the project's formatter on {file}, then push",
}

var nextSteps = map[rules.Kind]string{
	rules.Permission: "Ask a maintainer to grant the credential the permission that it lacks",
	rules.Missing:    "Ask a maintainer to set the credential, then rerun the job",
	rules.Rejected:   "Ask a maintainer to renew the credential, then rerun the job",
	rules.Gate:       "Read the jobs that this one waits for",
	rules.Workflow:   "Correct the step in the workflow file, or the script that it runs",
	rules.Dependency: "Correct the dependency in the project's manifest, then push",
}

func (w wording) usualNextStep(mends bool) string {
	h := w.hit
	switch class := h.Rule.Class; {
	case mends:
		return "Run `{mend}`, then push"
	case class == rules.Infra:
		return "Rerun the job; if it fails the same way, tell whoever runs your CI"
	case class == rules.Code && w.guess:
		return "Read the quoted lines and the rest of the step's log to confirm it[[, or reproduce it with `{command}`]]"
	case h.Test != "":
		return "Reproduce the failure of {test} locally[[ with `{command}`]], then fix the code or the test's expectation"
	case w.file != "" && class == rules.Code:
		return cmp.Or(nextStepsInFile[h.Kind], "Fix {location}"+thenPush)
	case match.IsDependency(h.File) && class == rules.Code:
		return "The error shows in a dependency's file[[ (package {dependency})]]: " +
			"check how the project uses it, and that its version fits the toolchain"
	case class == rules.Unknown:
		return cmp.Or(nextSteps[h.Kind], "Rerun the job if its result is still needed")
	}
	return cmp.Or(nextSteps[h.Kind], "Fix the quoted error"+thenPush)
}

// codeSpan puts a name between backticks, if it can stand there.
func codeSpan(name string) string {
	if name == "" || strings.Contains(name, "`") {
		return name
	}
	return "`" + name + "`"
}
