// Package github fetches facts from GitHub's REST API and writes the comment.
// Every request passes a rate limiter, and a guard,
// which refuses any write but a comment or a reaction.
package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v66/github"

	"whyred/rules/redact"
	"whyred/triage"
)

const (
	pageSize     = 100
	defaultStall = 30 * time.Second
)

// Config says where GitHub is and how to log in: by Token, or as an App.
type Config struct {
	APIURL string
	Token  string
	AppID  int64
	AppKey []byte
	// AllowWrites lets comments and reactions through the guard.
	AllowWrites bool
	// Unpaced lifts the client's own pacing, for a server that is not GitHub.
	Unpaced bool
	// Stall is how long a response may make no progress. The default is 30 s.
	Stall     time.Duration
	UserAgent string
	// Redactor takes secrets out of names. The default knows Token.
	Redactor *redact.Redactor
}

// A Client is safe for concurrent use.
type Client struct {
	config  Config
	base    *url.URL
	guarded http.RoundTripper
	// downloads carries no credentials: the log host must never see them.
	downloads *http.Client
	usage     usageCounter
	// largeRuns holds the ids of the runs whose jobs GitHub lists only in small pages.
	largeRuns sync.Map

	mu            sync.Mutex
	root          *gh.Client            // the token's, or the App's own
	installations map[string]*gh.Client // by lower-case owner
	listedAt      time.Time
	login         *string
}

// New returns a client. It makes no request.
func New(config Config) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(config.APIURL, "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("github.api_url %q is not a URL such as https://HOST/api/v3", config.APIURL)
	}
	config.Redactor = cmp.Or(config.Redactor, redact.New(config.Token))
	wire := http.DefaultTransport.(*http.Transport).Clone()
	wire.MaxIdleConnsPerHost = 32
	watched := watchdog{next: wire, timeout: cmp.Or(config.Stall, defaultStall)}
	c := &Client{
		config:    config,
		base:      base,
		guarded:   guard{next: watched, base: base, allowComments: config.AllowWrites},
		downloads: &http.Client{Transport: watched},
	}
	if config.AppID == 0 {
		c.root = c.newAPI(bearer{next: c.guarded, token: config.Token})
		return c, nil
	}
	app, err := c.appTransport()
	if err != nil {
		return nil, err
	}
	c.root = c.newAPI(app)
	return c, nil
}

// newAPI gives each credential its own rate limiter, as each has its own limits.
func (c *Client) newAPI(authenticated http.RoundTripper) *gh.Client {
	api := gh.NewClient(&http.Client{Transport: &rateLimiter{next: authenticated, usage: &c.usage, unpaced: c.config.Unpaced}})
	api.BaseURL = c.base
	api.UserAgent = cmp.Or(c.config.UserAgent, "whyred")
	return api
}

// A Page is one response to a conditional request.
type Page[T any] struct {
	Items []T
	// ETag is to be sent next time. Store it only together with the items.
	ETag      string
	More      bool
	Unchanged bool
	// Moved means that the request was redirected, as it is after a rename.
	Moved bool
}

// get decodes a path into body, if there is one, unless the answer still has the given ETag.
func get[T any](ctx context.Context, c *Client, owner, path, etag string, body any) (Page[T], error) {
	return getWith[T](ctx, c, owner, path, etag, func(d *json.Decoder) error {
		if body == nil {
			return nil
		}
		return d.Decode(body)
	})
}

func getWith[T any](ctx context.Context, c *Client, owner, path, etag string, decode func(*json.Decoder) error) (Page[T], error) {
	api, err := c.api(ctx, owner)
	if err != nil {
		return Page[T]{}, err
	}
	req, err := api.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return Page[T]{}, err
	}
	if etag != "" {
		req.Header.Set("If-None-Match", etag)
	}
	resp, err := api.BareDo(ctx, req)
	if err == nil {
		defer resp.Body.Close()
		if err = decode(json.NewDecoder(resp.Body)); errors.Is(err, io.EOF) {
			err = errEmpty
		}
	}
	moved := resp != nil && resp.Request != nil && resp.Request.Response != nil
	if resp != nil && resp.StatusCode == http.StatusNotModified {
		return Page[T]{ETag: etag, Unchanged: true, Moved: moved}, nil
	}
	if err := c.translateError(resp, err); err != nil {
		return Page[T]{}, err
	}
	return Page[T]{ETag: resp.Header.Get("ETag"), More: resp.NextPage != 0, Moved: moved}, nil
}

// A repoAPI is go-github's client for one repository.
type repoAPI struct {
	*gh.Client
	owner, name string
}

// An apiCall is a call of one of go-github's methods.
type apiCall[T any] func(api repoAPI) (T, *gh.Response, error)

// A listCall asks for one page of a list.
type listCall[T any] func(api repoAPI, page gh.ListOptions) ([]T, *gh.Response, error)

// call runs one of go-github's methods with the repository's credential.
func call[T any](ctx context.Context, c *Client, repo triage.Repo, method apiCall[T]) (T, *gh.Response, error) {
	owner, name, _ := strings.Cut(repo.Name, "/")
	api, err := c.api(ctx, owner)
	if err != nil {
		var none T
		return none, nil, err
	}
	result, resp, err := method(repoAPI{api, owner, name})
	return result, resp, c.translateError(resp, err)
}

// errTooManyPages stops a listing that would cost more than its answer is worth.
var errTooManyPages = errors.New("the list is too long")

// collect gathers every page of a listing, up to maxPages.
func collect[T any](ctx context.Context, c *Client, repo triage.Repo, maxPages int, list listCall[T]) ([]T, error) {
	var all []T
	for page := 1; page <= maxPages; page++ {
		items, resp, err := call(ctx, c, repo, func(api repoAPI) ([]T, *gh.Response, error) {
			return list(api, gh.ListOptions{Page: page, PerPage: pageSize})
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if resp.NextPage == 0 {
			return all, nil
		}
	}
	return all, errTooManyPages
}

func convert[From, To any](items []From, f func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = f(item)
	}
	return converted
}
