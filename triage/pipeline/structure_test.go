package pipeline_test

import (
	"net/http"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules"
	"whyred/triage"
)

func TestBystandersGetNoVerdict(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	run := pr.Run(
		hub.Fail("unit (20)", tool.Pytest(refund)), hub.Cancel("unit (22)", hub.FailFast),
		hub.Fail("bundle", tool.DiskFull()), hub.Fail("required", tool.Gate()),
	).Rerun(hub.Pass("bundle"), hub.Fail("required", tool.Gate()))
	w.repo.Trigger(hub.Trigger{Workflow: "Merge gate", Pull: pr}, hub.Fail("wait", tool.Gate()))
	w.scan()

	w.wantOnly(run.Job("unit (20)"), run.Job("bundle"))
	w.comment(pr).has(refund.Name).lacks("required", "wait")
}

func TestStoppedRunIsQuietUnlessAJobReallyFailed(t *testing.T) {
	t.Parallel()
	for name, reason := range map[string]string{"superseded": hub.Superseded, "by hand": hub.ByHand} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			stopped, broken := w.open(), w.open()
			w.repo.Trigger(hub.Trigger{Pull: stopped, Conclusion: "cancelled"}, hub.Cancel(unit, reason), hub.Fail("required", tool.Gate()))
			run := w.repo.Trigger(hub.Trigger{Pull: broken, Conclusion: "cancelled"}, hub.Cancel(unit, reason), lintFails(needless))
			w.scan()

			w.wantOnly(run.Job(lint))
			w.wantNoComment(stopped)
			w.comment(broken).has(needless.Name)
		})
	}
}

func TestAnnotationsExplainWhatLogsCannot(t *testing.T) {
	w := newWorld(t)
	run := w.open().Run(hub.Cancel("slow", hub.TimedOut), hub.LoseRunner("lost"), hub.Unpaid("unpaid"))
	w.scan()
	for job, kind := range map[string]rules.Kind{"slow": rules.Timeout, "lost": rules.Runner, "unpaid": rules.Billing} {
		equal(t, job, w.want(run.Job(job), rules.Infra).Verdict.Kind, kind)
	}
}

func TestForbiddenAnnotationsBlockNoVerdict(t *testing.T) {
	w := newWorld(t)
	w.Inject(hub.Fault{Path: "/check-runs", Status: http.StatusForbidden, Message: "Resource not accessible by personal access token"})
	run := w.open().Run(unitFails(refund), hub.Fail("smoke", tool.Silent()), hub.LoseRunner("lost"))
	w.scan()

	w.want(run.Job(unit), rules.Code)
	w.want(run.Job("smoke"), rules.Unknown)
	w.want(run.Job("lost"), rules.Unknown)
}

func TestRunWithoutJobsIsAWorkflowFailure(t *testing.T) {
	t.Parallel()
	for _, conclusion := range []string{"startup_failure", "failure"} {
		t.Run(conclusion, func(t *testing.T) {
			w := newWorld(t)
			pr := w.repo.Open(hub.Proposal{Files: hub.Files{".github/workflows/ci.yml": "jobs: {\n"}})
			run := w.repo.Trigger(hub.Trigger{Pull: pr, Conclusion: conclusion})
			w.scan()

			c := w.cases()[0]
			equal(t, "run, stand-in, class and kind", []any{c.Run.ID, c.Job.IsPlaceholder(), c.Verdict.Class, c.Verdict.Kind},
				[]any{run.ID, true, rules.Code, rules.Workflow})
			w.comment(pr).has("ci.yml", "yours")

			pr.Push(hub.Files{".github/workflows/ci.yml": "jobs: {}\n"}).Run(hub.Pass(unit))
			w.scan()
			w.comment(pr).has("Resolved")
		})
	}
}

func TestExpiredLogIsUnknownAndNotAskedForAgain(t *testing.T) {
	w := newWorld(t)
	_, run := w.redPull()
	run.Job(unit).SetLog(hub.LogExpired)
	run.Rerun(hub.Pass(unit))
	w.scan()
	w.scanAfter(time.Hour)

	text{t, w.want(run.Job(unit), rules.Unknown).Verdict.Summary}.has("expired")
	equal(t, "requests for the log", w.requests("/logs$"), 1)
}

func TestAStepUnderContinueOnErrorIsNotBlamed(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	run := w.repo.Open(hub.Proposal{Files: withLet}).Run(hub.Fail(unit,
		hub.Step{Command: "npx tsc", Output: "src/tax.ts(4,7): error TS2304: Cannot find name 'rate'.\n" +
			"##[error]Process completed with exit code 2."},
		hub.Step{Command: "./fetch", Output: "curl: (6) Could not resolve host: files.example.org"}))
	w.scan()
	equal(t, "whose", w.want(run.Job(unit), rules.Infra).Verdict.Whose, triage.ProbablyNot)
}

func TestLateLogIsWaitedFor(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	run.Job(unit).SetLog(hub.LogLate)
	w.scan()
	w.wantNoComment(pr)

	run.Job(unit).SetLog(hub.LogReady)
	w.scanAfter(time.Minute)
	w.want(run.Job(unit), rules.Code)
	w.comment(pr).has(refund.Name)
}

func TestLogThatNeverComesIsReportedThenLetGo(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	run.Job(unit).SetLog(hub.LogLate)
	w.scan()
	w.scanAfter(20 * time.Minute)
	w.want(run.Job(unit), rules.Unknown)
	w.comment(pr).has("cannot tell")

	w.scanAfter(2 * day)
	w.ForgetRequests()
	w.scanAfter(day)
	equal(t, "requests for the log days later", w.requests("/logs$"), 0)
}

func TestRunIsMatchedByRepositoryBranchAndCommit(t *testing.T) {
	w := newWorld(t)
	want := map[*hub.Run]int{}
	for i, proposal := range []hub.Proposal{
		{Branch: "patch-1"}, {Branch: "patch-1", Fork: true}, {Branch: "patch-1", Fork: true}, {Branch: "main", Fork: true},
	} {
		pr := w.repo.Open(proposal)
		want[pr.Run(unitFails(variant(i)))] = pr.Number
	}
	closed := w.repo.Open(hub.Proposal{Branch: "reused"})
	want[closed.Run(unitFails(variant(10)))] = closed.Number
	closed.Close()
	reopened := w.repo.Open(hub.Proposal{Branch: "reused"})
	want[reopened.Run(unitFails(variant(11)))] = reopened.Number
	reopened.Push(nil)
	want[w.repo.Push(nil).Run(unitFails(variant(12)))] = 0
	want[w.repo.Trigger(hub.Trigger{Event: "workflow_dispatch", Workflow: "Release"}, unitFails(variant(13)))] = 0
	w.scan()

	for run, number := range want {
		c := w.caseOf(run.Job(unit))
		equal(t, "the pull request of "+c.Verdict.Summary, c.Run.PR, number)
	}
}

func TestPushAndPullRequestRunsAreTwinsNotReruns(t *testing.T) {
	w := newWorld(t)
	pr, ofPull := w.redPull()
	ofPush := w.repo.Trigger(hub.Trigger{Pull: pr, Event: "push"}, unitFails(refund))
	other := w.open()
	red := other.Run(unitFails(shipping))
	w.repo.Trigger(hub.Trigger{Pull: other, Event: "push"}, hub.Pass(unit))
	w.scan()

	for _, run := range []*hub.Run{ofPull, ofPush} {
		equal(t, "pull request", w.want(run.Job(unit), rules.Code).Run.PR, pr.Number)
	}
	w.comment(pr).has("This failure is yours")
	w.want(red.Job(unit), rules.Code)
	w.comment(other).has(shipping.Name).lacks("resolved")
}

func TestOnlyTheLineThatEndedTheStepMakesItInfraOrSecret(t *testing.T) {
	w := newWorld(t)
	recovered := hub.Step{Command: "./fetch.sh || echo 'No space left on device'",
		Output: "Warning: connect ETIMEDOUT, retrying in 2s\nFetched 14 fixtures"}
	asserted := refund
	asserted.Message = "AssertionError: assert 'Bad credentials' == 'No space left on device'"
	run := w.open().Run(hub.Fail(unit, recovered, tool.Pytest(asserted)))
	w.scan()
	equal(t, "kind", w.want(run.Job(unit), rules.Code).Verdict.Kind, rules.Test)
}

func TestSecretAdviceNamesTheCase(t *testing.T) {
	w := newWorld(t)
	fork, bot, own := w.repo.Open(hub.Proposal{Fork: true}), w.repo.Open(hub.Proposal{Author: "dependabot[bot]"}), w.open()
	fork.Run(hub.Fail("publish", tool.EmptySecret()))
	bot.Run(hub.Fail("publish", tool.EmptySecret()))
	own.Run(hub.Fail("publish", tool.ExpiredCredentials()))
	w.scan()

	w.comment(fork).has("fork", "maintainer")
	w.comment(bot).has("Dependabot's own").lacks("fork")
	w.comment(own).has("expired").lacks("fork", "Dependabot")
}

func TestIgnoredChecksGetNoVerdict(t *testing.T) {
	w := newWorld(t)
	w.Options.Ignore = []string{"LINT", "ci / canary*"}
	run := w.open().Run(append(lintFails(needless).Matrix("20", "22"), hub.Fail("canary-eu", tool.Silent()), unitFails(refund))...)
	w.scan()
	w.wantOnly(run.Job(unit))
}
