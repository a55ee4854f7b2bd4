package reader_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"whyred/rules"
	"whyred/rules/reader"
)

// stamped gives each line a timestamp, after any columns.
func stamped(columns, log string) string {
	var out strings.Builder
	for line := range strings.Lines(log) {
		out.WriteString(columns + "2026-01-02T03:04:05.0000006Z " + line)
	}
	return out.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	return must(func() (string, error) {
		_, err := io.WriteString(w, text)
		err = errors.Join(err, w.Close())
		return packed.String(), err
	}())
}

// zipped takes names and contents in turn.
func zipped(entries ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := 0; i < len(entries); i += 2 {
		must(io.WriteString(must(w.Create(entries[i])), entries[i+1]))
	}
	must(0, w.Close())
	return packed.String()
}

func TestEveryWayOfSavingGivesOneFinding(t *testing.T) {
	log := step("make", "ok") + failedStep("npx eslint .", "\x1b[4m"+lintError+"\x1b[0m") + cleanup
	raw, want := stamped("", log), must(engine(t).ReadSaved(strings.NewReader(log)))[0].Finding
	for name, saved := range map[string]string{
		"raw":         "\ufeff" + raw,
		"block marks": stamped("\ufeff", log),
		"CRLF":        strings.ReplaceAll(raw, "\n", "\r\n"),
		"UTF-16":      must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(raw)),
		"UTF-16 BE":   must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(raw)),
		"gzip":        gzipped(raw),
		"zip":         zipped("0_lint.txt", raw, "lint/1_Set up job.txt", "ready\n"),
		"gh":          stamped("lint\tUNKNOWN STEP\t", strings.ReplaceAll(log, "\x1b", "^[")),
	} {
		jobs, err := engine(t).ReadSaved(strings.NewReader(saved))
		if err != nil || len(jobs) != 1 || !reflect.DeepEqual(jobs[0].Finding, want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", name, jobs, err, want)
		}
	}
}

func TestAFindingForEachFailedJob(t *testing.T) {
	types, passed, fetch := failedStep("npx tsc", typeError), step("make", "ok")+cleanup, failedStep("./fetch", dnsError)
	for name, saved := range map[string]string{
		"gh":  stamped("types\tCheck\t", types) + stamped("unit\tTest\t", passed) + stamped("rates\tFetch\t", fetch),
		"zip": zipped("2_rates.txt", fetch, "0_types.txt", types, "1_unit.txt", passed, "types/system.txt", "queued"),
		"zip of steps": zipped("types/10_Post.txt", cleanup, "types/2_Check.txt", types, "unit/2_Test.txt", passed, "rates/3_Fetch.txt",
			fetch),
	} {
		jobs, err := engine(t).ReadSaved(strings.NewReader(saved))
		if err != nil || len(jobs) != 2 || jobs[0].Job != "types" || jobs[0].Kind != rules.Type || jobs[1].Job != "rates" ||
			jobs[1].Kind != rules.Network {
			t.Errorf("%s: got %+v, %v", name, jobs, err)
		}
	}
}

func TestConcurrentReadsAgree(t *testing.T) {
	shared := must(reader.New(reader.Options{}))
	var readers sync.WaitGroup
	for _, path := range fixtureLogs(t) {
		log := string(readFile(t, path))
		want := read(t, log)
		checkFinding(t, want)
		readers.Go(func() {
			if got, err := shared.Read(strings.NewReader(log)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v", path, got, err)
			}
		})
	}
	readers.Wait()
}

func TestOnlyFailedJobsCountAgainstAZipsLimit(t *testing.T) {
	const limit = 512
	passed, failed := []string{"passed", step("make", "ok") + cleanup}, []string{"failed", failedStep("npx tsc", typeError)}
	saved := zipped(slices.Concat(slices.Repeat(passed, limit+1), slices.Repeat(failed, limit+1))...)
	if jobs, err := engine(t).ReadSaved(strings.NewReader(saved)); err != nil || len(jobs) != limit || jobs[0].Job != "failed" {
		t.Errorf("got %d jobs, %v", len(jobs), err)
	}
}

// overlapping returns a zip each of whose entries claims most of it.
func overlapping() string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for range 3 {
		must(w.CreateRaw(&zip.FileHeader{Name: "a", CompressedSize64: 200}))
	}
	must(0, w.Close())
	return packed.String()
}

func TestBrokenArchives(t *testing.T) {
	for want, saved := range map[string]string{
		"gzip file": gzipped(typeError)[:20], "zip file": zipped("0_a.txt", typeError)[:40], "no logs": zipped(),
		"over 20000 files": zipped(slices.Repeat([]string{"a/", ""}, 20_001)...), "overlap": overlapping(),
	} {
		if _, err := engine(t).ReadSaved(strings.NewReader(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFileOverTheLimitIsRefusedUnread(t *testing.T) {
	file := must(os.Create(filepath.Join(t.TempDir(), "huge.log")))
	defer func() { must(0, file.Close()) }()
	must(0, file.Truncate(rules.MaxLogBytes+1))
	if _, err := engine(t).ReadSaved(file); !errors.Is(err, rules.ErrTooLarge) || must(file.Seek(0, io.SeekCurrent)) != 0 {
		t.Errorf("got %v", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	copy(p, "text without an end or a line feed, to begin with, and then whatever the buffer holds")
	return len(p), nil
}

func TestEndlessStreamIsRefused(t *testing.T) {
	if _, err := engine(t).Read(endless{}); !errors.Is(err, rules.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzReadSaved(f *testing.F) {
	for _, log := range fixtureLogs(f) {
		f.Add(readFile(f, log))
	}
	f.Add([]byte(gzipped(typeError)))
	f.Add([]byte(stamped("job\tstep\t", failedStep("make", "^[[31m"+lintError))))
	f.Fuzz(func(t *testing.T, log []byte) {
		jobs, err := engine(t).ReadSaved(bytes.NewReader(log))
		if (err == nil) == (len(jobs) == 0) {
			t.Fatalf("got %d findings and %v", len(jobs), err)
		}
		for _, job := range jobs {
			checkFinding(t, job.Finding)
		}
	})
}

func TestASavedLogsTimesTellATimeoutFromACancellation(t *testing.T) {
	const start = "\ufeff2026-01-02T03:00:00.2Z Current runner version: '2.330.0'\n"
	for name, c := range map[string]struct{ start, output, end, want string }{
		"just past a round limit":    {start, "waiting", "03:30:12", "infra/timeout guess"},
		"at any other time":          {start, "waiting", "03:17:40", "unknown/cancelled sure"},
		"at once":                    {start, "waiting", "03:00:20", "unknown/cancelled sure"},
		"only the failed step":       {"", "waiting", "03:30:12", "unknown/cancelled sure"},
		"after a failure of its own": {start, typeError, "03:30:12", "code/type sure"},
	} {
		log := c.start + strings.ReplaceAll(stamped("", step("./ci", c.output)), "03:04:05", "03:00:05") +
			"2026-01-02T" + c.end + ".0Z ##[error]The operation was canceled.\n"
		f := must(engine(t).ReadSaved(strings.NewReader(log)))[0]
		if got := readingOf(f.Finding); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
