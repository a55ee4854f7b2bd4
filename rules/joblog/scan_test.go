package joblog_test

import (
	"fmt"
	"strings"
	"testing"

	"whyred/rules/joblog"
)

// A transcript writes down what a Visitor is told.
type transcript struct{ strings.Builder }

func (t *transcript) StepFull(step *joblog.Step) { step.Keep(func(int) bool { return false }) }

func (t *transcript) JobEnded(job joblog.Job) { t.WriteString(job.Name) }

func (t *transcript) StepEnded(step *joblog.Step) {
	step.Clean()
	fmt.Fprintf(t, "<%s%s %s>", step.Command, step.Action, []string{"passed", "unsure", "failed"}[step.Outcome])
	for i := range step.Len() {
		fmt.Fprintf(t, "%d%s:%s|", step.Number(i), []string{"", "w", "e"}[step.Level(i)], step.Text(i))
	}
}

func TestScan(t *testing.T) {
	const stamp, run = "2026-01-02T03:04:05.0000006Z ", "##[group]Run make\nmake\nshell: sh\nenv:\n  A: b\n##[endgroup]\n"
	for _, c := range []struct{ name, log, want string }{
		{"script", run + "a\n##[error]Process completed with exit code 2.\n", "<make failed>7:a|8e:Process completed with exit code 2.|"},
		{"tolerated error", run + "##[error]a\n" + run + "Post job cleanup.\n", "<make unsure>7e:a|<make passed>"},
		{"action", "##[group]Run a/b@v1\nwith:\n##[endgroup]\n##[error]a\n", "<a/b@v1 failed>4e:a|"},
		{"log that breaks off", run + "a", "<make unsure>7:a|"},
		{"continuation", stamp + "##[warning]a\nb\n" + stamp + "c\n", "< unsure>1w:a|2w:b|3:c|"},
		{"debugging", "##[debug]a\n##[command]b\nc\n", "< unsure>3:c|"},
		{"columns", "a\tx\t´╗┐" + stamp + "1\na\ty\t" + stamp + "2\nb\tx\t" + stamp + "3\n", "< passed>1:1|< unsure>2:2|a< unsure>3:3|b"},
		{"tabs that are no columns", "ok\tshop\t0.1s\n", "< unsure>1:ok\tshop\t0.1s|"},
		{"escapes", "\x1b[1;31ma\x1b(B^[[0m \x1b]8;;x\x1b\\b\x1b]8;;\a\x1b[", "< unsure>1:a b|"},
		{"progress", "10%\r100% \r\r\n", "< unsure>1:100%|"},
		{"BuildKit", "#4 0.12 a\n0.12 a\n", "< unsure>1:a|2:a|"},
		{"labels", "db-1  | a\ndb-1  | b\n[x]: c\n[x]: d\napps/w test: e\napps/w test: f\n", "< unsure>1:a|2:b|3:c|4:d|5:e|6:f|"},
		{"not labels", "[error] a\n[error] b\n1.5 c\nw:build: d\n", "< unsure>1:[error] a|2:[error] b|3:1.5 c|4:w:build: d|"},
		{"Travis", "travis_time:start:1\r\x1b[0K$ make\na\ntravis_time:end:1\r\x1b[31mThe command \"make\" exited with 2.\n", "<make failed>2:a|"},
		{"long line", strings.Repeat("a", 100_000) + "\nb", "< unsure>1:" + strings.Repeat("a", 4096) + "|2:b|"},
	} {
		var got transcript
		if err := joblog.Scan(strings.NewReader(c.log), &got); err != nil || got.String() != c.want {
			t.Errorf("%s: got %.200q, %v; want %.200q", c.name, got.String(), err, c.want)
		}
	}
}
