package outcome

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"whyred/triage"
)

// Each of a shape's sections is written n times over, in one hunk, with "#N" as a word that differs each time.
var largePatches = map[string]struct {
	path     string
	sections []string
}{
	"new tests":       {"tests/test_a.py", []string{"+def test_#N():\n+    assert f(#N)\n"}},
	"deleted tests":   {"tests/test_a.py", []string{"-def test_#N():\n-    assert f(#N)\n"}},
	"renamed tests":   {"tests/test_a.py", []string{"-def test_old_#N():\n+def test_new_#N():\n     assert f(#N)\n"}},
	"rewritten tests": {"tests/test_a.py", []string{"-def test_old_#N():\n-    assert f(#N)\n", "+def test_new_#N():\n+    assert g(#N)\n"}},
	"skipped tests":   {"tests/test_a.py", []string{"+@pytest.mark.skip\n def test_#N():\n     assert f(#N)\n"}},
	"a long table":    {"a_test.go", []string{"-\t\t{\"#N\", 1},\n", "+\t\t{\"#N\", 2},\n"}},
	"annotations":     {"tests/test_a.py", []string{"+@case(#N)\n"}},
	"early returns":   {"tests/test_a.py", []string{"+    return\n"}},
	"assertions gone": {"tests/test_a.py", []string{"-    assert f(#N)\n", "+    print(#N)\n"}},
	"source":          {"a.py", []string{"+x = f(#N)\n"}},
	"suppressions":    {"a.py", []string{"-old(#N)\n", "+y = new_#Nx()  # noqa\n"}},
	"spread noqas":    {"a.py", []string{"-x = f(#N)\n+x = f(#N)  # noqa\n y = 1\n"}},
	"only comments":   {"a.js", []string{"+// eslint-disable-next-line #N\n"}},
	"new steps":       {".github/workflows/ci.yml", []string{"+      - run: ./#N || true\n"}},
	"removed steps":   {".github/workflows/ci.yml", []string{"-      - run: pytest #N\n", "+      - name: #N\n"}},
	"a long script":   {"scripts/check.sh", []string{"-pytest #N\n+pytest #N || true\n echo\n"}},
	"an ignore list":  {".eslintrc.json", []string{"+    \"#N\": \"off\",\n"}},
	"spread settings": {"package.json", []string{"-    \"#N\": \"a\",\n+    \"#N\": \"b\",\n     \"x\": 1,\n"}},
}

func largePatch(path string, sections []string, size int) triage.FileChange {
	var text strings.Builder
	letters := func(digit rune) rune { return 'a' + digit - '0' }
	for _, section := range sections {
		for i := range size / len(strings.Join(sections, "")) {
			text.WriteString(strings.ReplaceAll(section, "#N", strings.Map(letters, fmt.Sprint(i))))
		}
	}
	return patched(path, text.String())
}

func TestTimeGrowsOnlyWithAPatchsLength(t *testing.T) {
	const size, factor, slack, tries = 2000, 16, 3, 4
	for name, shape := range largePatches {
		took := func(size int) time.Duration {
			change, start := diffOf(largePatch(shape.path, shape.sections, size)), time.Now()
			FindWeakenings(change)
			return time.Since(start)
		}
		took(size)              // compiles the patterns
		for try := 1; ; try++ { // a busy machine spoils a measurement, but not several
			if short, long := took(size), took(size*factor); long <= short*factor*slack+50*time.Millisecond {
				break
			} else if try == tries {
				t.Fatalf("%s: %v, and %v for %d times as much", name, short, long, factor)
			}
		}
	}
}

func TestOneWeakenedTestIsFoundAmongThousands(t *testing.T) {
	renamed := largePatches["renamed tests"]
	file := largePatch(renamed.path, renamed.sections, 120_000)
	_, lines, _ := strings.Cut(file.Patch, "\n")
	s := story{change: diffOf(patched(file.Path, lines+"-def test_vat():\n+@pytest.mark.skip\n+def test_vat_rate():\n"))}
	s.change.Files = FindWeakenings(s.change)
	for test, want := range map[string]string{"test_vat": file.Path + ": " + skipsTest, "test_old_bcd": ""} {
		if s.failed = failedCase("test | " + test + " | " + file.Path + " | pytest | assert 1 == 2"); s.weakening() != want {
			t.Errorf("%s: got %q, want %q", test, s.weakening(), want)
		}
	}
}

func BenchmarkLargePatch(b *testing.B) {
	for name, shape := range largePatches {
		for _, kB := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%dkB", name, kB), func(b *testing.B) {
				change := diffOf(largePatch(shape.path, shape.sections, kB*1000))
				for b.Loop() {
					FindWeakenings(change)
				}
			})
		}
	}
}
