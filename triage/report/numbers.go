package report

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

func number(n int) string { return humanize.Comma(int64(n)) }

// String rounds to the unit that a reader would use.
func (d Duration) String() string {
	switch t := time.Duration(d); {
	case t <= 0:
		return "0 min"
	case t < time.Minute:
		return "under 1 min"
	case t.Round(time.Minute) < time.Hour:
		return fmt.Sprintf("%.0f min", math.Round(t.Minutes()))
	case t < 10*time.Hour:
		return strconv.FormatFloat(math.Round(t.Hours()*10)/10, 'f', -1, 64) + " h"
	default:
		return number(int(math.Round(t.Hours()))) + " h"
	}
}

// signed writes a change, given how to write its size.
func signed[N int | Duration](change N, write func(N) string) string {
	switch {
	case change > 0:
		return "+" + write(change)
	case change < 0:
		return "−" + write(-change)
	default:
		return "±0"
	}
}
