package store

import (
	"io"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"whyred/triage/report"
)

// A year in 20 repositories: 200,000 runs of five jobs, and 100,000 failures in
// about 50,000 incidents.
const fillYear = `
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20)
INSERT INTO repos SELECT i, 'acme/repo-' || i, 'main', 'https://github.com/acme/repo-' || i, 0, 1, 1, unixepoch(), 0, 0, 0 FROM n;

WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 199999),
  timed(i, at) AS (SELECT i, unixepoch() - (200000 - i) * 157 FROM n)
INSERT INTO runs SELECT i + 1, i / 8 % 20 + 1, 1, 1, 'CI', '.github/workflows/ci.yml', 'pull_request', 'topic-' || (i / 8), hex(randomblob(20)), 1, 'acme', 0,
  'author', 'author', at, iif(i % 2, 'success', 'failure'), at, at, 'https://github.com/acme/shop/actions/runs/' || i, i / 8 + 1, 0, 1, '', 0 FROM timed;

INSERT INTO jobs SELECT runs.id * 5 + k.value, runs.id, 1, 'check-' || k.value, iif(k.value = 0, conclusion, 'success'), started_at, started_at + 120,
  url || '/job/' || (runs.id * 5 + k.value), 'null', 'GitHub Actions ' || runs.id, 'Default', 0, 0, 4, 'null' FROM runs, json_each('[0,1,2,3,4]') k;

INSERT INTO cases SELECT jobs.id, repo_id, completed_at, completed_at, 0, class, class, kind, iif(kind = 'test', 'needs-review', 'good-fit'), printf('%020x', run_id / 4 % 30000),
  'A tool reports a failure in src/module-' || (run_id / 4) || '/file.ts, with a message of the usual length.', iif(kind = 'test', 'suite > case ' || (run_id / 4 % 3000), ''), '', 0, '',
  'fixed', iif(run_id / 4 % 5, 'confirmed', 'refuted'), (run_id / 4 * 4 + 4 - 200000) * 157 + unixepoch(), run_id + 1, 0, 'person', 'not-its-pull-request human-commit', 4, 0, '', 'null'
FROM jobs JOIN (SELECT id, repo_id, '["code","code","code","flaky","infra","base-already-red"]' ->> (id / 4 % 6) AS class,
  '["lint","format","type","test","network","test"]' ->> (id / 4 % 6) AS kind FROM runs) r ON r.id = run_id WHERE conclusion = 'failure';
`

// BenchmarkReport times a report from the database to the page.
func BenchmarkReport(b *testing.B) {
	db := open(b, filepath.Join(b.TempDir(), "whyred.db"))
	if _, err := db.writer.Exec(fillYear); err != nil {
		b.Fatal(err)
	}
	for _, period := range []struct {
		name string
		days int
	}{{"week", 7}, {"year", 365}} {
		for _, format := range report.Formats {
			b.Run(period.name+"/"+string(format), func(b *testing.B) {
				options := report.Options{Since: time.Now().AddDate(0, 0, -period.days), Until: time.Now()}
				for b.Loop() {
					ledger, err := db.Ledger(b.Context(), "", options.LoadFrom())
					if err == nil {
						err = report.Write(io.Discard, report.Build(ledger, options), format)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.Sys)/(1<<20), "peak-MiB")
			})
		}
	}
}
