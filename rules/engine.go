// Package rules reads a CI job's log and says what broke, by rules that are data.
//
// A log is split into steps by package joblog. For each step that failed, a
// keyword index picks candidate lines, the rules' patterns confirm them, and
// the matches are weighed into a diagnosis; where no rule knows the tool, the
// step's lines are ranked instead. The job's Finding is led by the step that
// really failed.
package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"sync"

	"whyred/rules/joblog"
	"whyred/rules/redact"
)

// revision must be raised by any change of code that alters signatures.
const revision = "2"

// MaxLogBytes is the size past which a log is refused.
const MaxLogBytes = 1 << 30

// ErrTooLarge is returned for a log over MaxLogBytes.
var ErrTooLarge = errors.New("the log is over the limit of 1 GiB; cut it down to the failing step")

// Options adapt an Engine to a team.
type Options struct {
	// Extra is a team's own rules, in TOML. A rule with a built-in rule's id
	// replaces, amends or disables it.
	Extra []byte
	// ExtraName names Extra in errors and listings.
	ExtraName string
	// Credentials are redacted wherever they appear, whatever their shape.
	Credentials []string
}

// An Engine applies rules to logs. It is safe for concurrent use.
type Engine struct {
	rules    []*rule  // in the order in which they win a line
	needs    []string // every text that some rule needs in its step
	index    *keywordIndex
	redactor *redact.Redactor
	version  func() string
}

// New loads the built-in rules and a team's own.
func New(o Options) (*Engine, error) {
	all, err := builtInRules()
	if err == nil && len(o.Extra) > 0 {
		all, err = withTeamRules(all, cmp.Or(o.ExtraName, "team rules"), o.Extra)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b *rule) int { return b.Priority - a.Priority })
	e := &Engine{
		rules:    all,
		index:    newKeywordIndex(10 * len(all)),
		redactor: redact.New(o.Credentials...),
		version:  sync.OnceValue(func() string { return versionOf(o.Extra) }),
	}
	seen := make(map[string]*rule, len(all))
	for i, r := range all {
		if err := r.settle(); err != nil {
			return nil, err
		}
		if twin := seen[r.ID]; twin != nil {
			return nil, r.errorf("the id is already taken in %s", twin.Pack)
		}
		seen[r.ID] = r
		if err := e.indexRule(r, i); err != nil {
			return nil, r.errorf("%v", err)
		}
	}
	return e, nil
}

// indexRule files a rule's keywords under its position, and the texts that it needs after all rules.
func (e *Engine) indexRule(r *rule, position int) error {
	for _, word := range r.Keywords {
		if err := e.index.add(word, position); err != nil {
			return err
		}
	}
	for _, text := range r.Needs {
		need := slices.Index(e.needs, text)
		if need < 0 {
			need, e.needs = len(e.needs), append(e.needs, text)
			if err := e.index.add(text, len(e.rules)+need); err != nil {
				return err
			}
		}
		r.needs = append(r.needs, need)
	}
	return nil
}

func versionOf(extra []byte) string {
	sum := sha256.New()
	sum.Write([]byte(revision))
	for _, file := range packPaths() {
		text, _ := packFiles.ReadFile(file)
		sum.Write(text)
	}
	sum.Write(extra)
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

// Version identifies the rules in force. Signatures compare only within one version.
func (e *Engine) Version() string { return e.version() }

// Rules lists the rules in force, by pack and id.
func (e *Engine) Rules() []Rule {
	list := make([]Rule, len(e.rules))
	for i, r := range e.rules {
		list[i] = r.Rule
		if r.Role.diagnoses() {
			list[i].Tractability = tierOf(r.Class, r.Kind, r.Tractability)
		}
	}
	slices.SortFunc(list, func(a, b Rule) int { return cmp.Or(cmp.Compare(a.Pack, b.Pack), cmp.Compare(a.ID, b.ID)) })
	return list
}

// Read diagnoses one job's log, which it streams in bounded memory.
func (e *Engine) Read(r io.Reader) (Finding, error) {
	jobs, err := e.readJobs(&limitedReader{r, MaxLogBytes})
	if err != nil {
		return Finding{}, err
	}
	return failedJobs(jobs)[0].Finding, nil
}

func (e *Engine) readJobs(r io.Reader) ([]jobResult, error) {
	reader := jobReader{engine: e}
	err := joblog.Scan(r, &reader)
	return reader.jobs, err
}

// A limitedReader fails with ErrTooLarge once more than left bytes have been read.
type limitedReader struct {
	r    io.Reader
	left int64
}

func (l *limitedReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}

// ReadAnnotations diagnoses a job from its annotations, which alone tell of
// timeouts, lost runners, billing stops and cancellations.
func (e *Engine) ReadAnnotations(messages []string) (Finding, bool) {
	var best *hit
	var text string
	for _, r := range e.rules {
		if r.On != "annotation" && r.On != "both" || !r.Role.diagnoses() {
			continue
		}
		for _, message := range messages {
			// A cancellation is also how every stop by GitHub looks from inside the job.
			if best != nil && (best.rule.Class != Unknown || r.Class == Unknown) {
				break
			}
			if found, ok := r.Pattern.capture([]byte(message)); ok && !r.Unless.matches([]byte(message)) {
				best, text = newHit(r, 0, found), message
				best.name(message)
			}
		}
	}
	if best == nil {
		return Finding{}, false
	}
	cause := Line{Text: e.show(text, maxLineChars)}
	f := findingOf(e.show, best, cause, Step{})
	f.Evidence = []Line{cause}
	return f, true
}
