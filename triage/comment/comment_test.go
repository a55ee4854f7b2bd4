package comment

import (
	"fmt"
	"strings"
	"testing"

	"whyred/rules"
	"whyred/triage"
)

const (
	head = "4f2a9c1d0b7e6a5f4e3d2c1b0a9f8e7d6c5b4a39"
	site = "https://github.example.org/acme/shop"
)

func jobURL(id int) string { return fmt.Sprintf("%s/actions/runs/9/job/%d", site, id) }

// failed is a job whose one test fails, on a green base.
func failed(id int, job, test string, changes ...func(*triage.Case)) triage.Case {
	line := rules.Line{Number: 12, Text: "--- FAIL: " + test + " (0.01s)"}
	c := triage.Case{
		Run: triage.Run{Workflow: "CI", Event: triage.PullRequest},
		Job: triage.Job{ID: int64(id), Name: job, URL: jobURL(id), FailedStep: 4},
		Verdict: triage.Verdict{
			Finding: rules.Finding{
				Class: rules.Code, Kind: rules.Test, Summary: "go test: " + test + " failed.", NextStep: "Fix the test or the code.",
				Cause: &line, Evidence: []rules.Line{line}, Failures: []rules.Failure{{Test: test, At: line}},
			},
			Whose: triage.Yours, Reasons: []triage.Reason{because("It passes on main.", "passes on main", 60)},
			Witnesses: []triage.Witness{{}},
			Basis:     triage.ByRules, Base: triage.BaseGreen, BaseBranch: "main", CauseKey: test,
		},
	}
	for _, change := range changes {
		change(&c)
	}
	return c
}

func because(text, words string, job int) triage.Reason {
	return triage.Reason{Text: text, Witnesses: []triage.Witness{{URL: jobURL(job), Words: words}}}
}

func graded(whose triage.Whose, reasons ...triage.Reason) func(*triage.Case) {
	return func(c *triage.Case) {
		c.Verdict.Whose, c.Verdict.Reasons, c.Verdict.Witnesses = whose, reasons, nil
		for _, r := range reasons {
			c.Verdict.Witnesses = append(c.Verdict.Witnesses, r.Witnesses...)
		}
	}
}

var unobserved = graded(triage.Unclear, triage.Reason{Text: "The check has no result on main to compare with."})

func onBase(c *triage.Case) {
	v := &c.Verdict
	v.Class, v.NextStep = rules.BaseAlreadyRed, "Wait for main."
	graded(triage.NotYours, because("`"+v.Failures[0].Test+"` fails the same way on main, since `9c1d2e0` (#812).",
		"the same way on main", 70))(c)
}

func flaky(c *triage.Case) {
	v := &c.Verdict
	v.Class, v.NextStep = rules.Flaky, "Rerun the job."
	reason := because("`"+v.Failures[0].Test+"` is a known flake: it failed and passed on one commit.", "failed", 80)
	reason.Witnesses = append(reason.Witnesses, triage.Witness{URL: jobURL(81), Passed: true, Words: "passed"})
	graded(triage.NotYours, reason)(c)
}

func diskFull(c *triage.Case) {
	line := rules.Line{Number: 3, Text: "write /tmp/cache.tar: no space left on device"}
	graded(triage.NotYours, triage.Reason{Text: "The error comes from outside the code.", Obvious: true})(c)
	c.Verdict.Finding = rules.Finding{Class: rules.Infra, Kind: rules.Disk, Summary: "The runner's disk is full.",
		NextStep: "Free some space.", Cause: &line}
}

func unknown(c *triage.Case) {
	graded(triage.Unclear)(c)
	c.Verdict.Finding = rules.Finding{Class: rules.Unknown, Kind: rules.Silent, Summary: "The step failed without a message."}
}

func explained(c *triage.Case) {
	c.Explanation = &triage.Explanation{Model: "small-model", Text: "Tax is added twice.", NextStep: "Add it once."}
}

func disputed(c *triage.Case) { c.Explanation.Class = rules.Infra }

func red(cases ...triage.Case) triage.PRState { return triage.PRState{HeadSHA: head, Failing: cases} }

func TestWholeComment(t *testing.T) {
	got := Render(red(
		failed(1, "e2e", "TestPay", flaky),
		failed(2, "unit (1.25)", "TestTotal", func(c *triage.Case) { c.Verdict.Step.Command = "go test ./..." }),
		failed(3, "unit (1.26)", "TestTotal", explained),
		failed(4, "tax", "TestRound", onBase),
	))
	want := strings.NewReplacer("'", "`", "JOB", site+"/actions/runs/9/job").Replace(`<!-- whyred -->
**1 of 3 failures is yours** · '4f2a9c1'

**unit** (1.25, 1.26) · [log](JOB/2#step:4:1)

'''
--- FAIL: TestTotal (0.01s)
'''

It [passes on main](JOB/60).

> Model: Tax is added twice. Add it once.

Fix the test or the code. To reproduce: 'go test ./...'

<details><summary>Not yours, but still red: 1 already broken on main, 1 flaky</summary>

- **e2e** · [log](JOB/1#step:4:1): 'TestPay' is a known flake: it [failed](JOB/80) and [passed](JOB/81) on one commit. Rerun the job.
- **tax** · [log](JOB/4#step:4:1): 'TestRound' fails [the same way on main](JOB/70), since '9c1d2e0' ('#812'). Wait for main.

</details>

<sub>Diagnosis: rules. Other runs: history. Explanation: 'small-model', which can be wrong. '/whyred wrong CLASS' · '/whyred off'</sub>
`)
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestOutsideAPullRequestTheHeadlineDoesNotBlameItsReader(t *testing.T) {
	on := func(pr int) func(*triage.Case) { return func(c *triage.Case) { c.Run.PR = pr } }
	for want, cases := range map[string][]triage.Case{
		"This failure is yours":                          {failed(1, "a", "A", on(7))},
		"This failure is yours, if you made this commit": {failed(1, "a", "A", on(0))},
		"1 of 2 failures is probably yours, if you made this commit; cannot tell for 1": {
			failed(1, "a", "A", on(0), graded(triage.ProbablyYours)), failed(2, "b", "B", on(0), unobserved),
		},
		"Cannot tell whose failure this is": {failed(1, "a", "A", on(0), unobserved)},
	} {
		if got, body := ForCommit(head, cases, triage.Unsettled{}); got != "**"+want+"** · `4f2a9c1`" || !strings.Contains(body, got) {
			t.Errorf("got %q, want %q, in:\n%s", got, want, body)
		}
	}
}

func TestHeadline(t *testing.T) {
	own, own2, own3 := failed(1, "a", "TestA"), failed(2, "b", "TestB"), failed(3, "c", "TestC")
	unsure, silent := failed(4, "d", "TestD", unobserved), failed(5, "e", "TestE", unknown)
	touched := failed(6, "d (2)", "TestD", graded(triage.Yours))
	likely, unlikely := failed(8, "g", "TestG", graded(triage.ProbablyYours)), failed(9, "h", "TestH", graded(triage.ProbablyNot))
	excused := failed(7, "f", "TestF", onBase)
	oddBase := failed(7, "f", "TestF", onBase, func(c *triage.Case) { c.Verdict.BaseBranch = "@team/<b>" })
	for want, s := range map[string]triage.PRState{
		"This failure is yours":                          red(unsure, touched),
		"Both failures are yours":                        red(own, own2),
		"All 3 failures are yours":                       red(own, own2, own3),
		"2 of 3 failures are yours":                      red(excused, own, own2),
		"1 of 3 failures is yours; cannot tell for 1":    red(excused, own, unsure),
		"Cannot tell whose failure this is":              red(unsure),
		"Cannot tell whose these 2 failures are":         red(unsure, silent),
		"Cannot tell who should fix 1 of 2 failures":     red(excused, silent),
		"Not yours: 1 already broken on main":            red(excused),
		"Not yours: 1 already broken on the base branch": red(oddBase),
		"Not yours: 1 flaky, 1 infrastructure failure": red(failed(1, "a", "A", diskFull),
			failed(2, "b", "B", flaky)),
		"This failure is probably yours":                                               red(likely),
		"1 of 2 failures is probably yours":                                            red(unlikely, likely),
		"1 of 2 failures is yours; 1 more probably is":                                 red(likely, own),
		"Probably not yours: 1 already broken on main, 1 failure":                      red(excused, unlikely),
		"Nothing to fix: the job that failed does not count against this pull request": {HeadSHA: head, Withdrawn: true},
		"Not verified": {HeadSHA: head, Unverified: []string{"unit"}},
		"Resolved: the checks that failed now pass": {HeadSHA: head},
		"Resolved, but by weakening a check":        {HeadSHA: head, Weakened: []triage.FileChange{{Path: "a_test.go"}}},
	} {
		if got := strings.Split(Render(s), "\n")[1]; got != "**"+want+"** · `4f2a9c1`" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWording(t *testing.T) {
	one := func(changes ...func(*triage.Case)) triage.PRState {
		return red(failed(1, "unit", "TestTotal", changes...))
	}
	var many []triage.Case
	for i := range 40 {
		many = append(many, failed(i+1, fmt.Sprint("part-", i), fmt.Sprint("TestPart", i)))
	}
	tests := map[string]struct {
		state      triage.PRState
		has, lacks []string
	}{
		"no base to compare with": {one(unobserved), []string{"no result on main", "Diagnosis: rules. No model used."},
			[]string{"yours", "history"}},
		"only excuses stay open": {one(diskFull), []string{"disk is full", "no space left on device", "Free some space."},
			[]string{"<details>", "outside the code"}},
		"an excused failure is not listed as failing": {one(func(c *triage.Case) {
			old, race := rules.Failure{Test: "TestOld"}, rules.Failure{Test: "TestRace"}
			v := &c.Verdict
			v.Failures, v.Inherited, v.KnownFlakes = append(v.Failures, old, race), []rules.Failure{old}, []rules.Failure{race}
		}), nil, []string{"Also failing"}},
		"a witness's words inside a name are no link": {one(graded(triage.Unclear, because("It failed, as `x failed` did.", "failed", 5))),
			[]string{"It [failed](" + jobURL(5) + "), as `x failed` did."}, nil},
		"a witness without words": {one(graded(triage.Unclear, because("So it is.", "", 5))),
			[]string{"So it is. (Also: [failed](" + jobURL(5)}, nil},
		"grades that differ": {red(failed(1, "a", "A"), failed(2, "b", "B", unobserved), failed(3, "c", "C", graded(triage.ProbablyNot))),
			[]string{":1) · yours", ":1) · cannot tell", "<summary>Probably not yours, but still red"}, nil},
		"a model's reading": {one(func(c *triage.Case) { c.Verdict.ReadBy, c.Verdict.Model = rules.ByModel, "small-model" }),
			[]string{"rules, and `small-model` where"}, []string{"No model used"}},
		"checks that still run": {triage.PRState{Failing: one().Failing, Running: []string{"a", "b", "c", "d"}},
			[]string{"`a`, `b`, `c` and others still running"}, nil},
		"a cause that was fixed before": {one(func(c *triage.Case) {
			c.Precedent = &triage.Case{Repo: triage.Repo{URL: site}, Run: triage.Run{PR: 790}}
			c.Precedent.Fix = &triage.Fix{SHA: head, Change: triage.Change{Files: []triage.FileChange{{Path: "tax.go"}}}}
		}), []string{"in `#790`, and fixed by [`4f2a9c1`](" + site + "/commit/" + head + ") in `tax.go`."}, nil},
		"slices": {red(failed(1, "e2e 1/2", "T"), failed(2, "e2e 2/2", "T")),
			[]string{"**e2e** (1/2, 2/2)"}, nil},
		"a quoted sentence has one full stop": {one(diskFull, func(c *triage.Case) { c.Verdict.Cause.Text = "Cannot write." }),
			[]string{"says `Cannot write`. "}, nil},
		"a test whose name is part of a quoted one": {one(func(c *triage.Case) {
			c.Verdict.Failures = append(c.Verdict.Failures, rules.Failure{Test: "TestTot"})
		}), []string{"Also failing: `TestTot`."}, nil},
		"steps skipped after an excuse": {one(diskFull, func(c *triage.Case) { c.Job.SkippedSteps = []string{"Test"} }),
			[]string{"`Test` did not run"}, nil},
		"steps skipped after one's own": {one(func(c *triage.Case) { c.Job.SkippedSteps = []string{"Deploy"} }), nil, []string{"Deploy"}},
		"the merge queue": {one(func(c *triage.Case) { c.Run.Event = triage.MergeGroup }),
			[]string{"ejected from the merge queue", "**unit** in the merge queue"}, nil},
		"feedback": {one(func(c *triage.Case) { c.Feedback = rules.Flaky }),
			[]string{"is yours", "Marked as `flaky`"}, nil},
		"a mend outranks other advice": {one(explained, func(c *triage.Case) {
			c.Verdict.Mend, c.Verdict.Step.Command = "gofmt -w .", "make lint"
		}), []string{"To fix it: `gofmt -w .`"}, []string{"make lint", "Add it once"}},
		"a mend is not repeated": {one(func(c *triage.Case) {
			c.Verdict.Mend, c.Verdict.NextStep = "gofmt -w .", "Run `gofmt -w .`."
		}), nil, []string{"To fix it"}},
		"one command is enough": {one(func(c *triage.Case) {
			c.Verdict.Step.Command, c.Verdict.NextStep = "make", "Run `go test -run Total`."
		}), nil, []string{"make"}},
		"a base that decided nothing": {one(diskFull, func(c *triage.Case) { c.Verdict.Base = triage.BaseGreen }), nil,
			[]string{"history"}},
		"a short script": {one(func(c *triage.Case) { c.Verdict.Step.Command = "cd api\ngo test" }),
			[]string{"```\ncd api\ngo test\n```"}, nil},
		"a command that ships": {one(func(c *triage.Case) { c.Verdict.Step.Command = "npm test && npm publish" }), nil,
			[]string{"publish"}},
		"a release build": {one(func(c *triage.Case) { c.Verdict.Step.Command = "cargo test --release" }),
			[]string{"`cargo test --release`"}, nil},
		"an indented quote": {one(func(c *triage.Case) { c.Verdict.Cause.Text = "\t  want 3" }), []string{"```\nwant 3\n"}, nil},
		"a long script": {one(func(c *triage.Case) { c.Verdict.Step.Command = strings.Repeat("make\n", 9) }),
			nil, []string{"make", "To reproduce"}},
		"a disputed class": {one(explained, disputed), []string{"is yours", "would call this `infra`"}, nil},
		"no dispute":       {one(explained), []string{"Tax is added twice."}, []string{"disagrees"}},
		"an explained excuse": {one(onBase, explained), []string{"> Model: Tax is added twice.", "small-model"},
			[]string{"Add it once"}},
		"a dropped reply": {one(explained, func(c *triage.Case) { c.Explanation.Dropped = "cut" }),
			[]string{"No model used"}, []string{"Tax is", "small-model"}},
		"the reserved word": {one(unknown, func(c *triage.Case) { c.Verdict.Summary = "Unresolved import." }),
			[]string{"`Unresolved` import."}, nil},
		"a run with no jobs": {one(func(c *triage.Case) {
			c.Job = triage.Placeholder(triage.Run{ID: 9, Workflow: "CI", URL: site})
		}), []string{"**CI** · [run](" + site + ")"}, nil},
		"a push run that repeats the pull request's": {red(failed(2, "unit", "TestTotal", onBase,
			func(c *triage.Case) { c.Run.Event = triage.Push }), failed(1, "unit", "TestTotal")),
			[]string{"This failure is yours", "**unit** ·"}, []string{"job/2"}},
		"many shards": {red(failed(1, "u (a)", "T"), failed(2, "u (b)", "T"), failed(3, "u (c)", "T"),
			failed(4, "u (d)", "T"), failed(5, "race", "T")), []string{"**u** (4 jobs), **race** ·"}, nil},
		"one name, two workflows": {red(failed(1, "unit", "A"), failed(2, "unit", "B",
			func(c *triage.Case) { c.Run.Workflow = "Nightly" })), []string{"**CI / unit**", "**Nightly / unit**"}, nil},
		"many causes": {red(many...),
			[]string{"<summary>36 more failures</summary>", "TestPart35 ", "- and 4 more"}, []string{"TestPart36"}},
		"a rerun that passed": {triage.PRState{Cleared: []triage.Case{failed(1, "unit", "TestTotal", flaky)}},
			[]string{"Resolved", "Passed on a rerun: 1 flaky", "[passed](" + jobURL(81) + ")"}, []string{"Rerun the job"}},
		"awaiting approval": {triage.PRState{AwaitingApproval: true}, []string{"Not verified", "approval"}, []string{"Resolved"}},
		"red and not verified": {triage.PRState{Failing: one().Failing, Unverified: []string{"lint"}},
			[]string{"not verified on this commit: `lint`"}, nil},
		"a weakened check": {triage.PRState{Weakened: []triage.FileChange{{Path: "cart.js", Weakens: "adds a suppression"}}},
			[]string{"- `cart.js`: adds a suppression"}, nil},
		"an answer": {triage.PRState{Answers: []string{"No check is named <lnt>."}},
			[]string{`No check is named \<lnt\>.`}, nil},
		"the ceiling": {triage.PRState{Failing: one().Failing, ModelStopped: true},
			[]string{"stopped asking the model. `/whyred explain` asks once more"}, nil},
		"no ceiling once green": {triage.PRState{ModelStopped: true}, nil, []string{"stopped"}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			body := Render(tt.state)
			for _, text := range tt.has {
				if !strings.Contains(body, text) {
					t.Errorf("lacks %q:\n%s", text, body)
				}
			}
			for _, text := range tt.lacks {
				if strings.Contains(body, text) {
					t.Errorf("holds %q:\n%s", text, body)
				}
			}
		})
	}
}
