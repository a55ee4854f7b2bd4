package store_test

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/rules/reader"
	"whyred/rules/redact"
	"whyred/store"
	"whyred/triage/explain"
	"whyred/triage/github"
	"whyred/triage/notify"
	"whyred/triage/pipeline"
)

var update = flag.Bool("update", false, "write the database of the latest format, and its list of verdicts, to testdata")

// TestTheFixtureFillsEveryTable makes the database that a release leaves in testdata. It is the real
// pipeline's work, so that later migrations meet the rows that users have. A new table needs a part in the story.
func TestTheFixtureFillsEveryTable(t *testing.T) {
	s := newStory(t)
	s.play()
	if empty := store.EmptyTables(t, s.db); len(empty) > 0 {
		t.Fatalf("the story leaves %q empty", empty)
	}
	if !*update {
		return
	}
	verdicts := strings.Join(store.DescribeAll(t, s.db), "\n") + "\n"
	s.must(errors.Join(s.db.Repack(t.Context()), s.db.Close()))
	content, err := os.ReadFile(s.path)
	s.must(err)
	name := fmt.Sprint("testdata/format-", store.LatestVersion())
	s.must(errors.Join(os.WriteFile(name+".db", content, 0o600), os.WriteFile(name+".txt", []byte(verdicts), 0o600)))
}

// A story is a GitHub, and the database that whyred fills from it.
type story struct {
	*testing.T
	github *hub.Server
	db     *store.DB
	path   string
}

func newStory(t *testing.T) *story {
	s := &story{T: t, path: filepath.Join(t.TempDir(), "whyred.db")}
	var err error
	s.github, err = hub.Start(hub.Config{Start: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)})
	s.must(err)
	t.Cleanup(s.github.Close)
	s.db, err = store.Open(t.Context(), s.path)
	s.must(err)
	t.Cleanup(func() { s.db.Close() })
	s.db.Now = s.github.Now
	return s
}

func (s *story) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *story) play() {
	shipping := tool.Problem{File: "tests/test_shipping.py", Line: 40, Name: "test_free_shipping", Message: "assert 499 == 0"}
	refund := tool.Problem{File: "tests/test_refunds.py", Line: 12, Name: "test_partial_refund", Message: "assert 650 == 700"}
	voucher := tool.Problem{File: "tests/test_refunds.py", Line: 31, Name: "test_voucher", Message: "assert 0 == 500"}
	needless := tool.Problem{File: "src/basket.ts", Line: 1, Name: "prefer-const", Message: "'total' is never reassigned"}
	unitFails, lintFails := hub.Fail("unit", tool.Pytest(shipping)), hub.Fail("lint", tool.ESLint(needless))
	withLet := hub.Files{needless.File: "let total = 1\n"}

	// main breaks. One pull request fails in every class, and another's workflow does not start.
	shop := s.github.NewRepo("acme/shop", hub.Files{"CODEOWNERS": "/tests/ @acme/payments\n"})
	shop.Push(nil).Run(hub.Pass("lint"), hub.Pass("unit"), hub.Pass("e2e"))
	shop.Push(nil).Run(hub.Pass("lint"), unitFails, hub.Pass("e2e"))
	red := shop.Open(hub.Proposal{Files: withLet})
	run := red.Run(unitFails, lintFails, hub.Fail("e2e", tool.Pytest(refund, voucher)), hub.Fail("bundle", tool.DiskFull()),
		hub.Fail("deploy", tool.ExpiredCredentials()), hub.Fail("smoke", tool.Silent()))
	shop.Open(hub.Proposal{}).Run()
	mended := shop.Open(hub.Proposal{Files: withLet})
	mended.Run(lintFails)
	model := s.startModel()
	s.scan(model)

	// Hindsight: a rerun passes, a commit fixes, and a maintainer disagrees.
	run.Rerun(hub.Pass("e2e"))
	mended.Push(hub.Files{needless.File: "const total = 1\n"}).Run(hub.Pass("lint"))
	red.Say(hub.Maintainer, "/whyred wrong infra smoke")
	s.scan(model)

	// Work is left over: a run goes on, and a guess waits for a model.
	shop.Open(hub.Proposal{}).Run(hub.Pass("lint"), hub.Running("e2e"))
	shop.Open(hub.Proposal{}).Run(hub.Fail("pack", hub.Step{Command: "./tally", Output: "tally: failed to close the books"}))
	s.github.Advance(5 * time.Minute)
	s.notify(s.scan(nil))
}

// scan makes one pass, with comments switched on. The model may be nil.
func (s *story) scan(model *explain.Client) *pipeline.Pipeline {
	const day = 24 * time.Hour
	s.github.Advance(time.Second)
	engine, err := reader.New(reader.Options{})
	s.must(err)
	client, err := github.New(github.Config{APIURL: s.github.URL, Token: hub.Token, AllowWrites: true, Unpaced: true})
	s.must(err)
	p := pipeline.New(s.db, client, engine, model, pipeline.Options{
		Repos: []string{"acme/*"}, Lookback: 7 * day, Retention: 90 * day, FlakyWindow: 30 * day, Post: true, DailyTokens: 100_000,
		Now: s.github.Now, Redactor: redact.New(hub.Token), Log: slog.New(slog.DiscardHandler),
	})
	s.must(p.Scan(s.Context()))
	return p
}

// startModel serves a model that explains only the lint problem. Its other replies cite no line, and are dropped.
func (s *story) startModel() *explain.Client {
	lintLine := regexp.MustCompile(`(?m)^\W*(\d+)\D.*never reassigned`)
	server, err := hub.StartModel(func(prompt string) string {
		var line string
		if match := lintLine.FindStringSubmatch(prompt); match != nil {
			line = match[1]
		}
		return `{"explanation": "The total is declared with let.", "next_step": "Declare it with const.", "lines": [` + line +
			`], "class": "code", "kind": "lint"}`
	})
	s.must(err)
	s.Cleanup(server.Close)
	model, err := explain.New(explain.Config{Model: "small", BaseURL: server.URL, Timeout: time.Minute, Redactor: redact.New()})
	s.must(err)
	return model
}

func (s *story) notify(p *pipeline.Pipeline) {
	chat := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer chat.Close()
	webhook, err := notify.NewWebhook(chat.URL)
	s.must(err)
	nextYear := func(after time.Time) time.Time { return after.AddDate(1, 0, 0) }
	if notifier := (pipeline.Notifier{Pipeline: p, Webhook: webhook, NextReport: nextYear}); !notifier.Notify(s.Context()) {
		s.Error("the notification failed")
	}
}
