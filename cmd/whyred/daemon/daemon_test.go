package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"

	"whyred/rules/redact"
)

func TestTicksMergeWhileTheReceiverIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ticks := Ticks(t.Context(), cron.Every(time.Minute))
		time.Sleep(time.Hour + time.Second)
		if len(ticks) != 1 {
			t.Errorf("%d ticks wait after an hour, want 1", len(ticks))
		}
	})
}

// A trial runs reporters over one folder, in fake time that starts on a
// Saturday at midnight.
type trial struct {
	dir           string
	ready, broken atomic.Bool
	written       atomic.Int64
}

func (tr *trial) runFor(t *testing.T, d time.Duration, wantWritten int64) {
	t.Helper()
	mondays, err := cron.ParseStandard("CRON_TZ=UTC 0 9 * * 1")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	Reporter{
		Dir: tr.dir, Schedule: mondays, Ready: tr.ready.Load, Log: slog.New(slog.DiscardHandler),
		Render: func(context.Context, time.Time) ([]File, error) {
			if tr.broken.Swap(false) {
				return nil, errors.New("disk full")
			}
			tr.written.Add(1)
			return []File{{".md", []byte("report")}}, nil
		},
	}.Run(ctx)
	if got := tr.written.Swap(0); got != wantWritten {
		t.Fatalf("wrote %d reports by %s, want %d", got, time.Now().UTC(), wantWritten)
	}
}

func TestReporter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		tr := &trial{dir: filepath.Join(t.TempDir(), "reports")}
		tr.runFor(t, time.Minute, 0) // the first scan is still filling the database
		tr.ready.Store(true)
		tr.runFor(t, time.Minute, 1) // the first report
		tr.runFor(t, day, 0)         // a restart repeats nothing
		tr.runFor(t, 9*day, 2)       // two Mondays
		time.Sleep(21 * day)
		if err := os.WriteFile(filepath.Join(tr.dir, "whyred-2000-01-31.md123456"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		tr.broken.Store(true)
		tr.runFor(t, time.Hour, 1) // three were missed; one is written, at the second try

		reports, _ := filepath.Glob(filepath.Join(tr.dir, "whyred-*.md"))
		if len(reports) != 4 {
			t.Fatalf("the folder holds %v, want 4 reports", reports)
		}
		if content, err := os.ReadFile(reports[3]); string(content) != "report" {
			t.Errorf("the last report is %q, %v", content, err)
		}
	})
}

func TestMonitor(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		started, polled time.Time
		path, want      string
		status          int
	}{
		"starting":     {now, time.Time{}, "/healthz", "ok", 200},
		"polling":      {now.Add(-time.Hour), now, "/healthz", "ok", 200},
		"never polled": {now.Add(-time.Hour), time.Time{}, "/healthz", "no successful poll", 503},
		"stuck":        {now.Add(-2 * time.Hour), now.Add(-time.Hour), "/healthz", "no successful poll", 503},
		"counter":      {now, now, "/metrics", "# TYPE whyred_passes_total counter\nwhyred_passes_total 3\n", 200},
		"gauge":        {now, now, "/metrics", "# TYPE whyred_queued gauge\nwhyred_queued 7\n", 200},
	} {
		t.Run(name, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			m := Monitor{
				Started: c.started, Schedule: cron.Every(time.Minute), LastPoll: func() time.Time { return c.polled },
				Metrics: func() []Metric { return []Metric{{"passes_total", "Passes.", 3}, {"queued", "Work.", 7}} },
			}
			ctx, stop := context.WithCancel(t.Context())
			served := make(chan error)
			go func() { served <- m.Serve(ctx, listener) }()
			resp, err := http.Get("http://" + listener.Addr().String() + c.path)
			if err != nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
			if body, _ := io.ReadAll(resp.Body); resp.StatusCode != c.status || !strings.Contains(string(body), c.want) {
				t.Errorf("got %d %q, want %d %q", resp.StatusCode, body, c.status, c.want)
			}
			stop()
			if err := <-served; err != nil {
				t.Errorf("a clean stop gave %v", err)
			}
		})
	}
}

func TestLoggerKeepsCredentialsAndEscapesOut(t *testing.T) {
	var out strings.Builder
	log := NewLogger(&out, "json", slog.LevelInfo, redact.New("not-a-real-credential"))
	log.Debug("hidden")
	log.Warn("failed", "error", errors.New("sent not-a-real-credential"), "job", "lint\x1b[2J")
	var line struct{ Level, Error, Job string }
	if err := json.Unmarshal([]byte(out.String()), &line); err != nil {
		t.Fatal(err)
	}
	if line.Level != "WARN" || line.Error != "sent [redacted]" || line.Job != "lint" {
		t.Errorf("logged %s", &out)
	}
}
