package comment

import (
	"strings"

	"whyred/rules/lazy"
)

var (
	codeSpan = lazy.Regexp("``.*?``|`[^`]*`")
	// A fence may open a list item.
	fenceStart = lazy.Regexp("^(\\s*(?:(?:[-*+]|\\d+[.)]) +)*)(?:(`{3,})[^`]*$|(~{3,}))")
	htmlStart  = lazy.Regexp(`(?i)<!--|<(pre|code|blockquote)[\s>]`)
)

// spokenLines returns what a comment's author says in their own voice: its
// lines, less quotations, code blocks and HTML comments.
func spokenLines(body string) []string {
	var (
		spoken        []string
		fence, closer string
		margin        int
	)
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ").Replace(body)
	for line := range strings.SplitSeq(plain, "\n") {
		text := strings.TrimSpace(line)
		switch m := fenceStart().FindStringSubmatch(line); {
		case fence != "":
			if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" && strings.Index(line, fence) < margin+4 {
				fence = ""
			}
		case closer == "" && m != nil:
			fence, margin = m[2]+m[3], len(m[1])
		case closer == "" && strings.HasPrefix(text, ">"):
		default:
			line, closer = outsideHTML(line, closer)
			spoken = append(spoken, line)
		}
	}
	return spoken
}

// outsideHTML drops the parts of a line that HTML hides or quotes. closer is what
// would end the part that is open, before the line and after it.
func outsideHTML(line, closer string) (kept, stillOpen string) {
	// Tags inside code are only text. Masking keeps every offset.
	masked := codeSpan().ReplaceAllStringFunc(line, func(span string) string { return strings.Repeat(" ", len(span)) })
	var out strings.Builder
	for at := 0; ; {
		if closer != "" {
			end := indexFold(line[at:], closer)
			if end < 0 {
				return out.String(), closer
			}
			at += end + len(closer)
			// What follows is not at the start of a line.
			out.WriteString("    ")
		}
		m := htmlStart().FindStringSubmatchIndex(masked[at:])
		if m == nil {
			return out.String() + line[at:], ""
		}
		out.WriteString(line[at : at+m[0]])
		if closer = "-->"; m[2] >= 0 {
			closer = "</" + line[at+m[2]:at+m[3]] + ">"
		}
		at += m[1]
	}
}

func indexFold(s, needle string) int {
	for i := 0; i+len(needle) <= len(s); i++ {
		if strings.EqualFold(s[i:i+len(needle)], needle) {
			return i
		}
	}
	return -1
}
