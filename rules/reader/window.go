package reader

import (
	"whyred/rules/joblog"
	"whyred/rules/pack"
)

// What is kept of a step that outgrows its window: its end, and the surroundings of what rules match before that.
const (
	tailBytes, tailLines = 512 << 10, 5000
	keptBytes, keptLines = 1 << 20, 20_000
	linesAroundHit       = 10
)

// StepFull thins a long step.
func (j *jobReader) StepFull(step *joblog.Step) {
	step.Clean()
	tail := step.Len()
	for size := 0; tail > 0 && size < tailBytes && step.Len()-tail < tailLines; size += len(step.Whole(tail)) {
		tail--
	}
	wanted := j.aroundHits(step, tail)
	size, count := 0, 0
	for line := range tail {
		if wanted[line] = wanted[line] || line < j.kept; !wanted[line] {
			continue
		}
		if size += len(step.Whole(line)); size > keptBytes || count == keptLines {
			wanted[line], j.lossy = false, true
			continue
		}
		count++
	}
	j.kept = count
	step.Keep(func(line int) bool { return line >= tail || wanted[line] })
}

// aroundHits marks the lines before tail that a diagnosis may need.
func (j *jobReader) aroundHits(step *joblog.Step, tail int) []bool {
	wanted := make([]bool, step.Len())
	if j.lossy {
		return wanted
	}
	m := j.engine.index.Match(step, j.budget)
	defer m.Release()
	for _, h := range m.Hits(j.kept, tail-1, func(r *pack.Rule) bool { return r.Lists() || !r.Role.Diagnoses() && r.Role != pack.Noise }) {
		for line := max(0, h.First-linesAroundHit); line <= min(h.Last+linesAroundHit, tail); line++ {
			wanted[line] = true
		}
		for _, line := range h.Found {
			wanted[line] = true
		}
	}
	j.lossy = m.Bounded
	return wanted
}
