package diagnose

import (
	"slices"
	"strings"

	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/rules/match"
	"whyred/rules/pack"
)

// A secret that is not set reaches a step as an empty text. Few errors say so, but the step's header shows it.

var (
	secretName = lazy.New(`(?i)(?:^|[_-])(?:token|(?:api)?key|secret|pass(?:word|phrase)?|credentials?|pat|webhook|cookie|account|dsn|uri)` +
		`(?:[_-](?:url|id|json|b\w*64))?$|^DATABASE_URL$`)
	// malformedValue is what parsers say of an empty text, and refusedRequest what a service says of a request with a part left out.
	malformedValue = lazy.New(`(?i)\(char 0\)|end of JSON input|(?:failed|unable|not) (?:to )?(?:parse|decode|deserialize) ` +
		`(?:\w+ ){0,2}(?:JSON|key|URL|token)\b|(?:invalid|malformed) (?:\w+ )?(?:scheme|ur[li]|endpoint|connection string|PEM|dsn)\b`)
	refusedRequest = lazy.New(`(?i)(?:error|status|code|HTTP)\W{1,3}40[04]\b|authorization|bearer`)
)

var emptySecretRule = &pack.Rule{
	Info:     pack.Info{ID: "empty-secret", Role: pack.Hint, Class: rules.Secret, Kind: rules.Missing},
	Summary:  "`{secret}` is empty in this step, which seems to be the reason for: {message}",
	NextStep: "Ask a maintainer to set `{secret}`, then rerun the job",
}

// emptySecrets are the step's empty variables and inputs that are named as credentials are.
func (s *step) emptySecrets() []string {
	return slices.DeleteFunc(slices.Clone(s.EmptySettings), func(name string) bool { return !secretName.MatchString(name) })
}

// guessEmptySecret returns a guessed cause as a missing secret, if it is the error that an empty one gives. Otherwise it is nil.
func (s *step) guessEmptySecret(lead *match.Hit) *match.Hit {
	text := s.Says(lead)
	for _, name := range s.emptySecrets() {
		usedByScript := strings.Contains(s.Command, "$"+name) || strings.Contains(s.Command, "${"+name)
		if malformedValue.Match(text) && !blamesFile.Match(text) || usedByScript && refusedRequest.Match(text) {
			guessed := withSecret(lead, name)
			guessed.Rule, guessed.Variant = emptySecretRule, nil
			return guessed
		}
	}
	return nil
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
