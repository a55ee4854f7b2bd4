package report

import (
	"fmt"
	"strings"

	"whyred/triage/inert"
)

// A document is the report in words. Text, Markdown and HTML all render it, and
// hold no wording of their own about the figures.
type document struct {
	title    line
	sections []section
	// incidents is the table that ends the report, and row makes its rows.
	incidents Set
	columns   []column
	row       func(*incident) []line
}

// A section has an id for the page's layout, and a title unless it continues the last.
type section struct {
	id, title string
	blocks    []block
}

// A block is a paragraph, list, table, glossary, row of tiles or chart.
type block interface{ isBlock() }

type (
	headline  line
	paragraph line
	note      line // small print
	ranking   []line
	glossary  []term
	tiles     []tile
	table     struct {
		columns []column
		rows    []row
	}
)

func (headline) isBlock()    {}
func (paragraph) isBlock()   {}
func (note) isBlock()        {}
func (ranking) isBlock()     {}
func (glossary) isBlock()    {}
func (tiles) isBlock()       {}
func (table) isBlock()       {}
func (barChart) isBlock()    {}
func (columnChart) isBlock() {}

type term struct{ name, meaning string }

type tile struct {
	label  string
	value  span
	change string
}

type column struct {
	title   string
	numeric bool
}

// columns makes a table's head. A title that starts with ">" is set to the right.
func columns(titles ...string) []column {
	cols := make([]column, len(titles))
	for i, title := range titles {
		cols[i].title, cols[i].numeric = strings.CutPrefix(title, ">")
	}
	return cols
}

// A row names the incidents behind it, for the formats whose figures are not links.
type row struct {
	cells  []line
	behind Set
}

func newRow(behind Set, cells ...phrase) row {
	r := row{behind: behind}
	for _, c := range cells {
		r.cells = append(r.cells, c.spans())
	}
	return r
}

type style int

const (
	// Our own words are safe as they stand. The others come from outside.
	own style = iota
	literal
	prose // may hold `code`
)

// A span is a run of text with one look and one link.
type span struct {
	text   string
	style  style
	strong bool
	url    string
	// behind holds the incidents that a figure counts, and caption says which they are.
	behind  Set
	caption string
	// tone colours the span on the page, and gauge is drawn before it.
	tone  string
	gauge *Tally
}

type line []span

// A phrase is a span or a line.
type phrase interface{ spans() line }

func (s span) spans() line { return line{s} }
func (l line) spans() line { return l }

// longestQuote bounds a name or a summary. The data formats give them whole.
const longestQuote = 160

func words(format string, args ...any) span { return span{text: fmt.Sprintf(format, args...)} }
func name(s string) span                    { return span{text: clip(s), style: literal} }
func quote(s string) span                   { return span{text: clip(s), style: prose} }
func clip(s string) string {
	return inert.Clip(strings.TrimSpace(inert.Terminal(s)), longestQuote)
}

// figure is a number that leads to its incidents.
func figure(s Set, caption string) span { return span{text: number(len(s))}.leadsTo(s, caption) }

func (s span) leadsTo(behind Set, caption string) span {
	s.behind, s.caption = behind, caption
	return s
}

func (s span) linked(url string) span {
	if strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://") {
		s.url = url
	}
	return s
}

func (s span) toned(tone string) span {
	s.tone = tone
	return s
}

func strong(text string) span { return span{text: text, strong: true} }

// say fills each {} of a sentence with the next phrase.
func say(sentence string, phrases ...phrase) line {
	var l line
	for i, text := range strings.Split(sentence, "{}") {
		if i > 0 {
			l = append(l, phrases[i-1].spans()...)
		}
		if text != "" {
			l = append(l, span{text: text})
		}
	}
	return l
}

func joined(parts []line, separator string) line {
	var l line
	for i, part := range parts {
		if i > 0 {
			l = append(l, span{text: separator})
		}
		l = append(l, part...)
	}
	return l
}
