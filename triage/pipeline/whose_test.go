package pipeline_test

import (
	"path/filepath"
	"testing"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules"
	"whyred/triage"
	"whyred/triage/pipeline"
)

func TestRunsOfABranchWithTwoPullRequestsGoByTheBaseThatTheyTested(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	stable := w.repo.Main()
	w.greenBase()
	toMain := w.open()
	toStable := toMain.Twin("stable", stable)
	w.greenBase() // so that GitHub's word on the base is out of date
	run := toMain.Run(unitFails(refund))
	toStable.Run(hub.Pass(unit))
	for _, target := range []pipeline.Target{{PR: toMain.Number}, {RunID: run.ID}} {
		fresh := w.setup
		target.Repo, fresh.Database = "acme/shop", filepath.Join(t.TempDir(), "whyred.db")
		if err := fresh.with(t.Context(), func(p *pipeline.Pipeline) error {
			found, err := p.Investigate(t.Context(), target)
			equal(t, "cases found when asked", count(found.Cases, func(c triage.Case) bool { return c.Run.PR == toMain.Number }), 1)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	w.scan()

	equal(t, "pull request", w.want(run.Job(unit), rules.Code).Run.PR, toMain.Number)
	w.comment(toMain).has("is yours")
	w.wantNoComment(toStable)

	toMain.Run(hub.Pass(unit))
	w.scan()
	w.comment(toMain).has("Resolved")
}

func TestBlipOnMainBeforeTheLookbackExcusesAFlake(t *testing.T) {
	w := newWorld(t)
	w.Options.FlakyWindow = 30 * day
	w.greenBase()
	blip := w.repo.Push(nil).Run(unitFails(refund))
	w.greenBase()
	w.Advance(20 * day)
	pr, run := w.redPull()
	w.scan()

	w.wantOnly(run.Job(unit))
	equal(t, "first grade", w.want(run.Job(unit), rules.Flaky, blip.Job(unit)).FirstWhose, triage.ProbablyNot)
	w.comment(pr).has("Probably not yours", "with no fix")
}

func TestRedBaseIsGivenWithThePullRequestThatBrokeIt(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	w.open().Merge()
	culprit := w.repo.Main()
	w.repo.Run(unitFails(refund))
	w.repo.Push(nil).Run(unitFails(refund))
	pr := w.open()
	pr.Run(unitFails(refund))
	w.scan()
	w.comment(pr).has("since `" + culprit.SHA[:7] + "` (`#1`)")
}

func TestCauseSeenBeforeIsGivenWithItsFix(t *testing.T) {
	w := newWorld(t)
	earlier, _ := w.redPull()
	earlier.Push(hub.Files{refund.File: "mended\n"}).Run(hub.Pass(unit))
	pr, _ := w.redPull()
	w.scan()
	w.comment(pr).has("in `#1`, and fixed by [`"+earlier.Head().SHA[:7]+"`]", refund.File)
}

func TestOnlyWhenNotYoursCoversProbablyNot(t *testing.T) {
	w := newWorld(t)
	w.Options.OnlyWhenNotYours = true
	w.greenBase()
	var pr *hub.Pull
	for range 4 {
		pr = w.open()
		pr.Run(unitFails(refund))
	}
	w.scan()
	w.comment(pr).has("Probably not yours", "3 other pull requests")
}

func TestFeedbackWithoutACheckIsAboutTheFailureThatLeads(t *testing.T) {
	w := newWorld(t)
	w.repo.Push(nil).Run(lintFails(needless), hub.Pass("unit (1)"), hub.Pass("unit (2)"))
	pr := w.open()
	run := pr.Run(lintFails(needless), hub.Fail("unit (1)", tool.Pytest(refund)), hub.Fail("unit (2)", tool.Pytest(refund)))
	w.scan()
	pr.Say(pr.Author, "/whyred wrong flaky\n/whyred help")
	w.scan()

	for job, want := range map[string]rules.Class{lint: "", "unit (1)": rules.Flaky, "unit (2)": rules.Flaky} {
		equal(t, "feedback on "+job, w.caseOf(run.Job(job)).Feedback, want)
	}
	w.comment(pr).has("Marked as `flaky`", "`/whyred on` starts it again")
}

func TestRunThatAPolicyBlockedOpensNoComment(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	pr := w.open()
	w.repo.Trigger(hub.Trigger{Workflow: "Labeler", Pull: pr})
	w.scan()
	equal(t, "verdicts", len(w.cases()), 1)
	w.wantNoComment(pr)
}

func TestCommentSaysWhatStillRuns(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	docs := w.repo.Trigger(hub.Trigger{Workflow: "Docs", Pull: pr}, hub.Running("site"))
	w.scan()
	w.comment(pr).has("`Docs` still running")
	docs.Finish(hub.Pass("site"))
	w.scan()
	w.comment(pr).lacks("running")
}

func TestFeedbackStaysWithAFailureThatHindsightClears(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	pr := w.open()
	run := pr.Run(lintFails(needless), unitFails(refund))
	w.scan()
	pr.Say(pr.Author, "/whyred wrong infra")
	run.Rerun(hub.Pass(lint))
	w.scan()
	equal(t, "feedback", []rules.Class{w.want(run.Job(lint), rules.Flaky).Feedback, w.caseOf(run.Job(unit)).Feedback},
		[]rules.Class{rules.Infra, ""})
}

func TestALateInheritorOfACauseIsNotHiddenByEarlierOnes(t *testing.T) {
	w := newWorld(t)
	w.repo.Push(nil).Run(unitFails(refund))
	for range triage.MaxSharedWith + 1 {
		w.open().Run(unitFails(refund))
	}
	w.greenBase()
	run := w.open().Run(unitFails(refund))
	other := w.open()
	other.Run(unitFails(refund))
	w.repo.Push(nil).Run(unitFails(refund))
	w.scan()
	equal(t, "shared with", w.caseOf(run.Job(unit)).Verdict.SharedWith, nil)

	late := w.open()
	late.Run(unitFails(refund))
	w.scan()
	equal(t, "shared with", w.caseOf(run.Job(unit)).Verdict.SharedWith, []int{other.Number, late.Number})
}

func TestAPushSharesItsCauseOnceItsPullRequestIsKnown(t *testing.T) {
	w := newWorld(t)
	_, run := w.redPull()
	w.open().Run(unitFails(refund))
	late := w.repo.Open(hub.Proposal{BranchOnly: true})
	w.pushRun(late, unitFails(refund))
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.Yours)
	late.Propose()
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.Unclear)
}
