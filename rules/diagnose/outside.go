package diagnose

import (
	"bytes"
	"cmp"
	"slices"

	"whyred/rules"
	"whyred/rules/joblog"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
)

// An outside error is one of class infra or secret. It excuses a step only if the step gave up there.

// outsideReach is how far from a step's end one is looked for.
const outsideReach = 600

// reachStart is the first line within that reach. A program's dump of an object, as of a failed request, does not count.
func (s *step) reachStart() int {
	i := s.Len() - 1
	for counted := 0; i > max(0, s.Len()-markReach) && counted < outsideReach; i-- {
		if !isDumpLine(s.Text(i)) {
			counted++
		}
	}
	return max(0, i)
}

func isDumpLine(text []byte) bool {
	return bytes.HasPrefix(text, []byte("  ")) && bytes.IndexByte([]byte(",{}[]"), text[len(text)-1]) >= 0
}

var assertion = lazy.New(`(?i)assert|\bexpect|\bwant\b|\bshould\b`)

// machineFault returns an outside error if every code failure's own message
// is one, as when a compiler reports a full disk as an error in a file.
func (s *step) machineFault() []*match.Hit {
	const examined = 100
	var first *match.Hit
	failures := s.knownFailures()
	for _, h := range failures[:min(len(failures), examined)] {
		if h.Test != "" && assertion.MatchString(h.Message) {
			return nil
		}
		cause := s.within(h, func(r *pack.Rule) bool {
			return r.Excuses() && (r.Decisive || h.Test == "" && r.Priority > h.Rule.Priority)
		})
		if cause == nil {
			return nil
		}
		first = cmp.Or(first, cause)
	}
	if first == nil {
		return nil
	}
	return []*match.Hit{first}
}

// within returns a hit of the wanted rules on one of a failure's own lines, or nil.
func (s *step) within(h *match.Hit, wanted func(*pack.Rule) bool) *match.Hit {
	for _, line := range h.KeyLines() {
		if found := s.On(line, wanted); found != nil {
			return found
		}
	}
	return nil
}

// outsideError returns the outside error that ended the step, if one did.
func (s *step) outsideError() []*match.Hit {
	hits := s.Hits(s.reachStart(), s.Len()-1, (*pack.Rule).Excuses)
	if len(hits) == 0 || !s.gaveUpAt(hits[len(hits)-1]) {
		return nil
	}
	// Of the closing run of errors, the most specific leads, then one that the runner marked, then the first.
	last := hits[len(hits)-1]
	best, first := last, last
	for _, h := range slices.Backward(hits) {
		if first.Line-h.Last > nearby {
			break
		}
		if first = h; cmp.Or(h.Rule.Priority-best.Rule.Priority, int(s.Level(h.Line))-int(s.Level(best.Line))) >= 0 {
			best = h
		}
	}
	overrules := func(h *match.Hit) bool {
		if h.Last+nearby >= first.Line && h.First-nearby <= last.Last {
			return h.Rule.Priority > best.Rule.Priority && !best.Rule.Decisive
		}
		return h.Line > last.Line && h.Rule.Role == pack.Failure
	}
	if slices.ContainsFunc(s.code, overrules) {
		return nil
	}
	return []*match.Hit{best}
}

// A laterOutput is what a step printed after an outside error.
type laterOutput struct {
	recovered    bool // the next lines speak of a retry or a way round
	anotherError bool // an error follows that is no consequence of it
	ordinary     int  // lines that are no errors
}

// gaveUpAt reports whether the step ended on this error, and did not get past it.
func (s *step) gaveUpAt(h *match.Hit) bool {
	if h.Rule.Decisive && s.NearEnd(h.Line) {
		return true
	}
	// How many ordinary lines may follow: more if the step has no stronger error to offer.
	allowed := 12
	if best := s.best(); best != nil && best.severity == strong && h.Covers(best.index) {
		allowed = 40
	}
	after := s.after(h)
	return !after.recovered && !after.anotherError && (after.ordinary <= allowed || s.Level(h.Line) == joblog.Error)
}

var chainedException = lazy.New(`^(?:During handling of the above|The above exception was)`)

func (s *step) after(h *match.Hit) laterOutput {
	var a laterOutput
	chained := false
	for i := h.Last + 1; i < min(s.Len(), h.Last+outsideReach); i++ {
		l := s.line(i)
		if l.empty || l.indented || l.frame {
			continue
		}
		chained = chained || chainedException.Match(s.Text(i))
		switch {
		case i <= h.Last+3 && l.tellsOfRecovery() && s.Level(h.Line) != joblog.Error:
			a.recovered = true
		case a.recovered && l.cues&giveUpWords != 0 && s.lastTry(h, i):
			a.recovered = false
		case l.severity == harmless:
			a.ordinary++
		case !chained && s.unrelated(l, h), s.endsOtherWork(l, h, a.ordinary):
			a.anotherError = true
		}
	}
	return a
}

// lastTry reports whether an error lies so close above the line that gives up retrying that it was the reason.
func (s *step) lastTry(h *match.Hit, givesUp int) bool { return givesUp <= h.Last+5 }

// tellsOfRecovery is false for a line that restates the failure, such as "did not complete successfully".
func (l *line) tellsOfRecovery() bool {
	return l.cues&recoveryWords != 0 && l.severity < medium && l.hit == nil
}

// isWeak reports whether an outside error's words could as well be about something else.
func isWeak(h *match.Hit) bool { return h.Rule.Priority <= 0 || !h.Rule.IsSure() }

// endsOtherWork reports whether the step's best line is an error that came after it had gone on with its work.
func (s *step) endsOtherWork(l *line, h *match.Hit, ordinary int) bool {
	return l == s.best() && l.severity == strong && (ordinary > 3 || ordinary > 0 && isWeak(h) && l.hit != nil)
}

var (
	// ownFault is about the project's own text, which no outage changes.
	ownFault = lazy.New(`(?i)syntax|pars(?:e|ing) error|malformed patch|un(?:defined|declared|balanced|closed)|closing tag|not defined` +
		`|unknown (?:variable|field|key|type|column)|invalid (?:\w+ )?(?:argument|reference|type)` +
		`|duplicate|prerender|must be used|compute cache key`)
	// A consequence speaks of a transfer, of access, of what was being fetched, or only of failing.
	consequences = []lazy.Pattern{
		lazy.New(`(?i)load|fetch|get\b|install|pull|push|clone|resol|connect|request|respon|retr[yi]|network|deploy|publish|releas|time`),
		lazy.New(`(?i)auth|log ?in|token|credential|permission|access|regist|repo|remote|server|http|ssh|tls|url`),
		lazy.New(`(?i)depend|packag|modul|archive|tar\b|zip|file|director|json|memory|space|pipe|eof`),
		lazy.New(`(?i)found|exit|command|process|fail|abort|kill|occur|attempt|unable|could not|exception`),
	}
)

// unrelated reports whether a line after an outside error is an error that does not follow from it.
func (s *step) unrelated(l *line, h *match.Hit) bool {
	text := s.Text(l.index)
	if l.severity < medium || l.hit != nil && l.hit.Rule.Class != rules.Code || s.Level(h.Line) == joblog.Error {
		return false
	}
	if ownFault.Match(text) && !bytes.Contains(text, []byte("JSON")) { // a reply that is an error page is no JSON
		return true
	}
	follows := slices.ContainsFunc(consequences, func(p lazy.Pattern) bool { return p.Match(text) })
	return isWeak(h) && l.severity == strong && !follows
}
