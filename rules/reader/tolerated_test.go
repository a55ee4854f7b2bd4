package reader_test

import (
	"strings"
	"testing"

	"whyred/rules"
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
		"a status that is saved":          {"set +e\nmake\nrc=$?\n" + fetch + "./finish $rc", typeError + "\nno remote\n" + tooWide, "TS2304"},
		"a diff is an error": {
			"ccache -z || true\ngit diff --exit-code", noTool + "diff --git a/a.ts b/a.ts\n--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\n+a", "a.ts"},
		"an argument is no program": {"grep error out || true\n./pack", tooWide + "\nthe cache cannot be found", "too wide"},
		"an install follows if not": {"if ! npm ci; then npm i; fi\n./pack", staleLock + "\n" + tooWide, "too wide"},
		"no other error":            {"ccache -z || true\n./pack", noTool + "packing", "ccache"},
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

func TestWhatAScriptLetsFailExcusesNothingForSure(t *testing.T) {
	const (
		ping      = "curl $HOOK || echo none\n"
		tested    = typeError + "\n" + dnsError
		pinged    = tested + "\nnone"
		staleRust = "error: the lock file /a/Cargo.lock needs to be updated but --locked was passed to prevent this"
	)
	for name, c := range map[string]struct{ script, output, want string }{
		"an outage that was let pass":       {"curl $HOOK || true\ntest -f a.js", dnsError, "infra/network guess"},
		"a check that was let fail":         {"npx tsc || true\n./fetch", tested, "infra/network guess"},
		"and nothing else says why":         {"npx tsc || true\ntest -f a.js", typeError, "code/type guess"},
		"a tool is asked for its version":   {"tsc --version || true\nmake check", tested, "code/type sure"},
		"a tool is only an argument":        {"pkill tsc || true\nmake check", tested, "code/type sure"},
		"a flag is set":                     {"npx tsc || bad=1\n" + ping + "(( !bad ))", pinged, "code/type sure"},
		"a flag is set in a branch":         {"if ! npx tsc; then bad=1; fi\n" + ping + "./finish $bad", pinged, "code/type sure"},
		"a job is waited for":               {"npx tsc &\n" + ping + "wait -n", pinged, "code/type sure"},
		"a trap prints the remark":          {"trap 'curl $HOOK || echo none' EXIT\nnpx tsc\n" + ping, pinged, "code/type sure"},
		"an install is only advised":        {`npm ci || { echo "Run npm install"; exit 1; }`, staleLock, "code/lockfile sure"},
		"another tool's install falls back": {"npm ci || npm install\ncargo build --locked", staleRust, "code/lockfile sure"},
	} {
		if got := readingOf(read(t, failedStep(c.script, c.output))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnErrorThatTheStepOutlived(t *testing.T) {
	const (
		caught = noModule + "\nINFO going on without it\n"
		logged = "2026-01-02 03:04:05,678 ERROR the list has 3 duplicate ids"
	)
	work := "\n" + strings.Repeat("wrote a page\n", 5)
	for name, c := range map[string]struct{ output, cause, want string }{
		"an exception, then a logged error":  {caught + logged, "duplicate", "guess"},
		"an exception, then buffered output": {noModule + work, "flask", "sure"},
		"a crash that could not be reported": {caught + "ERROR Slack said: invalid token", "flask", ""},
		"a crash that is summed up":          {caught + "ERROR job nightly failed after 3 s", "flask", ""},
		"a path is missing, then work":       {noFile + work, "dist/a.js", "guess"},
		"a path is missing at the end":       {work + noFile, "dist/a.js", "sure"},
		"an exception, work, another error":  {noModule + work + "the icon has an invalid palette", "flask", "guess"},
		"a diagnostic, work, an outage":      {lintError + work + dnsError, "rate", "guess"},
	} {
		f := read(t, failedStep("./ci.sh", c.output))
		if f.Class != rules.Code || !strings.Contains(f.Cause.Text, c.cause) || !strings.HasSuffix(readingOf(f), c.want) {
			t.Errorf("%s: got %s at %v, want %s at %q", name, readingOf(f), f.Cause, c.want, c.cause)
		}
	}
}
