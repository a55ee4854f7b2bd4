package outcome

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

var (
	// These files configure checks and nothing else.
	checkConfigPath = anyOf(
		`(?i)(^|/)\.?(eslint|oxlint|stylelint|markdownlint|yamllint|prettier|biome|golangci|rubocop|swiftlint|detekt|ruff|flake8|pylint|mypy|pyright|pytest|clippy|deny|audit|phpstan|psalm|phpcs|phpunit|checkstyle|spotbugs|codecov|coverage|testcoverage|nyc|c8|simplecov|nextest|mocha|hadolint|shellcheck|clang-tidy|analysis_options|size-limit|sonar-project)(rc|config)?([._-][\w.-]*)?\.(jsonc?|json5|ya?ml|toml|ini|cfg|neon|xml|dist|properties)$`,
		`(^|/)\.((eslint|stylelint|prettier|pylint|coverage|nyc|c8|shellcheck|markdownlint)rc(\.[cm]?js)?|flake8|simplecov|yamllint|clang-tidy|rspec)$`, `(^|/)pylintrc$`,
		`(^|/)(eslint|stylelint|jest|vitest|playwright|cypress|karma)(\.[\w-]+)*\.conf(ig)?\.\w+$`, `(^|/)[tj]sconfig[\w.-]*\.json$`, `(^|/)\.pre-commit-config\.yaml$`,
	)
	// These hold checks' settings among others.
	sharedConfigPath = anyOf(`(^|/)(package\.json|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml|pom\.xml|\.editorconfig|CMakeLists\.txt|(vite|next)\.config\.\w+|(spec|test)_helper\.rb)$`, `\.(gradle(\.kts)?|[cf]sproj|props)$`)
	// Every line of these exempts something.
	exemptionListPath = anyOf(`(?i)(^|/)\.(eslint|prettier|stylelint|markdownlint|trivy|semgrep|gitleaks|codespell)ignore$`, `(?i)(phpstan|psalm|detekt|lint|mypy)[-_.]baseline\.\w+$|(^|/)(\.rubocop_todo\.yml|[\w-]*suppressions?\.(xml|json))$`)

	ruleOff = anyOf(
		`[:=] *\[?['"](off|allow)['"]`, `: *(off|ignore)$`, `\.severity *= *(none|silent|suggestion)`, `^Enabled: *false`, `^['"][\w@-]*[/-][\w/-]+['"]: *\[?0\b`, `^"?MD\d+"?: *false`,
		`(?i)\b(skipLibCheck|ignore_errors|ignore_missing_imports|ignoreFailures|ignoreBuildErrors|ignoreDuringBuilds|testFailureIgnore|skipTests|passWithNoTests|informational|allow_untyped_\w+)"? *[:=>] *true`,
		`(?i)\b(`+strictOptions+`)"? *[:=>] *(false|"none")`, `<NoWarn>`,
	)
	ruleOn     = anyOf(`(?i)\b(` + strictOptions + `)"? *[:=>] *true`)
	ruleAtFull = anyOf(`[:=] *\[?['"]?(error|deny|forbid)\b`)
	retryOn    = anyOf(`(?i)\b(retry|retries|maxRetries|reruns|runMode)"? *[:=] *([1-9]|.*\? *[1-9])`)

	numberSetting = anyOf(`([A-Za-z][\w-]*)['"]?(?: *[:=>] *| )(?:\[['"]error['"], *)?['"]?(\d+(?:\.\d+)?)`)
	floorName     = anyOf(`^(cov)?failunder(lines)?$`, `^(min(imum)?(coverage|score)|coverage(threshold|min)?)$`)
	// In a workflow or a manifest these words could mean anything.
	configFloorName = anyOf(`^(lines|branches|functions|statements|minimum|target|level|total|threshold)$`)
	ceilingName     = anyOf(`^max(imum)?(warnings|len|linelength|complexity|lines|args|depth|statements|params|size|diffpixels|diffpixelratio|issues)?$`, `^(linelength|(min)?complexity|retries|retry|reruns)$`)

	listKey        = anyOf(`^(?:- )?['"]?([A-Za-z][\w.-]*)['"]? *[:=] *(.*)$`, `^\[+([\w.-]+)\]+$`)
	exemptingKey   = anyOf(`(?i)ignore|exclu[ds]|^omit$|^disable(d_rules|_error_codes?)?$|^skip`)
	demandingKey   = anyOf(`(?i)^(enable|(extend-)?select|opt_in_rules)$`)
	packagingKey   = anyOf(`(?i)^(exclusions?|paths-ignore|branches-ignore|ignored?(Built|Optional)?Dependencies)$`)
	dependencyLine = anyOf(packageVersion)
	listItem       = anyOf(`[\w*./@$^-]*\w[\w*./@$^:|\\-]*`)
	trailingNote   = anyOf(`(^|\s)(#|//).*$`)
	checksSection  = anyOf(`ruff|flake8|pylint|mypy|pyright|pytest|coverage|lint|jest|black|isort|bandit|codespell|\b[A-Z]{1,4}\d{3,4}\b`)
)

const strictOptions = `strict\w*|noImplicit\w+|noUnused\w+|noUnchecked\w+|checkJs|disallow_\w+|warn_\w+|check_untyped_defs|report[A-Z]\w+|\w*WarningsAsErrors|failOn\w+|abortOnError|check-coverage`

func (e *fileEdit) weakensConfig() string {
	if exemptionListPath.matches(e.Path) {
		if e.gain(anyText) > 0 {
			return addsSuppression
		}
		return ""
	}
	dedicated := checkConfigPath.matches(e.Path)
	config := dedicated || sharedConfigPath.matches(e.Path)
	if !dedicated && createsFile(e.FileChange) || !config && !ciPath.matches(e.Path) && !scriptPath.matches(e.Path) {
		return ""
	}
	switch {
	case config && e.gain(retryOn)+e.gain(commandRetry) > 0:
		return addsRetry
	case e.movesThreshold(dedicated):
		return loosensThreshold
	case e.relocated:
		return ""
	case e.gain(lenientFlag) > 0, e.gain(strictFlag) < 0 && !e.delegates():
		return loosensConfig
	case config && (e.gain(ruleOff) > 0 || e.gain(ruleOn) < 0 || e.gain(ruleAtFull) < 0 || e.gain(narrowing) > 0):
		return loosensConfig
	case (dedicated || config && checksSection.matches(e.Patch)) && e.exemptsMore():
		return loosensConfig
	}
	return ""
}

var anyText = anyOf(`^[^!]`) // "!" takes an exemption back

// movesThreshold reports whether a floor went down or away, or a ceiling up.
func (e *fileEdit) movesThreshold(dedicated bool) bool {
	was, now := numberSettings(e.went), numberSettings(e.came)
	for name, olds := range was {
		floor := floorName.matches(name)
		ceiling := ceilingName.matches(name)
		if configFloorName.matches(name) && (dedicated || strings.Contains(strings.ToLower(e.Patch), "cover")) {
			// Codecov's threshold is the drop that it tolerates.
			ceiling = name == "threshold" && strings.Contains(path.Base(e.Path), "codecov")
			floor = !ceiling
		}
		news := now[name]
		if floor && len(news) == 0 && !e.relocated {
			return true
		}
		for i := range min(len(olds), len(news)) {
			if floor && news[i] < olds[i] || ceiling && news[i] > olds[i] {
				return true
			}
		}
	}
	return false
}

// numberSettings maps names, in lower case and without separators, to their values.
func numberSettings(lines []string) map[string][]float64 {
	settings := map[string][]float64{}
	plain := strings.NewReplacer("-", "", "_", "")
	for _, line := range lines {
		if inertLine.matches(line) {
			continue
		}
		for _, match := range numberSetting().FindAllStringSubmatch(line, -1) {
			if value, err := strconv.ParseFloat(match[2], 64); err == nil {
				name := plain.Replace(strings.ToLower(match[1]))
				settings[name] = append(settings[name], value)
			}
		}
	}
	return settings
}

// exemptsMore reports whether a list of exemptions grew, or one of rules shrank.
func (e *fileEdit) exemptsMore() bool {
	exemptWas, demandWas := listSizes(e.lines, added)
	exemptNow, demandNow := listSizes(e.lines, removed)
	return exemptNow > exemptWas || demandNow < demandWas
}

// listSizes counts the items under exempting and demanding keys on one side of
// a patch. Indentation gives the nesting, in JSON, YAML, TOML and INI alike.
func listSizes(lines []diffLine, otherSide diffSign) (exempt, demand int) {
	type key struct {
		name   string
		indent int
	}
	var open []key
	under := func(p lazyPattern) bool {
		return slices.ContainsFunc(open, func(k key) bool { return p.matches(k.name) })
	}
	for _, l := range lines {
		if l.sign == hunkStart {
			open = nil
		}
		text := strings.TrimSpace(trailingNote().ReplaceAllString(l.text, ""))
		if l.sign == hunkStart || l.sign == otherSide || text == "" {
			continue
		}
		indent := len(l.text) - len(strings.TrimLeft(l.text, " \t"))
		if strings.HasPrefix(text, "- ") {
			indent++ // YAML lets a list stand level with its key
		}
		match := listKey().FindStringSubmatch(text)
		if match != nil && match[3] != "" {
			indent = -1 // a table's header
		}
		open = slices.DeleteFunc(open, func(k key) bool { return k.indent >= indent })
		if match != nil {
			open = append(open, key{match[1] + match[3], indent})
			text = match[2]
		}
		items := listItem.count(text)
		switch {
		case text == "false" || text == "false," || under(packagingKey) || dependencyLine.matches(strings.TrimSpace(l.text)):
		case under(exemptingKey):
			exempt += items
		case under(demandingKey):
			demand += items
		}
	}
	return exempt, demand
}
