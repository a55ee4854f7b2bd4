package outcome

import (
	"fmt"
	"slices"
	"testing"

	"whyred/triage"
	"whyred/triage/patch"
)

func diffOf(files ...triage.FileChange) triage.Change { return triage.Change{Files: files} }

func TestOnlyTookInBase(t *testing.T) {
	mine, theirs := patched("a.py", "-old\n+mine"), patched("b.py", "-old\n+theirs")
	merge := func(files ...triage.FileChange) triage.Change { return triage.Change{Files: files, OnlyMerge: true} }
	for name, c := range map[string]struct {
		push, after triage.Change
		want        bool
	}{
		"a clean merge":           {merge(theirs), diffOf(mine), true},
		"a commit besides":        {diffOf(theirs), diffOf(mine), false},
		"an edit in the merge":    {merge(theirs), diffOf(mine, theirs), false},
		"a deletion in the merge": {merge(triage.FileChange{Path: "test_a.py", Deleted: true}), diffOf(mine), false},
		"a rename in the merge":   {merge(triage.FileChange{Path: "b.py", Previous: "test_a.py"}), diffOf(mine), false},
		"a merge that is cut":     {triage.Change{OnlyMerge: true, Partial: true}, diffOf(mine), false},
		"a diff that is cut":      {merge(theirs), triage.Change{Partial: true}, false},
	} {
		if got := OnlyTookInBase(c.push, c.after); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOwnChange(t *testing.T) {
	edit := patched("a.py", " top\n-old\n+mine\n end")
	created := triage.FileChange{Path: "tests/test_a.py", Lines: 2, Patch: "@@ -0,0 +1,2 @@\n+def test_a():\n+    assert a()"}
	for name, c := range map[string]struct {
		before, after triage.Change
		want          []string
	}{
		"rebased": {diffOf(edit), diffOf(triage.FileChange{Path: "a.py", Lines: 2,
			Patch: "@@ -40,3 +40,3 @@\n moved\n-old\n+mine\n end"}), nil},
		"conflict, mine kept": {diffOf(edit), diffOf(patched("a.py", " top\n-theirs\n+mine\n end")), nil},
		"base renamed it":     {diffOf(edit), diffOf(patched("b.py", " top\n-old\n+mine\n end")), nil},
		"deleted in both": {diffOf(triage.FileChange{Path: "a.py", Deleted: true, Lines: 5}),
			diffOf(triage.FileChange{Path: "a.py", Deleted: true, Lines: 7}), nil},
		"line edited": {diffOf(edit), diffOf(patched("a.py", " top\n-old\n+better\n end")),
			[]string{"a.py 2 [{- mine} {+ better}] "}},
		"neighbour removed": {diffOf(edit), diffOf(patched("a.py", "-top\n-old\n+mine\n end")), []string{"a.py 1 [{- top}] "}},
		"reverted":          {diffOf(edit), diffOf(), []string{"a.py 2 [{+ old} {- mine}] "}},
		"another file": {diffOf(edit), diffOf(edit, patched("b.py", "-x\n+x  # noqa")),
			[]string{"b.py 2 [{- x} {+ x  # noqa}] " + addsSuppression}},
		"own test deleted": {diffOf(edit, created), diffOf(edit),
			[]string{"tests/test_a.py 2 [{- def test_a():} {-     assert a()}] " + deletesTest}},
		"no patch": {diffOf(triage.FileChange{Path: "yarn.lock", Lines: 4000}),
			diffOf(triage.FileChange{Path: "yarn.lock", Lines: 4100}), []string{"yarn.lock 100 [] "}},
		"left off the list": {diffOf(edit, created), triage.Change{Files: []triage.FileChange{edit}, Partial: true}, nil},
	} {
		own := OwnChange(c.before, c.after)
		var got []string
		for _, f := range FindWeakenings(own) {
			got = append(got, fmt.Sprint(f.Path, " ", f.Lines, " ", editsOf(patch.Parse(f.Patch)), " ", f.Weakens))
		}
		if !slices.Equal(got, c.want) || own.Partial != c.after.Partial {
			t.Errorf("%s: got %q (partial %v), want %q", name, got, own.Partial, c.want)
		}
	}
}
