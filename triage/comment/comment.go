// Package comment writes a pull request's one comment, and reads the commands
// that people write back. It does no I/O.
package comment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"whyred/triage"
	"whyred/triage/sanitize"
)

// Marker starts the comment. whyred recognises its comment by this and by its author.
const Marker = "<!-- whyred -->"

const (
	// GitHub refuses more than 65,536 characters. Counting bytes is safe,
	// since no character is shorter than a byte.
	maxBytes = 65000
	// maxInFull is how many causes get quoted lines. Any more get a line each.
	maxInFull    = 4
	maxListItems = 32
)

// Render writes the comment. The same state always gives the same text.
func Render(s triage.PRState) string { return newDraft(s).renderToFit() }

func newDraft(s triage.PRState) draft {
	return draft{PRState: s, failing: groupByCause(s.Failing), cleared: groupByCause(s.Cleared)}
}

// renderToFit renders copies of a blank draft, with ever shorter lists, until one fits.
func (d draft) renderToFit() string {
	// Every text is clipped, so a draft with one item in each list always fits.
	for maxItems := maxListItems; ; maxItems /= 2 {
		attempt := d
		attempt.maxItems = maxItems
		if body := attempt.render(); len(body) <= maxBytes || maxItems == 1 {
			return body
		}
	}
}

// A draft is one attempt to render the comment within GitHub's size limit.
type draft struct {
	triage.PRState
	failing, cleared []cause
	maxItems         int  // the longest list allowed
	outsidePull      bool // no pull request is concerned, so no command can be given, and the reader may be anyone
	blocks           []string
	// models names the models whose explanations the draft shows.
	models []string
}

func (d *draft) add(blocks ...string) {
	for _, block := range blocks {
		if block != "" {
			d.blocks = append(d.blocks, block)
		}
	}
}

func (d *draft) render() string {
	d.add(d.headline())
	d.addFailing()
	d.addPending()
	d.addWeakened()
	d.addCleared()
	for _, answer := range d.Answers[max(0, len(d.Answers)-min(d.maxItems, 5)):] {
		d.add(prose(answer, maxSentence))
	}
	if d.ModelStopped && len(d.failing) > 0 {
		d.add("After this many failing commits, whyred has stopped asking the model. `/whyred explain` asks once more.")
	}
	d.add(d.footer(), hiddenRuns(d.Runs))
	return Marker + "\n" + d.text()
}

func (d *draft) text() string { return strings.Join(d.blocks, "\n\n") + "\n" }

// addFailing puts what the author must look at first, and collapses the rest.
func (d *draft) addFailing() {
	split := slices.IndexFunc(d.failing, cause.excused)
	if split < 0 {
		split = len(d.failing)
	}
	open, excused := d.failing[:split], d.failing[split:]
	inFull := min(len(open), maxInFull, d.maxItems)
	for _, c := range open[:inFull] {
		d.addInFull(c)
	}
	if rest := open[inFull:]; len(rest) > 0 {
		d.add(collapsed(english.Plural(len(rest), "more failure", ""), bulletList(d, rest, d.oneLine)))
	}
	switch {
	case len(excused) == 0:
	case len(open) == 0:
		d.add(bulletList(d, excused, d.oneLine))
	default:
		d.add(collapsed(excused[0].Verdict.Whose.Headline()+", but still red: "+countByClass(excused), bulletList(d, excused, d.oneLine)))
	}
}

// addPending says what became of the checks that failed earlier.
func (d *draft) addPending() {
	checks := shortList(d.Unverified, 5, func(check string) string { return code(check, maxName) })
	if len(d.failing) > 0 {
		if checks != "" {
			d.add("Failed earlier, and not verified on this commit: " + checks + ".")
		} else if d.AwaitingApproval {
			d.add("The rest is not verified: a run awaits a maintainer's approval.")
		}
		return
	}
	var earlier, approval string
	if checks != "" {
		earlier = "Failed earlier, and yet to pass on this commit: " + checks + "."
	}
	if d.AwaitingApproval {
		approval = "CI awaits a maintainer's approval."
	}
	d.add(sentences(earlier, approval))
}

func (d *draft) addWeakened() {
	if len(d.Weakened) == 0 {
		return
	}
	d.add("Make sure that weakening the check was meant:", bulletList(d, d.Weakened, func(f triage.FileChange) string {
		return joinNonEmpty(": ", code(f.Path, maxPath), prose(f.Weakens, maxName))
	}))
}

func (d *draft) addCleared() {
	if len(d.cleared) > 0 {
		d.add(collapsed("Passed on a rerun: "+countByClass(d.cleared), bulletList(d, d.cleared, d.clearedItem)))
	}
}

// footer says where each kind of claim came from.
func (d *draft) footer() string {
	all := slices.Concat(d.failing, d.cleared)
	if len(all) == 0 {
		return "<sub>From the history of this pull request's checks. No model used. `/whyred off`</sub>"
	}
	history, model := "", "No model used."
	if slices.ContainsFunc(all, cause.usesHistory) {
		history = "Other runs: history."
	}
	if slices.ContainsFunc(all, cause.readByModel) {
		model = ""
	}
	if len(d.models) > 0 {
		model = "Explanation: " + shortList(d.models, 3, func(name string) string { return code(name, maxName) }) + ", which can be wrong."
	}
	commands := "`/whyred wrong CLASS` · `/whyred off`"
	if d.outsidePull {
		commands = ""
	}
	return "<sub>" + sentences(diagnosisSource(all), history, model, commands) + "</sub>"
}

// diagnosisSource says whether rules or a model found the causes.
func diagnosisSource(causes []cause) string {
	i := slices.IndexFunc(causes, cause.readByModel)
	if i < 0 {
		return "Diagnosis: rules."
	}
	model := cmp.Or(code(causes[i].Verdict.Model, maxName), "a model")
	return "Diagnosis: rules, and " + model + " where they could only guess."
}

// bulletList gives a bullet to as many items as the draft allows.
func bulletList[T any](d *draft, items []T, render func(T) string) string {
	var lines []string
	for _, item := range items[:min(len(items), d.maxItems)] {
		lines = append(lines, "- "+render(item))
	}
	if left := len(items) - len(lines); left > 0 {
		lines = append(lines, "- "+andMore(left))
	}
	return strings.Join(lines, "\n")
}

// collapsed puts body in a closed <details> element. The summary is HTML, where
// Markdown's escapes do not work, so it must hold no untrusted text.
func collapsed(summary, body string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + body + "\n\n</details>"
}

func shortSHA(sha string) string { return sanitize.Code(sha[:min(len(sha), 7)]) }
