package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
)

const workflowLogin = "github-actions[bot]"

// A hosted is acme/shop with the workflow pasted in, and a green default branch.
type hosted struct {
	*runner
	*hub.Server
	shop *hub.Repo
}

func newHosted(t *testing.T) hosted {
	if runtime.GOOS != "linux" {
		t.Skip("the action is for Linux runners")
	}
	t.Parallel()
	server, err := hub.Start(hub.Config{Start: time.Now().Add(-3 * time.Hour)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	shop := server.NewRepo("acme/shop", nil)
	shop.Push(nil).Run(hub.Pass("lint"), hub.Pass("unit"))
	r := &runner{T: t, repo: "acme/shop", api: server.URL, token: server.NewToken(workflowLogin), groups: map[string]*sync.Mutex{}}
	return hosted{r, server, shop}
}

var (
	lintFails = hub.Fail("lint", tool.ESLint(lintProblem))
	rounding  = tool.Problem{File: "tests/test_tax.py", Line: 9, Name: "test_rounding", Message: "assert 19 == 20"}
	unitFails = hub.Fail("unit", tool.Pytest(rounding))
)

func (h hosted) propose(p hub.Proposal) *hub.Pull {
	p.Files = hub.Files{lintProblem.File: "let total = 1\n"}
	return h.shop.Open(p)
}

func (h hosted) succeeds(event string, payload []byte) *workflowJob {
	h.Helper()
	j := h.start(event, payload)
	if j.failed || j.skipped {
		h.Errorf("the job on %s failed (%v) or was skipped (%v):\n%s", event, j.failed, j.skipped, j.log)
	}
	return j
}

func (h hosted) ended(run *hub.Run) *workflowJob {
	h.Helper()
	return h.succeeds("workflow_run", run.Event())
}

func (h hosted) scheduled() *workflowJob {
	h.Helper()
	return h.succeeds("schedule", h.payload("schedule"))
}

func (h hosted) comment(pr *hub.Pull) string {
	h.Helper()
	comments := pr.CommentsBy(workflowLogin)
	if len(comments) != 1 {
		h.Fatalf("pull request %d has %d comments, want 1", pr.Number, len(comments))
	}
	return comments[0].Body()
}

func (h hosted) has(text string, parts ...string) {
	h.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (h hosted) wantNoWrites() {
	h.Helper()
	for _, r := range h.Requests() {
		if r.Method != http.MethodGet {
			h.Errorf("whyred wrote: %s %s", r.Method, r.URI)
		}
	}
}

func TestActionCommentsOnAForkWithNoHistoryAndResolves(t *testing.T) {
	h := newHosted(t)
	bystander := h.propose(hub.Proposal{})
	bystander.Run(lintFails)
	pr := h.propose(hub.Proposal{Author: "alice", Branch: "main", Fork: true})
	run := pr.Run(lintFails, hub.Pass("unit"))

	job := h.ended(run)
	h.has(h.comment(pr), "This failure is yours", "prefer-const", "passes on main")
	h.has(job.summary, "This failure is yours", "prefer-const", run.Job("lint").URL(), "/pull/2#issuecomment-")
	if len(bystander.CommentsBy(workflowLogin)) > 0 {
		t.Error("another branch's pull request got a comment, outside its concurrency group")
	}
	if left := job.files(filepath.Join(job.temp, "workspace")); len(left) > 0 || strings.Contains(job.log, "cache write denied") {
		t.Errorf("the job left %v in its workspace, or tried to save:\n%s", left, job.log)
	}

	job = h.ended(pr.Push(hub.Files{lintProblem.File: "const total = 1\n"}).Run(hub.Pass("lint"), hub.Pass("unit")))
	h.has(h.comment(pr), "Resolved: the checks that failed now pass")
	h.has(job.summary, "Green")
}

func TestActionWaitsForTheAPIToCatchUpWithItsEvent(t *testing.T) {
	h := newHosted(t)
	pr := h.propose(hub.Proposal{})
	run := pr.Run(unitFails)
	h.ended(run)
	early := bytes.Replace(run.Event(), []byte(`"run_attempt":1`), []byte(`"run_attempt":2`), 1)
	var looks atomic.Int32
	h.Inject(hub.Fault{Path: fmt.Sprintf(`/runs/%d$`, run.ID), Do: func() {
		if looks.Add(1) == 2 {
			run.Rerun(hub.Pass("unit"))
		}
	}})
	h.succeeds("workflow_run", early)
	h.has(h.comment(pr), "Resolved", "Passed on a rerun")
}

func TestActionNotifiesOnlyWhereItCanRecordThat(t *testing.T) {
	h := newHosted(t)
	heard := filepath.Join(t.TempDir(), "chat")
	chat := startChat(heard)
	defer chat.Close()
	h.inputs = map[string]string{"webhook-url": chat.URL}
	h.scheduled()
	h.ended(h.shop.Push(hub.Files{lintProblem.File: "let total = 1\n"}).Run(lintFails))
	h.scheduled()
	h.scheduled()
	if messages := h.readFile(heard); strings.Count(messages, "is red") != 1 {
		t.Errorf("the channel heard:\n%s", messages)
	}
}

func TestActionUsesTheModelOfItsInputs(t *testing.T) {
	h := newHosted(t)
	model, err := hub.StartModel(citeTheLintProblem)
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	settings := fmt.Sprintf("llm.model = 'small'\nllm.base_url = %q", model.URL)
	h.inputs = map[string]string{"config": settings, "model-key": "sample-model-key"}
	pr := h.propose(hub.Proposal{})
	run := pr.Run(lintFails)
	h.has(h.ended(run).summary, "The total is declared with let.")
	h.has(h.comment(pr), "The total is declared with let.")
	h.has(model.Requests()[0].Token, "sample-model-key")

	model.Inject(hub.Fault{Status: http.StatusBadRequest})
	h.has(h.ended(run).log, "::warning title=whyred::", "model")
}

func TestActionKeepsCredentialsThatTheWorkflowSetsAsVariables(t *testing.T) {
	h := newHosted(t)
	model, err := hub.StartModel(citeTheLintProblem)
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	heard := filepath.Join(t.TempDir(), "chat")
	chat := startChat(heard)
	defer chat.Close()
	h.inputs = map[string]string{"config": fmt.Sprintf("llm.model = 'small'\nllm.base_url = %q", model.URL)}
	h.workflowEnv = []string{"OPENAI_API_KEY=key-of-the-workflow", "WHYRED_WEBHOOK_URL=" + chat.URL}

	h.ended(h.propose(hub.Proposal{}).Run(lintFails))
	h.has(model.Requests()[0].Token, "key-of-the-workflow")
	h.shop.Push(hub.Files{lintProblem.File: "let total = 1\n"}).Run(lintFails)
	h.scheduled()
	h.has(h.readFile(heard), "is red")
}

func TestActionCompilesOnce(t *testing.T) {
	if os.Getenv("CI") == "" || testing.Short() {
		t.Skip("a build without cgo takes a minute or more; set CI=true to run this")
	}
	h := newHosted(t)
	h.compiles = true
	if pasting := h.succeeds("push", h.payload("push")); !slices.Contains(pasting.ran, "Build the binary") {
		t.Errorf("with an empty cache the steps were %q", pasting.ran)
	}
	pr := h.propose(hub.Proposal{})
	job := h.ended(pr.Run(lintFails))
	if slices.Contains(job.ran, "Build the binary") || slices.Contains(job.ran, "Set up Go") {
		t.Errorf("with the binary cached the steps were %q", job.ran)
	}
	h.has(h.comment(pr), "prefer-const")
}

func TestActionPostsOnceWhenRunsEndTogether(t *testing.T) {
	h := newHosted(t)
	pr := h.propose(hub.Proposal{Author: "alice", Branch: "main", Fork: true})
	runs := []*hub.Run{pr.Run(lintFails), h.shop.Trigger(hub.Trigger{Workflow: "Tests", Pull: pr}, unitFails)}
	namesake := h.propose(hub.Proposal{Author: "bob", Branch: "main", Fork: true})
	runs = append(runs, namesake.Run(lintFails))
	h.Inject(hub.Fault{Method: http.MethodPost, Path: `/issues/1/comments$`, Do: func() { time.Sleep(time.Second) }})

	groups := make([]string, len(runs))
	var jobs sync.WaitGroup
	for i, run := range runs {
		jobs.Go(func() { groups[i] = h.ended(run).group })
	}
	jobs.Wait()
	h.has(h.comment(pr), "prefer-const", "test_rounding")
	h.has(h.comment(namesake), "prefer-const")
	// A waiting job is dropped for a newer one of its group, so a group must be one pull request's.
	if groups[0] != groups[1] || groups[0] == groups[2] || slices.Contains(groups, h.scheduled().group) {
		t.Errorf("the concurrency groups are %q", groups)
	}
}

func TestActionKeepsOneOfTwoCommentsThatCross(t *testing.T) {
	h := newHosted(t)
	h.atOnce = true
	pr := h.propose(hub.Proposal{})
	runs := []*hub.Run{pr.Run(lintFails), h.shop.Trigger(hub.Trigger{Workflow: "Tests", Pull: pr}, unitFails)}
	meeting := make(chan bool)
	h.Inject(hub.Fault{Method: http.MethodPost, Path: `/issues/1/comments$`, Do: func() {
		select {
		case meeting <- true:
		case <-meeting:
		case <-time.After(20 * time.Second):
		}
	}})
	var jobs sync.WaitGroup
	for _, run := range runs {
		jobs.Go(func() { h.ended(run) })
	}
	jobs.Wait()
	comments := pr.CommentsBy(workflowLogin)
	if len(comments) != 2 {
		t.Fatalf("%d comments, so they did not cross", len(comments))
	}
	h.has(comments[0].Body(), "prefer-const", "test_rounding")
	h.has(comments[1].Body(), "Posted twice by mistake")
}

func TestActionKeepsTheHistoryAndReports(t *testing.T) {
	h := newHosted(t)
	earlier := h.propose(hub.Proposal{}).Run(unitFails).Rerun(hub.Pass("unit"))
	h.propose(hub.Proposal{}).Run(lintFails)
	own := h.shop.Trigger(hub.Trigger{Workflow: "whyred", Event: "schedule"}, hub.Fail("whyred", tool.DiskFull()))

	job := h.scheduled()
	h.wantNoWrites()
	h.has(job.summary, "2 incidents", "test_rounding")
	if strings.Contains(job.summary, own.Job("whyred").URL()) {
		t.Errorf("the report counts whyred's own job:\n%s", job.summary)
	}
	h.has(strings.Join(job.files(job.contexts["outputs.reports"]), " "), ".html", ".md")

	h.ForgetRequests()
	h.has(h.scheduled().summary, "2 incidents")
	pr := h.shop.Open(hub.Proposal{})
	h.ended(pr.Run(unitFails))
	h.has(h.comment(pr), "flaky", earlier.Job("unit").URL())
	logs := slices.DeleteFunc(h.Requests(), func(r hub.Request) bool { return !r.ToLogHost })
	if len(logs) != 1 || len(h.caches) != 2 {
		t.Errorf("%d logs were read since the first scan, and %d caches saved; want 1 and 2", len(logs), len(h.caches))
	}
}

func TestActionScanLeavesQuotaForCommentsAndGoesOnLater(t *testing.T) {
	h := newHosted(t)
	var pr *hub.Pull
	var run *hub.Run
	for range 25 {
		pr = h.propose(hub.Proposal{})
		run = pr.Run(lintFails.Lasting(time.Second))
	}
	h.SetQuota(70, time.Hour)
	job := h.scheduled()
	h.has(job.summary, "The scan did not finish")
	h.has(job.log, "::warning title=whyred::", "rate limit")
	if spent := len(slices.DeleteFunc(h.Requests(), func(r hub.Request) bool { return !r.Counted })); spent > 60 {
		t.Errorf("the scan spent %d requests of 70", spent)
	}

	h.SetQuota(70, time.Hour)
	h.ended(run)
	h.has(h.comment(pr), "prefer-const")
	h.SetQuota(70, time.Hour)
	if summary := h.scheduled().summary; strings.Contains(summary, "did not finish") || !strings.Contains(summary, "25 incidents") {
		t.Errorf("the second scan did not go on from the first:\n%s", summary)
	}
}

func TestActionCommentsDespiteADamagedHistory(t *testing.T) {
	h := newHosted(t)
	h.scheduled()
	h.must(os.WriteFile(filepath.Join(h.caches[0].dir, "whyred.db"), bytes.Repeat([]byte("junk"), 1000), 0o600))
	pr := h.propose(hub.Proposal{})
	h.has(h.ended(pr.Run(lintFails)).log, "::warning title=whyred::Going on without the saved history")
	h.has(h.comment(pr), "prefer-const")

	job := h.start("schedule", []byte(`{}`))
	if h.has(job.log, "::error", "delete the repository's caches"); !job.failed || len(h.caches) != 1 {
		t.Errorf("a scan of a damaged history: failed %v, with %d caches", job.failed, len(h.caches))
	}
}

func TestActionAnswersCommands(t *testing.T) {
	h := newHosted(t)
	pr := h.propose(hub.Proposal{})
	h.ended(pr.Run(lintFails))
	if !h.start("issue_comment", pr.Say("bob", "Looks good").Event()).skipped {
		t.Error("a comment without a command costs a job")
	}
	h.succeeds("issue_comment", pr.Say("stranger", "/whyred off").Event())
	wrong := pr.Say(pr.Author, "/whyred wrong flaky")
	h.has(h.succeeds("issue_comment", wrong.Event()).summary, "prefer-const")
	h.has(h.comment(pr)+strings.Join(wrong.Reactions(), " "), "Feedback noted", "+1")

	h.succeeds("issue_comment", pr.Say(pr.Author, "/whyred off").Event())
	off := h.comment(pr)
	h.has(off, "Switched off")
	if h.ended(pr.Push(nil).Run(unitFails)); h.comment(pr) != off {
		t.Errorf("a comment that is off became:\n%s", h.comment(pr))
	}

	h.ForgetRequests()
	h.succeeds("issue_comment", []byte(`{"action": "created", "issue": {"number": 9}, "comment": {"body": "/whyred help"}}`))
	if n := len(h.Requests()); n > 0 {
		t.Errorf("a command on a plain issue cost %d requests", n)
	}
}

func TestActionTakesNamesAndInputsAsText(t *testing.T) {
	h := newHosted(t)
	const odd = "a\"; touch made; echo \"$(touch${IFS}made)`touch${IFS}made`"
	h.inputs = map[string]string{"config": "scan.ignore = ['" + odd + "']\r\ncomment.post = false\r\n"}
	pr := h.propose(hub.Proposal{Title: odd, Branch: "$(touch${IFS}made)", Fork: true})
	job := h.ended(h.shop.Trigger(hub.Trigger{Pull: pr, RunName: odd + " @acme/team"}, lintFails))
	h.has(job.summary, "prefer-const", "@acme/team`` [run]")
	h.wantNoWrites()
	if left := job.files(filepath.Join(job.temp, "workspace")); len(left) > 0 {
		t.Errorf("a name was run as a command, and made %v", left)
	}
}

func TestActionSaysWhatIsWrong(t *testing.T) {
	h := newHosted(t)
	event := h.propose(hub.Proposal{}).Run(lintFails).Event()
	fails := func(payload []byte, want ...string) *workflowJob {
		t.Helper()
		job := h.start("workflow_run", payload)
		if h.has(job.log, append(want, "::error title=whyred::")...); !job.failed || strings.Contains(job.summary, "Green") {
			t.Errorf("the job passed, or its summary is green:\n%s", job.summary)
		}
		return job
	}
	fails([]byte(`{}`), "names no run")
	h.inputs = map[string]string{"config": "[scan]\nlookbak = '3d'\nignor = []"}
	fails(event, `the config input:2:1: unknown key "lookbak"`, "%0Athe config input:3:1")
	h.inputs = map[string]string{"config": ".github/whyred.toml"}
	fails(event, "takes TOML", "WHYRED_CONFIG")
	h.inputs = map[string]string{"token": "expired-token"}
	h.has(fails(event, "rejected the credentials").summary, "could not finish")

	h.inputs = nil
	h.Inject(hub.Fault{Method: http.MethodPost, Status: http.StatusForbidden})
	h.has(fails(event, "Pull requests: write").summary, "prefer-const")
}
