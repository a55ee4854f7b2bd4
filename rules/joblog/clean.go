package joblog

import (
	"bytes"
	"slices"
)

// Clean turns raw lines into what a terminal would have shown, blanks private
// keys and finds task runners' prefixes. It is left until someone wants the
// text, because most steps pass.
func (s *Step) Clean() {
	size := int32(0)
	if s.cleaned > 0 {
		size = s.lines[s.cleaned-1].end + 1
	}
	for i := s.cleaned; i < len(s.lines); i++ {
		e := &s.lines[i]
		text := visible(s.text[e.start:e.end])
		if s.key.Hides(text) {
			text = append(text[:0], "***"[:min(3, len(text))]...)
		}
		e.start, e.end = size, size+int32(copy(s.text[size:], text))
		s.text[e.end] = '\n'
		size = e.end + 1
	}
	s.text = s.text[:size]
	s.findPrefixes(s.cleaned)
	s.cleaned = len(s.lines)
}

// visible removes, in place, escape sequences and whatever a carriage return overwrote.
func visible(line []byte) []byte {
	if bytes.IndexByte(line, 0x1b) >= 0 || bytes.Contains(line, []byte("^[[")) {
		line = stripEscapes(line)
	}
	for len(line) > 0 && (line[len(line)-1] == ' ' || line[len(line)-1] == '\r' || line[len(line)-1] == '\t') {
		line = line[:len(line)-1]
	}
	if bytes.IndexByte(line, '\r') >= 0 {
		line = line[bytes.LastIndexByte(line, '\r')+1:]
	}
	return line
}

// stripEscapes also knows ESC as `gh` prints it, "^[", which no library does.
func stripEscapes(line []byte) []byte {
	out := line[:0]
	for i := 0; i < len(line); {
		switch b := line[i]; {
		case b == 0x1b:
			i += 1 + sequenceLength(line[i+1:])
		case b == '^' && (hasPrefix(line[i:], "^[[") || hasPrefix(line[i:], "^[]8;") || hasPrefix(line[i:], "^[(B")):
			i += 2 + sequenceLength(line[i+2:])
		default:
			out = append(out, b)
			i++
		}
	}
	return out
}

// sequenceLength measures the escape sequence that follows an ESC.
func sequenceLength(rest []byte) int {
	if len(rest) == 0 {
		return 0
	}
	switch rest[0] {
	case '[':
		n := 1
		for n < len(rest) && 0x20 <= rest[n] && rest[n] < 0x40 {
			n++
		}
		return min(n+1, len(rest))
	case ']':
		for n := range rest {
			for _, end := range [...]string{"\a", "\x1b\\", "^G", "^[\\"} {
				if hasPrefix(rest[n:], end) {
					return n + len(end)
				}
			}
		}
	case '(', ')':
		return min(2, len(rest))
	}
	return 1
}

// findPrefixes marks what BuildKit, Compose, Turborepo, pnpm, Melos, Nix and
// the like put before each line of the tools they run.
func (s *Step) findPrefixes(from int) {
	inBuildKit := false
	for i := from; i < len(s.lines); i++ {
		line, e := s.Whole(i), &s.lines[i]
		if len(line) == 0 || line[0] == ' ' {
			continue
		}
		if n := buildKitPrefix(line, inBuildKit); n > 0 {
			e.prefix, inBuildKit = uint16(n), true
		} else if rest, stamped := trimStamp(line); stamped {
			e.prefix = uint16(len(line) - len(rest))
		} else if n := taskLabel(line); n > 0 && s.repeats(i, line[:n]) {
			e.prefix, e.scope = uint16(min(n+1, len(line))), uint16(n)
		}
	}
}

// repeats reports whether a line near line i has the same label.
func (s *Step) repeats(i int, label []byte) bool {
	const reach = 6
	for j := max(0, i-reach); j < min(len(s.lines), i+reach+1); j++ {
		if j != i && bytes.HasPrefix(s.Whole(j), label) {
			return true
		}
	}
	return false
}

// buildKitPrefix measures "#12 3.456 ", or the bare "3.456 " of the closing recap.
func buildKitPrefix(line []byte, recap bool) int {
	n := 0
	if line[0] == '#' {
		if n = skipDigits(line, 1); n == 1 || !hasPrefix(line[n:], " ") {
			return 0
		}
		n++
	} else if !recap {
		return 0
	}
	dot := skipDigits(line, n)
	if dot == n || !hasPrefix(line[dot:], ".") {
		return 0
	}
	end := skipDigits(line, dot+1)
	if end == dot+1 || end < len(line) && line[end] != ' ' {
		return 0
	}
	return min(end+1, len(line))
}

func skipDigits(line []byte, i int) int {
	for i < len(line) && isDigit(line[i]) {
		i++
	}
	return i
}

var taskNames = []string{"build", "test", "lint", "type", "check", "tsc", "format", "compile", "e2e", "prep", "postinstall", "install", "ci", "eslint", "prettier", "unit"}

// taskLabel measures a label such as "web:build:", "apps/web test:", "[core]:",
// "[0]", "12:", "db-1  |" or "hello>".
func taskLabel(line []byte) int {
	line = line[:min(len(line), 100)]
	word, rest, _ := bytes.Cut(line, []byte(" "))
	if len(word) < 3 {
		return 0
	}
	switch last := word[len(word)-1]; {
	case word[0] == '[':
		if bytes.HasSuffix(word, []byte("]:")) || last == ']' && skipDigits(word, 1) == len(word)-1 {
			return len(word)
		}
	case last == ':' && skipDigits(word, 0) == len(word)-1:
		return len(word)
	case last == ':':
		if name, task, _ := bytes.Cut(word, []byte(":")); isTask(task) && isName(name) {
			return len(word)
		}
	case last == '>':
		if isName(word[:len(word)-1]) {
			return len(word)
		}
	case isDigit(last) && (word[len(word)-2] == '-' || word[len(word)-2] == '_'):
		if bar := bytes.TrimLeft(rest, " "); hasPrefix(bar, "|") {
			return len(line) - len(bar) + 1
		}
	case bytes.IndexByte(word, '/') > 0:
		if task, _, _ := bytes.Cut(rest, []byte(" ")); isTask(task) && isName(word) {
			return len(word) + 1 + len(task)
		}
	}
	return 0
}

func isTask(word []byte) bool {
	return bytes.HasSuffix(word, []byte(":")) && slices.ContainsFunc(taskNames, func(name string) bool { return hasPrefix(word, name) })
}

func isName(word []byte) bool {
	return len(word) > 0 && word[0] != '-' && !slices.ContainsFunc(word, func(b byte) bool {
		return !isDigit(b) && (b|0x20 < 'a' || b|0x20 > 'z') && bytes.IndexByte([]byte("@/._-"), b) < 0
	})
}
