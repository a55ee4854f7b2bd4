package pipeline_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules"
	"whyred/triage"
	"whyred/triage/pipeline"
)

// A supersededBase is a run on main that goes on, with a pull request's run that was tested on its commit.
type supersededBase struct {
	*world
	base, run, newer *hub.Run
	pr               *hub.Pull
}

// supersede has some jobs of a run on main end, and a pull request tested there, before a newer commit cancels the rest.
func (w *world) supersede(running, ended []hub.Plan, onPull hub.Plan) supersededBase {
	s := supersededBase{world: w, base: w.repo.Push(nil).Trigger(hub.Trigger{Conclusion: "cancelled"}, running...), pr: w.open()}
	s.run = s.pr.Run(onPull)
	s.base.Finish(ended...)
	s.newer = w.repo.Push(nil).Run(running...)
	s.base.Cancel(hub.Superseded)
	return s
}

func (s supersededBase) opened() int { return s.requests(fmt.Sprintf("/runs/%d/jobs", s.base.ID)) }

func plans(all ...hub.Plan) []hub.Plan { return all }

var bothRunning = plans(hub.Running(unit), hub.Running(lint))

func TestAFailureInsideASupersededBaseIsNotBlamedOnThePull(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	s := w.supersede(bothRunning, plans(unitFails(refund)), unitFails(refund))
	w.scan()
	w.want(s.run.Job(unit), rules.BaseAlreadyRed, s.base.Job(unit))
	w.wantOnly(s.run.Job(unit), s.base.Job(unit))
	w.comment(s.pr).has("Not yours")
	equal(t, "writes", w.writes(), 1)
	equal(t, "requests for the base's jobs, and annotations", []int{s.opened(), w.requests(annotations)}, []int{1, 0})
}

func TestAnEventFindsAFailureInsideASupersededBase(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	s := w.supersede(bothRunning, plans(unitFails(refund)), unitFails(refund))
	w.keepHistory()
	w.respond(s.run)
	w.comment(s.pr).has("Not yours")
}

func TestAFailureFurtherBackAmongSupersededRunsIsFound(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	broken := w.repo.Push(nil).Trigger(hub.Trigger{Conclusion: "cancelled"}, bothRunning...)
	w.Advance(time.Minute)
	broken.Finish(unitFails(refund))
	next := w.repo.Push(nil).Run(bothRunning...)
	broken.Cancel(hub.Superseded)
	run := w.open().Run(unitFails(refund))
	w.repo.Push(nil).Run(bothRunning...)
	next.Cancel(hub.Superseded)
	w.scan()
	w.want(run.Job(unit), rules.BaseAlreadyRed, broken.Job(unit))
}

func TestAPassInsideASupersededBaseEndsAnOlderFailuresExcuse(t *testing.T) {
	w := newWorld(t)
	w.repo.Push(nil).Run(unitFails(refund), hub.Pass(lint))
	s := w.supersede(bothRunning, plans(hub.Pass(unit)), unitFails(refund))
	w.scan()
	equal(t, "grade", w.want(s.run.Job(unit), rules.Code, s.base.Job(unit)).Verdict.Whose, triage.Yours)
}

func TestAShardsPassBesideCancelledOnesLeavesOnlyAnOlderPassStanding(t *testing.T) {
	const own, other = "unit (1)", "unit (2)"
	fails := hub.Fail(own, tool.Pytest(refund))
	for want, older := range map[triage.Whose]hub.Plan{triage.Yours: hub.Pass(own), triage.Unclear: fails} {
		t.Run(string(want), func(t *testing.T) {
			w := newWorld(t)
			w.repo.Push(nil).Run(older, hub.Pass(other))
			s := w.supersede(plans(hub.Running(own), hub.Running(other)), plans(hub.Pass(own)), fails)
			w.scan()
			equal(t, "grade", w.want(s.run.Job(own), rules.Code).Verdict.Whose, want)
		})
	}
}

func TestASupersededBaseThatCannotBeOpenedLaysNoBlame(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	s := w.supersede(bothRunning, plans(unitFails(refund)), unitFails(refund))
	lift := w.Inject(hub.Fault{Path: fmt.Sprintf("/runs/%d/jobs", s.base.ID), Status: http.StatusInternalServerError})
	w.scanFails("500")
	equal(t, "grade", w.caseOf(s.run.Job(unit)).Verdict.Whose, triage.Unclear)
	lift()
	w.scan()
	w.want(s.run.Job(unit), rules.BaseAlreadyRed)
}

func TestASupersededBaseIsNotOpenedUnlessAVerdictDependsOnIt(t *testing.T) {
	for name, onPull := range map[string]hub.Plan{
		"the pull request passes":       hub.Pass(unit),
		"its fault is outside the code": hub.Fail(unit, tool.RegistryDown()),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.greenBase()
			s := w.supersede(bothRunning, plans(unitFails(refund)), onPull)
			w.scan()
			equal(t, "requests for its jobs", s.opened(), 0)
		})
	}
	t.Run("it was stopped too soon to have a result", func(t *testing.T) {
		w := newWorld(t)
		w.greenBase()
		s := supersededBase{world: w, base: w.repo.Push(nil).Run(bothRunning...)}
		run := w.open().Run(hub.Running(unit))
		w.repo.Push(nil).Run(bothRunning...)
		s.base.Cancel(hub.Superseded)
		w.Advance(10 * time.Minute)
		run.Finish(unitFails(refund))
		w.scan()
		equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.ProbablyYours)
		equal(t, "requests for its jobs", s.opened(), 0)
	})
}

func TestACancelledBaseThatNeverHadJobsIsOpenedOnce(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	s := supersededBase{world: w, base: w.repo.Push(nil).Trigger(hub.Trigger{Conclusion: "cancelled"})}
	run := w.open().Run(unitFails(refund).Lasting(0))
	w.repo.Push(nil).Run(bothRunning...)
	w.scan()
	w.scan()
	w.wantOnly(run.Job(unit))
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.Yours)
	equal(t, "requests for its jobs", s.opened(), 1)
}

func TestAFailureInsideASupersededRunIsNotBlamedOnTheNextPush(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	broken := w.repo.Push(hub.Files{"shop/refunds.py": "x\n"}).Trigger(hub.Trigger{Conclusion: "cancelled"}, bothRunning...)
	w.Advance(time.Minute)
	broken.Finish(unitFails(refund))
	next := w.repo.Push(hub.Files{"shop/other.py": "x\n"}).Run(bothRunning...)
	broken.Cancel(hub.Superseded)
	w.Advance(time.Minute)
	next.Finish(unitFails(refund), hub.Pass(lint))
	w.scan()
	w.want(next.Job(unit), rules.BaseAlreadyRed, broken.Job(unit))
}

func TestARunThatWasPassedOverUnopenedLeavesADoubt(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	broken := w.repo.Push(nil).Trigger(hub.Trigger{Conclusion: "cancelled"}, bothRunning...)
	pr := w.open()
	run := pr.Run(hub.Running(unit))
	w.Advance(time.Minute)
	broken.Finish(unitFails(refund))
	w.repo.Push(nil).Run(bothRunning...)
	broken.Cancel(hub.Superseded)
	w.Advance(10 * time.Minute)
	run.Finish(unitFails(refund))
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.ProbablyYours)
	w.comment(pr).has("was cancelled and has not been read")
}

func TestASupersededBaseIsOpenedBeforeAnEditOfTheWorkflowIsBlamed(t *testing.T) {
	noSecret := hub.Fail(unit, tool.EmptySecret())
	for want, onBase := range map[triage.Whose]hub.Plan{triage.NotYours: noSecret, triage.ProbablyYours: hub.Pass(unit)} {
		t.Run(string(want), func(t *testing.T) {
			w := newWorld(t)
			w.greenBase()
			base := w.repo.Push(nil).Trigger(hub.Trigger{Conclusion: "cancelled"}, bothRunning...)
			pr := w.repo.Open(hub.Proposal{Files: hub.Files{".github/workflows/ci.yml": "name: CI\n# note\n"}})
			w.Advance(time.Minute)
			base.Finish(onBase)
			run := pr.Run(noSecret)
			w.repo.Push(nil).Run(bothRunning...)
			base.Cancel(hub.Superseded)
			w.scan()
			equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, want)
		})
	}
}

func TestASupersededBaseThatWasDeletedIsGivenUpOn(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	s := w.supersede(bothRunning, plans(hub.Pass(unit)), unitFails(refund))
	w.Inject(hub.Fault{Path: fmt.Sprintf("/runs/%d/jobs", s.base.ID), Status: http.StatusNotFound})
	for range 8 {
		w.Advance(time.Hour)
		w.scan()
	}
	equal(t, "grade", w.caseOf(s.run.Job(unit)).Verdict.Whose, triage.Yours)
	equal(t, "requests for its jobs", s.opened(), 6)
}

func TestWithNoLaterPassADeletedBaseIsGivenUpOnAtOnce(t *testing.T) {
	story := func(t *testing.T, refusals int, onBase hub.Plan) supersededBase {
		w := newWorld(t)
		w.greenBase()
		s := w.supersede(bothRunning, plans(onBase), unitFails(refund))
		w.Inject(hub.Fault{Path: fmt.Sprintf("/runs/%d/jobs", s.base.ID), Status: http.StatusNotFound, Times: refusals})
		return s
	}
	t.Run("explain", func(t *testing.T) {
		s := story(t, 0, hub.Pass(unit))
		equal(t, "grade", s.investigate(pipeline.Target{PR: s.pr.Number}).Cases[0].Verdict.Whose, triage.Yours)
		equal(t, "requests for its jobs", s.opened(), 2)
	})
	t.Run("an event", func(t *testing.T) {
		s := story(t, 0, hub.Pass(unit))
		s.respond(s.run)
		s.comment(s.pr).has("passes on main").lacks("cannot tell")
	})
	t.Run("but not for one refusal", func(t *testing.T) {
		s := story(t, 1, unitFails(refund))
		equal(t, "grade", s.investigate(pipeline.Target{PR: s.pr.Number}).Cases[0].Verdict.Whose, triage.NotYours)
	})
}

// pullAfterSuperseded tests a pull request on the last of some pushes to main. The run
// of each lasts so many minutes, in which some of its jobs end, until the next push cancels it.
func (w *world) pullAfterSuperseded(minutes []int, ended ...hub.Plan) *hub.Run {
	var pr *hub.Pull
	var run *hub.Run
	last := w.repo.Push(nil).Trigger(hub.Trigger{Conclusion: "cancelled"}, bothRunning...)
	for i, n := range minutes {
		if i == len(minutes)-1 {
			pr = w.open()
			run = pr.Run(hub.Running(unit))
		}
		w.Advance(time.Duration(n) * time.Minute)
		last.Finish(ended...)
		next := w.repo.Push(nil).Trigger(hub.Trigger{Conclusion: "cancelled"}, bothRunning...)
		last.Cancel(hub.Superseded)
		last = next
	}
	return run.Finish(unitFails(refund))
}

func TestAFailureInsideASupersededRunOpensNoOther(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	run := w.pullAfterSuperseded(slices.Repeat([]int{2}, 30), unitFails(refund))
	w.scan()
	w.want(run.Job(unit), rules.BaseAlreadyRed)
	equal(t, "logs read, and writes", []int{w.requests("/logs$"), w.writes()}, []int{2, 1})
	equal(t, "failures that are blamed", count(w.cases(), func(c triage.Case) bool { return c.Verdict.Whose.Blames() }), 0)
}

func TestPastTheNearestSupersededRunsOnlyLongerOnesAreOpened(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	run := w.pullAfterSuperseded([]int{3, 4, 3, 5, 3, 2, 3, 2, 4, 2})
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.ProbablyYours)
	const ownAndOlderPass, nearest, longer = 2, 3, 1
	equal(t, "lists of jobs", w.requests(`/runs/\d+/jobs`), ownAndOlderPass+nearest+longer)
}

func TestAKnownFailureCountsPastAnyNumberOfSupersededRuns(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	s := w.supersede(bothRunning, plans(unitFails(refund)), unitFails(refund))
	s.newer.Cancel(hub.ByHand)
	run := w.pullAfterSuperseded(slices.Repeat([]int{2}, 22))
	w.scan()
	w.want(run.Job(unit), rules.BaseAlreadyRed, s.base.Job(unit))
}
