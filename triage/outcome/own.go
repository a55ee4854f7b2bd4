package outcome

import (
	"slices"
	"strings"

	"whyred/triage"
)

// OwnChange is what an author changed between two heads, given the pull
// request's diff against its base at each. It has no files when the branch only
// merged its base or was rebased on it. Its patches have no line numbers.
func OwnChange(before, after triage.Change) triage.Change {
	own := triage.Change{Partial: before.Partial || after.Partial}
	keep := func(f triage.FileChange, changed bool) {
		if changed {
			own.Files = append(own.Files, f)
		}
	}
	dropped := slices.Clone(before.Files)
	for _, now := range after.Files {
		i := slices.IndexFunc(dropped, func(was triage.FileChange) bool { return was.Path == now.Path })
		if i < 0 {
			i = slices.IndexFunc(dropped, func(was triage.FileChange) bool { return renamedTo(was, now) && !after.Touches(was.Path) })
		}
		switch {
		case i >= 0:
			keep(fileBetween(dropped[i], now))
			dropped = slices.Delete(dropped, i, i+1)
		case !before.Partial: // else it may only have been left off the first list
			own.Files = append(own.Files, now)
		}
	}
	if !after.Partial {
		for _, was := range dropped {
			keep(fileBetween(was, triage.FileChange{Path: was.Path, Deleted: createsFile(was)}))
		}
	}
	return own
}

// renamedTo reports whether two paths are one file, renamed by the author or,
// where the same edit now applies elsewhere, by the base.
func renamedTo(was, now triage.FileChange) bool {
	if now.Previous != "" {
		return now.Previous == was.Path || now.Previous == was.Previous
	}
	return was.Patch != "" && !createsFile(was) && slices.Equal(editsOf(was.Patch), editsOf(now.Patch))
}

func createsFile(f triage.FileChange) bool { return strings.HasPrefix(f.Patch, "@@ -0,0 ") }

// fileBetween is the change that leads from one diff of a file to another.
func fileBetween(was, now triage.FileChange) (triage.FileChange, bool) {
	own := triage.FileChange{Path: now.Path, Deleted: now.Deleted}
	if now.Previous != "" && was.Path != now.Path {
		own.Previous = was.Path
	}
	withheld := func(f triage.FileChange) bool { return f.Patch == "" && f.Lines > 0 }
	switch {
	case was.Deleted && now.Deleted:
		return own, false
	case withheld(was) || withheld(now): // GitHub gives no patch for a large file
		own.Lines = max(was.Lines-now.Lines, now.Lines-was.Lines)
	default:
		own.Patch, own.Lines = patchBetween(was.Patch, now.Patch)
	}
	return own, own.Lines > 0 || own.Previous != "" || was.Deleted != now.Deleted
}

// patchBetween keeps the edits that only the newer patch makes, and reverses
// those that only the older makes.
func patchBetween(older, newer string) (patch string, edits int) {
	was, now := parsePatch(older), parsePatch(newer)
	dropResolvedConflicts(was, now)
	var out strings.Builder
	write := func(lines, other []diffLine, reverse bool) {
		shared := map[diffLine]int{}
		for _, l := range other {
			shared[l]++
		}
		start := edits
		var hunks strings.Builder
		for _, l := range lines {
			switch {
			case l.sign == hunkStart:
				hunks.WriteString("@@ @@\n")
				continue
			case l.sign == unchanged:
			case shared[l] > 0:
				shared[l]--
				if l.sign == removed {
					continue
				}
				l.sign = unchanged
			default:
				edits++
				if reverse {
					l.sign = l.sign.opposite()
				}
			}
			hunks.WriteString(string(l.sign) + l.text + "\n")
		}
		if edits > start {
			out.WriteString(hunks.String())
		}
	}
	write(was, now, true)
	write(now, was, false)
	return out.String(), edits
}

// dropResolvedConflicts finds the places where both patches put the same lines
// over different ones. There the base moved and the author's text did not, so
// what the patches remove is no edit of the author's.
func dropResolvedConflicts(was, now []diffLine) {
	older := map[string][]diffLine{}
	for _, block := range blocksOf(was) {
		older[strings.Join(textsOf(block, added), "\n")] = block
	}
	hasOther := func(a, b []diffLine) bool {
		return slices.ContainsFunc(a, func(l diffLine) bool { return !slices.Contains(b, l) })
	}
	for _, block := range blocksOf(now) {
		text := strings.Join(textsOf(block, added), "\n")
		twin := older[text]
		if text == "" || !hasOther(block, twin) || !hasOther(twin, block) {
			continue
		}
		for _, lines := range [][]diffLine{block, twin} {
			for i := range lines {
				if lines[i].sign == removed {
					lines[i] = diffLine{sign: unchanged}
				}
			}
		}
	}
}
