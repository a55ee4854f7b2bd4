package pipeline_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules"
	"whyred/triage"
)

func with(files hub.Files, path, content string) hub.Files {
	files = maps.Clone(files)
	files[path] = content
	return files
}

// Each story goes on from a pull request whose lint fails. What became of the
// failure must not depend on whether whyred was watching at the time.
func TestOutcomesAndJudgements(t *testing.T) {
	t.Parallel()
	pass := hub.Pass(lint)
	pushing := func(files hub.Files) func(*world, *hub.Pull, *hub.Run) {
		return func(_ *world, pr *hub.Pull, _ *hub.Run) { pr.Push(files).Run(pass) }
	}
	skipsATest := hub.Files{"src/old.test.ts": "it.skip('is slow', () => {});\n"}
	for name, c := range map[string]struct {
		story     func(w *world, pr *hub.Pull, run *hub.Run)
		outcome   triage.Outcome
		judgement triage.Judgement
	}{
		"nothing yet":  {func(*world, *hub.Pull, *hub.Run) {}, triage.StillOpen, triage.Pending},
		"a rerun":      {func(_ *world, _ *hub.Pull, run *hub.Run) { run.Rerun(pass) }, triage.RerunPassed, triage.Refuted},
		"a small fix":  {pushing(withConst), triage.Fixed, triage.Confirmed},
		"a large fix":  {pushing(hub.Files{needless.File: strings.Repeat("track();\n", 40)}), triage.Fixed, triage.Inconclusive},
		"a mixed fix":  {pushing(with(withConst, "src/other.ts", "export {};\n")), triage.Fixed, triage.Inconclusive},
		"another file": {pushing(hub.Files{"src/other.ts": "export {};\n"}), triage.Fixed, triage.Refuted},
		"a suppression": {
			pushing(hub.Files{needless.File: "/* eslint-disable prefer-const */\n" + withLet[needless.File]}), triage.Weakened,
			triage.Refuted,
		},
		"a second try": {func(_ *world, pr *hub.Pull, _ *hub.Run) {
			pr.Push(nil).Run(lintFails(needless.At(2)))
			pr.Push(withConst).Run(pass)
		}, triage.Fixed, triage.Confirmed},
		"a fix beside a merge of a base that skips a test": {func(w *world, pr *hub.Pull, _ *hub.Run) {
			w.repo.Push(skipsATest)
			pr.MergeBase().Push(withConst).Run(pass)
		}, triage.Fixed, triage.Confirmed},
		"merging the base": {func(w *world, pr *hub.Pull, _ *hub.Run) {
			w.repo.Push(skipsATest)
			pr.MergeBase().Run(pass)
		}, triage.BaseUpdated, triage.Inconclusive},
		"a rebase": {func(w *world, pr *hub.Pull, _ *hub.Run) {
			w.repo.Push(skipsATest)
			pr.Rebase().Run(pass)
		}, triage.BaseUpdated, triage.Inconclusive},
		"a force-push": {func(_ *world, pr *hub.Pull, _ *hub.Run) { pr.Amend(withConst).Run(pass) }, triage.Fixed, triage.Inconclusive},
		"merged":       {func(_ *world, pr *hub.Pull, _ *hub.Run) { pr.Merge() }, triage.MergedRed, triage.Inconclusive},
		"closed":       {func(_ *world, pr *hub.Pull, _ *hub.Run) { pr.Close() }, triage.Abandoned, triage.Inconclusive},
		"fixed, then merged": {func(_ *world, pr *hub.Pull, _ *hub.Run) {
			pr.Push(withConst).Run(pass)
			pr.Merge()
		}, triage.Fixed, triage.Confirmed},
		"green because the job was skipped": {func(_ *world, pr *hub.Pull, _ *hub.Run) {
			pr.Push(nil).Run(hub.Skip(lint), hub.Pass(unit))
		}, triage.StillOpen, triage.Pending},
	} {
		for when, watching := range map[string]bool{"watched": true, "filled in": false} {
			t.Run(name+"/"+when, func(t *testing.T) {
				w := newWorld(t)
				w.greenBase()
				pr := w.repo.Open(hub.Proposal{Files: withLet})
				run := pr.Run(lintFails(needless))
				if watching {
					w.scan()
				}
				c.story(w, pr, run)
				w.scanAfter(2 * day)
				got := w.caseOf(run.Job(lint))
				equal(t, "first class, outcome and judgement", []any{got.FirstClass, got.Outcome, got.Judgement},
					[]any{rules.Code, c.outcome, c.judgement})
			})
		}
	}
}

func TestFixIsKeptWithItsFilesSizeAuthorAndDelay(t *testing.T) {
	w := newWorld(t)
	pr := w.repo.Open(hub.Proposal{Files: withLet})
	run := pr.Run(lintFails(needless))
	w.Advance(time.Hour)
	pr.PushAs("Copilot", withConst).Run(hub.Pass(lint))
	w.scan()

	c := w.caseOf(run.Job(lint))
	equal(t, "files", c.Fix.Files, []triage.FileChange{{Path: needless.File, Lines: 2}})
	equal(t, "commit and author", []any{c.Fix.SHA, c.Fix.Author, c.Fix.ByAgent}, []any{pr.Head().SHA, "Copilot", true})
	equal(t, "delay", c.EndedAt.Sub(c.Job.CompletedAt).Round(time.Minute), 61*time.Minute)
}

func TestMechanicalCompanionMayBeOfAnySize(t *testing.T) {
	w := newWorld(t)
	pr := w.repo.Open(hub.Proposal{Files: hub.Files{"package.json": `{"dependencies": {"zod": "3.24.1"}}` + "\n"}})
	run := pr.Run(hub.Fail(unit, tool.StaleLockfile("zod@3.24.1")))
	pr.Push(hub.Files{"package-lock.json": strings.Repeat(`"version": "3.24.1",`+"\n", 500)}).Run(hub.Pass(unit))
	w.scan()
	equal(t, "judgement", w.caseOf(run.Job(unit)).Judgement, triage.Confirmed)
}

func TestWeakeningIsNamedInTheComment(t *testing.T) {
	w := newWorld(t)
	const test = "def test_partial_refund(order):\n    assert refund(order) == 700\n"
	w.repo.Push(hub.Files{refund.File: test})
	pr, run := w.redPull()
	w.scan()
	pr.Push(hub.Files{refund.File: "@pytest.mark.xfail\n" + test}).Run(hub.Pass(unit))
	w.scan()

	equal(t, "outcome", w.caseOf(run.Job(unit)).Outcome, triage.Weakened)
	w.comment(pr).has("weaken", refund.File)
}

func TestBasesChangesAreNotTheAuthorsWhilePullRequestsCannotBeListed(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	w.scan()
	w.repo.Push(hub.Files{refund.File: "@pytest.mark.xfail\ndef test_partial_refund(): ...\n"})
	pr.MergeBase().Run(hub.Pass(unit))
	lift := w.Inject(hub.Fault{Path: "/pulls$", Status: http.StatusBadGateway})
	w.scanFails("502")
	lift()
	w.scan()
	equal(t, "outcome", w.caseOf(run.Job(unit)).Outcome, triage.BaseUpdated)
}

func TestPushThatBreaksAGreenBranchNeedsNoListOfCommits(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	w.repo.Push(editing("src/menu.py"))
	run := w.repo.Push(editing(refund.File)).Run(unitFails(refund))
	w.scan()
	equal(t, "base", w.caseOf(run.Job(unit)).Verdict.Base, triage.BaseGreen)
	equal(t, "lists and comparisons", []int{w.requests(`/commits\?`), w.requests("/compare/")}, []int{0, 1})
}

func TestBaseIsFoundWhileABreakingPushsDiffCannotBeHad(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	run := w.repo.Push(editing(refund.File)).Run(unitFails(refund))
	w.Inject(hub.Fault{Path: "/compare/", Status: http.StatusInternalServerError})
	w.scanFails("500")
	v := w.caseOf(run.Job(unit)).Verdict
	equal(t, "base and grade", []any{v.Base, v.Whose}, []any{triage.BaseGreen, triage.Yours})
}

func TestMergeThatDropsTheAuthorsEditIsTheAuthorsChange(t *testing.T) {
	const old, added = "def test_full_refund(order):\n    assert refund(order)\n", "def test_partial_refund(order):\n    assert half(order)\n"
	for want, c := range map[triage.Outcome]struct{ file, old, own, theirs string }{
		triage.Fixed:    {"shop/refunds.py", "RATE = 1\n", "RATE = 2\n", "RATE = 1.0\n"},
		triage.Weakened: {refund.File, old, old + added, "# Refunds.\n" + old},
	} {
		t.Run(string(want), func(t *testing.T) {
			w := newWorld(t)
			w.repo.Push(hub.Files{c.file: c.old}).Run(hub.Pass(unit))
			pr := w.repo.Open(hub.Proposal{Files: hub.Files{c.file: c.own}})
			run := pr.Run(unitFails(refund))
			w.repo.Push(hub.Files{c.file: c.theirs})
			pr.MergeBase(c.file).Run(hub.Pass(unit))
			w.scan()
			equal(t, "outcome", w.caseOf(run.Job(unit)).Outcome, want)
		})
	}
}

func TestMergeThatEndsAnInheritedFailureNeedsNoEarlierDiff(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	w.repo.Push(nil).Run(unitFails(refund))
	pr := w.open()
	run := pr.Run(unitFails(refund))
	failedAt := pr.Head().SHA
	w.repo.Push(nil).Run(hub.Pass(unit))
	pr.MergeBase().Run(hub.Pass(unit))
	pr.Merge()
	w.scanAfter(2 * day)
	diffs := w.requests("/compare/.*(" + failedAt + "|" + pr.Head().SHA + ")")
	equal(t, "outcome and comparisons", []any{w.caseOf(run.Job(unit)).Outcome, diffs}, []any{triage.BaseUpdated, 2})
}

func TestFailureOnABranchIsFollowedToo(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	culprit := w.repo.Push(withLet).Run(lintFails(needless))
	w.scan()
	w.repo.Push(nil).Run(lintFails(needless))
	w.repo.Push(withConst).Run(hub.Pass(lint))
	w.scan()

	c := w.caseOf(culprit.Job(lint))
	equal(t, "outcome, judgement and origin", []any{c.Outcome, c.Judgement, c.Origin},
		[]any{triage.Fixed, triage.Confirmed, triage.FromBranch})
}

func TestFixWeeksLaterStillSettles(t *testing.T) {
	w := newWorld(t)
	pr := w.repo.Open(hub.Proposal{Files: withLet})
	run := pr.Run(lintFails(needless))
	w.scan()
	w.scanAfter(40 * day)
	pr.Push(withConst).Run(hub.Pass(lint))
	w.scan()

	equal(t, "outcome", w.caseOf(run.Job(lint)).Outcome, triage.Fixed)
	w.comment(pr).has("Resolved")
}

func TestBlockersAndOrigins(t *testing.T) {
	t.Parallel()
	const cursor = "cursor[bot]"
	failing := lintFails(needless)
	byPerson := []triage.Blocker{triage.NotItsPullRequest, triage.HumanCommit}
	only := func(b ...triage.Blocker) []triage.Blocker { return b }
	opened := func(p hub.Proposal, job hub.Plan) func(*world) *hub.Run {
		return func(w *world) *hub.Run { return w.repo.Open(p).Run(job) }
	}
	told := func(words string) func(*world) *hub.Run {
		return func(w *world) *hub.Run {
			pr := w.repo.Open(hub.Proposal{Author: cursor})
			run := pr.Run(failing)
			w.scan()
			pr.Say(hub.Maintainer, words)
			return run
		}
	}
	for name, c := range map[string]struct {
		story  func(*world) *hub.Run
		origin triage.Origin
		want   []triage.Blocker
	}{
		"Cursor's own": {opened(hub.Proposal{Author: cursor}, failing), triage.FromAgent, nil},
		"Copilot's":    {opened(hub.Proposal{Author: "Copilot"}, failing), triage.FromAgent, only(triage.NotItsPullRequest)},
		"a person's":   {opened(hub.Proposal{}, failing), triage.FromPerson, byPerson},
		"Dependabot's": {opened(hub.Proposal{Author: "dependabot[bot]"}, failing), triage.FromDependencyBot, byPerson},
		"a fork":       {opened(hub.Proposal{Fork: true}, failing), triage.FromFork, append(only(triage.ForkPull), byPerson...)},
		"a push": {func(w *world) *hub.Run { return w.repo.Push(nil).Run(failing) }, triage.FromBranch,
			append(only(triage.NoPullRequest), byPerson...)},
		"ARM": {opened(hub.Proposal{Author: cursor}, failing.On(hub.Runner{Label: "ubuntu-24.04-arm"})), triage.FromAgent,
			only(triage.UnsupportedRunner)},
		"an hour":      {opened(hub.Proposal{Author: cursor}, failing.Lasting(time.Hour)), triage.FromAgent, only(triage.Over59Minutes)},
		"a follow-up":  {told("@cursor please keep the old name"), triage.FromAgent, only(triage.FollowUp)},
		"switched off": {told("@cursor autofix off"), triage.FromAgent, only(triage.SwitchedOff)},
		"a person's commit": {func(w *world) *hub.Run {
			return w.repo.Open(hub.Proposal{Author: cursor}).PushAs(hub.Maintainer, nil).Run(failing)
		}, triage.FromAgent, only(triage.HumanCommit)},
		"a base that is red for another reason": {func(w *world) *hub.Run {
			w.repo.Push(nil).Run(hub.Fail(lint, tool.DiskFull()))
			return w.repo.Open(hub.Proposal{Author: cursor}).Run(failing)
		}, triage.FromAgent, only(triage.BaseIsRed)},
		"an eleventh attempt": {func(w *world) (last *hub.Run) {
			pr := w.repo.Open(hub.Proposal{Author: cursor})
			for range 11 {
				last = pr.Push(nil).Run(failing)
			}
			return last
		}, triage.FromAgent, only(triage.AttemptLimit)},
		"an agent of the team's choosing": {func(w *world) *hub.Run {
			w.Options.Agents = []string{"house-agent"}
			return w.repo.Open(hub.Proposal{Author: "house-agent"}).Run(failing)
		}, triage.FromAgent, only(triage.NotItsPullRequest)},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.greenBase()
			run := c.story(w)
			w.scan()
			got := w.caseOf(run.Job(lint))
			equal(t, "origin", got.Origin, c.origin)
			equal(t, "blockers", append(only(), got.Blockers...), c.want)
		})
	}
}

func TestCopilotSetupIsSoughtForTheTeamsOwnGoodFits(t *testing.T) {
	w := newWorld(t)
	w.Options.Profile = rules.Profile{rules.Test: rules.GoodFit}
	w.redPull()
	w.scan()
	equal(t, "lacks the file", w.ledger().Repos[0].LacksCopilotSetup, true)
}

func TestMissingCopilotSetupIsNoted(t *testing.T) {
	w := newWorld(t)
	w.redPull()
	w.scan()
	equal(t, "requests for it, with no good fit", w.requests("copilot-setup-steps"), 0)

	w.open().Run(hub.Fail(lint, tool.Prettier("src/cart.ts")))
	w.scan()
	equal(t, "lacks the file", w.ledger().Repos[0].LacksCopilotSetup, true)

	w.repo.Push(hub.Files{".github/workflows/copilot-setup-steps.yml": "on: workflow_dispatch\n"})
	w.Advance(8 * day)
	w.redPull()
	w.scan()
	equal(t, "lacks the file once added", w.ledger().Repos[0].LacksCopilotSetup, false)
}
