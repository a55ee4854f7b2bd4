package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	barCells    = 24
	redrawEvery = 100 * time.Millisecond
)

// Progress is a bar on a terminal's last line. Elsewhere it draws nothing.
// Log lines written through it appear above the bar.
type Progress struct {
	mu      sync.Mutex
	screen  *Screen
	w       io.Writer
	drawn   int // columns
	drawnAt time.Time
}

// NewProgress returns a bar that appears at its first update.
func NewProgress(w io.Writer) *Progress { return &Progress{screen: New(w), w: w} }

// Update shows how much work is done, and how much is known to be left.
func (p *Progress) Update(done, left int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.screen.IsTerminal() || done+left == 0 || time.Since(p.drawnAt) < redrawEvery {
		return
	}
	full := barCells * done / (done + left)
	bar := fmt.Sprintf("%s%s %d done, %d to go", strings.Repeat("█", full), strings.Repeat("░", barCells-full), done, left)
	bar = fit(bar, p.screen.width-1)
	fmt.Fprintf(p.w, "\r%-*s", p.drawn, bar)
	p.drawn, p.drawnAt = max(p.drawn, width(bar)), time.Now()
}

// Write writes whole lines in the bar's place; the next update draws it again.
func (p *Progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	return p.w.Write(lines)
}

// Clear removes the bar.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *Progress) erase() {
	if p.drawn > 0 {
		fmt.Fprintf(p.w, "\r%*s\r", p.drawn, "")
		p.drawn, p.drawnAt = 0, time.Time{}
	}
}
