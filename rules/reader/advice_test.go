package reader_test

import (
	"strings"
	"testing"

	"whyred/rules"
)

func TestAdviceNamesOnlyTheProjectsFiles(t *testing.T) {
	const workspace = "/home/runner/work/shop/shop/"
	for name, c := range map[string]struct{ output, want string }{
		"a script":               {"sh: 1: " + workspace + "tools/gen.sh: Permission denied", "--chmod=+x tools/gen.sh`"},
		"a dependency's program": {"sh: 1: " + workspace + "node_modules/.bin/vite: Permission denied", "Install the dependencies"},
		"a dependency's source":  {"node_modules/x/index.d.ts(4,1): error TS1005: ';' expected.", "in a dependency's file"},
		"a file in an image":     {"/usr/src/app/lib/tax.c:4:3: error: unknown type name 'strng'", "`lib/tax.c:4`"},
		"a log that Nix quotes":  {"       last 1 log lines:\n       > main.c:4:3: error: unknown type name 'strng'", "`main.c:4`"},
	} {
		if f := read(t, failedStep("make", c.output)); !strings.Contains(f.NextStep, c.want) {
			t.Errorf("%s: got %q, want %q in it", name, f.NextStep, c.want)
		}
	}
}

func TestAGuessIsAGoodFitOnlyIfItSaysWhatToChange(t *testing.T) {
	for output, want := range map[string]rules.Tractability{
		"SyntaxError: Unexpected end of JSON input\n    at JSON.parse (<anonymous>)": rules.NeedsReview,
		"docs/tax.md:4: trailing whitespace.":                                        rules.GoodFit,
		"Generated files are out of date.":                                           rules.GoodFit,
	} {
		if f := read(t, failedStep("./ci", output)); f.Tractability != want {
			t.Errorf("%q: got %s, want %s", output, f.Tractability, want)
		}
	}
}
