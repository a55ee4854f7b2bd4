package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// paced sends requests through a pacer, on the test's fake clock.
type paced struct {
	pacer
	sent []time.Time
}

func newPaced(respond func(n int, w http.ResponseWriter)) *paced {
	p := &paced{}
	p.meter = &meter{}
	p.next = answer(func(*http.Request) *httptest.ResponseRecorder {
		p.sent = append(p.sent, time.Now())
		w := httptest.NewRecorder()
		respond(len(p.sent), w)
		return w
	})
	return p
}

func (p *paced) send(t *testing.T, method string, u Urgency) error {
	resp, err := p.RoundTrip(httptest.NewRequestWithContext(WithUrgency(t.Context(), u), method, "/", nil))
	if err == nil {
		resp.Body.Close()
	}
	return err
}

func isLimit(err error) bool {
	_, ok := errors.AsType[*LimitError](err)
	return ok
}

func TestNoMinuteHoldsOver900Points(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPaced(func(_ int, w http.ResponseWriter) { w.WriteHeader(http.StatusNotModified) })
		for range 3000 {
			if err := p.send(t, http.MethodGet, Commenting); err != nil {
				t.Fatal(err)
			}
		}
		for i := 900; i < len(p.sent); i++ {
			if span := p.sent[i].Sub(p.sent[i-900]); span < time.Minute {
				t.Fatalf("901 requests in %s", span)
			}
		}
		if !p.sent[500].Equal(p.sent[0]) {
			t.Error("a short pass was slowed down")
		}
	})
}

func TestBackfillLeavesRoomAndWritesAreSpaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := newPaced(func(int, http.ResponseWriter) {}), time.Now()
		var err error
		for range allowances[Backfill].pointsPerMinute {
			err = errors.Join(err, p.send(t, http.MethodGet, Backfill))
		}
		err = errors.Join(err, p.send(t, http.MethodPost, Commenting), p.send(t, http.MethodPost, Commenting))
		if took := time.Since(start); err != nil || took != writeSpacing {
			t.Errorf("two comments after a full backfill took %s, error %v", took, err)
		}
	})
}

func TestQuotaIsKeptForComments(t *testing.T) {
	for remaining, lowest := range map[int]Urgency{2000: Backfill, 900: Routine, 10: Commenting, 0: Commenting + 1} {
		p := newPaced(func(_ int, w http.ResponseWriter) {
			w.Header().Set("X-RateLimit-Limit", "5000")
			w.Header().Set("X-RateLimit-Remaining", fmt.Sprint(remaining))
			w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		})
		if err := p.send(t, http.MethodGet, Fresh); err != nil {
			t.Fatal(err)
		}
		for u := Backfill; u <= Commenting; u++ {
			if err := p.send(t, http.MethodGet, u); isLimit(err) != (u < lowest) {
				t.Errorf("with %d left, urgency %d got %v", remaining, u, err)
			}
		}
	}
}

func TestRateLimitAnswers(t *testing.T) {
	for name, tc := range map[string]struct {
		method, retryAfter, body string
		status, sent             int
		waited                   time.Duration
		limited                  bool
	}{
		"429 with a wait":      {"GET", "7", "", 429, 2, 7 * time.Second, false},
		"403 with a wait":      {"GET", "60", "", 403, 2, time.Minute, false},
		"403 with no wait":     {"GET", "", "a secondary rate limit", 403, 2, time.Minute, false},
		"a long wait":          {"GET", "600", "", 429, 1, 0, true},
		"a missing permission": {"GET", "", "not accessible", 403, 1, 0, false},
		"a write":              {"POST", "1", "", 429, 1, 0, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			p, start := newPaced(func(n int, w http.ResponseWriter) {
				if n == 1 {
					w.Header().Set("Retry-After", tc.retryAfter)
					http.Error(w, tc.body, tc.status)
				}
			}), time.Now()
			err := p.send(t, tc.method, Fresh)
			if isLimit(err) != tc.limited || len(p.sent) != tc.sent || time.Since(start) != tc.waited {
				t.Errorf("%s: %d requests in %s, error %v", name, len(p.sent), time.Since(start), err)
			}
		})
	}
}
