package github

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

type answer func(*http.Request) *httptest.ResponseRecorder

func (a answer) RoundTrip(req *http.Request) (*http.Response, error) { return a(req).Result(), nil }

func TestGuardAllowsOnlyCommentsAndReactions(t *testing.T) {
	const api = "http://127.0.0.1:1/api/v3/"
	base, _ := url.Parse(api)
	wire := answer(func(*http.Request) *httptest.ResponseRecorder { return httptest.NewRecorder() })
	for request, want := range map[string][2]bool{ // without and with posting
		"GET " + api + "repos/a/b/pulls":                                {true, true},
		"POST " + api + "app/installations/1/access_tokens":             {true, true},
		"POST " + api + "repos/a/b/issues/1/comments":                   {false, true},
		"PATCH " + api + "repositories/7/issues/comments/1":             {false, true},
		"POST " + api + "repos/a/b/issues/comments/1/reactions":         {false, true},
		"DELETE " + api + "repos/a/b/issues/comments/1":                 {},
		"POST " + api + "repos/a/b/actions/runs/1/rerun":                {},
		"POST " + api + "repos/a/b/issues/1/labels":                     {},
		"PUT " + api + "repos/a/b/pulls/1/merge":                        {},
		"PATCH " + api + "repos/a/b/git/refs/issues/comments/1":         {},
		"POST " + api + "repos/a/b/issues/1/comments/../../../git/refs": {},
		"POST " + api + "graphql":                                       {},
		"GET http://127.0.0.1:2/api/v3/repos/a/b":                       {},
	} {
		method, address, _ := strings.Cut(request, " ")
		for i, posting := range []bool{false, true} {
			resp, err := guard{next: wire, base: base, allowComments: posting}.RoundTrip(httptest.NewRequest(method, address, nil))
			if err == nil {
				resp.Body.Close()
			}
			if errors.Is(err, ErrForbiddenWrite) == want[i] {
				t.Errorf("%s, posting %t: error %v, want allowed = %t", request, posting, err, want[i])
			}
		}
	}
}
