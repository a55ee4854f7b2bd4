package reader_test

import (
	"strings"
	"testing"

	"whyred/rules/reader"
)

const teamRule = `[[rule]]
id = "stale-schema"
kind = "generated"
keywords = ["is stale"]
pattern = '^(?P<file>\S+) is stale'
mend = "make {file}"
hits = ["api.graphql is stale"]
`

func withRules(text string) (*reader.Engine, error) {
	return reader.New(reader.Options{Extra: []byte(text), ExtraName: "team.toml"})
}

func TestTeamRules(t *testing.T) {
	for _, c := range []struct{ name, rules, output, rule, next string }{
		{"added", "\ufeff" + strings.ReplaceAll(teamRule, "\n", "\r\n"), "api.graphql is stale", "stale-schema", "make api.graphql"},
		{"amended", "[[rule]]\nid = 'tsc'\nnext_step = 'Ask the types team'", typeError, "tsc", "Ask the types team."},
		{"replaced", strings.Replace(teamRule, "stale-schema", "tsc", 1), "api.graphql is stale", "tsc", "make api.graphql"},
		{"narrowed", "[[rule]]\nid = 'tsc'\nunless = 'TS2304'", typeError, "located-error", "to confirm"},
		{"with its tool's label", strings.Replace(teamRule, "'^", `'^\[gen\] `, 1), "[gen] a\n[gen] b\n[gen] api.graphql is stale",
			"stale-schema", "make api.graphql"},
		{"a term", "[[term]]\nname = 'old'\nany = ['stale']\n" + strings.Replace(teamRule, ") is stale'", ") is (?&old)'", 1),
			"a is STALE", "stale-schema", "make a"},
		{"disabled", "[[rule]]\nid = 'tsc'\ndisabled = true", typeError, "located-error", "to confirm"},
	} {
		e := must(withRules(c.rules))
		f := must(e.Read(strings.NewReader(failedStep("./ci", c.output))))
		if f.Rule != c.rule || !strings.Contains(f.NextStep, c.next) || e.Version() == engine(t).Version() {
			t.Errorf("%s: got rule %s, %q, version %s", c.name, f.Rule, f.NextStep, e.Version())
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"keywords", "keyword", `team.toml:4: unknown key "rule.keyword"`},
		{`"generated"`, "generated", "team.toml:3:8"},
		{`"generated"`, "“generated”", "use straight quotes"},
		{`= "generated"`, "=\u00a0\"generated\"", "no-break spaces"},
		{`"generated"`, `"\d"`, "in single quotes"},
		{`"generated"`, `"network"`, `rule "stale-schema": kind "network" is not one of class code`},
		{`["is stale"]`, `["is"]`, "too short"},
		{`["is stale"]`, `[]`, "needs keywords"},
		{`\S+)`, `\S+`, "missing closing )"},
		{") is stale'", ") is (?&old)'", `no term is named "old"`},
		{"{file}", "{path}", "{path} is not captured"},
		{"pattern", "unless", "no built-in rule has that id"},
		{"hits", "look = [{ pattern = 'a' }]\nhits", "either above or below"},
	} {
		if _, err := withRules(strings.Replace(teamRule, c.from, c.to, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.to, err, c.want)
		}
	}
}

func TestWrongSamplesAreNamed(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`["is stale"]`, `["outdated"]`, "hit 1 does not match"},
		{"hits", "misses", "has no hits"},
		{"hits", "misses = ['b is stale']\nhits", "miss 1 matches"},
		{"hits", "expect = { file = 'other' }\nhits", "not what expect says"},
		{"api.graphql is stale", "PASS is stale", `loses its line to rule "passing-test"`},
	} {
		problems := must(withRules(strings.Replace(teamRule, c.from, c.to, 1))).Test()
		if len(problems) == 0 || !strings.Contains(problems[0].Error(), "stale-schema") || !strings.Contains(problems[0].Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.to, problems, c.want)
		}
	}
}

func TestAnAmendmentHoldsForEveryVariant(t *testing.T) {
	const unused = "src/a.js\n  1:7  error  'x' is assigned a value but never used  no-unused-vars\n"
	for amendment, want := range map[string]string{
		`next_step = "See the style guide"`: "See the style guide.",
		`mend = "make fix"`:                 "Run `make fix`, then push.",
	} {
		e := must(withRules("[[rule]]\nid = 'eslint'\n" + amendment))
		if f := must(e.Read(strings.NewReader(failedStep("npx eslint .", unused)))); f.NextStep != want {
			t.Errorf("%s: got %q, want %q", amendment, f.NextStep, want)
		}
	}
}

func TestATeamMayTakeOverABuiltInRulesLines(t *testing.T) {
	const rule = `[[rule]]
id = "our-linker"
kind = "compile"
priority = 9
keywords = ["undefined reference"]
pattern = 'undefined reference'
hits = ["undefined reference to tax"]`
	if problems := must(withRules(rule)).Test(); len(problems) > 0 {
		t.Error(problems)
	}
}
