package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"whyred/fixtures/hub"
	"whyred/triage"
)

func TestALineNumberAloneTellsTwoFailuresApart(t *testing.T) {
	const file = "src/test/java/shop/CartTest.java"
	var source strings.Builder
	for n := range 20 {
		fmt.Fprintf(&source, "check(%d);\n", n)
	}
	failsAt := func(line int) hub.Plan {
		return hub.Fail(unit, hub.Step{Command: "./gradlew test", Output: fmt.Sprintf("> Task :test FAILED\n\n"+
			"CartTest > checkout FAILED\n    java.lang.AssertionError at CartTest.java:%d\n\n1 test completed, 1 failed", line)})
	}
	twoLinesDown := hub.Files{file: "// a\n// b\n" + source.String()}
	for name, tc := range map[string]struct {
		untested hub.Files
		line     int
		want     triage.Whose
	}{
		"the same line":                        {nil, 10, triage.NotYours},
		"a later line":                         {nil, 12, triage.Unclear},
		"moved by an untested commit":          {twoLinesDown, 12, triage.NotYours},
		"past where an untested commit put it": {twoLinesDown, 13, triage.Unclear},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo.Push(hub.Files{file: source.String()}).Run(failsAt(10))
			if tc.untested != nil {
				w.repo.Push(tc.untested)
			}
			run := w.open().Run(failsAt(tc.line))
			w.scan()
			equal(t, "grade", w.caseOf(run.Job(unit)).Verdict.Whose, tc.want)
		})
	}
}

func TestSurefiresSummaryIsFollowedInAnyLanguage(t *testing.T) {
	failsAt := func(line int) hub.Plan {
		return hub.Fail(unit, hub.Step{Command: "mvn -q test", Output: fmt.Sprintf("[ERROR] Failures: \n"+
			"[ERROR]   CartTest.total:%d expected: <600> but was: <601>\n[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0", line)})
	}
	source := strings.Repeat("check()\n", 20)
	for _, file := range []string{"src/test/java/CartTest.java", "src/test/kotlin/CartTest.kt"} {
		for line, excused := range map[int]bool{12: true, 15: false} {
			t.Run(fmt.Sprint(file, ":", line), func(t *testing.T) {
				w := newWorld(t)
				w.repo.Push(hub.Files{file: source}).Run(failsAt(10))
				run := w.repo.Open(hub.Proposal{Files: hub.Files{file: "// a\n// b\n" + source}}).Run(failsAt(line))
				w.scan()
				equal(t, "excused", w.caseOf(run.Job(unit)).Verdict.Whose.Excuses(), excused)
			})
		}
	}
}
