package terminal

import (
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"whyred/rules/lazy"
)

var htmlTag = lazy.Regexp(`(?s)<!--.*?-->|<[^>]*>`)

// Comment shows a pull request comment much as GitHub would, in a margin, with
// its collapsed parts open and its links' addresses left out.
func (s *Screen) Comment(markdown string) {
	c := commentView{Screen: s, source: []byte(markdown)}
	for block := goldmark.DefaultParser().Parse(text.NewReader(c.source)).FirstChild(); block != nil; block = block.NextSibling() {
		c.block(block, "")
		c.gap = c.started
	}
}

type commentView struct {
	*Screen
	source       []byte
	started, gap bool
}

func (c *commentView) block(node ast.Node, bullet string) {
	switch node.Kind() {
	case ast.KindFencedCodeBlock:
		for line := range strings.Lines(string(node.Lines().Value(c.source))) {
			c.write(blanks(bullet)+gutter, c.paint(Cyan, strings.TrimSuffix(line, "\n")))
		}
	case ast.KindHTMLBlock:
		shown := html.UnescapeString(htmlTag().ReplaceAllString(string(node.Lines().Value(c.source)), ""))
		c.flow(bullet, []Cell{{Bold, strings.TrimSpace(shown)}})
	case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
		c.flow(bullet, c.spans(node, Plain))
	default:
		if node.Kind() == ast.KindListItem {
			bullet += "• "
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			c.block(child, bullet)
			bullet = blanks(bullet)
		}
	}
}

func (c *commentView) spans(parent ast.Node, style Style) []Cell {
	var spans []Cell
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			words := node.Value(c.source)
			if !node.IsRaw() {
				words = util.ResolveNumericReferences(util.ResolveEntityNames(util.UnescapePunctuations(words)))
			}
			spans = append(spans, Cell{style, string(words)})
			if node.SoftLineBreak() || node.HardLineBreak() { // GitHub keeps both in a comment
				spans = append(spans, Cell{Plain, "\n"})
			}
		case *ast.CodeSpan:
			code := c.spans(node, Cyan)
			if !c.colour {
				code = append(append([]Cell{{Plain, "`"}}, code...), Cell{Plain, "`"})
			}
			spans = append(spans, code...)
		case *ast.Emphasis:
			spans = append(spans, c.spans(node, Bold)...)
		case *ast.Link:
			spans = append(spans, c.spans(node, underlined)...)
		case *ast.RawHTML:
			if string(node.Segments.Value(c.source)) == "<sub>" {
				style = Dim
			}
		}
	}
	return spans
}

// flow wraps styled text at its spaces.
func (c *commentView) flow(bullet string, spans []Cell) {
	room := proseWidth
	if c.IsTerminal() {
		room = min(c.width, proseWidth)
	}
	room -= width(margin + bullet)
	line, used := "", 0
	word, wordWidth := "", 0
	endLine := func() {
		if used > 0 {
			c.write(bullet, line)
			line, used, bullet = "", 0, blanks(bullet)
		}
	}
	endWord := func() {
		if used+wordWidth > room {
			endLine()
		}
		line, used, word, wordWidth = line+word, used+wordWidth, "", 0
	}
	for _, span := range spans {
		if span.Text == "\n" {
			endWord()
			endLine()
			continue
		}
		for piece := range strings.SplitAfterSeq(span.Text, " ") {
			word, wordWidth = word+c.paint(span.Style, piece), wordWidth+width(piece)
			if strings.HasSuffix(piece, " ") {
				endWord()
			}
		}
	}
	endWord()
	endLine()
}

const margin = "│ "

func (c *commentView) write(indent, painted string) {
	if c.gap {
		c.row(c.paint(Dim, margin))
	}
	c.row(c.paint(Dim, margin), indent, painted)
	c.started, c.gap = true, false
}

func blanks(text string) string { return strings.Repeat(" ", width(text)) }
