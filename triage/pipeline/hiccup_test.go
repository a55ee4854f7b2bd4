package pipeline_test

import (
	"net/http"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/rules"
	"whyred/triage"
)

func TestFaultAtAnOldLogIsWaitedOutBriefly(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	w.Advance(time.Hour)
	w.Inject(hub.Fault{Path: "/job-logs/", Status: http.StatusInternalServerError})
	w.scanFails("500")
	w.wantNoComment(pr)

	w.Advance(10 * time.Minute)
	w.scanFails("500")
	w.comment(pr).has("cannot tell")
}

func TestExpiredLogIsNotWaitedFor(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	run.Job(unit).SetLog(hub.LogExpired)
	w.scan()
	w.comment(pr).has("expired")
}

func TestOneMissingComparisonIsNotBelieved(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	pr := w.repo.Open(hub.Proposal{Files: withLet})
	run := pr.Run(lintFails(needless))
	pr.Push(withSuppression).Run(hub.Pass(lint))
	w.Inject(hub.Fault{Path: "/compare/", Status: http.StatusNotFound, Times: 1})
	w.scan()
	equal(t, "outcome", w.caseOf(run.Job(lint)).Outcome, triage.Weakened)
}

func TestOneEmptyListOfJobsIsNotBelieved(t *testing.T) {
	w := newWorld(t)
	_, run := w.redPull()
	w.Inject(hub.Fault{Path: "/jobs$", Status: http.StatusOK, Message: "no jobs yet", Times: 1})
	w.scan()
	w.wantOnly(run.Job(unit))
}

func TestUnavailableWithRetryAfterIsSatOut(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	w.Inject(hub.Fault{Path: "/jobs$", Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"0"}}, Times: 1})
	w.scan()
	w.comment(pr).has(refund.Name)
}

func TestNewRunIsNotSetBesideAnOldHeadWhilePullRequestsCannotBeListed(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	w.scan()
	pr.Push(nil).Run(unitFails(shipping))
	w.Inject(hub.Fault{Path: "/pulls$", Status: http.StatusBadGateway, Times: 1})
	w.scanFails("502")
	w.scan()
	w.comment(pr).has(shipping.Name)
	equal(t, "writes", w.writes(), 2)
}

func TestLostCommentIsFoundByAUserWhoMayNotAskItsName(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	w.Inject(hub.Fault{Path: "^/user$", Status: http.StatusForbidden})
	w.Inject(hub.Fault{Method: http.MethodPost, Path: "/comments$", Status: http.StatusBadGateway, Applied: true, Times: 1})
	w.scanFails("502")
	w.scan()
	w.comment(pr).has(refund.Name)
}

func TestUncheckedRequestToExplainHoldsUpNoComment(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	pr.Say("passer-by", "/whyred explain")
	w.Inject(hub.Fault{Path: "/permission$", Status: http.StatusInternalServerError})
	w.scanFails("permission")
	w.comment(pr).has(refund.Name)
}

func TestTwoCommandsInOneCommentGetOneReaction(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	pr.Say(pr.Author, "/whyred wrong flaky\n/whyred explain")
	w.scan()
	equal(t, "reactions", w.requests("^POST .*/reactions"), 1)
}

func TestCommandEditedIntoAnOldCommentDatesFromTheEdit(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	remark := pr.Say(pr.Author, "Looking into it.")
	run := pr.Push(nil).Run(unitFails(shipping))
	w.scan()
	remark.Edit("/whyred wrong infra")
	w.scan()
	equal(t, "feedback", w.caseOf(run.Job(unit)).Feedback, rules.Infra)
}

func TestModelSwitchedOnLaterExplainsFreshFailures(t *testing.T) {
	w := newWorld(t)
	w.open().Run(unitFails(shipping))
	w.scan()
	w.Advance(2 * day)
	pr, _ := w.redPull()
	w.scan()
	model := w.useModel(citing(rules.Code))
	w.scan()
	w.comment(pr).has(explanation)
	equal(t, "calls", len(model.Prompts()), 1)
}

func TestModelThatStaysDownIsAskedEverLessOften(t *testing.T) {
	w := newWorld(t)
	model := w.useModel(citing(rules.Code))
	model.Inject(hub.Fault{Status: http.StatusUnauthorized})
	w.redPull()
	for range 6 {
		w.scanFails("401")
	}
	w.ForgetRequests()
	w.scan()
	equal(t, "requests spent", w.spent(), 0)
}
