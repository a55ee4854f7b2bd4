package pack

import (
	"slices"
	"strings"
	"testing"

	"whyred/rules/command"
)

// vouchedFor starts each command that a built-in rule gives although the allowlist
// would not take it from a workflow, a log or a model, where it could have other arguments.
var vouchedFor = []string{
	// These only look.
	"git grep -n ", "git diff --cached --quiet", "df -h", "base64 -w0", "npm pkg get ", "mvn dependency:tree ", "pip install --dry-run",
	"kubectl apply --dry-run=client", "kubectl kustomize", "docker manifest inspect ", "docker compose config", "docker compose logs",
	"docker build --check ", "ansible-playbook --syntax-check", "xcodebuild -list", "cibuildwheel --print-build-identifiers",
	// These build or test again what failed.
	"hurl --test ", "npx cypress open", "bundle exec rake test ", "docker build --progress=plain ", "nix build ", "python -m build",
	"./gradlew X --stacktrace", "./gradlew processDebugMainManifest", "./gradlew mergeDebugResources", "./gradlew kspDebugKotlin",
	// These change the checkout or its dependencies, which is the mend.
	"go get", "yarn up -R ", "pip install -e .", "deno install ", "nix flake lock", "helm dependency update", "terraform init -upgrade",
	"xcodebuild -resolvePackageDependencies", "gradle wrapper", "composer config ", "mvn sortpom:sort", "mvn impsort:sort",
	"./gradlew recordRoborazziDebug", "./gradlew recordPaparazziDebug", "npx backstop approve", "npx graphql-codegen", "npx changeset",
	"npx api-extractor run --local", "cargo sqlx prepare", "reuse annotate", "git update-index --chmod=+x ",
	"git rebase --signoff", "git rebase -i",
	// These are for the workflow, not for a desk.
	"git config", "docker compose exec", "xcodebuild -downloadPlatform", "flutter pub", "npx playwright install ", "terraform init",
	// This is a line for a file.
	"*.sh text eol=lf",
}

func TestAdviceGivesOnlyKnownCommands(t *testing.T) {
	set, _ := asWritten(t)
	used := map[string]bool{}
	filled := func(template string) string {
		return Render(template, func(s Slot) string {
			if s.Name == "command" || s.Name == "mend" {
				return "make test"
			}
			return "X"
		})
	}
	for _, r := range set.Rules {
		for _, v := range append(slices.Clone(r.Variants), Variant{Mend: r.Mend, NextStep: r.NextStep}) {
			for _, text := range append(command.CommandsIn(filled(v.NextStep)), filled(v.Mend)) {
				if text == "" || command.Harmless(text) {
					continue
				}
				if i := slices.IndexFunc(vouchedFor, func(start string) bool { return strings.HasPrefix(text, start) }); i >= 0 {
					used[vouchedFor[i]] = true
				} else {
					t.Errorf("%s gives %q: if it is harmless, add it to rules/command or to vouchedFor", r.ID, text)
				}
			}
		}
	}
	for _, start := range vouchedFor {
		if !used[start] {
			t.Errorf("no rule needs %q in vouchedFor", start)
		}
	}
}
