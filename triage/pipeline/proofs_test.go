package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/rules"
)

func TestRerunBeforeTheLookbackProvesAFlakeButGetsNoVerdict(t *testing.T) {
	w := newWorld(t)
	proof := w.repo.Run(unitFails(refund)).Rerun(hub.Pass(unit))
	broken := w.repo.Push(nil).Run(unitFails(shipping)).Rerun(unitFails(shipping))
	once := w.repo.Push(nil).Run(lintFails(needless))
	w.greenRuns(101)
	w.Advance(10 * day)
	pr, run := w.redPull()
	w.scan()
	w.want(run.Job(unit), rules.Flaky, proof.Job(unit), proof.JobIn(2, unit))
	w.wantOnly(run.Job(unit))
	w.comment(pr).has("flaky")
	equal(t, "logs read", w.requests("/logs$"), 2)

	w.Options.Lookback = 12 * day
	w.scan()
	w.want(proof.Job(unit), rules.Flaky)
	w.wantOnly(run.Job(unit), proof.Job(unit), broken.Job(unit), broken.JobIn(2, unit), once.Job(lint))
}

func TestRerunThatCouldProveNothingIsNotRead(t *testing.T) {
	w := newWorld(t)
	tooOld := w.repo.Run(unitFails(refund)).Rerun(hub.Pass(unit))
	w.Advance(5 * day)
	ofFork := w.repo.Open(hub.Proposal{Fork: true}).Run(unitFails(refund)).Rerun(hub.Pass(unit))
	w.Advance(10 * day)
	_, run := w.redPull()
	w.scan()
	w.want(run.Job(unit), rules.Code)
	equal(t, "requests about them", w.requests(fmt.Sprintf("/runs/(%d|%d)", tooOld.ID, ofFork.ID)), 0)
}

func TestFirstTextBlamesNoTestWhileRerunsAreUnread(t *testing.T) {
	for name, tc := range map[string]struct {
		flaked   hub.Plan
		headline string
	}{
		"they excuse it": {unitFails(refund), "1 flaky"},
		"they do not":    {unitFails(shipping), "is yours"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			proof := w.repo.Run(tc.flaked).Rerun(hub.Pass(unit))
			w.Advance(3 * day)
			pr, _ := w.redPull()
			linted := w.open()
			linted.Run(lintFails(needless))
			lift := w.Inject(hub.Fault{Path: fmt.Sprint(proof.ID, "/jobs$"), Hang: true})
			done := make(chan error, 1)
			go func() { done <- w.tryScan() }()
			w.await("the comments", func() bool { return w.commented(pr) && w.commented(linted) })
			w.comment(pr).has("cannot tell", "known flake", refund.Name).lacks("yours")
			w.comment(linted).has("is yours")

			lift()
			equal(t, "error", <-done, nil)
			w.comment(pr).has(tc.headline).lacks("cannot tell")
			equal(t, "edits", w.requests("^PATCH "), 1)
		})
	}
}

func TestRerunFoundWithTheFailureKeepsBlameOutOfEveryText(t *testing.T) {
	w := newWorld(t)
	w.repo.Run(unitFails(refund)).Rerun(hub.Pass(unit))
	w.Advance(3 * day)
	pr, _ := w.redPull()
	w.SetLatency(5 * time.Millisecond)
	w.scan()
	w.comment(pr).has("1 flaky")
	equal(t, "blamed", slices.ContainsFunc(w.Requests(), func(r hub.Request) bool { return strings.Contains(r.Body, "is yours") }), false)
}

func TestLateRerunIsNoticedThoughNothingHangsOnIt(t *testing.T) {
	w := newWorld(t)
	run := w.repo.Run(unitFails(refund))
	w.greenRuns(101)
	w.scanAfter(2 * day)
	run.Rerun(hub.Pass(unit))
	w.scanAfter(3 * time.Hour)
	w.want(run.Job(unit), rules.Flaky)
}

func TestRerunThatEndsWhileItsJobsAreBeingFetchedIsNotLost(t *testing.T) {
	w := newWorld(t)
	base := w.repo.Run(hub.Pass(unit), hub.Pass(lint))
	w.open().Run(unitFails(refund))
	jobsOfBase := fmt.Sprint(base.ID, "/jobs")
	lift := w.Inject(hub.Fault{Path: jobsOfBase, Hang: true})
	tick := w.serve()
	w.await("the request for the base's jobs", func() bool { return w.requests(jobsOfBase) > 0 })

	base.Rerun(lintFails(needless))
	marker := w.repo.Trigger(hub.Trigger{Workflow: "Release"}, hub.Unpaid("publish"))
	tick()
	w.await("the poll that sees the rerun", func() bool { return w.requests(fmt.Sprint(marker.Job("publish").ID, annotations)) > 0 })
	lift()
	w.await("a verdict on each failure", func() bool { return len(w.cases()) == 3 })
	w.want(base.JobIn(2, lint), rules.Code)
}
