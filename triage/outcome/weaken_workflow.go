package outcome

import (
	"slices"
	"strings"
)

var (
	ciPath = anyOf(
		`(^|/)\.(github/(workflows|actions)|circleci|buildkite)/.*\.ya?ml$`,
		`(^|/)(\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|action)\.ya?ml$`, `(^|/)Jenkinsfile$`,
	)
	// Scripts do much besides checking, so only their check commands are read.
	scriptPath = anyOf(`(?i)(^|/)((GNU)?makefile|justfile|taskfile\.ya?ml|package\.json|tox\.ini|noxfile\.py|Rakefile)$`, `\.(sh|bash|mk|ps1)$`, `(^|/)\.?(ci|scripts?)/[^.]*$`)

	checkCommand = anyOf(
		`\b(pytest|jest|vitest|mocha|rspec|phpunit|ctest|tox|nox|eslint|stylelint|tsc|mypy|pyright|flake8|pylint|rubocop|phpstan|shellcheck|golangci-lint|staticcheck|govulncheck|gotestsum)( |"|'|$)`,
		`\b(go|cargo|npm|pnpm|yarn|bun|deno|make|just|dotnet|mvnw?|gradlew?|mix|swift|flutter|bazel|rake|playwright|ruff|biome)( run)?( -\S+)* (test|lint|vet|clippy|check|typecheck|verify|audit|nextest)\b`,
		`\b(prettier|black|fmt|format) .*--check\b`, `\bpre-commit run\b`, `\bgit diff .*--exit-code`,
	)
	// These mention a tool without running it.
	notACommand = anyOf(`^(- )?(name|id|key|if|needs|path|echo|description)\b`, `^(- )?run: ['"]?echo\b[^&;]*$`, `\b(install|add) [^&;]*$`, packageVersion, `^[\w-]+( ?[<>=~]=.*)?$`)
	swallowed   = anyOf(`\|\| *(true\b|:( |$|")|exit 0\b|echo\b[^;&]*$)`, `; *(true|exit 0)\b`)
	// A failure of these is routinely, and harmlessly, ignored.
	housekeeping = anyOf(`(^|[:;&] )(sudo )?(rm|rmdir|mkdir|cp|mv|cat|ls|df|grep|kill|pkill|killall|docker (rm|rmi|stop|kill|logs|pull|\w+ prune)|git (fetch|commit))\b[^;&]*\|\|`, `\$\([^)]*\|\|`)
	tolerance    = anyOf(`^(- )?(continue-on-error|continueOnError|allow_failure|soft_fail): *(['"]?true|\$\{\{)`, `^set \+e\b`, `^(fail_ci_if_error|fail[-_]on[-_]error): *['"]?false`)
	switchedOff  = anyOf(`^(- )?(if|condition): *['"]?(\$\{\{ *)?(false\b *(\}\}|&&|#|['"]|$)|.*&& *false *(\}\}|$))`, `^when: *(never|manual)\b`)
	lenientFlag  = anyOf(`--(exit-zero|passWithNoTests|issues-exit-code[= ]0|no-strict|skipLibCheck|ignore-missing-imports|no-cov|ignore-vuln|(extend-)?ignore[= ][A-Z]+\d)`, `-D[\w.]*(skipTests|skipITs|\.skip|failure\.ignore)\b`, ` -A ?(clippy::|warnings)`, `-Wno-\w`)
	strictFlag   = anyOf(`-Werror\b|-W error\b|-D ?warnings|--deny[= ]warnings|--(strict|max-warnings|(cov-)?fail-under|fail-on-warnings?|warnings-as-errors|frozen-lockfile|immutable|locked)\b| -race\b`)
	narrowing    = anyOf(`--(deselect|ignore|ignore-glob|testPathIgnorePatterns|grep-invert|exclude|skip)\b`, ` -[km] ['"]not `, ` -skip\b`, ` -x (test|check|lint)\b`)
	commandRetry = anyOf(`\buses: *\S*retry`, `--(reruns|retries|rerun-fails|flaky_test_attempts|flake-attempts|repeat until-pass)\b`, `rerunFailingTestsCount`)
	step         = anyOf(`^(- )?(run|uses|script): *(.*)`)
	// Removing one of these steps takes no check away.
	plumbingStep = anyOf(`^(- )?uses:.*(checkout|setup|cache|artifact|toolchain|install|login|notify|slack)`, `^(- )?run: *['"]?(echo|ls|cat|env|pwd|df|sleep)\b[^&;]*$`, `\b(install|add|apt-get) [^&;]*$`)
)

const packageVersion = `^"[^"]+": "([~^<>=\d]|\*"|workspace:|catalog:|latest)`

func (e *fileEdit) weakensWorkflow() string {
	inCI := ciPath.matches(e.Path)
	if createsFile(e.FileChange) || !inCI && !scriptPath.matches(e.Path) {
		return ""
	}
	runsCheck := func(line string) bool {
		return !inertLine.matches(line) && checkCommand.matches(line) && (!notACommand.matches(line) || isBareCommand(line, inCI))
	}
	inCheck := func(p lazyPattern) int {
		return e.gainBy(func(line string) int {
			if runsCheck(line) || strings.HasPrefix(line, "--") {
				return p.count(line)
			}
			return 0
		})
	}
	swallowsInCI := func(line string) int {
		if inertLine.matches(line) || housekeeping.matches(line) {
			return 0
		}
		return swallowed.count(line) + tolerance.count(line)
	}
	switch {
	case inCheck(swallowed) > 0, inCI && e.gainBy(swallowsInCI) > 0:
		return ignoresFailure
	case inCI && e.gain(switchedOff) > 0:
		return disablesStep
	case e.gain(commandRetry) > 0:
		return addsRetry
	case inCheck(narrowing) > 0:
		return focusesTest
	case e.relocated:
		return ""
	case inCheck(checkCommand) < 0 && !e.delegates(), inCI && (e.losesStep() || e.Deleted && e.Patch == ""):
		return removesStep
	}
	return ""
}

// isBareCommand tells a script's lone "pytest" from a list of dependencies.
func isBareCommand(line string, inCI bool) bool { return inCI && !strings.ContainsAny(line, " :=") }

var delegation = anyOf(`(^|[ "])(\./\w\S*|(make|just|task|npm run|pnpm|yarn|npx|uv run|bash|sh) \S+)`, `\buses: `)

// delegates reports whether a new line calls something that may now run the check.
func (e *fileEdit) delegates() bool {
	return e.gain(delegation) > 0
}

func (e *fileEdit) losesStep() bool {
	return e.gainBy(func(line string) int {
		match := step().FindStringSubmatch(line)
		if match == nil || plumbingStep.matches(line) {
			return 0
		}
		if command := match[3]; slices.Contains(e.came, command) {
			return 0 // folded into another step's script
		}
		return 1
	}) < 0 && !e.delegates()
}
