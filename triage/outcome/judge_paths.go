package outcome

// What a file is, going by its path.
var (
	lockfilePath = anyOf(
		`\.(lock|lockb|lockfile|locked)$`, `[-.]lock\.(json|ya?ml|hcl|toml)$`,
		`(^|/)(go\.sum|go\.work\.sum|npm-shrinkwrap\.json|Package\.resolved|Cartfile\.resolved|verification-metadata\.xml|pylock\.toml|vendor/modules\.txt)$`,
	)
	manifestPath = anyOf(
		`(^|/)(package\.json|pnpm-workspace\.yaml|deno\.jsonc?|go\.mod|go\.work|Cargo\.toml|pyproject\.toml|Pipfile|setup\.(py|cfg)|Gemfile|composer\.json)$`,
		`(^|/)(pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml|build\.sbt|mix\.exs|pubspec\.yaml|Podfile|Package\.swift|flake\.nix|Chart\.yaml|Directory\.Packages\.props)$`,
		`(^|/)[\w-]*(requirements|constraints)[\w./-]*\.(txt|in)$`, `\.(gemspec|[cf]sproj|cabal)$`,
	)
	snapshotPath = anyOf(
		`(^|/)(__(image_|file_)?snapshots__|_?snapshots?|[^/]+-snapshots|__screenshots__|_snaps|goldens?)/`,
		`\.(snap|snapshot|golden|ambr|stderr|(approved|verified)\.\w+)$`,
	)
	generatedPath = anyOf(
		`(?i)(^|/)(gen|_*generated_*|dist|vendor|third_party|node_modules)/`,
		`(?i)[._-](gen|generated|pb|pb2|pb2_grpc|pb\.gw|g|freezed|designer|min)\.\w+$`,
		`(^|/)(zz_generated|generated\.|mock_\w+\.go$)`, `_(string|mock)\.go$`,
	)
	// A word is taken for a file if it has a folder, or an extension of source code.
	pathInText = anyOf(`((?:[\w.@+-]*[/\\])+[\w.@+-]*\.[A-Za-z]\w*\b|[\w.-]+\.(?:[cm]?[jt]sx?|vue|svelte|s?css|pyi?|go|rs|rb|php|java|kts?|scala|swift|dart|exs?|cs|cc|[ch]pp|[ch]|sh|tf|proto|sql|md|json|ya?ml|toml|mod)\b)`)
)

// isMechanical reports whether a tool, not a person, writes the file.
func isMechanical(file string) bool {
	return lockfilePath.matches(file) || snapshotPath.matches(file) || generatedPath.matches(file)
}
