package pipeline_test

import (
	"strings"
	"testing"

	"whyred/fixtures/hub"
	"whyred/triage"
)

// A push, or an entry in the merge queue, is tested on top of the one before, which may have no result.

var editsTheTest = hub.Files{refund.File: "def test_partial_refund(): ...\n"}

func TestAnEntryIsNotBlamedForTheEntryAhead(t *testing.T) {
	cancelled := hub.Cancel(unit, hub.ByHand)
	for name, tc := range map[string]struct {
		ahead, own hub.Files
		result     hub.Plan
		want       triage.Whose
	}{
		"that one runs, and edits the test":         {editsTheTest, nil, hub.Running(unit), triage.Unclear},
		"that one runs, and this edits the test":    {nil, editsTheTest, hub.Running(unit), triage.Yours},
		"that one was cancelled":                    {nil, nil, cancelled, triage.Unclear},
		"that one was cancelled, and edits it":      {editsTheTest, nil, cancelled, triage.Unclear},
		"that one was cancelled, and this edits it": {nil, editsTheTest, cancelled, triage.Yours},
		"that one passed":                           {editsTheTest, nil, hub.Pass(unit), triage.Yours},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.greenBase()
			first, second := w.repo.Open(hub.Proposal{Files: tc.ahead}), w.repo.Open(hub.Proposal{Files: tc.own})
			ahead := w.repo.Trigger(hub.Trigger{Pull: first, Event: "merge_group"}, tc.result)
			run := w.repo.Trigger(hub.Trigger{Pull: second, Event: "merge_group", Behind: ahead}, unitFails(refund))
			w.scan()
			equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, tc.want)
			if tc.own == nil {
				w.comment(second).lacks("This change edits")
			}
		})
	}
}

func TestAPushIsNotBlamedForThePushBefore(t *testing.T) {
	for name, tc := range map[string]struct {
		before []hub.Plan
		own    hub.Files
		want   triage.Whose
	}{
		"that one was cancelled":                    {plans(hub.Cancel(unit, hub.ByHand)), nil, triage.Unclear},
		"that one failed before it got that far":    {plans(lintFails(needless)), nil, triage.Unclear},
		"that one was cancelled, and this edits it": {plans(hub.Cancel(unit, hub.ByHand)), editsTheTest, triage.Yours},
		"that one had no need of the check":         {plans(hub.Pass(lint)), nil, triage.Yours},
		"both commits came in one push":             {nil, nil, triage.Yours},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.greenBase()
			if w.repo.Push(nil); tc.before != nil {
				w.repo.Run(tc.before...)
			}
			run := w.repo.Push(tc.own).Run(unitFails(refund))
			w.scan()
			equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, tc.want)
		})
	}
}

func TestAPushThatSkipsTheCheckHidesNoCancelledOneBeforeIt(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	w.repo.Push(editsTheTest).Run(hub.Cancel(unit, hub.ByHand))
	w.repo.Push(nil).Run(hub.Pass(lint))
	run := w.repo.Push(nil).Run(unitFails(refund))
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.Unclear)
}

func TestAPushIsNotBlamedForTheEditsOfOneThatSkippedTheCheck(t *testing.T) {
	editsTheCode := hub.Files{"shop/refunds.py": "RATE = 2\n"}
	editsItAgain := hub.Files{refund.File: editsTheTest[refund.File] + "# checked\n"}
	for name, tc := range map[string]struct {
		before, own hub.Files
		want        triage.Whose
	}{
		"that one edits the test":        {editsTheTest, nil, triage.Unclear},
		"that one edits the tested code": {editsTheCode, nil, triage.Unclear},
		"both edit the test":             {editsTheTest, editsItAgain, triage.ProbablyYours},
		"this one edits the test":        {nil, editsTheTest, triage.Yours},
		"this one edits the tested code": {nil, editsTheCode, triage.Yours},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.greenBase()
			w.repo.Push(tc.before).Run(hub.Pass(lint))
			run := w.repo.Push(tc.own).Run(unitFails(refund))
			w.scan()
			v := w.caseOf(run.Job(unit)).Verdict
			equal(t, "grade", v.Whose, tc.want)
			if tc.own == nil {
				text{t, strings.Join(triage.Sentences(v.Reasons), " ")}.has("earlier changes up to").lacks("This change edits")
			}
		})
	}
}

func TestBlameIsNotSureWhereBothPushesEditWhatFailed(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	w.repo.Push(editsTheTest).Run(hub.Cancel(unit, hub.ByHand))
	run := w.repo.Push(hub.Files{refund.File: editsTheTest[refund.File] + "# checked\n"}).Run(unitFails(refund))
	w.scan()
	equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, triage.ProbablyYours)
}

func TestAPushIsNotSuspectedOfAHostThatThePushBeforeAdded(t *testing.T) {
	addsHost := hub.Files{".npmrc": "registry=https://npm.corp.example.org/\n"}
	unreachable := hub.Fail(unit, hub.Step{Command: "npm ci", Output: "npm error code ENOTFOUND\nnpm error network request to " +
		"https://npm.corp.example.org/left-pad failed, reason: getaddrinfo ENOTFOUND npm.corp.example.org"})
	for want, files := range map[triage.Whose][2]hub.Files{triage.NotYours: {addsHost, nil}, triage.ProbablyYours: {nil, addsHost}} {
		for name, before := range map[string]hub.Plan{"cancelled": hub.Cancel(unit, hub.ByHand), "skipped": hub.Pass(lint)} {
			t.Run(string(want)+", "+name, func(t *testing.T) {
				w := newWorld(t)
				w.greenBase()
				w.repo.Push(files[0]).Run(before)
				run := w.repo.Push(files[1]).Run(unreachable)
				w.scan()
				v := w.caseOf(run.Job(unit)).Verdict
				equal(t, "grade", v.Whose, want)
				text{t, strings.Join(triage.Sentences(v.Reasons), " ") + v.NextStep}.has("npm.corp.example.org", "Check that the address")
			})
		}
	}
}

func TestThePushBeforeIsNoSureExcuse(t *testing.T) {
	const workflow, steps = ".github/workflows/ci.yml", "on: push\nsteps:\n  - run: make deploy\n"
	withToken := hub.Files{workflow: steps + "    env:\n      DEPLOY_TOKEN: ${{ secrets.DEPLOY_TOKEN }}\n"}
	misspelt := hub.Files{workflow: steps + "    env:\n      DEPLOY_TOKN: ${{ secrets.DEPLOY_TOKEN }}\n"}
	const noToken = "Error: DEPLOY_TOKEN is not set"
	for name, tc := range map[string]struct {
		before, own hub.Files
		output      string
		want        triage.Whose
	}{
		"it adds the secret":          {withToken, nil, noToken, triage.NotYours},
		"and this edits the workflow": {withToken, misspelt, noToken, triage.Unclear},
		"the cause is a guess": {
			hub.Files{"deploy.sh": "upload https://files.corp.example.org/\n"}, nil,
			"error: files.corp.example.org: connection reset by peer", triage.ProbablyNot,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo.Push(hub.Files{workflow: steps}).Run(hub.Pass(unit))
			w.repo.Push(tc.before).Run(hub.Cancel(unit, hub.ByHand))
			run := w.repo.Push(tc.own).Run(hub.Fail(unit, hub.Step{Command: "make deploy", Output: tc.output}))
			w.scan()
			v := w.caseOf(run.Job(unit)).Verdict
			equal(t, "grade", v.Whose, tc.want)
			text{t, strings.Join(triage.Sentences(v.Reasons), " ")}.has("earlier changes up to")
		})
	}
}
