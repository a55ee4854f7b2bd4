package pipeline_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/rules"
	"whyred/triage"
)

// greenRuns pushes earlier runs down the list.
func (w *world) greenRuns(n int) {
	for range n {
		w.repo.Push(nil).Run(hub.Pass(unit).Lasting(time.Second))
	}
}

func TestRequestsGrowWithFailuresAndQuietCostsNothing(t *testing.T) {
	w := newWorld(t)
	for n := range 10 {
		w.greenRuns(119)
		w.open().Run(unitFails(variant(n)))
	}
	w.scan()
	equal(t, "verdicts and comments", []int{len(w.cases()), w.writes()}, []int{10, 10})
	if w.spent() > 150 {
		t.Errorf("10 failures among 1,200 runs cost %d requests, want at most 150", w.spent())
	}

	w.scanAfter(time.Minute) // sees whyred's own comments
	for _, quiet := range []time.Duration{time.Minute, 2 * time.Hour, 3 * day, 40 * day} {
		w.ForgetRequests()
		w.scanAfter(quiet)
		equal(t, fmt.Sprint("quota spent after ", quiet), w.spent(), 0)
	}
}

func TestRunsThatLeftTheFirstPageAreWatched(t *testing.T) {
	w := newWorld(t)
	_, failed := w.redPull()
	slowPull := w.open()
	slow := slowPull.Run(hub.Running(unit))
	w.scan()
	w.greenRuns(130)
	w.scan()

	failed.Rerun(hub.Pass(unit))
	slow.Finish(unitFails(shipping))
	w.scan()
	w.want(failed.Job(unit), rules.Flaky)
	w.comment(slowPull).has(shipping.Name)
}

func TestRerunWeeksLaterIsNoticed(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	w.scan()
	w.greenRuns(130)
	w.scanAfter(20 * day)
	run.Rerun(hub.Pass(unit))
	w.scanAfter(day)
	w.comment(pr).has("Resolved")
}

func TestOldFailuresAreCheckedLessOften(t *testing.T) {
	w := newWorld(t)
	for n := range 12 {
		w.open().Run(unitFails(variant(n)))
	}
	w.greenRuns(130)
	w.scan()
	w.scanAfter(5 * day)
	w.ForgetRequests()
	w.scanAfter(time.Minute)
	if n := len(w.Requests()); n > 4 {
		t.Errorf("an idle pass made %d requests, want at most 4", n)
	}
}

func TestCatchUpAfterDowntime(t *testing.T) {
	w := newWorld(t)
	fixed, before := w.redPull()
	muted := w.open()
	w.scan()

	muted.Say(muted.Author, "/whyred off")
	fixed.Push(nil).Run(hub.Pass(unit))
	missed := w.open().Run(unitFails(shipping))
	for range 230 { // more than two pages of every list
		pr := w.open()
		pr.Run(hub.Pass(unit))
		pr.Say(hub.Maintainer, "Looks right.")
	}
	w.Advance(2 * w.Options.Lookback)
	latest := muted.Run(lintFails(needless))
	w.scan()

	w.wantOnly(before.Job(unit), missed.Job(unit), latest.Job(lint))
	w.comment(fixed).has("Resolved")
	w.wantNoComment(muted)
	equal(t, "comments posted", w.requests(`^POST .*/comments$`), 1)
}

func TestLongerLookbackFillsInThePastQuietly(t *testing.T) {
	w := newWorld(t)
	model := w.useModel(citing(rules.Code))
	var jobs []*hub.Job
	for n := range 4 {
		jobs = append(jobs, w.open().Run(unitFails(variant(n))).Job(unit))
		w.greenRuns(300)
		w.Advance(5 * day)
	}
	w.scan()
	w.wantOnly(jobs[3])

	w.Options.Lookback = 30 * day
	w.scan()
	w.wantOnly(jobs...)
	equal(t, "writes and model calls", []int{w.writes(), len(model.Prompts())}, []int{0, 0})
}

func TestETagIsNotKeptWithoutItsFacts(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	w.scan()
	buried := w.open().Run(unitFails(refund))
	w.greenRuns(130)
	w.Inject(hub.Fault{Path: "/actions/runs$", Times: 1}) // lets the first page through
	lift := w.Inject(hub.Fault{Path: "/actions/runs$", Status: http.StatusInternalServerError})
	w.scanFails("500")
	lift()
	w.scan()
	w.wantOnly(buried.Job(unit))
}

func TestRetentionDropsEvidenceAndKeepsConclusions(t *testing.T) {
	w := newWorld(t)
	w.useModel(citing(rules.Code))
	base := w.repo.Run(unitFails(refund), hub.Pass(lint))
	pr := w.repo.Open(hub.Proposal{Files: withLet})
	run := pr.Run(unitFails(refund), lintFails(needless))
	w.scan()
	pr.Push(withConst).Run(unitFails(refund), hub.Pass(lint))
	w.scanAfter(w.Options.Retention - day)
	before := w.caseOf(run.Job(lint))
	equal(t, "evidence and prompt are kept at first", len(before.Verdict.Evidence) > 0 && before.Explanation.Prompt != "", true)

	w.scanAfter(2 * day)
	pr.Close() // news of an old failure must not have it judged on what is left
	w.scanAfter(day)
	after := w.want(run.Job(lint), rules.Code)
	equal(t, "evidence and prompt are gone", len(after.Verdict.Evidence) == 0 && after.Explanation == nil, true)
	equal(t, "summary and outcome", []any{after.Verdict.Summary, after.Outcome}, []any{before.Verdict.Summary, triage.Fixed})
	w.want(run.Job(unit), rules.BaseAlreadyRed, base.Job(unit))
}

const ownRule = `
[[rule]]
id       = "ledger-imbalance"
class    = "infra"
kind     = "service"
keywords = ["ledger sandbox"]
pattern  = 'ledger sandbox is resetting'
summary  = "The ledger's sandbox was being reset."
next_step = "Rerun the job in a few minutes."
hits     = ["the ledger sandbox is resetting"]
misses   = ["the ledger sandbox is ready"]
`

func TestSignaturesAreComparedWithinOneVersionOfTheRules(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		baseLog hub.LogState
		want    rules.Class
	}{
		"the older log is read again": {hub.LogReady, rules.BaseAlreadyRed},
		"the older log has expired":   {hub.LogExpired, rules.Code},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			base := w.repo.Run(unitFails(refund)).Job(unit)
			w.scan()
			base.SetLog(c.baseLog)
			w.OwnRules = ownRule
			run := w.open().Run(unitFails(refund))
			w.scan()

			w.want(run.Job(unit), c.want)
			w.want(base, rules.Code)
			equal(t, "requests for the base's log", w.requests(fmt.Sprint("/jobs/", base.ID, "/logs")), 2)
		})
	}
}

func TestNewRulesAreNoHindsight(t *testing.T) {
	w := newWorld(t)
	run := w.open().Run(hub.Fail(unit, hub.Step{Command: "./settle.sh", Output: "the ledger sandbox is resetting"}))
	w.scan()
	w.want(run.Job(unit), rules.Unknown)

	w.OwnRules = ownRule
	run.Rerun(hub.Pass(unit))
	w.scan()
	equal(t, "first class", w.want(run.Job(unit), rules.Infra).FirstClass, rules.Infra)
}

func TestAGreenRunThatIsRerunToRedIsFoundPastTheFirstPage(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	pr := w.open()
	run := pr.Run(hub.Pass(unit))
	w.greenRuns(130)
	w.scan()
	w.scan()
	w.scan()
	run.Rerun(unitFails(refund))
	w.scanAfter(5 * time.Minute)
	w.comment(pr).has(refund.Name, "passed", "same code")

	w.scan()
	w.ForgetRequests()
	w.scanAfter(3 * day)
	equal(t, "quota spent once it is quiet", w.spent(), 0)
}
