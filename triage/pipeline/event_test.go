package pipeline_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules"
	"whyred/triage/pipeline"
)

// tryRespond handles a run's end as a workflow's job does: on a copy of the database, if there is one.
func (w *world) tryRespond(run *hub.Run) (r pipeline.Response, err error) {
	w.Advance(time.Second)
	s := w.setup
	s.Database = filepath.Join(w.TempDir(), "whyred.db")
	if err := os.CopyFS(filepath.Dir(s.Database), os.DirFS(filepath.Dir(w.Database))); err != nil {
		return r, err
	}
	err = s.with(w.Context(), func(p *pipeline.Pipeline) (err error) {
		r, err = p.Respond(w.Context(), pipeline.Target{Repo: "acme/shop", RunID: run.ID})
		return err
	})
	return r, err
}

func (w *world) respond(run *hub.Run) {
	w.Helper()
	if _, err := w.tryRespond(run); err != nil {
		w.Fatalf("respond: %v", err)
	}
}

// keepHistory scans as the workflow's schedule does.
func (w *world) keepHistory() {
	w.Helper()
	w.Options.Post = false
	w.scan()
	w.Options.Post = true
}

// eventStories call ended as each run ends.
var eventStories = map[string]func(w *world, pr *hub.Pull, ended func(*hub.Run)){
	"fixed": func(_ *world, pr *hub.Pull, ended func(*hub.Run)) {
		ended(pr.Run(lintFails(needless), unitFails(refund)))
		ended(pr.Push(withConst).Run(hub.Pass(lint), unitFails(refund)))
		ended(pr.Push(hub.Files{"shop/refunds.py": "fixed\n"}).Run(hub.Pass(lint), hub.Pass(unit)))
		ended(pr.Push(nil).Run(hub.Pass(lint), hub.Pass(unit)))
	},
	"not verified": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		docs := hub.Trigger{Workflow: "Docs", Pull: pr}
		ended(pr.Run(lintFails(needless)))
		pr.Push(nil)
		ended(w.repo.Trigger(docs, hub.Pass("docs")))
		pr.Amend(withConst)
		ended(w.repo.Trigger(docs, hub.Pass("docs")))
		ended(pr.Run(hub.Pass(lint)))
	},
	"rerun": func(_ *world, pr *hub.Pull, ended func(*hub.Run)) {
		run := pr.Run(unitFails(refund), hub.Pass(lint))
		ended(run)
		ended(run.Rerun(unitFails(refund)))
		ended(run.Rerun(hub.Pass(unit)))
	},
	"weakened": func(_ *world, pr *hub.Pull, ended func(*hub.Run)) {
		ended(pr.Run(lintFails(needless)))
		ended(pr.Push(hub.Files{needless.File: "// eslint-disable-next-line\n" + withLet[needless.File]}).Run(hub.Pass(lint)))
		ended(pr.Push(nil).Run(hub.Pass(lint)))
	},
	"base red": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		ended(w.repo.Push(nil).Run(unitFails(shipping), hub.Pass(lint)))
		ended(pr.Run(unitFails(shipping), lintFails(needless)))
	},
	"known flake": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		w.open().Run(unitFails(refund)).Rerun(hub.Pass(unit))
		ended(pr.Run(unitFails(refund)))
	},
	"shaky check": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		for n := range 3 {
			w.open().Run(unitFails(variant(n))).Rerun(hub.Pass(unit))
		}
		ended(pr.Run(unitFails(refund)))
	},
	"shared cause": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		for _, test := range []tool.Problem{refund, shipping, refund, refund} {
			w.open().Run(unitFails(test))
		}
		ended(pr.Run(unitFails(refund)))
	},
	"a cause that others only inherited": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		w.repo.Push(nil).Run(unitFails(refund))
		for range 3 {
			w.open().Run(unitFails(refund))
		}
		w.greenBase()
		ended(pr.Run(unitFails(refund)))
	},
	"merge queue": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		queue := hub.Trigger{Event: "merge_group", Pull: pr}
		ended(pr.Run(hub.Pass(unit)))
		ended(w.repo.Trigger(queue, unitFails(refund)))
		ended(w.repo.Trigger(hub.Trigger{Workflow: "Docs", Pull: pr}, hub.Pass("docs")))
		ended(w.repo.Trigger(queue, hub.Pass(unit)))
		ended(w.repo.Trigger(hub.Trigger{Workflow: "Docs", Pull: pr}, hub.Pass("docs")))
	},
	"one of two workflows": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		slow := w.repo.Trigger(hub.Trigger{Workflow: "e2e", Pull: pr}, hub.Running("e2e"))
		ended(pr.Run(lintFails(needless)))
		ended(slow.Finish(hub.Pass("e2e")))
	},
	"head moved on": func(_ *world, pr *hub.Pull, ended func(*hub.Run)) {
		old := pr.Run(lintFails(needless))
		next := pr.Push(nil).Run(hub.Running(lint))
		ended(old)
		ended(next.Finish(hub.Pass(lint)))
	},
	"closed": func(_ *world, pr *hub.Pull, ended func(*hub.Run)) {
		run := pr.Run(lintFails(needless))
		pr.Close()
		ended(run)
	},
	"push on the branch": func(w *world, pr *hub.Pull, ended func(*hub.Run)) {
		ended(w.repo.Trigger(hub.Trigger{Event: "push", Pull: pr}, lintFails(needless)))
		pr.Push(withConst)
		ended(w.repo.Trigger(hub.Trigger{Event: "push", Pull: pr}, hub.Pass(lint)))
	},
}

// commentsOver plays a story, and returns what the pull request shows after each run.
func commentsOver(t *testing.T, story string, handle func(*world, *hub.Run)) (shown []string) {
	w := startWorld(t, hub.Config{})
	w.greenBase()
	pr := w.repo.Open(hub.Proposal{Files: withLet})
	w.keepHistory()
	eventStories[story](w, pr, func(run *hub.Run) {
		handle(w, run)
		var body string
		if w.commented(pr) {
			body = w.comment(pr).body
			body = body[:text{t, body}.index("</sub>")]
		}
		shown = append(shown, body)
	})
	return shown
}

func TestEventsGiveTheCommentThatScansGive(t *testing.T) {
	histories := map[string]func(*world, *hub.Run){
		"none": func(w *world, run *hub.Run) {
			w.Database = filepath.Join(w.TempDir(), "whyred.db")
			w.respond(run)
		},
		"from the start": (*world).respond,
		"of the last run": func(w *world, run *hub.Run) {
			w.respond(run)
			w.keepHistory()
		},
	}
	for story := range eventStories {
		t.Run(story, func(t *testing.T) {
			t.Parallel()
			want := commentsOver(t, story, func(w *world, _ *hub.Run) { w.scan() })
			for history, handle := range histories {
				for i, got := range commentsOver(t, story, handle) {
					if got != want[i] {
						t.Errorf("with the history %s, after run %d the comment is\n%s\n\nbut scans give\n%s", history, i+1, got, want[i])
					}
				}
			}
		})
	}
}

func TestAnEventCostsFewRequestsHoweverBusyTheRepository(t *testing.T) {
	w := newWorld(t)
	w.login, w.GitHub.Token = "github-actions[bot]", w.NewToken("github-actions[bot]")
	w.greenBase()
	for range 40 {
		w.open().Run(lintFails(needless).Lasting(time.Second))
	}
	pr := w.repo.Open(hub.Proposal{Files: withLet, Fork: true})
	costs := func(what string, run *hub.Run, most int) {
		w.ForgetRequests()
		w.respond(run)
		if t.Logf("%s: %d requests", what, w.spent()); w.spent() > most {
			t.Errorf("%s cost %d requests, want at most %d", what, w.spent(), most)
		}
	}
	costs("a green run", pr.Run(hub.Pass(lint)), 7)
	costs("a failed run", pr.Push(nil).Run(lintFails(needless)), 50) // it reads ten of the other red pull requests, for a shared cause
	costs("its fix", pr.Push(withConst).Run(hub.Pass(lint)), 21)
	w.comment(pr).has("Resolved")

	// Only a failing test calls for other pull requests' reruns, which the history has read already.
	for n := range 40 {
		w.open().Run(unitFails(variant(n)).Lasting(time.Second)).Rerun(hub.Pass(unit).Lasting(time.Second))
	}
	costs("a failed test, with no history", w.open().Run(unitFails(refund)), 90)
	w.keepHistory()
	costs("a failed test, with the history", w.open().Run(unitFails(refund)), 14)
}

func TestAnEventIsNotMisledByAnOldHistory(t *testing.T) {
	w := newWorld(t)
	base := w.repo.Push(nil).Run(hub.Running(unit))
	first := w.repo.Open(hub.Proposal{Branch: "patch"})
	first.Run(unitFails(refund))
	w.keepHistory()

	base.Finish(unitFails(refund))
	first.Close()
	w.Advance(time.Hour)
	second := w.repo.Open(hub.Proposal{Branch: "patch"})
	w.respond(second.Run(unitFails(refund)))
	w.comment(second).has("Not yours", "already broken on main")
	w.wantNoComment(first)
}

func TestAnEventCoversEachPullRequestOfItsBranch(t *testing.T) {
	w := newWorld(t)
	w.greenBase()
	stable := w.repo.Main()
	w.greenBase()
	toMain := w.open()
	toStable := toMain.Twin("stable", stable)
	toMain.Run(unitFails(refund)) // whose event is dropped
	w.respond(toStable.Run(hub.Pass(unit)))
	w.comment(toMain).has("is yours")
	w.wantNoComment(toStable)
}

func TestAnEventTakesOverAScansComment(t *testing.T) {
	w := newWorld(t)
	pr, _ := w.redPull()
	w.scan()
	w.Database = filepath.Join(t.TempDir(), "whyred.db")
	w.respond(w.repo.Trigger(hub.Trigger{Workflow: "Docs", Pull: pr.Push(nil)}, hub.Pass("docs")))
	w.comment(pr).has("Not verified", unit)
}

func TestAnEventWaitsForALateLog(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	run.Job(unit).SetLog(hub.LogLate)
	var looks atomic.Int32
	w.Inject(hub.Fault{Path: fmt.Sprintf(`/runs/%d$`, run.ID), Do: func() {
		if looks.Add(1) == 2 {
			run.Job(unit).SetLog(hub.LogReady)
		}
	}})
	w.respond(run)
	w.comment(pr).has(refund.Name)
	equal(t, "writes", w.writes(), 1)
}

func TestAnEventSurvivesFaults(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	w.Inject(hub.Fault{Method: http.MethodPost, Times: 1, Drop: true, Applied: true})
	w.respond(run)
	w.comment(pr).has(refund.Name)

	// What failed earlier cannot be had, so the comment must not move on without it.
	w.Inject(hub.Fault{Path: fmt.Sprintf(`/runs/%d/jobs$`, run.ID), Status: http.StatusForbidden})
	if _, err := w.tryRespond(pr.Push(nil).Run(hub.Pass(lint))); err == nil {
		t.Error("no error")
	}
	w.comment(pr).has(refund.Name)
}

func TestAnEventCommentsBeforeItAsksTheModelAndKeepsItsText(t *testing.T) {
	w := newWorld(t)
	pr, run := w.redPull()
	model := w.useModel(func(prompt string) string {
		if !w.commented(pr) {
			t.Error("the model was asked before the comment was posted")
		}
		return citing(rules.Code)(prompt)
	})
	w.respond(run)
	w.comment(pr).has(explanation)

	w.ForgetRequests()
	docs := w.repo.Trigger(hub.Trigger{Workflow: "Docs", Pull: pr}, hub.Pass("docs"))
	w.respond(docs)
	equal(t, "writes", w.writes(), 0)

	model.Inject(hub.Fault{Status: http.StatusBadRequest})
	r, err := w.tryRespond(docs)
	equal(t, "only the model failed", err != nil && r.OnlyModelFailed, true)
	w.comment(pr).has(refund.Name)
}
