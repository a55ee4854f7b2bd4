package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v66/github"
)

// The answers that callers tell apart.
var (
	ErrUnauthorized = errors.New("GitHub rejected the credentials")
	ErrForbidden    = errors.New("forbidden")
	ErrNotFound     = errors.New("not found")
	ErrGone         = errors.New("expired")
	ErrInvalid      = errors.New("refused as invalid")
)

// Refused reports whether GitHub answered no, so that asking again is pointless.
func Refused(err error) bool {
	return errors.Is(err, ErrForbidden) || Absent(err)
}

// Absent reports whether what was asked for does not exist, or no longer does.
func Absent(err error) bool {
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrGone) || errors.Is(err, ErrInvalid)
}

// A LimitError means that a rate limit forbids the request for now.
type LimitError struct {
	Until time.Time
	// EditsOnly means that new comments may still be posted.
	EditsOnly bool
}

func (e *LimitError) Error() string {
	until, layout := e.Until.Local(), "15:04 MST"
	if until.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		layout = "Mon 2 Jan " + layout
	}
	return fmt.Sprintf("GitHub's rate limit allows no more until %s; the next scan after that goes on from here", until.Format(layout))
}

// Limited returns the rate limit behind an error, or nil.
func Limited(err error) *LimitError {
	limit, _ := errors.AsType[*LimitError](err)
	return limit
}

var errorOfStatus = map[int]error{
	http.StatusForbidden:           ErrForbidden,
	http.StatusNotFound:            ErrNotFound,
	http.StatusGone:                ErrGone,
	http.StatusUnprocessableEntity: ErrInvalid,
}

var errEmpty = errors.New("GitHub's answer is empty")

// translateError turns go-github's errors into ours. It goes by the response, since
// some of its methods return untyped errors.
func (c *Client) translateError(resp *gh.Response, err error) error {
	if err == nil {
		// go-github takes an empty body for an empty list, which would be stored as "there are none".
		if resp != nil && resp.StatusCode == http.StatusOK && resp.ContentLength == 0 {
			return errEmpty
		}
		return nil
	}
	if refusal := tokenRefusal(err); refusal != nil && refusal.Response.StatusCode == http.StatusUnauthorized {
		return c.unauthorized()
	}
	if resp == nil || resp.Response == nil || resp.StatusCode < http.StatusMultipleChoices {
		return withoutURL(err)
	}
	if resp.StatusCode == http.StatusUnauthorized {
		return c.unauthorized()
	}
	known := statusError(resp.StatusCode)
	answer, ok := errors.AsType[*gh.ErrorResponse](err)
	if ok && answer.Message != "" && answer.Message != http.StatusText(resp.StatusCode) {
		return fmt.Errorf("%w: %.200q", known, answer.Message)
	}
	return known
}

// tokenRefusal returns the error with which GitHub answered a request for an installation token, or nil.
func tokenRefusal(err error) *ghinstallation.HTTPError {
	if exchange, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && exchange.Response != nil {
		return exchange
	}
	return nil
}

func statusError(status int) error {
	if known := errorOfStatus[status]; known != nil {
		return known
	}
	return serverError(status)
}

// A serverError is any other status, such as a 5xx. The same request may succeed later.
type serverError int

func (e serverError) Error() string {
	return fmt.Sprintf("GitHub answered %d %s", int(e), http.StatusText(int(e)))
}

// isGatewayTimeout reports whether GitHub timed out while building its response.
func isGatewayTimeout(err error) bool {
	return errors.Is(err, serverError(http.StatusBadGateway)) || errors.Is(err, serverError(http.StatusGatewayTimeout))
}

func (c *Client) unauthorized() error {
	if c.config.AppID != 0 {
		return fmt.Errorf("%w; check github.app_id, github.app_key_file and this machine's clock", ErrUnauthorized)
	}
	return fmt.Errorf("%w; set GITHUB_TOKEN (or GH_TOKEN) to a token for %s that has not expired", ErrUnauthorized, c.base.Host)
}

// withoutURL drops the address from an error: a log's is signed, and so secret.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
