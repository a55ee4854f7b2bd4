// Package triage holds the types that pass between the stages: facts as GitHub
// reported them, and the conclusions drawn from them. It does no I/O.
package triage

import (
	"fmt"
	"strings"
	"time"
)

// A Repo is a repository. Its ID survives renames.
type Repo struct {
	ID            int64
	Name          string // owner/name
	DefaultBranch string
	URL           string
	Archived      bool
	// NoPulls means that pull requests are switched off.
	NoPulls bool
}

// Owner is the account that holds the repository.
func (r Repo) Owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return owner
}

// A Conclusion is how a run, job or step ended. It is empty until then.
type Conclusion string

// The conclusions that whyred tells apart.
const (
	Unfinished     Conclusion = ""
	Success        Conclusion = "success"
	Failure        Conclusion = "failure"
	Cancelled      Conclusion = "cancelled"
	Skipped        Conclusion = "skipped"
	TimedOut       Conclusion = "timed_out"
	StartupFailure Conclusion = "startup_failure"
	ActionRequired Conclusion = "action_required"
)

// Failed reports a definite failure.
func (c Conclusion) Failed() bool { return c == Failure || c == TimedOut || c == StartupFailure }

// FailedOrCancelled reports whether a failure may lie behind the conclusion: a job that
// times out ends cancelled.
func (c Conclusion) FailedOrCancelled() bool { return c.Failed() || c == Cancelled }

// An Event is what started a run.
type Event string

// The events that whyred tells apart.
const (
	PullRequest       Event = "pull_request"
	PullRequestTarget Event = "pull_request_target"
	MergeGroup        Event = "merge_group"
	Push              Event = "push"
	Schedule          Event = "schedule"
	Dispatch          Event = "workflow_dispatch"
	// Dynamic runs are GitHub's own, such as Dependabot's updates and CodeQL's default set-up.
	Dynamic Event = "dynamic"
)

// OfPull reports whether the event belongs to a pull request's head.
func (e Event) OfPull() bool { return strings.HasPrefix(string(e), string(PullRequest)) }

// TestsCommit reports whether a run tests its own commit and nothing else.
// Only such a run can give the result of a base commit.
func (e Event) TestsCommit() bool {
	return e == Push || e == Schedule || e == Dispatch || e == MergeGroup
}

// A Run is a workflow run, as of its latest attempt.
type Run struct {
	ID         int64
	Attempt    int
	WorkflowID int64
	Workflow   string
	Path       string // of the workflow's file
	Event      Event
	Branch     string
	HeadSHA    string
	HeadRepoID int64 // 0 for a deleted fork
	HeadOwner  string
	Fork       bool
	Actor      string
	HeadAuthor string // the name in the head commit
	HeadAt     time.Time
	Conclusion Conclusion
	CreatedAt  time.Time
	StartedAt  time.Time // of the latest attempt
	// UpdatedAt is usually when a finished run ended, and never earlier. GitHub lists no end time.
	UpdatedAt time.Time
	URL       string
	PR        int // 0 outside pull requests
	// PullSought means that GitHub has been asked for the run's pull request.
	PullSought bool
	// KnownAttempts counts the attempts whose jobs are stored.
	KnownAttempts int
}

// LacksJobs reports whether an attempt has ended whose jobs are not stored.
func (r Run) LacksJobs() bool { return r.KnownAttempts < r.EndedAttempts() }

// IsUnopened reports, given its stored jobs, whether a run was set aside as superseded without a look at them.
func (r Run) IsUnopened(jobs []Job) bool {
	return r.Conclusion == Cancelled && !r.LacksJobs() && len(jobs) == 0
}

// After reports whether the run was created after another.
func (r Run) After(other Run) bool {
	return r.CreatedAt.After(other.CreatedAt) || r.CreatedAt.Equal(other.CreatedAt) && r.ID > other.ID
}

// EndedAttempts counts the attempts that have ended.
func (r Run) EndedAttempts() int {
	if r.Conclusion == Unfinished {
		return r.Attempt - 1
	}
	return r.Attempt
}

// MayHoldFailure reports whether the run's jobs are worth fetching.
func (r Run) MayHoldFailure() bool { return r.Conclusion.FailedOrCancelled() || r.Attempt > 1 }

// MayShowBlip reports whether a failure in the run could turn out to have gone away by itself.
func (r Run) MayShowBlip(defaultBranch string) bool {
	onDefaultBranch := r.Branch == defaultBranch && r.Event.TestsCommit()
	return !r.Fork && (r.Attempt > 1 || onDefaultBranch && r.Conclusion == Failure)
}

// A Job is one execution of a job, or its copy in a later attempt.
type Job struct {
	ID          int64
	RunID       int64
	Attempt     int
	Name        string
	Conclusion  Conclusion
	StartedAt   time.Time
	CompletedAt time.Time
	URL         string
	Labels      []string
	Runner      string
	RunnerGroup string
	// Copy means that a partial rerun carried the job over without running it.
	Copy bool
	// Stopped means that the job is known to have been cancelled with others, through no fault of its own.
	Stopped bool
	// Stranded means that the job never started or never ended a step, so its
	// annotations say more than its log.
	Stranded   bool
	FailedStep int // the step's number, or 0
	// FailedStepStartedAt tells that step from earlier ones in the log, which failed under continue-on-error.
	FailedStepStartedAt time.Time
	// StepsPassed means that the job ended badly after all of its steps had passed.
	StepsPassed bool
	// SkippedSteps names the steps that did not run after the failed one.
	SkippedSteps []string
}

// Placeholder is the job that represents a run which failed before it had any.
func Placeholder(run Run) Job {
	return Job{
		ID: -run.ID, RunID: run.ID, Attempt: run.Attempt, Name: run.Workflow, Conclusion: Failure,
		StartedAt: run.StartedAt, CompletedAt: run.StartedAt, URL: run.URL,
	}
}

// IsPlaceholder reports whether the job came from Placeholder.
func (j Job) IsPlaceholder() bool { return j.ID < 0 }

// OnlyCancelled reports whether the job was cancelled before any step failed.
func (j Job) OnlyCancelled() bool { return j.Conclusion == Cancelled && j.FailedStep == 0 }

// StepURL links to the failing step, or to the job where none is known.
func (j Job) StepURL() string {
	if j.FailedStep == 0 {
		return j.URL
	}
	return fmt.Sprintf("%s#step:%d:1", j.URL, j.FailedStep)
}

// A Pull is a pull request, as last seen.
type Pull struct {
	Number     int
	Author     string
	Branch     string
	HeadRepoID int64 // 0 for a deleted fork
	HeadSHA    string
	BaseBranch string
	BaseSHA    string
	Merged     bool
	CreatedAt  time.Time
	UpdatedAt  time.Time
	ClosedAt   time.Time // zero while open
	MovedAt    time.Time // when the head was last seen to change, if ever
	URL        string
}

// Open reports whether the pull request is neither closed nor merged.
func (p Pull) Open() bool { return p.ClosedAt.IsZero() }

// A Commit is a commit's place in history.
type Commit struct {
	SHA    string
	Parent string // the first; empty for a root
	At     time.Time
	Search Search
	// PR is the pull request that its subject names, or 0.
	PR int
}

// A Search says how thoroughly GitHub has been asked for a commit's runs.
type Search int

// The levels of search.
const (
	NotSearched Search = iota
	// Unconfirmed means that only GitHub's search index answered. It can be
	// stale, so a run's absence proves nothing.
	Unconfirmed
	Exhaustive
)

// A Comment is a comment in a pull request's conversation.
type Comment struct {
	ID        int64
	PR        int
	Author    string
	Body      string
	CreatedAt time.Time
	UpdatedAt time.Time
}
