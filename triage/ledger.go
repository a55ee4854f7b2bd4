package triage

import (
	"time"

	"whyred/rules"
)

// A Ledger is all that a report is made from.
type Ledger struct {
	Repos   []RepoStatus
	Records []Record // by FailedAt, oldest first
	// Unjudged holds the times of failed jobs that still await a verdict.
	Unjudged []time.Time
	Spending []Spending
}

// A RepoStatus says how far a repository has been scanned.
type RepoStatus struct {
	Repo
	ScannedAt time.Time
	// Since is how far back its failures have been looked for.
	Since time.Time
	// LacksCopilotSetup means that copilot-setup-steps.yml is known to be absent.
	LacksCopilotSetup bool
}

// Spending is the cost of one call to a model.
type Spending struct {
	At     time.Time
	Tokens int
}

// A Record is one failed job, cut down to what a report counts.
type Record struct {
	RepoID  int64
	PR      int // 0 outside pull requests
	Branch  string
	Event   Event
	RunID   int64
	Attempt int
	JobID   int64 // negative for a stand-in
	HeadSHA string

	Workflow    string
	Job         string
	Runner      string
	RunnerGroup string
	StartedAt   time.Time
	FailedAt    time.Time

	Class      rules.Class
	FirstClass rules.Class // before hindsight
	Feedback   rules.Class
	Kind       rules.Kind
	// Tractability is the rules' tier for the failure were it the author's own,
	// before any profile. Use rules.Profile.Tier with Class or FirstClass.
	Tractability rules.Tractability
	CauseKey     string
	Summary      string
	Test         string // the leading failing test, if any
	Mend         string
	Unread       bool

	Outcome       Outcome
	Judgement     Judgement
	EndedAt       time.Time
	FixLines      int
	FixByAgent    bool
	Weakening     string // "file: how", for Weakened
	AgentAttempts int
	Origin        Origin
	Blockers      []Blocker
}
