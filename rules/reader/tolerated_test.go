package reader_test

import (
	"strings"
	"testing"
)

func TestWhatAScriptGotPastIsNotItsCause(t *testing.T) {
	const (
		noTool  = "/home/runner/work/_temp/1.sh: line 1: ccache: command not found\n"
		noPath  = "cp: cannot stat 'CNAME': No such file or directory\n"
		noRepo  = "fatal: 'origin' does not appear to be a git repository\n"
		tooWide = "error: the icon is too wide"
		fetch   = "git fetch || echo \"no remote\"\n"
	)
	for name, c := range map[string]struct{ script, output, cause string }{
		"a program that may be missing":   {"ccache -z || true\n./pack", noTool + tooWide, "too wide"},
		"one that is needed as well":      {"ccache -z || true\nccache gcc a.c | tee out\n./pack", noTool + tooWide, "ccache"},
		"a path that may be missing":      {"cp CNAME site || true\ncp dist/a.js site", noPath + noFile, "dist/a.js"},
		"a linter that only warns":        {"npx eslint . || true\n./pack", lintError + "\n" + tooWide, "too wide"},
		"all above a remark":              {fetch + "./pack", noRepo + "no remote\n" + tooWide, "too wide"},
		"a remark that was not printed":   {fetch + "make", typeError + "\n" + tooWide, "TS2304"},
		"a result that is kept for later": {"make || bad=1\n" + fetch + "exit $bad", typeError + "\nno remote\n" + tooWide, "TS2304"},
		"a script that never stops":       {"set +e\nmake\n" + fetch, typeError + "\nno remote\n" + tooWide, "TS2304"},
		"a diff is an error": {"ccache -z || true\ngit diff --exit-code", noTool + "diff --git a/a.ts b/a.ts\n--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\n+a",
			"a.ts"},
		"no other error": {"ccache -z || true\n./pack", noTool + "packing", "ccache"},
		"a build that left nothing": {
			"make || echo \"going on\"\ncp dist/a.js site", "a.c:4:3: error: unknown type name 'strng'\ngoing on\n" + noFile, "strng"},
		"a plain install follows": {"if npm ci; then echo ok; else\n  npm install\nfi\n./pack", staleLock + "\n" + typeError, "TS2304"},
		"a cross among ticks": {
			"./e2e", "✓ books a room\n✗ refuses a double booking\nSyntaxError: Unexpected token in the request\n✓ refuses bad JSON", "double"},
		"an error that says it goes on": {"./feeds", "ERROR feed 7 has no title, skipping\nERROR the index is too large", "index"},
		"an outage that work followed": {
			"./feeds", "error: rate limited\n" + strings.Repeat("fetched a feed\n", 6) + "KeyError: 'price'", "price"},
	} {
		if f := read(t, failedStep(c.script, c.output)); f.Cause == nil || !strings.Contains(f.Cause.Text, c.cause) {
			t.Errorf("%s: got %v, want %q in it", name, f.Cause, c.cause)
		}
	}
}
