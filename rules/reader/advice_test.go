package reader_test

import (
	"fmt"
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

func TestAdviceFitsTheError(t *testing.T) {
	const (
		rustError  = "error[E0308]: mismatched types\n --> %s:4:9\n  |\nhelp: %s\n  |"
		crate      = "/home/runner/.cargo/registry/src/index-1f/rates-0.3.1/src/lib.rs"
		traceback  = "Traceback (most recent call last):\n  File \"shop/tax.py\", line 3, in <module>\n    from shop.cart import total\n"
		gradle     = "* What went wrong:\n"
		cmakeError = "CMake Error at CMakeLists.txt:4 (add_subdirectory):\n  "
	)
	unittest := func(title, body string) string {
		return strings.Repeat("=", 70) + "\n" + title + "\n" + strings.Repeat("-", 70) + "\n" + body
	}
	for _, c := range []struct{ output, want, not string }{
		{fmt.Sprintf(rustError, "src/tax.rs", "consider borrowing"), "The tool suggests: consider borrowing.", ""},
		{fmt.Sprintf(rustError, "src/tax.rs", "replace it with"), "`src/tax.rs:4`", "suggests"},
		{fmt.Sprintf(rustError, crate, "consider borrowing"), "(package `rates-0.3.1`)", "suggests"},
		{"node_modules/a/node_modules/@shop/rates/index.d.ts(4,1): error TS1005: ';' expected.", "(package `@shop/rates`)", ""},
		{"tax.go:3:8: missing go.sum entry for module providing package example.org/rates; to add:", "example.org/rates.", "to add"},
		{"2031-02-03T04:05:06: The report file pattern 'a.xml' found no matching files.", "exist: The report", ""},
		{"> Cannot perform signing task ':sign' because it has no configured signatory", "to sign with: Cannot", "encoding"},
		{"error: No profiles for 'org.example.shop' were found", "install the certificate", "private key"},
		{"✘  ENONPMTOKEN No npm token specified.\nCreate a token (https://docs.example.org/tokens).", "token: ENONPM", "docs.example"},
		{"npm error code EOTP", "one-time password", "replace it"},
		{"mirror: Login failed: 530 Not logged in", "The server refused", "registry"},
		{`Get "https://a.example.org/b": x509: certificate signed by unknown authority`, "by unknown authority", ""},
		{`error ms@9.0.0: The engine "node" is incompatible with this module.`, "Yarn failed: ms@9.0.0", "npm"},
		{`error Command "lint" not found.`, "Yarn failed", "npm"},
		{"x Could not find task `lint` in project", "turbo.json", "npm"},
		{"npm error enoent Could not read package.json: Error: ENOENT", "working-directory", "Add the script"},
		{"npm error The `npm ci` command can only install with an existing package-lock.json or", "commit package-lock.json", ""},
		{"Error: The PostCSS plugin has moved to a separate package", "@tailwindcss/postcss", "Node.js"},
		{"Error: error:0308010C:digital envelope routines::unsupported", "--openssl-legacy-provider", ""},
		{"X [ERROR] NG8001: 'shop-cart' is not a known element", "ng build", "tsc"},
		{"src/tax.ts(4,7): error TS2304: Cannot find name 'rate'.", "Import or declare", ""},
		{`"rate" is not exported by "src/tax.js", imported by "src/cart.js".`, "that the module exports", "letter case"},
		{"Oops! Something went wrong! :(\n\nError: Cannot find module 'eslint-plugin-shop'", "Add the package", ""},
		{"  1) [webkit] ??e2e/pay.spec.ts:4:5 ??pays\n\n    Error: no button", "Playwright", "Mocha"},
		{"  1) tax\n       rounds:\n\n      AssertionError: Expected values to be strictly equal:\n\n7 !== 19", "7 !== 19", ""},
		{"Cypress could not verify that this server is running:", "port", "browsers"},
		{"ERROR   -  Config value 'plugins': The \"tags\" plugin is not installed\nAborted with a configuration error!", "Install the", "page"},
		{traceback + "ImportError: cannot import name 'total' from 'shop.cart' (shop/cart.py)", "Define the name", "pip install"},
		{traceback + "ImportError: cannot import name 'total' (most likely due to a circular import)", "Break the cycle", "pip install"},
		{"pytest: error: unrecognized arguments: --cov=shop\n  inifile: None", "Add pytest-cov to", ""},
		{"pytest: error: unrecognized arguments: --reruns=2\n  inifile: None", "that has --reruns", "pytest-cov"},
		{unittest("FAIL: test_rate (tax.TaxTest)", "AssertionError: 7 != 19"), "`-k test_rate`", ""},
		{unittest("ERROR: test_tax (_FailedTest)", "ImportError: Failed to import test module: test_tax\nNameError: x"), "loading", "-k"},
		{"test src/tax.rs - rate (line 3) ... FAILED", "cargo test --doc", ""},
		{"error: failed to select a version for `rates`.\n\npackage `shop` depends on `rates` with feature `vat` but `rates` does not have " +
			"that feature.", "`vat`", ""},
		{"error: failed to run custom build command for `a v1.0.0`\n  The system library `ledger` required by crate `a`", "here ledger", ""},
		{"--- FAIL: TestRate (0.00s)\n    tax_test.go:9: \n        \tError:      \tReceived unexpected error:\n" +
			"        \t            \tno rate for Peru\n        \tTest:       \tTestRate", "error: no rate for Peru.", ""},
		{cmakeError + "The source directory\n\n    lib/rates\n\n  does not contain a CMakeLists.txt file.", "submodules: recursive", ""},
		{`CMake Error: The source directory "a" does not appear to contain CMakeLists.txt.`, "with -S", ""},
		{"/usr/bin/ld: region `flash' overflowed by 12 bytes\ncollect2: error: ld returned 1 exit status", "smaller", ""},
		{"tax.f90:4:9:\n\nFatal Error: Cannot open module file 'rates.mod' for reading at (1)", "compile the module before", ""},
		{gradle + "A problem occurred configuring root project 'shop'.\n> Cannot find a Java installation on your machine", "JDK", "manifest"},
		{gradle + "Task 'pack' not found in root project 'shop'.", "task's name", ""},
		{"e: file:///src/build.gradle.kts:7:12 Unresolved reference 'libs'.", "Apply the plugin", "library"},
		{"stubs/Cart.java:4: error: incompatible types: NonExistentClass cannot be converted to Annotation", "Kotlin source", ""},
		{"Shop.csproj : error NETSDK1004: Assets file 'project.assets.json' not found.", "dotnet restore", "workload"},
		{"│ Error: No value for required variable\n│\n│   on main.tf line 3:", "TF_VAR_", "Fix"},
		{"Because shop depends on a any which requires the Flutter SDK, version solving failed.", "Set up Flutter", "constraint"},
		{`./pack.sh: 3: Syntax error: "(" unexpected`, "run it with bash", "env:"},
		{"./pack.sh: line 3: TAG: unbound variable", "Set the variable", "quotes"},
		{"sh: 1: vite: Permission denied", "Install the dependencies", "update-index"},
		{"'NODE_ENV' is not recognized as an internal or external command,", "cross-env", "Install"},
		{"/tmp/1.sh: line 2: pack.sh: command not found", "script's path", "Install"},
		{"cibuildwheel: No build identifiers selected: BuildSelector()", "CIBW_BUILD", "task"},
	} {
		f := read(t, failedStep("./ci", c.output))
		if got := f.Summary + " " + f.NextStep; !strings.Contains(got, c.want) || c.not != "" && strings.Contains(got, c.not) {
			t.Errorf("%q:\n got %q\nwant %q in it, and not %q", c.output, got, c.want, c.not)
		}
	}
}

func TestAFixtureIsNotOfferedAsATestToSelect(t *testing.T) {
	report := strings.Repeat("=", 70) + "\nERROR: setUpClass (tax.TaxTest)\n" + strings.Repeat("-", 70) + "\nKeyError: 'de'"
	if f := read(t, failedStep("python -m unittest", report)); strings.Contains(f.NextStep, "-k") || !strings.Contains(f.NextStep, "class") {
		t.Errorf("got %q", f.NextStep)
	}
}
