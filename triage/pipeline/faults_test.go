package pipeline_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules"
	"whyred/store"
)

func TestLostAnswerDoublesNoComment(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]hub.Fault{
		"a 502 after the write": {Status: http.StatusBadGateway, Applied: true},
		"no answer":             {Drop: true, Applied: true},
		"half an answer":        {Cut: true},
		"a 502 instead":         {Status: http.StatusBadGateway},
	} {
		for _, login := range []string{"triage-user", "github-actions[bot]"} {
			t.Run(name+"/"+login, func(t *testing.T) {
				w := newWorld(t)
				w.login, w.GitHub.Token = login, w.NewToken(login)
				pr, _ := w.redPull()
				fault := fault
				fault.Method, fault.Times = http.MethodPost, 1
				w.Inject(fault)
				w.scanFails("comment")
				w.scan()
				w.comment(pr).has(refund.Name)
			})
		}
	}
}

func TestCommentWhoseAnswerWasLostIsStillResolved(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	w.Inject(hub.Fault{Method: http.MethodPost, Times: 1, Drop: true, Applied: true})
	w.scanFails("comment")
	run.Rerun(hub.Pass(unit))
	w.scan()
	w.comment(pr).has("Resolved")
}

func TestHalfALogIsNeverJudged(t *testing.T) {
	w := newWorld(t)
	w.repo.Run(lintFails(needless))
	w.scan()
	own := needless
	own.File, own.Name, own.Message = "src/coupons.ts", "no-var", "Unexpected var, use let or const instead"
	// The connection breaks between the inherited error and the author's own.
	both := tool.ESLint(needless, own)
	both.Output = strings.Replace(both.Output, needless.Name, needless.Name+strings.Repeat("\n", 200), 1)
	run := w.open().Run(hub.Fail(lint, both))
	lift := w.Inject(hub.Fault{Path: fmt.Sprint("/job-logs/", run.Job(lint).ID), Cut: true})
	w.scanFails()
	w.want(run.Job(lint), rules.Unknown)

	lift()
	w.scan()
	text{t, w.want(run.Job(lint), rules.Code).Verdict.Summary}.has(own.Name)
}

func TestStalledRequestEndsAndIsTriedAgain(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	w.GitHub.Stall = 200 * time.Millisecond
	lift := w.Inject(hub.Fault{Path: "/job-logs/", Hang: true})
	w.scanFails("no answer")

	lift()
	w.GitHub.Stall = 0
	w.scan()
	w.comment(pr).has(refund.Name)
}

func TestLongOutageIsRetriedOnTheNextPass(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	lift := w.Inject(hub.Fault{Path: "/jobs$", Status: http.StatusBadGateway})
	for range 20 {
		w.scanFails("502")
	}
	lift()
	w.scan()
	w.comment(pr).has(refund.Name)
}

func TestOversizedLogIsUnknownWithThatReason(t *testing.T) {
	w := newWorld(t)
	_, run := w.redPull()
	run.Job(unit).SetLog(hub.LogHuge)
	w.scan()
	text{t, w.want(run.Job(unit), rules.Unknown).Verdict.Summary}.has("1 GiB")
}

func TestShortRetryAfterIsSatOut(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			t.Run(fmt.Sprint(status, method), func(t *testing.T) {
				w := newWorld(t)
				pr, _ := w.redPull()
				limit := hub.SecondaryLimit(status, time.Second)
				limit.Method, limit.Path = method, `/logs$|/issues/\d+/comments$`
				w.Inject(limit)
				w.scan()
				w.comment(pr).has(refund.Name)

				var tries []time.Time
				for _, r := range w.Requests() {
					if r.Faulted || len(tries) == 1 && r.Method == method && !strings.Contains(r.URI, "/contents/") {
						tries = append(tries, r.At)
					}
				}
				equal(t, "the next request waited", tries[1].Sub(tries[0]) >= time.Second, true)
			})
		}
	}
}

func TestLongRateLimitEndsThePassAndLosesNothing(t *testing.T) {
	t.Parallel()
	for name, impose := range map[string]func(w *world){
		"the quota runs out": func(w *world) { w.SetQuota(15, time.Hour) },
		"a secondary limit": func(w *world) {
			limit := hub.SecondaryLimit(http.StatusTooManyRequests, 10*time.Minute)
			limit.Path = "/logs$"
			w.Inject(limit)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			var pulls []*hub.Pull
			for range 40 {
				pulls = append(pulls, redPullIn(w.repo))
			}
			impose(w)
			w.scanFails("rate limit")
			if refused := count(w.Requests(), func(r hub.Request) bool { return r.Status == http.StatusForbidden }); refused > 20 {
				t.Errorf("%d requests were made past the limit", refused)
			}
			for _, c := range w.cases() {
				equal(t, "class under the limit", c.Verdict.Class, rules.Code)
			}

			w.SetQuota(5000, time.Hour)
			w.scanAfter(time.Hour)
			for _, pr := range pulls {
				w.comment(pr).has(refund.Name)
			}
		})
	}
}

func TestBackfillLeavesQuotaForComments(t *testing.T) {
	w := newWorld(t)
	for range 150 {
		redPullIn(w.repo)
	}
	w.Advance(3 * day)
	w.SetQuota(200, time.Hour)
	w.scanFails("rate limit")
	pr, _ := w.redPull()
	w.scanFails("rate limit")
	w.comment(pr).has(refund.Name)
}

func TestOneInstallationsLimitPausesNoOther(t *testing.T) {
	w := newWorld(t)
	w.useApp()
	w.Install("acme")
	w.Install("globex")
	w.Options.Repos = []string{"acme/*", "globex/*"}
	redPullIn(w.repo)
	limit := hub.SecondaryLimit(http.StatusForbidden, time.Hour)
	limit.Path = "/acme/shop/"
	w.Inject(limit)
	pr := redPullIn(w.NewRepo("globex/site", nil))
	w.scanFails("rate limit")
	w.comment(pr)
}

func TestOneWriterAtATimeAndAKilledOneHoldsNothing(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	w.Inject(hub.Fault{Method: http.MethodPost, Times: 1, Hang: true})
	first := w.command(0)
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	w.await("the first process to post", func() bool { return w.faults() > 0 })
	if err := w.tryScan(); !errors.Is(err, store.ErrLocked) {
		t.Errorf("beside another writer: %v", err)
	}
	w.want(run.Job(unit), rules.Code)

	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = first.Wait() // reports the kill
	w.scan()
	w.comment(pr).has(refund.Name)
}
