package store

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// fillPresent adds to fillYear what the questions read. A fifth of the runs move to
// main, which has been red for three days in four repositories; the last two days'
// pull requests are open and red; a quarter of the tests' failures are flakes; and
// each verdict quotes a dozen lines, most of whose words are in every other.
const fillPresent = `
UPDATE runs SET event = 'push', branch = 'main', pr = 0 WHERE (id - 1) / 160 % 5 = 0 OR id % 8 = 0;
UPDATE runs SET conclusion = 'failure' WHERE branch = 'main' AND repo_id <= 4 AND created_at > unixepoch() - 3 * 86400;
UPDATE jobs SET conclusion = 'failure' WHERE name = 'check-0'
  AND run_id IN (SELECT id FROM runs WHERE branch = 'main' AND conclusion = 'failure');
INSERT INTO pulls (repo_id, number, author, branch, head_repo_id, head_sha, base_branch, base_sha, merged, created_at, updated_at,
  closed_at, moved_at, url)
SELECT repo_id, pr, 'author', branch, 1, head_sha, 'main', '', 0, max(created_at), created_at,
  iif(created_at > unixepoch() - 2 * 86400, 0, created_at), 0, '' FROM runs WHERE pr != 0 AND conclusion = 'failure' GROUP BY pr;
UPDATE cases SET outcome = 'open', ended_at = 0 WHERE job_id / 5 IN (SELECT id FROM runs
  WHERE created_at > unixepoch() - 3 * 86400 AND (branch = 'main' AND repo_id <= 4 OR pr != 0 AND created_at > unixepoch() - 2 * 86400));
UPDATE cases SET class = 'flaky', outcome = 'rerun-passed', test = 'suite > flake ' || (job_id / 20 % 37)
  WHERE test != '' AND ended_at != 0 AND job_id / 120 % 4 = 0;
INSERT INTO code_owners (repo_id, path, etag, run_id, sought_at, body)
SELECT id, 'CODEOWNERS', '', 0, 1, (SELECT group_concat('/src/module-' || id || '*/ @acme/team-' || id, char(10)) FROM repos) FROM repos;

INSERT INTO verdicts (id, job_id, at, stored_evidence, body)
SELECT job_id, job_id, failed_at,
  (SELECT json_group_array(json_object('line', value, 'text',
    printf('error: cannot find the name item%d at src/module-%d/file.ts:%d in the test run',
      (job_id * 31 + value) % 5000, job_id / 20, value)))
    FROM json_each('[1,2,3,4,5,6,7,8,9,10,11,12]')),
  json_object('class', class, 'kind', kind, 'summary', summary, 'cause_key', cause_key,
    'failures', json_array(json_object('test', test, 'file', 'src/module-' || (job_id / 20) || '/file.ts', 'message', 'expected true')))
FROM cases;
UPDATE cases SET verdict_id = job_id;
`

var keep = flag.String("keep", "", "a new `folder` in which BenchmarkQuestions leaves its databases")

// BenchmarkQuestions times status, flaky, search and explain FILE as whole processes.
func BenchmarkQuestions(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "whyred.exe")
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/whyred").CombinedOutput(); err != nil {
		b.Fatal(string(out), err)
	}
	b.Run("explain-file", func(b *testing.B) {
		log := filepath.Join(b.TempDir(), "job.log")
		text := strings.Repeat("2026-03-02T09:00:00.0000000Z ok  \texample.org/shop/cart\t0.012s\n", 1600) + "--- FAIL: TestRate (0.00s)\n"
		if err := os.WriteFile(log, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
		timeProcess(b, binary, []string{"explain", log, "--config", filled(b, "empty", "")}, "TestRate")
	})
	const line = "error: cannot find the name item1000 at src/module-4711/file.ts:3 in the test run"
	const log = line + "\nerror: the test cannot run\nfind the file in src\nexpected true in the suite"
	for _, history := range []struct{ name, fill string }{
		{"tenth", strings.NewReplacer("200000", "20000", "199999", "19999").Replace(fillYear)}, {"year", fillYear},
	} {
		b.Run(history.name, func(b *testing.B) {
			config := filled(b, history.name, history.fill+fillPresent)
			for _, q := range []struct {
				name, want string
				args       []string
			}{
				{"status", "main is red", []string{"status"}},
				{"flaky", "@acme/team", []string{"flaky"}},
				{"flaky-json", "@acme/team", []string{"flaky", "--json"}},
				{"search-name", "module-4711/", []string{"search", "module-4711"}},
				{"search-start", "module-", []string{"search", "ite"}},
				{"search-start-of-two", "module-", []string{"search", "name ite"}},
				{"search-start-absent", "No failure", []string{"search", "error ite"}},
				{"search-line", "module-4711/", []string{"search", line}},
				{"search-line-json", "module-4711/", []string{"search", line, "--json"}},
				{"search-common", "repo-7", []string{"search", "the error in the name", "--repo", "acme/repo-7"}},
				{"search-log", "module-4711/", []string{"search", log}},
			} {
				b.Run(q.name, func(b *testing.B) { timeProcess(b, binary, append(q.args, "--config", config), q.want) })
			}
		})
	}
}

// filled returns the configuration of a new database.
func filled(b *testing.B, name, fill string) string {
	dir := filepath.Join(cmp.Or(*keep, b.TempDir()), name)
	db, config := open(b, filepath.Join(dir, "whyred.db")), filepath.Join(dir, "config.toml")
	_, err := db.writer.Exec(fill)
	if err = errors.Join(err, db.Close(), os.WriteFile(config, []byte(`database = "whyred.db"`), 0o600)); err != nil {
		b.Fatal(err)
	}
	return config
}

func timeProcess(b *testing.B, binary string, args []string, want string) {
	var cpu time.Duration
	for b.Loop() {
		process := exec.Command(binary, args...)
		if out, err := process.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			b.Fatalf("%v, or %q is not in:\n%.1000s", err, want, out)
		}
		cpu += process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "CPU-ms/op")
}
