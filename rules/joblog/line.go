// Package joblog splits a CI log into jobs, steps and lines, in bounded memory.
package joblog

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"strconv"
	"time"
	"unicode/utf8"
)

// maxLine is where a line is cut.
const maxLine = 4096

var byteOrderMark = []byte("\ufeff")

// eachLine calls visit for every line, less its ending. Lines end in CR only if
// the first bufferful has no LF.
func eachLine(r *bufio.Reader, visit func(line []byte)) error {
	ending := byte('\n')
	start, err := peek(r, r.Size())
	if err != nil {
		return err
	}
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, '\r') >= 0 {
		ending = '\r'
	}
	for {
		line, err := r.ReadSlice(ending)
		if err == nil {
			visit(trimEnding(line))
			continue
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			line, err = readLongLine(r, line, ending)
		}
		if len(line) > 0 {
			visit(trimEnding(line))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// peek returns up to size bytes of what comes next.
func peek(r *bufio.Reader, size int) ([]byte, error) {
	start, err := r.Peek(size)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return start, err
}

func trimEnding(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}

// readLongLine reads on where a line outgrows the reader's buffer. It keeps the
// line's start, which holds the timestamp, then what follows the last carriage
// return, then a checksum of what is too long to keep.
func readLongLine(r *bufio.Reader, start []byte, ending byte) ([]byte, error) {
	const head, kept, tail = 512, 16 << 10, 64
	line, dropped := bytes.Clone(start), uint32(0)
	for {
		more, err := r.ReadSlice(ending)
		line = append(line, more...)
		if i := bytes.LastIndexByte(bytes.TrimRight(line, "\r\n \t"), '\r'); i > head {
			line, dropped = append(line[:head], line[i:]...), 0
		}
		if end := len(line) - tail; end > kept {
			dropped = crc32.Update(dropped, crc32.IEEETable, line[kept:end])
			line = append(line[:kept], line[end:]...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if dropped != 0 {
			line = strconv.AppendUint(trimEnding(line), uint64(dropped), 10)
		}
		return line, err
	}
}

// cut shortens a line to about maxLine, in place, once it is as a terminal would
// show it. It ends on a checksum of the rest, so that lines which differ there still differ.
func cut(line []byte) []byte {
	if len(line) > maxLine {
		line = visible(line)
	}
	if len(line) <= maxLine {
		return line
	}
	const room = len(cutMark + "4294967295")
	end := maxLine - room
	// Cutting at a space leaves no half of a credential for redaction to overlook.
	if space := bytes.LastIndexByte(line[:end], ' '); space > maxLine/2 {
		end = space
	}
	sum := crc32.ChecksumIEEE(line[end:])
	return strconv.AppendUint(append(line[:end], cutMark...), uint64(sum), 10)
}

const cutMark = " …"

// trimStamp removes a leading RFC 3339 time in UTC and the space after it.
func trimStamp(line []byte) (rest []byte, stamped bool) {
	const shortest, usual = len("2006-01-02T15:04:05"), len("2006-01-02T15:04:05.0000000")
	if len(line) <= shortest || line[4] != '-' || line[10] != 'T' || line[13] != ':' {
		return line, false
	}
	end := usual
	if len(line) <= usual || line[usual] != 'Z' || line[shortest] != '.' {
		for end = shortest; end < len(line) && (line[end] == '.' || isDigit(line[end])); {
			end++
		}
		if end == len(line) || line[end] != 'Z' {
			return line, false
		}
	}
	if end++; end < len(line) && line[end] == ' ' {
		end++
	}
	return line[end:], true
}

// trimMarkAndStamp is trimStamp for a line that may start with a byte order
// mark, intact or garbled by a Windows code page.
func trimMarkAndStamp(line []byte) (rest []byte, stamped bool) {
	if len(line) == 0 || line[0] < 0x80 {
		return trimStamp(line)
	}
	const longestGarbledMark = 9
	for i := 1; i <= longestGarbledMark && i < len(line); i++ {
		if line[i] < 0x80 {
			if rest, stamped = trimStamp(line[i:]); stamped {
				return rest, true
			}
			break
		}
	}
	return bytes.TrimPrefix(line, byteOrderMark), false
}

// parseStamp reads what trimMarkAndStamp removed. It is the zero time if that is malformed.
func parseStamp(stamp []byte) time.Time {
	t, _ := time.Parse(time.RFC3339, string(bytes.TrimFunc(stamp, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf })))
	return t
}

// columns returns the length of the "job\tstep\t" that `gh run view` puts
// before a line, or 0.
func columns(line []byte) int {
	job := bytes.IndexByte(line, '\t')
	if job <= 0 {
		return 0
	}
	step := bytes.IndexByte(line[job+1:], '\t')
	if step <= 0 {
		return 0
	}
	return job + step + 2
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func hasPrefix(line []byte, prefix string) bool {
	return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix
}

// leadingNumber reads the integer that text starts with, or 0.
func leadingNumber(text []byte) int {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	n := 0
	for i := 0; i < len(text) && i < 10 && isDigit(text[i]); i++ {
		n = n*10 + int(text[i]-'0')
	}
	if negative {
		return -n
	}
	return n
}
