package diagnose

import (
	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
)

// Projects speak of tokens, quotas and connections in their own errors. This file
// keeps such words from being guessed to be an infra or secret error.

var (
	checkCommand = lazy.New(`(?i)^[^\n]*(?:\b(?:tests?|spec|e2e|smoke|lint|check|validate)|(?:[^a\W]test|[a-z_]check))\b[^\n]*$`)
	buildTask    = lazy.New(`[:# ]build$`)
	// namesOutside is a URL, a variable that may hold a secret, or a masked secret.
	namesOutside = lazy.New(`://|\b[A-Z0-9]+_[A-Z_]*(?:TOKEN|KEY|SECRET|PASS|URL)|\*\*\*`)
	// blamesFile is a file of the repository where diagnostics put one: first, or after "in" or "by".
	blamesFile = lazy.New(`^[\w./-]+\.[a-z]{1,6}: |(?: in | by |\()[^\W_][\w./-]*` +
		`\.(?:json|ya?ml|toml|ini|md|[jt]sx?|py|rb|go|rs|java|kt|c|h|cpp)(?:$|[,:)])`)
	// blamesTitle is a quoted title as the subject of a complaint.
	blamesTitle = lazy.New(`\w "[A-Z][a-z][^"]*" (?:has|must|is) `)
	// bareComplaint names nothing of the project's: it has a few plain words, or is a client library's exception.
	bareComplaint = lazy.New(`^[^\s\d"'(]+(?: +[^\s\d"'(]+){0,7}$|^[a-z][\w.]*\.\w*(?:API|Auth|Login|Token|Quota|Limit)\w*: `)
	// remoteWords are what tools and scripts print when they deal with another party.
	remoteWords = lazy.New(`(?i)https?\b|\bAPI ?(?:error|key|call|return)|request|respon|status.?(?:code)?\W{0,3}[45]\d\d` +
		`|server|service|regist(?:ry|ries)|remote|account|log(?:ged|ging)? ?in\b|deploy|publish|release|(?:up|down)load|\bpush` +
		`|notif|\bsign(?:ing|ed)?\b|\bsync|\bssh|\bsecrets\b|environment var|\w\.(?:com|org|net|io)\b`)
)

// isOwnSubject reports whether a hit that only guesses at an outside error is more likely about the project itself.
func (s *step) isOwnSubject(h *match.Hit) bool {
	switch {
	case !h.Rule.Class.Excused() || h.Rule.Decisive || h.Kind == rules.Disk:
		return false
	case h.Kind != rules.Network && s.isChecking(h):
		return true // tests and linters quote the errors that they check
	case h.Rule.FromTeam || namesOutside.Match(s.Says(h)) || h.Fields.Get("host") != "":
		return false
	case blamesFile.Match(s.Text(h.At)) || blamesTitle.Match(s.Text(h.At)) || s.testsFailedAfter(h):
		return true
	}
	return needsOtherParty(h) && !bareComplaint.Match(s.Text(h.At)) && !s.showsOtherParty(h)
}

// isChecking reports whether a test or a linter printed a hit. Where one command runs many tasks, the task's name tells.
func (s *step) isChecking(h *match.Hit) bool {
	task := s.Task(h.At)
	return checkCommand.MatchString(s.Command) && (task == "" || !buildTask.MatchString(task))
}

// needsOtherParty is false for the faults that a machine can have by itself, and those whose words name a connection.
func needsOtherParty(h *match.Hit) bool {
	return h.Rule.Class == rules.Secret || h.Kind == rules.Service || h.Kind == rules.RateLimit || h.Kind == rules.Billing
}

// showsOtherParty reports whether the step may have dealt with a service. Without the step's header that cannot be ruled out.
func (s *step) showsOtherParty(h *match.Hit) bool {
	const reach = 8
	givenSecret := s.MaskedSetting || len(s.EmptySettings) > 0
	if s.Command == "" || givenSecret || remoteWords.MatchString(s.Command) || namesOutside.MatchString(s.Command) {
		return true
	}
	for i := max(0, h.At-reach); i < min(s.Len(), h.At+reach); i++ {
		if text := s.Text(i); remoteWords.Match(text) || namesOutside.Match(text) {
			return true
		}
	}
	return false
}

// failureCountAfter returns the line under a hit that counts failures, or -1.
func (s *step) failureCountAfter(h *match.Hit) int {
	const reach = 40
	for i := range s.Walk(h.Last, 1, reach) {
		for range s.Topics(s.Text(i), func(r *pack.Rule) bool { return r.Role == pack.Totals }) {
			return i
		}
	}
	return -1
}

var testWords = lazy.New(`(?i)\b(?:pass(?:ed|ing)?|ok|good|tests?|specs?|cases?|scenarios?|examples?|checks?|assertions?|ran)\b`)

// testsFailedAfter reports whether failed tests are counted under a hit. A script that uploads or fetches counts its failures too.
func (s *step) testsFailedAfter(h *match.Hit) bool {
	count := s.failureCountAfter(h)
	return count >= 0 && (testWords.Match(s.Text(count)) || testWords.Match(s.Text(count-1)))
}
