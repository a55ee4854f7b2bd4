package outcome

import (
	"slices"
	"strings"

	"whyred/triage"
	"whyred/triage/patch"
)

var (
	stringLiteral = anyOf(`"(\\.|[^"\\])*"`, `'(\\.|[^'\\])*'`, "`[^`]*`")
	// These words end a suppression's own name, before any rule's.
	suppressionTail = anyOf(`^(-(next-)?(line|file))?`)
	// These cover the rest of their file, whatever line comes next.
	fileSuppression = anyOf(`^#!\[|nocheck|(ruff|flake8|mypy):|\bfile[-:]|[-_]file\b|^/\* *\w+-disable( |\*)`)
	suppression     = anyOf(
		`(//|/\*|<!--|#)\s*(eslint|oxlint|stylelint|markdownlint|tslint)[-:]disable`,
		`(//|/\*|<!--|#)\s*(prettier|biome|deno-lint|deno-fmt|svelte)-ignore`, `(//|/\*+)\s*@ts-(ignore|expect-error|nocheck)`,
		`\$Flow(FixMe|Ignore)`,
		`(//|/\*)\s*(istanbul|c8|v8) ignore`, `(?i)#\s*((ruff|flake8): ?)?noqa\b`, `#\s*(type|pyright|ty): ?ignore`,
		`#\s*(mypy: ?(ignore|disable)|pyre-(ignore|fixme)|pylint: ?(disable|skip))`,
		`#\s*(pragma: no (cover|branch)|fmt: ?(off|skip)|isort: ?(off|skip))`,
		`#\s*nosec\b`, `//\s*(nolint\b|lint:(file-)?ignore|revive:disable)`,
		`\b(NOLINT\w*|NOSONAR|nosemgrep|NOPMD|LCOV_EXCL_(LINE|START))\b`, `^#!?\[(allow\(|expect\(|rustfmt::skip)`,
		`@(file:)?Suppress(Warnings|FBWarnings|Lint)?\(`, `(?i)//\s*(checkstyle|spotless|@formatter|clang-format)[: ]off`,
		`\b(ktlint-|swiftlint:|swiftformat:|rubocop:|standard:|credo:|yamllint )(disable|todo)`,
		`^#pragma (warning ?\(?disable|(GCC|clang) diagnostic ignored)`, `^#nullable disable`,
		`\[(SuppressMessage|ExcludeFromCodeCoverage)`, `@(phpstan-ignore|psalm-suppress|codeCoverageIgnore)|\bphpcs:(ignore|disable)`,
		`//\s*ignore(_for_file)?: \w+_\w+`,
		`#\s*(shellcheck disable|hadolint ignore|checkov:skip|(tfsec|trivy):ignore|tflint-ignore|zizmor: ignore|:nocov:)`,
	)
)

var suppressionDetectors = []detector{{addsSuppression, func(e *fileEdit) bool {
	return e.netAddedBy(countSuppressions) > 0 && slices.ContainsFunc(e.added, e.suppressesOldCode)
}}}

// suppressesOldCode is false for a suppression that comes with the code it covers: that code cannot be what failed.
func (e *fileEdit) suppressesOldCode(l editedLine) bool {
	if countSuppressions(l.text) == 0 {
		return false
	}
	if fileSuppression.matches(l.text) {
		return true
	}
	block, start := e.blockOf(l)
	for _, covered := range block[l.index-start:] {
		text := strings.TrimSpace(covered.Text)
		if covered.Op == patch.Added && text != "" && !comment.matches(text) && !annotation.matches(text) {
			return e.rewritesLine(text)
		}
	}
	return true
}

// rewritesLine reports whether a new line resembles one that the file loses, or is a piece of one that was wrapped.
func (e *fileEdit) rewritesLine(line string) bool {
	code := func(text string) string { return strings.TrimSpace(trailingComment().ReplaceAllString(text, "")) }
	line = code(line)
	words := wordingOf(line)
	return slices.ContainsFunc(e.hunks, func(h patch.Hunk) bool {
		return slices.ContainsFunc(patch.Texts(h.Lines, patch.Removed), func(old string) bool {
			return strings.Contains(old, strings.TrimRight(line, "(, ")) || words.likeness(wordingOf(code(old))) >= alike
		})
	})
}

// countSuppressions passes over those that a line only quotes.
func countSuppressions(line string) int {
	if !suppression.matches(line) {
		return 0
	}
	return suppression.count(stringLiteral().ReplaceAllString(line, `""`))
}

// describeSuppression names the rules that are suppressed. One that names none applies to any.
func (e *fileEdit) describeSuppression() triage.Weakening {
	var marks string
	var names []string
	for _, l := range e.added {
		if at := suppression().FindStringIndex(l.text); at != nil && e.suppressesOldCode(l) {
			marks += l.text[at[0]:at[1]] + "\n"
			names = append(names, identifier.findAll(suppressionTail().ReplaceAllString(l.text[at[1]:], ""))...)
		}
	}
	w := triage.Weakening{Role: triage.InSource, Checks: checksIn(marks), Names: digests(names...)}
	if len(names) == 0 {
		w.Scope = triage.WholeFile
	}
	return w
}
