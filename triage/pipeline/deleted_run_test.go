package pipeline_test

import (
	"net/http"
	"testing"

	"whyred/fixtures/hub"
	"whyred/triage"
)

func TestARunThatWasDeletedIsNotStillRunning(t *testing.T) {
	for name, newer := range map[string]int{"on the first page": 0, "past it": 105} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.greenBase()
			pr := w.open()
			run := pr.Run(unitFails(refund), hub.Running(lint))
			w.scan()
			for range newer {
				w.greenBase()
			}
			w.scan()
			w.comment(pr).has("still running")
			run.Delete()
			w.scan()
			w.comment(pr).has(refund.Name).lacks("still running")
		})
	}
}

func TestABaseThatWasDeletedWhileItRanIsNotWaitedFor(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	base := w.repo.Push(nil).Run(bothRunning...)
	run := w.open().Run(unitFails(refund))
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.Unclear)
	base.Delete()
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.Yours)
}

func TestARunThatOneListLeavesOutIsStillRunning(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	pr := w.open()
	run := pr.Run(unitFails(refund), hub.Running(lint))
	w.scan()
	w.repo.Unlist(run)
	w.scan()
	w.comment(pr).has("still running")
}

func TestADeletedRunIsAskedAfterAgainOnceAFaultHasPassed(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	pr := w.open()
	run := pr.Run(unitFails(refund), hub.Running(lint))
	w.scan()
	run.Delete()
	lift := w.Inject(hub.Fault{Path: `/runs/\d+$`, Status: http.StatusInternalServerError})
	w.scanFails("500")
	lift()
	w.scan()
	w.comment(pr).lacks("still running")
}
