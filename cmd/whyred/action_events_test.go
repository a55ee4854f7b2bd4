package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
)

// These tests run the action on the whole payloads in testdata/events. The others use the test server's shorter ones.

func (h hosted) payload(name string) []byte {
	return []byte(h.readFile("testdata", "events", name+".json"))
}

// A runEvent is what a payload and the test server must agree on, for the test to be of a run that could have sent it.
type runEvent struct {
	Run struct {
		ID                      int64
		SHA                     string `json:"head_sha"`
		Attempt                 int    `json:"run_attempt"`
		Name, Event, Conclusion string
		Pulls                   []struct{ Number int } `json:"pull_requests"`
		Head                    struct {
			Name string `json:"full_name"`
		} `json:"head_repository"`
	} `json:"workflow_run"`
}

// endedAs plays a workflow_run payload, with the id and commit of a run on the test server.
func (h hosted) endedAs(name string, run *hub.Run) *workflowJob {
	h.Helper()
	text := h.payload("workflow_run-" + name)
	var file, served runEvent
	h.must(json.Unmarshal(text, &file))
	h.must(json.Unmarshal(run.Event(), &served))
	text = []byte(strings.NewReplacer(fmt.Sprint(file.Run.ID), fmt.Sprint(run.ID), file.Run.SHA, served.Run.SHA).Replace(string(text)))
	if h.must(json.Unmarshal(text, &file)); !reflect.DeepEqual(file, served) {
		h.Fatalf("the payload is of %+v, but the run is %+v", file, served)
	}
	return h.succeeds("workflow_run", text)
}

func (h hosted) wantGroup(job *workflowJob, want string) {
	h.Helper()
	if job.group != want {
		h.Errorf("the concurrency group is %q, want %q", job.group, want)
	}
}

func TestActionOnThePayloadsOfAPullRequestsRunAndCommand(t *testing.T) {
	h := newHosted(t)
	pr := h.propose(hub.Proposal{Author: "alice", Branch: "basket-total"})
	run := pr.Run(lintFails)
	job := h.endedAs("pull_request", run)
	h.has(h.comment(pr), "This failure is yours", "prefer-const")
	h.has(job.summary, fmt.Sprintf("`CI` [run](https://github.example.org/acme/shop/actions/runs/%d)", run.ID), "/pull/1#issuecomment-")
	h.wantGroup(job, "whyred-6200001-basket-total")

	var said struct{ Comment struct{ Body string } }
	h.must(json.Unmarshal(h.payload("issue_comment"), &said))
	command := pr.Say("alice", said.Comment.Body)
	job = h.succeeds("issue_comment", h.payload("issue_comment"))
	h.has(h.comment(pr)+strings.Join(command.Reactions(), " "), "Feedback noted", "+1")
	h.wantGroup(job, "whyred--1")
}

func TestActionOnThePayloadOfAForksRun(t *testing.T) {
	h := newHosted(t)
	namesake := h.propose(hub.Proposal{Author: "alice", Branch: "main", Fork: true})
	namesake.Run(unitFails)
	pr := h.propose(hub.Proposal{Author: "bob", Branch: "main", Fork: true})
	job := h.endedAs("fork", pr.Run(lintFails))
	h.has(h.comment(pr), "This failure is yours", "prefer-const")
	h.has(job.summary, "/pull/2#issuecomment-")
	h.wantGroup(job, "whyred-6200002-main")
	if len(namesake.CommentsBy(workflowLogin)) > 0 {
		t.Error("the pull request from another fork's main got a comment")
	}
}

func TestActionOnThePayloadOfAPushsRun(t *testing.T) {
	h := newHosted(t)
	h.propose(hub.Proposal{}).Run(lintFails) // it has the number of the fork's pull request that the payload lists
	job := h.endedAs("push", h.shop.Push(nil).Run(hub.Fail("unit", tool.DiskFull())))
	h.has(job.summary, "Not yours", "infrastructure")
	h.wantGroup(job, "whyred-6200001-main")
	h.wantNoWrites()
	if strings.Contains(job.summary, "/pull/1") {
		t.Errorf("main's run is taken for a pull request's:\n%s", job.summary)
	}
}

func TestActionOnThePayloadOfAMergeQueuesRun(t *testing.T) {
	h := newHosted(t)
	pr := h.propose(hub.Proposal{Author: "alice"})
	pr.Run(hub.Pass("lint"), hub.Pass("unit"))
	run := h.shop.Trigger(hub.Trigger{Event: "merge_group", Pull: pr}, lintFails, hub.Pass("unit"))
	job := h.endedAs("merge_group", run)
	h.has(h.comment(pr), "merge queue", "prefer-const", run.Job("lint").URL())
	h.has(job.summary, "prefer-const", "/pull/1#issuecomment-")
	h.has(job.group, "whyred-6200001-gh-readonly-queue/main/pr-1-")
}

func TestActionOnThePayloadsThatKeepTheHistory(t *testing.T) {
	h := newHosted(t)
	h.propose(hub.Proposal{}).Run(lintFails)
	for i, event := range []string{"push", "workflow_dispatch", "schedule"} {
		h.propose(hub.Proposal{}).Run(unitFails)
		job := h.succeeds(event, h.payload(event))
		h.has(job.summary, fmt.Sprint(i+2, " incidents"))
		h.wantGroup(job, "whyred--") // one for all three, as each builds on the history that the last saved
		if len(h.caches) != i+1 {
			t.Errorf("after %s there are %d saved histories", event, len(h.caches))
		}
	}
	h.wantNoWrites()
}
