package report

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"time"

	"whyred/triage"
)

// A Set is a figure: the incidents that it counts, oldest first. In JSON it is
// their number.
type Set []*incident

// MarshalJSON writes the number of incidents.
func (s Set) MarshalJSON() ([]byte, error) { return strconv.AppendInt(nil, int64(len(s)), 10), nil }

// A Duration is a length of time. In JSON it is whole seconds.
type Duration time.Duration

// MarshalJSON writes the number of seconds.
func (d Duration) MarshalJSON() ([]byte, error) {
	return strconv.AppendInt(nil, int64(time.Duration(d)/time.Second), 10), nil
}

// plus saturates: a large organisation's open pull requests can wait more than
// the 292 years that fit.
func (d Duration) plus(more time.Duration) Duration {
	return d + min(Duration(more), math.MaxInt64-d)
}

func (s Set) where(keep func(*incident) bool) Set {
	kept := slices.DeleteFunc(slices.Clone(s), func(in *incident) bool { return !keep(in) })
	return slices.Clone(kept) // a report holds many small parts of large sets
}

// during keeps the incidents that failed a job within p.
func (s Set) during(p period) Set {
	return s.where(func(in *incident) bool { return !in.firstFailure(p).IsZero() })
}

// split sorts a set by key. The keys in always are present even if empty.
func split[K comparable](s Set, key func(*incident) K, always ...K) map[K]Set {
	parts := map[K]Set{}
	for _, k := range always {
		parts[k] = nil
	}
	for _, in := range s {
		k := key(in)
		parts[k] = append(parts[k], in)
	}
	return parts
}

// jobs yields the set's failed jobs within p.
func (s Set) jobs(p period) iter.Seq[*triage.Record] {
	return func(yield func(*triage.Record) bool) {
		for _, in := range s {
			for _, r := range in.records {
				if p.holds(r.FailedAt) && !yield(r) {
					return
				}
			}
		}
	}
}

func (s Set) countJobs(p period) int {
	n := 0
	for range s.jobs(p) {
		n++
	}
	return n
}

func (s Set) countPulls() int {
	seen := map[int]bool{}
	for _, in := range s {
		if in.onPull() {
			seen[in.place] = true
		}
	}
	return len(seen)
}

// waiting is how long the set kept pull requests red within p. Incidents that
// overlap on one pull request count once.
func (s Set) waiting(p period) Duration {
	var sum Duration
	counted := map[int]time.Time{}
	for _, in := range s {
		from, to := later(later(in.start(), p.from), counted[in.place]), earlier(in.redUntil, p.to)
		if in.onPull() && to.After(from) {
			sum = sum.plus(to.Sub(from))
			counted[in.place] = to
		}
	}
	return sum
}

// medianRed is the median time to green, of the incidents that got there.
func (s Set) medianRed() Duration {
	var times []time.Duration
	for _, in := range s.where((*incident).wentGreen) {
		times = append(times, in.timeRed())
	}
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return Duration((times[(len(times)-1)/2] + times[len(times)/2]) / 2)
}

// newest returns up to n incidents, the newest first.
func (s Set) newest(n int) Set {
	tail := slices.Clone(s[max(0, len(s)-n):])
	slices.Reverse(tail)
	return tail
}
