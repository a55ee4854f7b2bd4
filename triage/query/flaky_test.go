package query_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/triage/query"
	"whyred/triage/report"
	"whyred/triage/report/render"
)

func (w *world) flake(tests ...tool.Problem) { w.open().Run(unitFails(tests...)).Rerun(hub.Pass(unit)) }

func (w *world) flaky(period time.Duration) query.Flakiness {
	w.Helper()
	w.scan()
	f, err := query.Flaky(w.Context(), w.db, "", w.Now().Add(-period), 0)
	w.must(err)
	return f
}

func (w *world) spentOnOwners() (n int) {
	for _, r := range w.Requests() {
		if r.Counted && strings.Contains(r.URI, "CODEOWNERS") {
			n++
		}
	}
	return n
}

func TestFlakyTestsAreRankedByWhatTheyCost(t *testing.T) {
	w := newWorld(t)
	w.repo.Push(hub.Files{"docs/CODEOWNERS": "* @acme/all\n/" + shipping.File + " @acme/post ops@example.org\n"}).Run(hub.Pass(unit))
	w.flake(shipping)
	w.flake(refund, shipping)
	w.open().Run(unitFails(shipping)).Rerun(unitFails(shipping)).Rerun(hub.Pass(unit))
	broken := refund
	broken.Name = "test_really_broken"
	w.open().Run(unitFails(broken))
	w.open().Run(hub.Fail("smoke", tool.Silent())).Rerun(hub.Pass("smoke"))

	f := w.flaky(7 * day)
	var got [][]any
	for _, test := range f.Tests {
		got = append(got, []any{test.File, test.Failures, test.FailedRuns, test.Runs, test.Rate, test.PRsBlocked, test.Owners})
	}
	w.equal("the tests", got, [][]any{
		{shipping.File, 4, 3, 6, 0.5, 3, []string{"@acme/post", "ops@example.org"}},
		{refund.File, 1, 1, 6, 1.0 / 6, 1, []string{"@acme/all"}},
	})
	w.equal("checks that name no test", len(f.Unnamed), 1)

	built, err := query.Report(w.Context(), w.db, "", report.Options{Since: w.Now().Add(-7 * day), Until: w.Now()})
	w.must(err)
	w.equal("the report's total", built.FlakyTests.Total, f.Total+len(f.Unnamed))
	for _, test := range f.Tests {
		if !slices.ContainsFunc(built.FlakyTests.Top, func(g report.Group) bool {
			return g.Name == test.Test && g.Jobs == test.Failures && g.Pulls == test.PRsBlocked &&
				g.File == test.File && slices.Equal(g.Owners, test.Owners)
		}) {
			t.Errorf("the report disagrees with %+v", test)
		}
	}

	var text strings.Builder
	w.must(render.Write(&text, built, render.Markdown))
	w.equal("the owners, to mend first and in the list", strings.Count(text.String(), "(owned by `@acme/post ops@example.org`)"), 2)

	top, err := query.Flaky(w.Context(), w.db, "acme/shop", w.Now().Add(-day), 1)
	w.must(err)
	w.equal("under a limit", []int{len(top.Tests), top.Total}, []int{1, 2})
}

func TestFlakesFromBeforeTheLookbackCount(t *testing.T) {
	w := newWorld(t)
	w.push(hub.Pass(unit))
	w.flake(refund, shipping)
	w.Advance(20 * day)
	w.flake(refund)
	month, week := w.flaky(30*day), w.flaky(7*day)
	if len(month.Tests) != 2 || len(week.Tests) != 1 {
		t.Fatalf("got %+v and %+v", month.Tests, week.Tests)
	}
	w.equal("failures", []int{month.Tests[0].Failures, month.Tests[0].Runs, week.Tests[0].Failures, week.Tests[0].Runs}, []int{2, 3, 1, 1})
	w.equal("the old one's file", month.Tests[1].File, shipping.File)
}

func TestAnEarlierProofMakesThePeriodsFailuresCount(t *testing.T) {
	w := newWorld(t)
	w.push(hub.Pass(unit))
	w.flake(refund)
	w.flake(shipping)
	w.Advance(3 * day)
	w.open().Run(unitFails(refund)).Rerun(unitFails(refund)) // twice, so its verdict is not flaky
	w.NewRepo("acme/zoo", nil).Run(unitFails(refund))
	var got []string
	for _, test := range w.flaky(day).Tests {
		got = append(got, fmt.Sprint(test.Repo, " ", test.Test, " ", test.Failures))
	}
	w.equal("the tests", got, []string{"acme/shop " + refund.Name + " 2"})
}

func TestCodeOwnersIsFetchedOnlyWhenItMatters(t *testing.T) {
	w := newWorld(t)
	owners := func() []string { return w.flaky(30 * day).Tests[0].Owners }
	w.push(hub.Pass(unit))
	w.open().Run(unitFails(refund))
	w.scan()
	w.equal("requests with no flake", w.spentOnOwners(), 0)

	w.flake(shipping)
	w.equal("with no file", owners(), []string{})
	w.push(hub.Pass(unit))
	w.flake(shipping)
	w.scan()
	w.Advance(2 * day)
	w.scan()
	w.equal("requests for an absent file, then an idle pass", w.spentOnOwners(), 3)

	w.repo.Push(hub.Files{".github/CODEOWNERS": "* @first\n", "CODEOWNERS": "* @second\n"}).Run(hub.Pass(unit))
	w.equal("once it is added", owners(), []string{"@first"})
	w.push(hub.Pass(unit))
	w.scan()
	w.equal("requests while it stays the same", w.spentOnOwners(), 4)

	w.repo.Push(hub.Files{".github/CODEOWNERS": "* @edited\n"}).Run(hub.Pass(unit))
	w.equal("once it is edited", owners(), []string{"@edited"})
	w.repo.Push(hub.Files{".github/CODEOWNERS": ""}).Run(hub.Pass(unit))
	w.equal("once it is deleted", owners(), []string{"@second"})
}

func TestTheLastMatchingLineOfCodeOwnersWins(t *testing.T) {
	owners := query.ParseOwners("\ufeff* @all\r\n# a comment\r\n*.go @gophers # why\r\n/ @root\r\n!bad @nobody\r\n/docs/ not-an-owner\r\n" +
		"/vendor/\r\n/données/ @équipe\r\n/données/ @data\r\napp/\\[id\\]/ @routes\r\n/my\\ tests/ @spaced\r\n")
	for file, want := range map[string]string{
		"a.py": "@all", "pkg/a_test.go": "@gophers", "docs/a.md": "@all", "vendor/a.go": "", "données/test_a.py": "@data",
		`.\app\[id]\page.test.ts`: "@routes", "my tests/a.py": "@spaced", "": "",
	} {
		if got := strings.Join(owners.Of(file), " "); got != want {
			t.Errorf("%q belongs to %q, want %q", file, got, want)
		}
	}
}

func TestALineWithABadOwnerIsSkipped(t *testing.T) {
	for owners, want := range map[string]string{
		"@ann, @bob": "@all", "@fixer[bot]": "@all", "@ann_corp ann@example.technology": "@ann_corp ann@example.technology",
		"@ann # café, [old]": "@ann",
	} {
		if got := strings.Join(query.ParseOwners("* @all\n/tests/ "+owners).Of("tests/a.py"), " "); got != want {
			t.Errorf("%q gives %q, want %q", owners, got, want)
		}
	}
}

func TestAFileWithoutItsFolderGetsNoOwnerThatTheFolderCouldChange(t *testing.T) {
	for file, want := range map[string]string{
		"* @all\n/billing/ @billing\n": "", "/billing/ @billing\n*.java @java\n": "@java", "* @all\n*.js @web\n/docs/ @all\n": "@all",
	} {
		if got := strings.Join(query.ParseOwners(file).Of("InvoiceTest.java"), " "); got != want {
			t.Errorf("under %q the owner is %q, want %q", file, got, want)
		}
	}
}
