package outcome

import (
	"slices"
	"strings"
)

// A diffSign is the first character of a patch's line.
type diffSign string

const (
	hunkStart diffSign = "@"
	unchanged diffSign = " "
	added     diffSign = "+"
	removed   diffSign = "-"
)

func (s diffSign) opposite() diffSign {
	if s == added {
		return removed
	}
	return added
}

type diffLine struct {
	sign diffSign
	text string
}

func (l diffLine) isEdit() bool { return l.sign == added || l.sign == removed }

func parsePatch(patch string) []diffLine {
	var lines []diffLine
	for line := range strings.Lines(patch) {
		switch sign := diffSign(line[:1]); sign {
		case hunkStart, unchanged, added, removed:
			lines = append(lines, diffLine{sign, strings.TrimRight(line[1:], "\r\n")})
		}
	}
	return lines
}

func editsOf(patch string) []diffLine {
	return slices.DeleteFunc(parsePatch(patch), func(l diffLine) bool { return !l.isEdit() })
}

// blocksOf lists the runs of edited lines, as slices of lines.
func blocksOf(lines []diffLine) [][]diffLine {
	var blocks [][]diffLine
	start := 0
	for i := range len(lines) + 1 {
		if i < len(lines) && lines[i].isEdit() {
			continue
		}
		if i > start {
			blocks = append(blocks, lines[start:i])
		}
		start = i + 1
	}
	return blocks
}

func textsOf(lines []diffLine, sign diffSign) []string {
	var texts []string
	for _, l := range lines {
		if l.sign == sign {
			texts = append(texts, l.text)
		}
	}
	return texts
}
