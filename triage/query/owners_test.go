package query

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestALinesLiteralIsInEveryPathThatItMatches(t *testing.T) {
	text := func(pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4), func(p []string) string { return strings.Join(p, "") })
	}
	patterns, paths := text("a", "bb", "/", "*", "**", "?", `\`, `\ `, " ", "\t", "#"), text("a", "bb", "/", " ", "*", "#")
	rapid.Check(t, func(t *rapid.T) {
		line := patterns.Draw(t, "pattern") + " @owner\r\n"
		rule := parseRule(line)
		if rule == nil {
			return
		}
		for _, file := range rapid.SliceOfN(paths, 30, 30).Draw(t, "paths") {
			if matches, _ := rule.Match(file); matches && !strings.Contains(file, longestLiteral(line)) {
				t.Fatalf("%q matches %q, which lacks %q", line, file, longestLiteral(line))
			}
		}
	})
}

func TestOwnersAreReadWithAnyLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		owners := ParseOwners(strings.Join([]string{"# Who owns what", "* @all", "", "/tests/ @qa # why", "/docs/ @writers"}, end))
		for file, want := range map[string]string{"a.py": "@all", "tests/a.py": "@qa", "docs/a.md": "@writers"} {
			if got := strings.Join(owners.Of(file), " "); got != want {
				t.Errorf("with %q, %s is owned by %q, want %q", end, file, got, want)
			}
		}
	}
}
