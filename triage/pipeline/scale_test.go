package pipeline_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"whyred/fixtures/hub"
	"whyred/fixtures/tool"
	"whyred/store"
)

const (
	fleetSize        = 200
	runsPerMonth     = 100 // in each repository
	failuresPerMonth = 10
	latency          = 50 * time.Millisecond
	passEvery        = 10 * time.Second
)

// BenchmarkFleet has a daemon, in a process of its own, take in an owner's
// history while fresh failures arrive, and then measures an idle pass. Run it
// with -benchtime 1x -timeout 1h.
func BenchmarkFleet(b *testing.B) {
	for _, months := range []int{1, 3} {
		b.Run(fmt.Sprint("months=", months), func(b *testing.B) {
			for b.Loop() {
				measureFleet(b, months)
			}
		})
	}
}

func measureFleet(b *testing.B, months int) {
	f := newFleet(b, months)
	f.SetLatency(latency)
	daemon := f.command(passEvery)
	var output bytes.Buffer
	daemon.Stdout, daemon.Stderr = &output, os.Stderr
	stop, err := daemon.StdinPipe()
	if err == nil {
		err = daemon.Start()
	}
	if err != nil {
		b.Fatal(err)
	}

	start, past := time.Now(), months*fleetSize*failuresPerMonth
	var duringBackfill, afterwards []time.Duration
	for len(duringBackfill) == 0 || f.verdicts() < past+f.fresh {
		duringBackfill = append(duringBackfill, f.commentDelays()...)
	}
	b.ReportMetric(time.Since(start).Seconds(), "s/backfill")
	for spent := -1; spent != f.spent(); time.Sleep(2 * passEvery) {
		spent = f.spent()
	}
	b.ReportMetric(float64(f.spent())/float64(past+f.fresh), "quota/failed-run")
	afterwards = f.commentDelays()
	b.ReportMetric(slices.Max(duringBackfill).Seconds(), "worst-s/comment-in-backfill")
	b.ReportMetric(slices.Max(afterwards).Seconds(), "worst-s/comment")

	if err := errors.Join(stop.Close(), daemon.Wait()); err != nil {
		b.Fatalf("the daemon failed: %v", err)
	}
	if peak, err := strconv.ParseFloat(strings.TrimSpace(output.String()), 64); err == nil {
		b.ReportMetric(peak/1024, "peak-MiB")
	}
	f.measureIdlePass(b)
}

func (f *fleet) measureIdlePass(b *testing.B) {
	f.scan() // sees the last comments
	f.ForgetRequests()
	idle, start := f.command(0), time.Now()
	if output, err := idle.CombinedOutput(); err != nil {
		b.Fatalf("the idle scan failed: %s", output)
	}
	b.ReportMetric(time.Since(start).Seconds(), "s/idle-pass")
	b.ReportMetric((idle.ProcessState.UserTime() + idle.ProcessState.SystemTime()).Seconds(), "cpu-s/idle-pass")
	b.ReportMetric(float64(f.spent()), "quota/idle-pass")
	b.ReportMetric(float64(len(f.Requests()))/fleetSize, "requests/idle-repo")
}

type fleet struct {
	*world
	repos []*hub.Repo
	fresh int // failures since the history was told
}

func newFleet(b *testing.B, months int) *fleet {
	const month = 30 * day
	span := time.Duration(months) * month
	start := time.Now().Add(-span)
	server, err := hub.Start(hub.Config{Start: start})
	if err != nil {
		b.Fatal(err)
	}
	server.SetQuota(10_000_000, time.Hour)
	f := &fleet{world: worldOn(b, server)}
	f.Options.Repos, f.Options.Lookback = []string{"acme/*"}, span+day
	f.patience = 10 * time.Minute // a first pass over the fleet is long on a busy machine
	for n := range fleetSize {
		repo := server.NewRepo(fmt.Sprint("acme/service-", n), nil)
		repo.Describe(strings.Repeat("padding ", 600)) // a run is then 11 kB, as on GitHub
		f.repos = append(f.repos, repo)
	}
	episodes := slices.Repeat(monthOfEpisodes(), months)
	for i, episode := range episodes {
		for n, repo := range f.repos {
			server.AdvanceTo(start.Add((span - time.Hour) / time.Duration(len(episodes)*fleetSize) * time.Duration(i*fleetSize+n)))
			for runs := episode(repo, variant(i)); runs < runsPerMonth*months/len(episodes); runs++ {
				repo.Push(nil).Run(hub.Pass(unit), hub.Pass(lint))
			}
		}
	}
	server.GoLive()
	return f
}

// chatter makes a log 100 kB long.
var chatter = hub.Step{Command: "make deps",
	Output: strings.Repeat("Unpacking one of the many dependencies, which went well enough.\n", 1100)}

// monthOfEpisodes holds failuresPerMonth failed runs. Each episode returns how
// many runs it made.
func monthOfEpisodes() []func(*hub.Repo, tool.Problem) int {
	green := []hub.Plan{hub.Pass(unit), hub.Pass(lint)}
	red := func(step hub.Step) []hub.Plan { return []hub.Plan{hub.Fail(unit, chatter, step), hub.Pass(lint)} }
	fixed := func(repo *hub.Repo, test tool.Problem) int {
		pr := repo.Open(hub.Proposal{})
		pr.Run(red(tool.Pytest(test))...)
		pr.Push(nil).Run(green...)
		pr.Merge()
		return 2
	}
	rerun := func(repo *hub.Repo, step hub.Step) int {
		pr := repo.Open(hub.Proposal{})
		pr.Run(red(step)...).Rerun(hub.Pass(unit))
		pr.Merge()
		return 1
	}
	flaky := func(repo *hub.Repo, _ tool.Problem) int { return rerun(repo, tool.Pytest(shipping)) }
	outage := func(repo *hub.Repo, _ tool.Problem) int { return rerun(repo, tool.RegistryDown()) }
	redBase := func(repo *hub.Repo, test tool.Problem) int {
		repo.Push(nil).Run(red(tool.Pytest(test))...)
		pr := repo.Open(hub.Proposal{})
		pr.Run(red(tool.Pytest(test))...)
		repo.Push(nil).Run(green...)
		pr.MergeBase().Run(green...)
		pr.Merge()
		return 4
	}
	leftRed := func(repo *hub.Repo, test tool.Problem) int {
		repo.Open(hub.Proposal{}).Run(red(tool.Pytest(test))...)
		return 1
	}
	calm := func(*hub.Repo, tool.Problem) int { return 0 }
	return []func(*hub.Repo, tool.Problem) int{calm, fixed, flaky, redBase, fixed, leftRed, outage, fixed, flaky, fixed}
}

func (f *fleet) verdicts() (n int) {
	f.read(func(db *store.DB) error {
		ledger, err := db.Ledger(f.Context(), "", time.Time{})
		n = len(ledger.Records)
		return err
	})
	return n
}

// commentDelays breaks a pull request in a few repositories, and measures from
// the start of the poll that sees each failure to the end of its comment's POST.
func (f *fleet) commentDelays() (delays []time.Duration) {
	const few = 3
	pulls, earlier := map[string]*hub.Pull{}, len(f.Requests())
	for range few {
		f.fresh++
		repo := f.repos[f.fresh*67%fleetSize]
		pr := repo.Open(hub.Proposal{})
		pr.Run(hub.Fail(unit, chatter, tool.Pytest(refund)), hub.Pass(lint))
		pulls["/repos/"+repo.Name()] = pr
	}
	for _, pr := range pulls {
		f.await("a fresh comment", func() bool { return f.commented(pr) })
	}
	requests := f.Requests()[max(0, earlier-100):] // a poll under way may have seen it
	for repo, pr := range pulls {
		var polled time.Time
		for _, r := range requests {
			if strings.HasPrefix(r.URI, repo+"/actions/runs?") && strings.Contains(r.URI+"&", "&page=1&") && r.Status == http.StatusOK {
				polled = r.At
			}
			if r.Method == http.MethodPost && r.URI == fmt.Sprintf("%s/issues/%d/comments", repo, pr.Number) {
				delays = append(delays, r.At.Add(latency).Sub(polled))
			}
		}
	}
	return delays
}
