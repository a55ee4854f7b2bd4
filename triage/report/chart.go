package report

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"whyred/rules"
)

// Charts are laid out in percentages, not scaled, so that their text stays
// readable at any width. The other formats show a chart's table instead.

// A barChart is a table with a bar under each figure.
type barChart struct {
	title string
	table table
	bars  []bar
}

type bar struct {
	tone   string
	values []float64 // one for each column after the first
}

func (c *barChart) add(tone string, r row, values ...float64) {
	c.table.rows = append(c.table.rows, r)
	c.bars = append(c.bars, bar{tone, values})
}

// A columnChart stacks classes over time. Its table is the legend.
type columnChart struct {
	title   string
	table   table
	buckets []Bucket
}

func percent(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * part / whole
}

func (p *page) barChart(c barChart) {
	cols := c.table.columns[1:]
	fmt.Fprintf(p, "<div class=\"bars\" role=\"group\" aria-label=%q>\n", c.title)
	for i, col := range cols {
		longest := 0.0
		for _, b := range c.bars {
			longest = max(longest, b.values[i])
		}
		fmt.Fprint(p, "<div>")
		if len(cols) > 1 {
			fmt.Fprintf(p, "<h3>%s</h3>", col.title)
		}
		for j, b := range c.bars {
			cells := c.table.rows[j].cells
			fmt.Fprintf(p, `<p><span>%s</span><span>%s</span></p>`, p.inline(cells[0]), p.inline(cells[i+1]))
			fmt.Fprintf(p, `<svg width="100%%" height="10" aria-hidden="true"><rect class="track" width="100%%" height="10" rx="3"/><rect class="fill %s" width="%.1f%%" height="10" rx="3"/></svg>`+"\n",
				b.tone, percent(b.values[i], longest))
		}
		fmt.Fprint(p, "</div>\n")
	}
	fmt.Fprint(p, "</div>\n")
}

func (p *page) columnChart(c columnChart) {
	const (
		top, bottom = 18.0, 178.0
		mostLabels  = 10
		mostTotals  = 16
	)
	tallest := 1
	for _, b := range c.buckets {
		tallest = max(tallest, len(b.Incidents))
	}
	slot := 100 / float64(len(c.buckets))
	labelEvery := (len(c.buckets) + mostLabels - 1) / mostLabels
	fmt.Fprintf(p, "<svg class=\"columns\" width=\"100%%\" height=\"200\" role=\"group\" aria-label=%q>\n", c.title)
	for i, b := range c.buckets {
		left, y, date := slot*float64(i), bottom, b.From.Format("2 Jan")
		if i%labelEvery == labelEvery/2 {
			rank := []string{"major", "minor"}[i/labelEvery%2] // a phone has room for every other one
			fmt.Fprintf(p, `<text class=%q x="%.2f%%" y="195">%s</text>`, rank, left+slot/2, date)
		}
		if len(b.Incidents) == 0 {
			continue
		}
		fmt.Fprintf(p, `<a href="#%s" aria-label="%s: %s">`, p.anchor(b.Incidents, "the column from "+date), date, english.Plural(len(b.Incidents), "incident", ""))
		for _, class := range rules.Classes {
			if n := len(b.ByClass[class]); n > 0 {
				height := (bottom - top) * float64(n) / float64(tallest)
				y -= height
				fmt.Fprintf(p, `<rect class="fill %s" x="%.2f%%" y="%.1f" width="%.2f%%" height="%.1f"><title>%s: %s %[1]s</title></rect>`,
					class, left+slot*0.14, y, slot*0.72, height, date, number(n))
			}
		}
		if len(c.buckets) <= mostTotals || len(b.Incidents) == tallest {
			fmt.Fprintf(p, `<text x="%.2f%%" y="%.1f">%s</text>`, left+slot/2, y-5, number(len(b.Incidents)))
		}
		fmt.Fprint(p, "</a>\n")
	}
	fmt.Fprintf(p, "<line x2=\"100%%\" y1=\"%v\" y2=\"%[1]v\"/></svg>\n<ul class=\"legend\">", bottom+0.5)
	for _, r := range c.table.rows {
		fmt.Fprintf(p, "<li>%s %s</li>", p.inline(r.cells[0]), p.inline(r.cells[1]))
	}
	fmt.Fprint(p, "</ul>\n")
}

// gauge draws an interval against the bar that a pilot must clear.
func gauge(t Tally) string {
	tone := "short"
	if len(t.Settled) >= pilotSettled && t.Interval.Low >= pilotLowerBound {
		tone = "clears"
	}
	return fmt.Sprintf(`<svg class="gauge %s" height="14" aria-hidden="true"><rect class="track" y="5" width="100%%" height="4" rx="2"/>`+
		`<rect class="fill" x="%.1f%%" y="3" width="%.1f%%" height="8" rx="4"/><line x1="%.0f%%" x2="%.0[4]f%%" y2="14"/></svg>`,
		tone, 100*t.Interval.Low, 100*(t.Interval.High-t.Interval.Low), 100*pilotLowerBound)
}
