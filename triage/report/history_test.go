package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"whyred/rules"
	"whyred/triage"
)

var theWeek = Options{Since: at(0), Until: at(168)}

// at is a time, in hours from the start of theWeek.
func at(hours float64) time.Time {
	return time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC).Add(time.Duration(hours * float64(time.Hour)))
}

// A history builds a ledger. Every job runs for ten minutes, on a commit and in
// a run of its own, and is numbered from 1.
type history struct{ records []*triage.Record }

type story struct{ *triage.Record }

// fail adds a failure on a pull request or, for 0, on main.
func (h *history) fail(hour float64, pr int, class rules.Class, kind rules.Kind, cause string) story {
	id := int64(len(h.records) + 1)
	r := &triage.Record{
		RepoID: 1, PR: pr, Branch: fmt.Sprint("topic-", pr), Event: triage.PullRequest, RunID: 100 + id, Attempt: 1, JobID: id, HeadSHA: fmt.Sprint("sha", id),
		Workflow: "CI", Job: "check", StartedAt: at(hour).Add(-10 * time.Minute), FailedAt: at(hour),
		Class: class, FirstClass: class, Kind: kind, Tractability: rules.DefaultTractability(rules.Code, kind), CauseKey: cause, Summary: cause + " failed.",
		Outcome: triage.StillOpen, Judgement: triage.Pending, Origin: triage.FromPerson,
	}
	if pr == 0 {
		r.Branch, r.Event, r.Origin = "main", triage.Push, triage.FromBranch
	}
	h.records = append(h.records, r)
	return story{r}
}

func (s story) ends(hour float64, o triage.Outcome, j triage.Judgement) story {
	s.EndedAt, s.Outcome, s.Judgement = at(hour), o, j
	return s
}

func (s story) fixed(hour float64) story { return s.ends(hour, triage.Fixed, triage.Confirmed) }
func (s story) rerun(hour float64) story { return s.ends(hour, triage.RerunPassed, triage.Refuted) }

func (h *history) ledger() triage.Ledger {
	l := triage.Ledger{Repos: []triage.RepoStatus{{
		Repo: triage.Repo{ID: 1, Name: "acme/shop", DefaultBranch: "main", URL: "https://example.org/acme/shop"}, ScannedAt: at(167.5), Since: at(-1000),
	}}}
	l.Records = make([]triage.Record, 0, len(h.records))
	for _, r := range h.records {
		l.Records = append(l.Records, *r)
	}
	slices.SortStableFunc(l.Records, func(a, b triage.Record) int { return a.FailedAt.Compare(b.FailedAt) })
	return l
}

// workedHistory is the history behind testdata/worked.json, whose figures were
// worked out from this list and not by running the code.
func workedHistory() triage.Ledger {
	var h history
	// Jobs 1-4, one incident: two shards, the first one's push twin, and a second commit.
	first := h.fail(1, 1, rules.Code, rules.Lint, "unused").fixed(4)
	first.Blockers = []triage.Blocker{triage.NotItsPullRequest, triage.HumanCommit}
	h.fail(1, 1, rules.Code, rules.Lint, "unused").fixed(4).Job = "check (22)"
	twin := h.fail(1, 1, rules.Code, rules.Lint, "unused").fixed(4)
	twin.Event, twin.HeadSHA = triage.Push, first.HeadSHA
	h.fail(2, 1, rules.Code, rules.Lint, "unused").fixed(4)
	// 5: overlaps the first on its pull request.
	h.fail(3, 1, rules.Infra, rules.Disk, "disk").rerun(5).RunnerGroup = "large"
	// 6, 7: one flaky test, twice on one pull request. It was first called code.
	flake := h.fail(25, 2, rules.Flaky, rules.Test, "pays").rerun(26)
	flake.FirstClass, flake.Test = rules.Code, "pays"
	ejected := h.fail(30, 2, rules.Flaky, rules.Test, "pays").rerun(32)
	ejected.Event, ejected.Test = triage.MergeGroup, "pays"
	// 8, 9: main breaks, and a pull request inherits it.
	h.fail(48, 0, rules.Code, rules.Test, "tax").fixed(54)
	h.fail(50, 3, rules.BaseAlreadyRed, rules.Test, "tax").ends(56, triage.BaseUpdated, triage.Inconclusive)
	// 10-14
	agent := h.fail(72, 4, rules.Code, rules.Type, "string").ends(73, triage.Weakened, triage.Refuted)
	agent.Origin, agent.FixByAgent, agent.AgentAttempts, agent.Weakening = triage.FromAgent, true, 2, "a.ts: adds a suppression"
	fork := h.fail(100, 5, rules.Code, rules.Lint, "shadow").ends(110, triage.Abandoned, triage.Inconclusive)
	fork.Origin, fork.Blockers = triage.FromFork, []triage.Blocker{triage.ForkPull, triage.NotItsPullRequest}
	bot := h.fail(160, 6, rules.Secret, rules.Missing, "token")
	bot.Origin, bot.Feedback = triage.FromDependencyBot, rules.Code
	h.fail(166, 7, rules.Code, rules.Format, "spaces").Blockers = []triage.Blocker{triage.UnsupportedRunner, triage.NotItsPullRequest}
	nightly := h.fail(120, 0, rules.Unknown, rules.Silent, "nightly")
	nightly.Workflow, nightly.Event, nightly.Unread = "Nightly", triage.Schedule, true
	// 15, 16: the week before. 17: within four weeks. 18: too old to count.
	h.fail(-20, 8, rules.Flaky, rules.Test, "pays").rerun(-19).Test = "pays"
	h.fail(-100, 9, rules.Code, rules.Lint, "a").fixed(-99)
	h.fail(-400, 10, rules.Code, rules.Lint, "b").ends(-398, triage.Fixed, triage.Refuted)
	h.fail(-700, 11, rules.Code, rules.Lint, "c").fixed(-699)

	l := h.ledger()
	l.Repos[0].LacksCopilotSetup = true
	l.Unjudged = []time.Time{at(-1), at(167)}
	l.Spending = []triage.Spending{{At: at(-5), Tokens: 70}, {At: at(1), Tokens: 900}, {At: at(72), Tokens: 600}}
	return l
}

// addSettled adds fixed or rerun failures of one kind, an hour each, on pull requests of their own.
func (h *history) addSettled(kind rules.Kind, confirmed, refuted int) {
	for i := range confirmed + refuted {
		hour := float64(160 - 10*i)
		s := h.fail(hour, 1000+len(h.records), rules.Code, kind, fmt.Sprint(kind, i)).fixed(hour + 1)
		s.Mend = fmt.Sprintf("prettier --write src/%d.js", i)
		if i >= confirmed {
			s.rerun(hour + 1)
		}
	}
}

func render(t testing.TB, l triage.Ledger, f Format) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, Build(l, theWeek), f); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantAll(t *testing.T, text string, wants ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, want := range wants {
		if !strings.Contains(flat, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
