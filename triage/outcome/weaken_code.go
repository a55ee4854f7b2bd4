package outcome

import "strings"

var (
	prosePath = anyOf(`(?i)\.(md|mdx|rst|adoc|log|patch|diff|csv|svg)$`, `(?i)(^|/)(testdata|_*fixtures?_*)/`)
	testPath  = anyOf(`(?i)(^|/)(tests?|specs?|__tests__|e2e|cypress|\w+\.tests?)/`, testFileName)
	// Only a file named as a test is known to hold one when its patch is missing.
	namedAsTest     = anyOf(testFileName)
	generatedHeader = anyOf(`(?im)^[+ ]\W*(code generated .*do not edit|@generated\b|(this (file|code) (is|was) )?auto(matically)?[- ]?generated\b)`)
	// An inert line is a comment or an import: it neither tests nor skips.
	inertLine = anyOf(`^(//|/\*|\*( |$)|#([^\[!]|$)|-- |<!--)`, `^(import|using|use|from \S+ import) `, `^(const|let|var) .*= require\(`)

	testDeclaration = anyOf(
		`^(async )?def test`, `^func (\(.*\) )?(Test|Fuzz|test)\w*\(`, `^t\.Run\(`,
		`^[xf]?(it|test|specify|scenario|It|Scenario)(\.\w+)*( ?\(|\x60| ['"])`, `^(Deno\.test|testWidgets|test_that)\(`,
		`^#\[(\w+::)?(test|rstest)\b`, `^@(Test|ParameterizedTest|RepeatedTest|test)\b`, `^\[(Fact|Theory|Test|TestCase|TestMethod)\b`,
		`^(public )?function test`, `^(TEST|TEST_[FP]|TEST_CASE|BOOST_AUTO_TEST_CASE)\(`,
	)
	assertion = anyOf(
		`(^|[{;:] )assert\b`, `\b(assert|refute)[A-Z_]\w*`, `\bassert!`, `\b(assert|require|Assert)(\.|::)\w+\(`, `\b[eE]xpect(\.soft|\.poll)? ?[({]`, `\bexpect(_[a-z]+|Exception)\(`,
		`\.[sS]hould(Be)?\b`, `\bshould(Be|Equal)\b`, `\bpytest\.raises\(`, `\b[tb]\.(Errorf?|Fatalf?|Fail|FailNow|is|true|deepEqual|equal)\(`,
		`\b(XCTAssert\w*|(EXPECT|ASSERT)_[A-Z_]+|REQUIRE|CHECK|verify)\(`,
	)
	// These match assertion, and check nothing that a test is about.
	idleAssertion = anyOf(
		`^assert (True|1|true)\b ?(#|;|$)`, `^assert .* or True\b`, `(?i)\b(assert_?true|assert!?|assert\.(ok|true))\((true|1)\)`, `\bexpect\((true|1)\)\.`,
		`\bt\.Fatal\(err\)`, `\.NoError\(t, err\)`, `\.expect\("`,
	)
	testSkip = anyOf(
		`\bmark\.(skip|skipif|xfail)\b`, `\bpytest\.(skip|xfail|importorskip)\(`, `^@(unittest\.)?(skip|skipIf|skipUnless|expectedFailure)\b`, `\b(skipTest|SkipTest)\b`,
		`\b(it|test|describe|suite|context|this)(\.\w+)?\.(skip|skipIf|todo|fixme|failing|fails)\b`, `^(x(it|test|describe|context|specify)|[XP](It|Describe|Context))\b`,
		`\b(t|b|tb|T\(\))\.Skip(f|Now)?\(`, `^#\[(ignore\b|cfg_attr\(.*\bignore\b)`, `^@(Disabled\w*|Ignore)\b`, `^@Test\(.*enabled ?= ?false`, `\bassumeTrue\(false`,
		`^\[(.*, ?)?(Ignore|Explicit)\b`, `^\[(Fact|Theory)\(.*Skip ?=`, `\bAssert\.(Ignore|Inconclusive)\(`, `\bmarkTest(Skipped|Incomplete)\(`, `->skip\(`,
		`^(skip|pending)($| ['"]|\(['"])`, `[,{] ?skip: (true|['"])`, `^@(module)?tag :skip`, `\b(GTEST_SKIP|XCTSkip\w*)\(`, `^TEST\w*\(.*\bDISABLED_`,
	)
	// These skip in any file, and are comments to inertLine.
	buildExclusion = anyOf(`^//go:build ignore\b`)
	testFocus      = anyOf(`\b(it|test|describe|suite|context)\.only\b`, `^(f(it|describe|context)( ?\(| )['"\x60]|F(It|Describe|Context)\()`, `, (focus: true|:focus\b)`)
	testRetry      = anyOf(
		`\bmark\.flaky\b`, `^@(flaky|[rR]etry\w*|RepeatedIfExceptionsTest|Flaky\w*)\b`, `\bretryTimes\(`, `\bthis\.retries\(`, `^\[Retry\w*`, `\bFlakeAttempts\(`, `\bretryAnalyzer\b`,
		`^(it|test|describe|context|scenario)\b.*\bretr(y|ies): ?[1-9{]`,
	)
	suppression = anyOf(
		`(//|/\*|<!--|#)\s*(eslint|oxlint|stylelint|markdownlint|tslint)[-:]disable`, `(//|/\*|<!--|#)\s*(prettier|biome|deno-lint|deno-fmt|svelte)-ignore`, `(//|/\*+)\s*@ts-(ignore|expect-error|nocheck)`, `\$Flow(FixMe|Ignore)`,
		`(//|/\*)\s*(istanbul|c8|v8) ignore`, `(?i)#\s*((ruff|flake8): ?)?noqa\b`, `#\s*(type|pyright|ty): ?ignore`, `#\s*(mypy: ?(ignore|disable)|pyre-(ignore|fixme)|pylint: ?(disable|skip)|pragma: no (cover|branch)|fmt: ?(off|skip)|isort: ?(off|skip))`,
		`#\s*nosec\b`, `//\s*(nolint\b|lint:(file-)?ignore|revive:disable)`, `\b(NOLINT\w*|NOSONAR|nosemgrep|NOPMD|LCOV_EXCL_(LINE|START))\b`, `^#!?\[(allow\(|expect\(|rustfmt::skip)`,
		`@(file:)?Suppress(Warnings|FBWarnings|Lint)?\(`, `(?i)//\s*(checkstyle|spotless|@formatter|clang-format)[: ]off`, `\b(ktlint-|swiftlint:|swiftformat:|rubocop:|standard:|credo:|yamllint )(disable|todo)`,
		`^#pragma (warning ?\(?disable|(GCC|clang) diagnostic ignored)`, `^#nullable disable`, `\[(SuppressMessage|ExcludeFromCodeCoverage)`, `@(phpstan-ignore|psalm-suppress|codeCoverageIgnore)|\bphpcs:(ignore|disable)`,
		`//\s*ignore(_for_file)?: \w+_\w+`, `#\s*(shellcheck disable|hadolint ignore|checkov:skip|(tfsec|trivy):ignore|tflint-ignore|zizmor: ignore|:nocov:)`,
	)
)

const testFileName = `(^|/)test_[^/]*\.py$|[._-](test|spec|cy|e2e)\.\w+$|[a-z0-9](Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|php|swift)$|(^|/)tests\.(py|rs)$`

func (e *fileEdit) weakensTests() string {
	if !e.holdsTests() {
		if namedAsTest.matches(e.Previous) {
			return deletesTest // renamed out of the runner's sight
		}
		return ""
	}
	switch {
	case createsFile(e.FileChange) && namedAsTest.matches(e.Path):
		return "" // new tests take nothing from the old, whatever they skip
	case e.gain(testSkip) > 0, e.gainBy(buildExclusion.count) > 0:
		return skipsTest
	case e.gain(testFocus) > 0:
		return focusesTest
	case e.relocated:
		return ""
	case e.gain(testDeclaration) < 0, e.Deleted && e.Patch == "" && namedAsTest.matches(e.Path):
		return deletesTest
	case e.gainBy(countAssertions) < 0:
		return removesAssertion
	case e.gain(testRetry) > 0:
		return addsRetry
	}
	return ""
}

func (e *fileEdit) holdsTests() bool {
	if strings.HasSuffix(e.Path, ".rs") { // Rust keeps unit tests beside the code
		for _, mark := range []string{"test]", "mod tests", "fn test_", "#[ignore"} {
			if strings.Contains(e.Patch, mark) {
				return true
			}
		}
	}
	return testPath.matches(e.Path) && !ciPath.matches(e.Path) || strings.HasSuffix(e.Path, "conftest.py")
}

var stringLiteral = anyOf(`"(\\.|[^"\\])*"`, `'(\\.|[^'\\])*'`, "`[^`]*`")

// countSuppressions passes over those that a line only quotes.
func countSuppressions(line string) int {
	if !suppression.matches(line) {
		return 0
	}
	return suppression.count(stringLiteral().ReplaceAllString(line, `""`))
}

func countAssertions(line string) int {
	if inertLine.matches(line) {
		return 0
	}
	return max(0, assertion.count(line)-idleAssertion.count(line))
}
