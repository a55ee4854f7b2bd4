package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"whyred/rules/lazy"
)

const day = 24 * time.Hour

var (
	amount        = lazy.Regexp(`^(\d+(?:\.\d+)?)\s*([a-z]+)\s*`)
	perhapsMonths = lazy.Regexp(`^(?:[1-9]|1[0-2])\s*[mM]$`)
)

// A Duration is a length of time, as in "90s", "7d" or "2 weeks".
type Duration struct{ time.Duration }

// UnmarshalText reads a positive length of time.
func (d *Duration) UnmarshalText(text []byte) error {
	length, ok := parseLength(string(text))
	if !ok {
		return fmt.Errorf("%q is not a length of time; write a number above zero and a unit, such as 30s, 12h, 7d or 2w", text)
	}
	d.Duration = length
	return nil
}

func parseLength(text string) (time.Duration, bool) {
	total := 0.0
	for rest := strings.ToLower(strings.TrimSpace(text)); rest != ""; {
		match := amount().FindStringSubmatch(rest)
		if match == nil {
			return 0, false
		}
		count, err := strconv.ParseFloat(match[1], 64)
		size := unit(match[2])
		if err != nil || size == 0 {
			return 0, false
		}
		total += count * float64(size)
		rest = rest[len(match[0]):]
	}
	return time.Duration(total), total >= 1 && total < math.MaxInt64
}

func unit(name string) time.Duration {
	switch name {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "wk", "week", "weeks":
		return 7 * day
	case "mo", "month", "months":
		return 30 * day
	case "y", "yr", "year", "years":
		return 365 * day
	}
	return 0
}

// A Period reaches back from now, by a length of time or to a date.
// A pointer to one is a command-line flag's value.
type Period struct {
	text   string
	length time.Duration
	date   time.Time
}

// Days is the period of the last n days.
func Days(n int) Period {
	return Period{text: strconv.Itoa(n) + "d", length: time.Duration(n) * day}
}

// IsZero reports whether no period was given.
func (p *Period) IsZero() bool { return p.text == "" }

// Length is how far back from now the period starts.
func (p *Period) Length(now time.Time) time.Duration {
	if p.date.IsZero() {
		return p.length
	}
	return now.Sub(p.date)
}

// Start is when the period began, or the zero time if none was given.
func (p *Period) Start(now time.Time) time.Time {
	if p.IsZero() {
		return time.Time{}
	}
	return now.Add(-p.Length(now))
}

// Set reads a length of time, or a date that is local unless it names its zone.
func (p *Period) Set(text string) error {
	text = strings.TrimSpace(text)
	if perhapsMonths().MatchString(text) {
		count := strings.TrimRight(text, "mM ")
		return fmt.Errorf("%q could be minutes or months; write %smin or %smo", text, count, count)
	}
	if length, ok := parseLength(strings.TrimSuffix(text, " ago")); ok {
		*p = Period{text: text, length: length}
		return nil
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006-1-2 15:04", time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		date, err := time.ParseInLocation(layout, text, time.Local)
		if err != nil {
			continue
		}
		if date.After(time.Now()) {
			return fmt.Errorf("%s is in the future; give the date on which the period starts", text)
		}
		*p = Period{text: text, date: date}
		return nil
	}
	return fmt.Errorf("%q is not a period; write a length such as 12h, 7d, 2w, 3mo or 1y, or a date as YYYY-MM-DD", text)
}

// UnmarshalText is Set, for the configuration file.
func (p *Period) UnmarshalText(text []byte) error { return p.Set(string(text)) }

// String is the period as it was typed.
func (p *Period) String() string { return p.text }

// Type names the value in a command's help.
func (*Period) Type() string { return "period" }
