package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"whyred/triage/inert"
)

const (
	textWidth = 100
	textGap   = "  "
)

func writeText(w io.Writer, doc document) {
	title := doc.title.plain()
	fmt.Fprintf(w, "%s\n%s\n", title, strings.Repeat("=", width(title)))
	for _, s := range doc.sections {
		if s.title != "" {
			fmt.Fprintf(w, "\n%s\n%s\n", s.title, strings.Repeat("-", width(s.title)))
		}
		for i, b := range s.blocks {
			if s.title == "" || i > 0 && s.id != "trust" {
				fmt.Fprintln(w)
			}
			writeTextBlock(w, b, s.id != "decision")
		}
	}
	if len(doc.incidents) > 0 {
		fmt.Fprint(w, "\n`whyred show ID` explains a row's latest incident. --format html or csv lists the rest.\n")
	}
}

func writeTextBlock(w io.Writer, b block, withIDs bool) {
	switch b := b.(type) {
	case headline:
		wrap(w, "", line(b).plain())
	case paragraph:
		wrap(w, "", line(b).plain())
	case note:
		wrap(w, "", line(b).plain())
	case ranking:
		for i, item := range b {
			wrap(w, fmt.Sprintf("%d. ", i+1), item.plain())
			if j := slices.IndexFunc(item, func(s span) bool { return s.url != "" }); j >= 0 {
				fmt.Fprintf(w, "   %s\n", inert.Terminal(item[j].url))
			}
		}
	case glossary:
		for _, t := range b {
			wrap(w, fmt.Sprintf("%-14s", t.name), t.meaning)
		}
	case tiles:
		for _, t := range b {
			fmt.Fprintf(w, "%-18s%s\n", t.label, withChange(t.value, t.change).plain())
		}
	case table:
		writeTextTable(w, b, withIDs)
	case barChart:
		writeTextTable(w, b.table, withIDs)
	case columnChart:
		writeTextTable(w, b.table, withIDs)
	}
}

func (l line) plain() string {
	var text strings.Builder
	for _, s := range l {
		if s.style == literal && s.text != "" {
			s.text = "`" + s.text + "`"
		}
		text.WriteString(s.text)
	}
	return text.String()
}

func width(s string) int { return utf8.RuneCountInString(s) }

// wrap fills lines, indenting them to follow the prefix.
func wrap(w io.Writer, prefix, text string) {
	for _, l := range fill(text, textWidth-width(prefix)) {
		fmt.Fprintln(w, prefix+l)
		prefix = strings.Repeat(" ", width(prefix))
	}
}

func fill(text string, limit int) []string {
	lines := []string{""}
	for rest := strings.Fields(text); len(rest) > 0; rest = rest[1:] {
		word := rest[0]
		if len(rest) > 1 && strings.Trim(word, "(+−0123456789.") == "" { // a number stays with its unit
			rest = rest[1:]
			word += " " + rest[0]
		}
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = word
		case width(*last)+1+width(word) > limit:
			lines = append(lines, word)
		default:
			*last += " " + word
		}
	}
	return lines
}

// writeTextTable aligns the columns, and wraps the first if it is too wide for them.
func writeTextTable(w io.Writer, t table, withIDs bool) {
	const narrowest = 24
	cols := t.columns
	if withIDs {
		cols = append(slices.Clip(cols), column{"Latest ID", true})
	}
	grid := [][]string{make([]string, len(cols))}
	for i, c := range cols {
		grid[0][i] = c.title
	}
	for _, r := range t.rows {
		cells := make([]string, len(cols))
		for i, cell := range r.cells {
			cells[i] = cell.plain()
		}
		if withIDs && len(r.behind) > 0 {
			cells[len(cols)-1] = strconv.FormatInt(r.behind.newest(1)[0].id(), 10)
		}
		grid = append(grid, cells)
	}
	widths, room := make([]int, len(cols)), textWidth
	for i := range cols {
		for _, cells := range grid {
			widths[i] = max(widths[i], width(cells[i]))
		}
		if i > 0 {
			room -= widths[i] + len(textGap)
		}
	}
	if withIDs && room < min(widths[0], narrowest) {
		writeTextTable(w, t, false)
		return
	}
	widths[0] = min(widths[0], max(room, narrowest))
	for _, cells := range grid {
		label := fill(cells[0], widths[0])
		cells[0] = inert.Clip(label[0], widths[0])
		for i, c := range cols {
			if c.numeric {
				cells[i] = fmt.Sprintf("%*s", widths[i], cells[i])
			} else {
				cells[i] = fmt.Sprintf("%-*s", widths[i], cells[i])
			}
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, textGap), " "))
		for _, rest := range label[1:] {
			fmt.Fprintln(w, textGap+rest)
		}
	}
}
