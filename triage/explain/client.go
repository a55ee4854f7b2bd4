// Package explain asks a model to put a verdict into words. Rules and history
// have already decided, so a model that is slow, down or wrong costs only the
// explanation. Nothing is sent or returned unredacted.
package explain

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"

	"whyred/rules"
	"whyred/triage"
	"whyred/triage/inert"
)

const (
	maxTries  = 3
	firstWait = 200 * time.Millisecond
	// A server that asks for more patience is left until the next pass.
	longestWait = 15 * time.Second
)

// A Client asks one model. It is safe for concurrent use.
type Client struct {
	config Config
	server server
	// dialect is the form of request that the server last accepted.
	dialect atomic.Pointer[dialect]
}

// New checks the configuration. It sends nothing.
func New(config Config) (*Client, error) {
	config, err := config.settled()
	if err != nil {
		return nil, err
	}
	c := &Client{config: config}
	if c.server, err = config.server(); err != nil {
		return nil, err
	}
	c.dialect.Store(new(firstDialect(config, c.server)))
	return c, nil
}

// Model is the model's name.
func (c *Client) Model() string { return c.config.Model }

// Explain asks about one failure. An error means that no reply was had, and
// that asking later may work. A reply that cannot be shown is no error: it comes
// back with Dropped set. So does a verdict with no evidence, which is never sent.
func (c *Client) Explain(ctx context.Context, q Question) (triage.Explanation, error) {
	p := newPrompt(q, c.clean)
	if len(p.shown) == 0 {
		return triage.Explanation{Model: c.Model(), Dropped: "there is no log line to explain", At: time.Now()}, nil
	}
	response, err := c.complete(ctx, p)
	if err != nil {
		return triage.Explanation{}, err
	}
	e := c.read(response, p.shown)
	if q.Verdict.Class != rules.Unknown {
		e.Guess = ""
	}
	e.Model, e.Prompt, e.At = c.Model(), p.String(), time.Now()
	e.PromptTokens = tokens(response.Usage.PromptTokens, e.Prompt)
	e.CompletionTokens = tokens(response.Usage.CompletionTokens, e.Reply)
	return e, nil
}

// Check asks about a made-up failure, and says what to mend unless the reply
// could be shown.
func (c *Client) Check(ctx context.Context) error {
	line := rules.Line{Number: 1, Text: "main.go:7:2: undefined: total"}
	e, err := c.Explain(ctx, Question{Job: "build", Verdict: triage.Verdict{Finding: rules.Finding{
		Class: rules.Code, Kind: rules.Compile, Summary: "go build failed in main.go.", Cause: &line, Evidence: []rules.Line{line},
	}}})
	if err == nil && e.Dropped != "" {
		return fmt.Errorf("model %s answered, but %s: set [llm] model to one that follows a JSON schema", c.Model(), e.Dropped)
	}
	return err
}

// tokens trusts the server's count, and without one takes four characters each.
func tokens(reported int, text string) int {
	if reported > 0 {
		return reported
	}
	return (utf8.RuneCountInString(text) + 3) / 4
}

// clean strips before it redacts, since a colour code can split a secret. The
// key is named again because the caller's redactor may not know it.
func (c *Client) clean(s string) string {
	const shortestRealKey = 8 // local servers are given placeholders such as "none"
	s = inert.TerminalLines(s)
	if len(c.config.APIKey) >= shortestRealKey {
		s = strings.ReplaceAll(s, c.config.APIKey, "[redacted]")
	}
	return c.config.Redactor.Text(s)
}

// complete sends the prompt, and tries again after a passing fault.
func (c *Client) complete(ctx context.Context, p prompt) (openai.ChatCompletionResponse, error) {
	if c.server.hosted && c.config.APIKey == "" {
		return openai.ChatCompletionResponse{}, fmt.Errorf("%s needs a key: set OPENAI_API_KEY", c.server.host)
	}
	limited, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()

	var last error
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = firstWait
	response, err := backoff.Retry(limited, func() (response openai.ChatCompletionResponse, _ error) {
		var w wire
		response, last = c.negotiate(limited, &w, p)
		switch {
		case last == nil:
			return response, nil
		case !passing(last) || w.retryAfter > min(longestWait, c.config.Timeout):
			return response, backoff.Permanent(last)
		case w.retryAfter > 0:
			return response, &backoff.RetryAfterError{Duration: w.retryAfter}
		}
		return response, last
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries))

	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return response, fmt.Errorf("ask model %s: %w", c.Model(), ctx.Err())
	case errors.Is(last, context.DeadlineExceeded):
		return response, fmt.Errorf("model %s gave no reply in %s: raise [llm] timeout, or use a faster model (%w)", c.Model(), c.config.Timeout, context.DeadlineExceeded)
	}
	return response, c.describe(last)
}

// negotiate sends the request in ever plainer forms, until the server stops
// objecting to its form.
func (c *Client) negotiate(ctx context.Context, w *wire, p prompt) (openai.ChatCompletionResponse, error) {
	config := c.server.ClientConfig
	config.HTTPClient = w
	api := openai.NewClientWithConfig(config)
	for d := *c.dialect.Load(); ; {
		response, err := api.CreateChatCompletion(ctx, d.request(c.Model(), p))
		if err == nil {
			c.dialect.Store(&d)
			return response, nil
		}
		f := faultOf(err)
		if reply, ok := f.reply(); ok {
			return reply, nil
		}
		if !d.yield(f) {
			return response, err
		}
	}
}
