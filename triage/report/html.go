package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"
)

//go:embed page.css
var pageStyle string

// htmlIncidents is how many incidents the page lists for each figure.
const htmlIncidents = 60

// The page has no script, and its policy forbids any, and any request.
const pageHead = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>%s · whyred</title>
<style>
%s</style>
</head>
<body>
<main>
<header><p class="brand">whyred <span>tractability report</span></p><h1>%s</h1></header>
`

// A page is an HTML report being written. Each figure links to a selection of
// the one table of incidents, which the style sheet filters by the link's target.
type page struct {
	io.Writer
	selections []selection
	section    string
}

type selection struct {
	incidents Set
	caption   string
	section   string // to go back to
}

func writeHTML(w io.Writer, doc document) {
	p := &page{Writer: w, section: "decision"}
	p.anchor(doc.incidents, "all of this period")
	fmt.Fprintf(p, pageHead, html.EscapeString(doc.title.plain()), pageStyle, p.inline(doc.title))
	for _, s := range doc.sections {
		p.section = s.id
		fmt.Fprintf(p, "<section id=%q>\n", s.id)
		if s.title != "" {
			fmt.Fprintf(p, "<h2>%s</h2>\n", s.title)
		}
		for _, b := range s.blocks {
			p.block(b)
		}
		fmt.Fprint(p, "</section>\n")
	}
	p.incidents(doc)
	fmt.Fprint(p, "</main>\n</body>\n</html>\n")
}

func (p *page) block(b block) {
	switch b := b.(type) {
	case headline:
		fmt.Fprintf(p, "<h2 class=\"headline\">%s</h2>\n", p.inline(line(b)))
	case paragraph:
		fmt.Fprintf(p, "<p>%s</p>\n", p.inline(line(b)))
	case note:
		fmt.Fprintf(p, "<p class=\"note\">%s</p>\n", p.inline(line(b)))
	case ranking:
		fmt.Fprint(p, "<ol>\n")
		for _, item := range b {
			fmt.Fprintf(p, "<li>%s</li>\n", p.inline(item))
		}
		fmt.Fprint(p, "</ol>\n")
	case glossary:
		fmt.Fprint(p, "<dl class=\"terms\">\n")
		for _, t := range b {
			fmt.Fprintf(p, "<div><dt>%s</dt><dd>%s</dd></div>\n", t.name, html.EscapeString(t.meaning))
		}
		fmt.Fprint(p, "</dl>\n")
	case tiles:
		fmt.Fprint(p, "<dl class=\"tiles\">\n")
		for _, t := range b {
			fmt.Fprintf(p, "<div><dt>%s</dt><dd>%s <span class=\"change\">%s</span></dd></div>\n", t.label, p.inline(line{t.value}), t.change)
		}
		fmt.Fprint(p, "</dl>\n")
	case table:
		p.tableHead(b.columns)
		for _, r := range b.rows {
			p.tableRow(b.columns, r.cells, "")
		}
		fmt.Fprint(p, "</tbody></table>\n")
	case barChart:
		p.barChart(b)
	case columnChart:
		p.columnChart(b)
	}
}

func (p *page) tableHead(cols []column) {
	const fitsPhone = 3
	layout := "narrow"
	if len(cols) > fitsPhone {
		layout = "wide"
	}
	fmt.Fprintf(p, "<table class=%q><thead><tr>", layout)
	for _, c := range cols {
		fmt.Fprintf(p, "<th%s>%s</th>", c.alignment(), c.title)
	}
	fmt.Fprint(p, "</tr></thead><tbody>\n")
}

func (p *page) tableRow(cols []column, cells []line, classes string) {
	fmt.Fprintf(p, "<tr class=%q>", classes)
	for i, cell := range cells {
		fmt.Fprintf(p, "<td%s data-label=%q>%s</td>", cols[i].alignment(), cols[i].title, p.inline(cell))
	}
	fmt.Fprint(p, "</tr>\n")
}

func (c column) alignment() string {
	if c.numeric {
		return ` class="n"`
	}
	return ""
}

func (p *page) inline(l line) string {
	var out strings.Builder
	for _, s := range l {
		text := s.html()
		switch {
		case s.gauge != nil:
			text = gauge(*s.gauge)
		case s.url != "":
			text = fmt.Sprintf(`<a href="%s">%s</a>`, html.EscapeString(s.url), text)
		case len(s.behind) > 0:
			text = fmt.Sprintf(`<a class="figure" href="#%s">%s</a>`, p.anchor(s.behind, s.caption), text)
		}
		out.WriteString(text)
	}
	return out.String()
}

func (s span) html() string {
	text := html.EscapeString(s.text)
	switch {
	case s.style == literal:
		text = "<code>" + text + "</code>"
	case s.style == prose && strings.Count(text, "`")%2 == 0:
		for strings.Contains(text, "`") {
			text = strings.Replace(strings.Replace(text, "`", "<code>", 1), "`", "</code>", 1)
		}
	case s.strong:
		text = "<strong>" + text + "</strong>"
	}
	if s.tone != "" {
		text = fmt.Sprintf(`<span class="%s">%s</span>`, html.EscapeString(s.tone), text)
	}
	return text
}

// anchor names the selection that lists a figure's incidents.
func (p *page) anchor(s Set, caption string) string {
	i := slices.IndexFunc(p.selections, func(known selection) bool {
		return known.caption == caption && known.section == p.section && slices.Equal(known.incidents, s)
	})
	if i < 0 {
		i = len(p.selections)
		p.selections = append(p.selections, selection{s, caption, p.section})
	}
	return fmt.Sprint("s", i)
}

// incidents writes each incident once, with the selections that show it as its classes.
func (p *page) incidents(doc document) {
	shownIn := map[*incident][]string{}
	for i, s := range p.selections {
		for _, in := range s.incidents.newest(htmlIncidents) {
			shownIn[in] = append(shownIn[in], fmt.Sprint("s", i))
		}
	}
	if len(shownIn) == 0 {
		return
	}
	fmt.Fprint(p, "<section id=\"incidents\">\n<style>\n#incidents:not(:has(div:target)) :is(#s0,.s0)")
	for i := range p.selections {
		fmt.Fprintf(p, ",#s%d:target~table .s%[1]d", i)
	}
	fmt.Fprint(p, "{display:var(--shown)}\n</style>\n")
	for i, s := range p.selections {
		fmt.Fprintf(p, "<div id=\"s%d\"><h2>Incidents · %s</h2><p class=\"note\">%s <a href=\"#%s\">Back to the figure</a></p></div>\n",
			i, html.EscapeString(s.caption), shownOf(htmlIncidents, len(s.incidents)), s.section)
	}
	p.tableHead(doc.columns)
	for _, in := range slices.SortedFunc(maps.Keys(shownIn), func(a, b *incident) int {
		return cmp.Or(b.start().Compare(a.start()), cmp.Compare(b.id(), a.id()))
	}) {
		p.tableRow(doc.columns, doc.row(in), strings.Join(shownIn[in], " "))
	}
	fmt.Fprint(p, "</tbody></table>\n</section>\n")
}
