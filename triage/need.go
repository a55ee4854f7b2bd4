package triage

import "slices"

// A Need is a fact that a pure decision asked for and the store lacks.
type Need struct {
	Kind  NeedKind
	ID    int64  // of the run, job or pull request
	SHA   string // of the commit
	Range Range
}

// A NeedKind says what to fetch.
type NeedKind int

// The kinds of need, with the field that each fills in.
const (
	NeedJobs         NeedKind = iota // ID: a run's
	NeedReading                      // ID: a job's
	NeedPull                         // ID: its number
	NeedPullOfRun                    // ID: a run's
	NeedAncestors                    // SHA
	NeedRunsOfCommit                 // SHA
	NeedChange                       // Range
	NeedUnopenedRun                  // ID: a run's, whose jobs were not listed because it was superseded
)

// A Range names a Change.
type Range struct {
	From, To string
	// OwnOf, if not 0, leaves out what that pull request took in from its base.
	OwnOf int
}

// Needs collects needs, each once.
type Needs []Need

// Add notes a need.
func (n *Needs) Add(need Need) {
	if !slices.Contains(*n, need) {
		*n = append(*n, need)
	}
}
