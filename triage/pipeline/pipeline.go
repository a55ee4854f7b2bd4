// Package pipeline moves a failure through the stages. Its files follow that
// path: discover, poll, watch, early, jobs, decide (with fetch and read), publish
// (with commands) and explain. loop.go runs them from the store's work table,
// priority.go says in which order, and retry.go what happens when one fails.
//
// A handler makes its requests, then stores the result and queues what follows
// in one transaction. Its row is deleted afterwards, and running it twice does
// no harm, so a killed process loses nothing.
package pipeline

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"whyred/rules"
	"whyred/rules/reader"
	"whyred/rules/redact"
	"whyred/store"
	"whyred/triage"
	"whyred/triage/explain"
	"whyred/triage/github"
	"whyred/triage/outcome"
)

// The defaults for the fields of Options that are left zero.
const (
	DefaultLookback    = 7 * 24 * time.Hour
	DefaultRetention   = 90 * 24 * time.Hour
	DefaultFlakyWindow = 30 * 24 * time.Hour
	DefaultDailyTokens = 200_000
)

// DefaultAgents are the coding agents known unless Options names others.
var DefaultAgents []string = outcome.DefaultAgents

// Options are a team's choices. In names, * matches anything and case is ignored.
type Options struct {
	Repos       []string // owner/name or owner/*
	Lookback    time.Duration
	Retention   time.Duration
	FlakyWindow time.Duration
	Ignore      []string // checks, by any of triage.NamesOf
	Agents      []string
	Profile     rules.Profile

	Post             bool
	PostRepos        []string // empty means all
	OnlyWhenNotYours bool
	// DryRun writes nothing to GitHub, and keeps the comments that it would have written for Previews.
	DryRun      bool
	DailyTokens int
	// ExplainOnly keeps the model's reading from replacing a guess.
	ExplainOnly bool
	// Reserve is a share of the hourly quota that a pass leaves to other users of its token.
	Reserve float64

	Redactor *redact.Redactor
	Log      *slog.Logger
	Progress func(done, left int)
	Now      func() time.Time
}

// A Pipeline runs one Scan, Serve, Investigate or Respond at a time.
type Pipeline struct {
	db     *store.DB
	gh     *github.Client
	engine *reader.Engine
	model  *explain.Client // may be nil
	opts   Options

	ignored, postsIn func(string) bool
	flights          singleflight.Group
	queued           chan struct{} // tells the loop of new work
	passStart        time.Time
	prunedAt         time.Time
	noLoop           bool         // under Respond and Investigate, where queued work is never run, so nothing may wait for it
	spentOn          atomic.Int64 // the last day on which the budget ran out
	warnedOfQuota    atomic.Int64 // when early looks were last said to be skipped
	serving          atomic.Bool  // as a daemon
	modelDown        atomic.Bool  // until the next pass

	mu       sync.Mutex
	repos    map[string][]triage.Repo // by the pattern that named them
	previews map[Preview]string
	stats    Stats
}

// New returns a pipeline. Without a model, nothing is sent anywhere but GitHub.
func New(db *store.DB, gh *github.Client, engine *reader.Engine, model *explain.Client, o Options) *Pipeline {
	o.Lookback = cmp.Or(o.Lookback, DefaultLookback)
	o.Retention = cmp.Or(o.Retention, DefaultRetention)
	o.FlakyWindow = cmp.Or(o.FlakyWindow, DefaultFlakyWindow)
	o.DailyTokens = cmp.Or(o.DailyTokens, DefaultDailyTokens)
	o.Redactor = cmp.Or(o.Redactor, redact.New())
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Agents == nil {
		o.Agents = DefaultAgents
	}
	if len(o.PostRepos) == 0 {
		o.PostRepos = []string{"*"}
	}
	if o.Now != nil {
		db.Now = o.Now
	}
	return &Pipeline{
		db: db, gh: gh, engine: engine, model: model, opts: o,
		ignored: matchAny(o.Ignore), postsIn: matchAny(o.PostRepos),
		queued: make(chan struct{}, 1), repos: map[string][]triage.Repo{}, previews: map[Preview]string{},
	}
}

// matchAny cannot use path.Match: job names hold slashes and brackets.
func matchAny(patterns []string) func(string) bool {
	alternatives := make([]string, len(patterns))
	for i, pattern := range patterns {
		alternatives[i] = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	}
	matcher := regexp.MustCompile("(?is)^(?:" + strings.Join(alternatives, "|") + ")$")
	return func(name string) bool { return name != "" && matcher.MatchString(name) }
}

func (p *Pipeline) ignores(run triage.Run, job triage.Job) bool {
	return slices.ContainsFunc(triage.NamesOf(run, job), p.ignored)
}

// A worker is the pipeline as one task sees it.
type worker struct {
	*Pipeline
	repo triage.Repo
	task store.Task
	// witnessFor holds the causes under investigation, while other runs are read for their sake.
	witnessFor []string
}

// update saves facts, and in the same transaction queues the work that follows from them.
func (w worker) update(ctx context.Context, do func(*store.Tx)) error {
	return w.db.Update(ctx, w.repo, func(tx *store.Tx) {
		do(tx)
		w.router(tx).route()
	})
}

func (w worker) router(tx *store.Tx) router { return router{tx, w.db.Now(), w.task.Lane} }

func (w worker) view(ctx context.Context, do func(*store.Tx)) error {
	return w.db.View(ctx, w.repo, do)
}

// Stats counts what a pipeline has done.
type Stats struct {
	Passes, Verdicts, Comments, ModelCalls, ModelTokens, Errors int64
	Backlog
	// EarlyLooksSkipped counts the looks at unfinished runs that the quota did not allow.
	EarlyLooksSkipped int64
	LastEarlyLook     time.Time
	// LastPoll is when a repository was last polled without error.
	LastPoll time.Time
	// CaughtUp means that a poll has succeeded and no work is due.
	CaughtUp bool
}

// Stats returns the counts so far.
func (p *Pipeline) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}

func (p *Pipeline) count(change func(*Stats)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.stats)
}

// A Preview is a comment that a dry run would have written.
type Preview struct {
	Repo string
	PR   int
	Body string
}

// Previews returns the last text that a dry run had for each pull request.
func (p *Pipeline) Previews() []Preview {
	p.mu.Lock()
	defer p.mu.Unlock()
	previews := slices.SortedFunc(maps.Keys(p.previews), func(a, b Preview) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.PR, b.PR))
	})
	for i, key := range previews {
		previews[i].Body = p.previews[key]
	}
	return previews
}
