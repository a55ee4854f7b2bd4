package pipeline_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/pipeline"
)

func numbers(n int) (all []string) {
	for i := range n {
		all = append(all, strconv.Itoa(i))
	}
	return all
}

func (w *world) wantAtMost(what string, got, most int) {
	w.Helper()
	if got > most {
		w.Errorf("%s: %d, want at most %d", what, got, most)
	}
}

// spendQuota has another client of the token leave only a share of it.
func (w *world) spendQuota(left float64) {
	for {
		req, _ := http.NewRequestWithContext(w.Context(), http.MethodGet, w.URL+"/user", nil)
		req.Header.Set("Authorization", "Bearer "+hub.Token)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			w.Fatal(err)
		}
		resp.Body.Close()
		remaining, _ := strconv.ParseFloat(resp.Header.Get("X-RateLimit-Remaining"), 64)
		if limit, _ := strconv.ParseFloat(resp.Header.Get("X-RateLimit-Limit"), 64); remaining <= left*limit {
			return
		}
	}
}

func TestSupersededRunsAreNeitherOpenedNorWatched(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(*world, *hub.Pull) *hub.Run{
		"on a pull request": func(_ *world, pr *hub.Pull) *hub.Run { return pr.Push(nil).Run(hub.Running(unit)) },
		"on main":           func(w *world, _ *hub.Pull) *hub.Run { return w.repo.Push(nil).Run(hub.Running(unit)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			noise, pr := w.open(), w.open()
			run := next(w, noise)
			for range 250 {
				old := run
				run = next(w, noise)
				w.Advance(40 * time.Second)
				old.Cancel(hub.Superseded)
			}
			run.Finish(hub.Pass(unit))
			slow := pr.Run(hub.Running(unit))
			w.fillPages(105)
			w.scan()
			w.scan()
			equal(t, "runs opened", w.requests(jobLists), 0)
			slow.Finish(unitFails(refund))
			w.scan()
			w.comment(pr).has(refund.Name)
			w.wantAtMost("runs asked after", w.requests(`/runs/\d+\?`), 3)
			w.wantAtMost("quota spent", w.spent(), 30)
		})
	}
}

func TestATimeoutOnABranchWhoseRunsOverlapIsNotTakenForSuperseded(t *testing.T) {
	w := newWorld(t)
	overlap := func(end hub.Plan) *hub.Run {
		run := w.repo.Push(nil).Run(hub.Running(unit))
		next := w.repo.Push(nil).Run(hub.Running(unit))
		w.Advance(3 * time.Minute)
		run.Finish(end)
		next.Finish(hub.Pass(unit))
		return run
	}
	overlap(hub.Pass(unit))
	run := overlap(hub.Cancel(unit, hub.TimedOut))
	w.scan()
	w.want(run.Job(unit), rules.Infra)
}

func TestAFailureFoundBeforeItsRunWasSupersededStays(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	plans := append(hub.Running(unit).Matrix(numbers(9)...), hub.Running(lint))
	run := w.repo.Trigger(hub.Trigger{Pull: pr, Conclusion: "cancelled"}, plans...).Finish(lintFails(needless))
	w.scan()
	pr.Push(nil).Run(hub.Pass(lint))
	run.Cancel(hub.Superseded)
	w.scan()
	w.wantOnly(run.Job(lint))
	w.comment(pr).has("Resolved")
	equal(t, "requests for annotations", w.requests(annotations), 0)
}

func TestABaseThatWasAwaitedGetsOneLastLookOnceSuperseded(t *testing.T) {
	w := newWorld(t)
	base := w.repo.Push(nil).Run(hub.Running(unit))
	pr := w.open()
	pr.Run(unitFails(refund))
	w.scan()
	w.comment(pr).has("has not ended on")
	w.repo.Push(nil).Run(hub.Running(unit))
	base.Cancel(hub.Superseded)
	w.ForgetRequests()
	w.scan()
	w.scan()
	equal(t, "runs opened", w.requests(jobLists), 1) // the check may have ended there since the last pass
	w.comment(pr).lacks("has not ended on")
}

func TestACancelledMatrixIsSettledWithOneLook(t *testing.T) {
	withAndWithoutChecks(t, func(w *world) {
		pr := w.open()
		run := pr.Run(append(hub.Cancel(unit, hub.ByHand).Lasting(7*time.Minute).Matrix(numbers(60)...),
			hub.Cancel("browser", hub.TimedOut).Lasting(5*time.Minute))...)
		w.scan()
		w.wantOnly(run.Job("browser"))
		w.wantAtMost("requests for annotations and logs", w.requests(annotations+"|/logs$"), 4)
	})
}

func TestAMatrixThatTimedOutWholeKeepsEveryVerdict(t *testing.T) {
	withAndWithoutChecks(t, func(w *world) {
		w.open().Run(hub.Cancel(unit, hub.TimedOut).Lasting(45 * time.Minute).Matrix(numbers(6)...)...)
		w.scan()
		equal(w, "verdicts", len(w.cases()), 6)
	})
}

func TestACommitsCancelledRunsAreSettledTogetherAndLoseNoFailure(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	var runs []*hub.Run
	for _, n := range numbers(15) {
		trigger := hub.Trigger{Pull: pr, Event: "merge_group", Workflow: "W" + n, Conclusion: "cancelled"}
		runs = append(runs, w.repo.Trigger(trigger, hub.Running(unit), hub.Running(lint)))
	}
	runs[3].Finish(lintFails(needless))
	w.Advance(8 * time.Minute)
	for _, run := range runs {
		run.Cancel(hub.ByHand)
	}
	w.scan()
	w.wantOnly(runs[3].Job(lint))
	w.wantAtMost("runs opened", w.requests(jobLists), 1)
	w.wantAtMost("requests for annotations", w.requests(annotations), 2)
}

func TestWorkflowsThatAllTimedOutAreNotTakenForOneCancellation(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	var runs []*hub.Run
	for _, n := range numbers(4) {
		runs = append(runs, w.repo.Trigger(hub.Trigger{Pull: pr, Workflow: "W" + n}, hub.Running(unit)))
	}
	for _, run := range runs {
		run.Cancel(hub.TimedOut)
	}
	w.scan()
	equal(t, "verdicts", len(w.cases()), len(runs))
}

func TestManyUnfinishedRunsAreFollowedByThePage(t *testing.T) {
	w := newWorld(t)
	var runs []*hub.Run
	for range 150 {
		runs = append(runs, w.repo.Trigger(hub.Trigger{Event: "issues"}, hub.Running(unit)))
	}
	w.fillPages(100)
	w.scan()
	runs[0].Finish(unitFails(refund))
	w.scan()
	w.wantOnly(runs[0].Job(unit))
	w.wantAtMost("runs asked after", w.requests(`/runs/\d+\?`), 1) // the one that is now red
}

func TestAFailedRunOfAnEarlierHeadGetsOneLastLook(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	w.fillPages(130)
	w.scan()
	w.scan()
	run.Rerun(hub.Pass(unit))
	_, other := w.redPull()
	pr.Merge()
	w.scan()
	w.want(run.Job(unit), rules.Flaky)
	w.fillPages(130)
	w.scan()
	w.scan()
	w.ForgetRequests()
	w.scan()
	equal(t, "runs asked after", []int{w.requests(`/runs/\d+\?`), w.requests(fmt.Sprint("/runs/", other.ID))}, []int{1, 1})
}

func TestOldFailuresStirredByNewsLeaveTheReserveAlone(t *testing.T) {
	w := newWorld(t)
	var old []*hub.Pull
	for n := range 5 {
		old = append(old, w.open())
		old[n].Run(unitFails(variant(n)))
	}
	w.scanAfter(3 * day)
	w.SetQuota(500, time.Hour)
	w.spendQuota(0.15)
	for _, pr := range old {
		pr.Push(nil).Run(hub.Pass(unit))
	}
	fresh := w.open()
	fresh.Run(hub.Fail(unit, tool.RegistryDown()))
	w.ForgetRequests()
	w.scanFails("rate limit")
	w.comment(fresh)
	equal(t, "runs opened", w.requests(jobLists), 1)
}

func TestADaysFailuresLeaveTheReserveToTheNextOne(t *testing.T) {
	w := newWorld(t)
	log := w.logged()
	for n := range 15 {
		w.open().Run(unitFails(variant(n)))
	}
	slow := w.open()
	run := slow.Run(hub.Running(unit), hub.Running(lint)).Finish(lintFails(needless))
	w.Advance(3 * time.Hour)
	w.SetQuota(200, time.Hour)
	w.spendQuota(0.2)
	w.scanFails("rate limit")
	equal(t, "runs opened", w.requests(jobLists), 0)

	w.Advance(10 * time.Minute)
	run.Finish(hub.Pass(unit)) // its failure is hours old, but could not be seen until now
	w.scanFails("rate limit")
	w.comment(slow).has(needless.Name)
	text{t, log.String()}.has("behind", "by=10m")
}

func TestFallingBehindIsMeasuredAndLogged(t *testing.T) {
	w := newWorld(t)
	log := w.logged()
	w.redPull()
	limit := hub.SecondaryLimit(http.StatusForbidden, time.Hour)
	limit.Path, limit.Times = "/jobs$", 0
	w.Inject(limit)
	w.scanFails("rate limit")
	w.Advance(20 * time.Minute)
	w.scanFails("rate limit")
	text{t, log.String()}.has("behind", "by=20m")
	w.read(func(db *store.DB) error {
		return db.View(t.Context(), triage.Repo{}, func(tx *store.Tx) {
			b := pipeline.MeasureBacklog(tx, []int64{w.repo.ID}, w.Now(), w.Now())
			equal(t, "minutes behind", int(b.Behind.Minutes()), 20)
		})
	})
}

func TestADaemonThatMayNotPollSaysHowFarBehindItIs(t *testing.T) {
	t.Parallel()
	t.Run("a rate limit", func(t *testing.T) { fallBehind(t, hub.SecondaryLimit(http.StatusForbidden, time.Hour)) })
	t.Run("an outage", func(t *testing.T) { fallBehind(t, hub.Fault{Status: http.StatusInternalServerError}) })
}

func fallBehind(t *testing.T, ofPolls hub.Fault) {
	w := newWorld(t)
	ticks := make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ofPolls.Path = "/actions/runs$"
	w.Inject(ofPolls)
	if err := w.with(ctx, func(p *pipeline.Pipeline) error {
		done := make(chan error)
		go func() { done <- p.Serve(ctx, ticks) }()
		w.await("the refused poll", func() bool { return p.Stats().Errors > 0 })
		w.Advance(20 * time.Minute)
		ticks <- struct{}{}
		w.await("the delay", func() bool { return p.Stats().Behind >= 20*time.Minute })
		stop()
		return <-done
	}); err != nil {
		t.Error(err)
	}
}

func TestAScanThatFillsInThePastLeavesASmallFile(t *testing.T) {
	w := newWorld(t)
	w.fillPages(4000)
	w.scan()
	w.read(func(db *store.DB) error {
		size, repacked, err := db.Size(t.Context())
		equal(t, "the size after repacking", repacked, size)
		return err
	})
}
