package diagnose

import (
	"bytes"
	"slices"
	"unicode"

	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
)

// A secret that is not set reaches a step as an empty text. Few errors say so, but the step's header shows it.

var (
	secretName = lazy.New(`(?i)(?:^|[_-])(?:token|(?:api)?key|secret|pass(?:word|phrase)?|credentials?|pat|webhook|cookie|account|dsn|uri)` +
		`(?:[_-](?:url|id|json|b\w*64))?$|^DATABASE_URL$`)
	plainKey = lazy.New(`(?i)(?:cache|restore|primary|sort|public)[_-]key$`)
	// refusedRequest is what a service or a client says of a request with a part left out.
	refusedRequest = lazy.New(`(?i)(?:error|status|code|HTTP)\W{1,3}40[04]\b|authorization (?:header|field)|\bbearer\b`)
)

// emptyForms pair what a parser says of an empty text with the names of the secrets that it would be given.
var emptyForms = []struct{ complaint, name lazy.Pattern }{
	{
		lazy.New(`(?i)\(char 0\)|end of JSON input|` + cannotParse + `JSON\b`),
		lazy.New(`(?i)json|credential|account|cookie|secret|(?:^|[_-])key`),
	},
	{
		lazy.New(`(?i)(?:` + cannotParse + `|` + malformed + `)(?:scheme|ur[li]|endpoint|connection string|dsn)\b`),
		lazy.New(`(?i)ur[li]|dsn|webhook`),
	},
	{lazy.New(`(?i)` + cannotParse + `key\b|` + malformed + `PEM\b`), lazy.New(`(?i)key`)},
	{lazy.New(`(?i)` + cannotParse + `token\b`), lazy.New(`(?i)token`)},
}

const (
	cannotParse = `(?:failed|unable|not) (?:to )?(?:parse|decode|deserialize) (?:\w+ ){0,2}`
	malformed   = `(?:invalid|malformed) (?:\w+ )?`
)

// pastStart is a place that an empty text does not have.
var pastStart = lazy.New(`(?i)\b(?:position|char|offset) [1-9]|\b(?:line|column) (?:[2-9]|\d\d)`)

var emptySecretRule = &pack.Rule{
	Info:     pack.Info{ID: "empty-secret", Role: pack.Hint, Class: rules.Secret, Kind: rules.Missing},
	Summary:  "`{secret}` is empty in this step, which seems to be the reason for: {message}",
	NextStep: "Ask a maintainer to set `{secret}`, then rerun the job",
}

// emptySecrets are the step's empty variables and inputs that are named as credentials are.
func (s *step) emptySecrets() []string {
	return slices.DeleteFunc(slices.Clone(s.EmptySettings), func(name string) bool {
		return !secretName.MatchString(name) || plainKey.MatchString(name)
	})
}

// guessEmptySecret returns a guessed cause as a missing secret, if it is the error that an empty one gives. Otherwise it is nil.
func (s *step) guessEmptySecret(lead *match.Hit) *match.Hit {
	text := s.Says(lead)
	for _, name := range s.emptySecrets() {
		if s.parsesEmpty(lead, name) || holdsWord([]byte(s.Command), name) && refusedRequest.Match(text) {
			guessed := withSecret(lead, name)
			guessed.Rule, guessed.Variant = emptySecretRule, nil
			return guessed
		}
	}
	return nil
}

// parsesEmpty reports whether a parser failed on an empty text that may be the secret: its name fits, or the script or the error has it.
func (s *step) parsesEmpty(lead *match.Hit, name string) bool {
	text := s.Says(lead)
	if blamesFile.Match(text) || pastStart.Match(text) {
		return false
	}
	for _, form := range emptyForms {
		if form.complaint.Match(text) && (form.name.MatchString(name) || s.mentions(lead, name)) {
			return true
		}
	}
	return false
}

func (s *step) mentions(h *match.Hit, name string) bool {
	return holdsWord([]byte(s.Command), name) || slices.ContainsFunc(s.linesOf(h), func(i int) bool { return holdsWord(s.Text(i), name) })
}

func holdsWord(text []byte, word string) bool {
	for field := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if string(field) == word {
			return true
		}
	}
	return false
}

// neverSent returns a refused credential as a missing one, if the step was given an empty secret and no other.
func (s *step) neverSent(refusal *match.Hit) *match.Hit {
	names := s.emptySecrets()
	if refusal.Kind != rules.Rejected || refusal.Rule.FromTeam || s.MaskedSetting || len(names) == 0 {
		return refusal
	}
	missing := withSecret(refusal, names[0])
	missing.Variant = &pack.Variant{NextStep: "`{secret}` is empty in this step: if it is the credential, ask a maintainer to set it"}
	return missing
}

func withSecret(h *match.Hit, name string) *match.Hit {
	missing := *h
	missing.Kind, missing.Fields = rules.Missing, slices.Concat(lazy.Fields{{Name: "secret", Value: name}}, h.Fields)
	return &missing
}
