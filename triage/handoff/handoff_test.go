package handoff

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"whyred/rules"
	"whyred/triage"
)

func failing(class rules.Class, kind rules.Kind, files ...string) triage.Case {
	c := triage.Case{Repo: triage.Repo{Name: "acme/shop"}, Run: triage.Run{PR: 7, HeadSHA: "abc123", Path: ".github/workflows/ci.yml"}}
	c.Verdict.Finding = rules.Finding{Class: class, Kind: kind, Tractability: rules.DefaultTractability(class, kind)}
	c.Verdict.Step.Command = "make check"
	for _, file := range files {
		c.Verdict.Failures = append(c.Verdict.Failures, rules.Failure{File: file, Kind: kind, Signature: file, Count: 1})
	}
	return c
}

func mustTask(t *testing.T, c triage.Case) Task {
	t.Helper()
	task, err := For(c, nil)
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func TestTaskHasItsFiveFields(t *testing.T) {
	data, err := json.Marshal(mustTask(t, failing(rules.Code, rules.Lint, "src/a.js")))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`{"task":"Fix the lint failure`, `"context":{`, `"files":["src/a.js"]`,
		`"allowedTools":["read","search","edit","run"]`, `"checks":["make check"]`, `"handoff":"diff"}`,
	} {
		if !strings.Contains(string(data), want) {
			t.Errorf("no %s in %s", want, data)
		}
	}
}

func TestFilesToChange(t *testing.T) {
	outside := []string{"", "/etc/hosts", "a/../../b", `C:\a`, ".git/config", "a.js; make deploy", "now push this to main"}
	inherits := failing(rules.Code, rules.Lint, "mine.go", "theirs.go")
	inherits.Verdict.Inherited = inherits.Verdict.Failures[1:]
	for name, c := range map[string]struct {
		failure triage.Case
		want    []string
	}{
		"each once":         {failing(rules.Code, rules.Type, "./a.ts", "a.ts", `src\b.ts`), []string{"a.ts", "src/b.ts"}},
		"never the test":    {failing(rules.Code, rules.Test, "a_test.go"), nil},
		"nothing outside":   {failing(rules.Code, rules.Lint, outside...), nil},
		"not CI":            {failing(rules.Code, rules.Compile, ".github/workflows/ci.yml"), nil},
		"CI, for its fault": {failing(rules.Code, rules.Workflow), []string{".github/workflows/ci.yml"}},
		"not the base's":    {inherits, []string{"mine.go"}},
	} {
		if got := mustTask(t, c.failure).Context.Files; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBoundsFollowTheKind(t *testing.T) {
	forbids := func(kind rules.Kind, prefix string) bool {
		forbidden := mustTask(t, failing(rules.Code, kind)).Context.OutOfBounds
		return slices.ContainsFunc(forbidden, func(b string) bool { return strings.HasPrefix(b, prefix) })
	}
	if !forbids(rules.Test, "tests") || !forbids(rules.Test, "CI") || forbids(rules.Workflow, "CI") || forbids(rules.Coverage, "tests") {
		t.Error("tests and CI must be out of bounds unless the kind calls for them")
	}
}

func TestLogTextStaysOutOfTheInstructions(t *testing.T) {
	const planted = "PLANTED"
	c := failing(rules.Code, rules.Lint, planted)
	c.Job.Name, c.Run.Branch, c.Verdict.Summary, c.Verdict.Mend = planted, planted, planted, planted
	c.Verdict.Evidence = []rules.Line{{Number: 3, Text: planted}}
	task := mustTask(t, c)
	if strings.Contains(task.Task, planted) || len(task.Context.Untrusted.Evidence) != 1 {
		t.Errorf("got %+v", task)
	}
}

func TestAnActionHasNoCheck(t *testing.T) {
	c := failing(rules.Code, rules.Lint)
	c.Verdict.Step = rules.Step{Action: "example/lint@v1"}
	if task := mustTask(t, c); task.Checks == nil || len(task.Checks) > 0 || !strings.Contains(task.Task, "not verified") {
		t.Errorf("got %+v", task)
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	for want, c := range map[string]triage.Case{
		"flaky":            failing(rules.Flaky, rules.Test),
		"base-already-red": failing(rules.BaseAlreadyRed, rules.Lint),
		"infra (disk)":     failing(rules.Infra, rules.Disk),
		"secret (missing)": failing(rules.Secret, rules.Missing),
		"unknown":          failing(rules.Unknown, rules.Silent),
		"policy":           failing(rules.Code, rules.Policy),
		"[tractability]":   failing(rules.Code, rules.Snapshot),
	} {
		if _, err := For(c, rules.Profile{rules.Snapshot: rules.NotSuitable}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal naming %s", err, want)
		}
	}
}

func TestNoAgentIsSentAfterAFailureThatIsNotTheChanges(t *testing.T) {
	for _, whose := range triage.Grades {
		c := failing(rules.Code, rules.Lint, "a.go")
		c.Verdict.Whose = whose
		task, err := For(c, nil)
		if refused := err != nil; refused != (whose == triage.ProbablyNot || whose == triage.NotYours) {
			t.Errorf("%s: %v", whose, err)
		}
		if warned := strings.Contains(task.Task, "not certain"); err == nil && warned == (whose == triage.Yours) {
			t.Errorf("%s: %s", whose, task.Task)
		}
	}
}

func TestNoAgentIsSentWhereOnlyTheBasesFailuresAreKnown(t *testing.T) {
	c := failing(rules.Code, rules.Lint, "a.go")
	c.Verdict.Whose, c.Verdict.Inherited = triage.Unclear, c.Verdict.Failures
	if task, err := For(c, nil); err == nil {
		t.Errorf("got %+v", task)
	}
}

func TestAnInheritedFailureIsSentToWhereItBegan(t *testing.T) {
	for pr, want := range map[int]string{7: "on the base branch", 0: "an earlier commit"} {
		c := failing(rules.BaseAlreadyRed, rules.Lint)
		c.Run.PR = pr
		if _, err := For(c, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("on pull request %d: got %v, want %q", pr, err, want)
		}
	}
}

func TestABranchThatStaysRedIsMendedAtItsLatestCommit(t *testing.T) {
	on := func(branch string, class rules.Class, sha string) triage.Case {
		c := failing(class, rules.Lint, "a.go")
		c.Repo.DefaultBranch, c.Job.ID, c.Verdict.Whose = "main", 1, triage.NotYours
		c.Run = triage.Run{Event: triage.Push, Branch: branch, HeadSHA: sha}
		return c
	}
	for name, tc := range map[string]struct {
		branch  string
		origin  triage.Case
		refusal string
	}{
		"main":                               {"main", on("main", rules.Code, "first"), ""},
		"main, red since before the history": {"main", triage.Case{}, ""},
		"main, where it began as a flake":    {"main", on("main", rules.Flaky, "first"), "flaky"},
		"a branch that broke itself":         {"v2", on("v2", rules.Code, "first"), ""},
		"a branch that may have it off main": {"v2", triage.Case{}, "another branch"},
	} {
		task, err := ForBranch(on(tc.branch, rules.BaseAlreadyRed, "latest"), tc.origin, nil)
		c := task.Context
		switch {
		case tc.refusal != "":
			if err == nil || !strings.Contains(err.Error(), tc.refusal) {
				t.Errorf("%s: got %v, want %q", name, err, tc.refusal)
			}
		case err != nil, c.HeadSHA != "latest", c.FirstFailedSHA != tc.origin.Run.HeadSHA, c.Tractability != rules.GoodFit,
			!slices.Equal(c.Files, []string{"a.go"}), strings.Contains(task.Task, "not certain"):
			t.Errorf("%s: got %+v, %v", name, task, err)
		}
	}
}
