package explain

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// An apiError is a server's refusal. Its status is 0 for any other error.
type apiError struct {
	status        int
	code, message string
}

func apiErrorOf(err error) apiError {
	if e, ok := errors.AsType[*openai.RequestError](err); ok {
		return apiError{status: e.HTTPStatusCode, message: string(e.Body)}
	}
	if e, ok := errors.AsType[*openai.APIError](err); ok {
		return apiError{status: e.HTTPStatusCode, code: fmt.Sprint(e.Code, " ", e.Type), message: e.Message}
	}
	return apiError{}
}

func (f apiError) mentions(words ...string) bool {
	text := strings.ToLower(f.code + " " + f.message)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func (f apiError) tooLong() bool {
	return f.mentions("context_length", "context length", "context size")
}

func (f apiError) aboutEffort() bool {
	return f.mentions("reasoning_effort") && !f.mentions("temperature")
}

func (f apiError) outOfCredit() bool { return f.mentions("insufficient_quota") }

// reply recovers a bad reply that the server reported as an error. Asking again
// would cost as much and end the same way.
func (f apiError) reply() (openai.ChatCompletionResponse, bool) {
	var choice openai.ChatCompletionChoice
	switch {
	case f.mentions("content_filter"): // Azure
		choice.FinishReason = openai.FinishReasonContentFilter
	case f.mentions("failed to parse input at pos"): // llama.cpp, of the model's output
		_, choice.Message.Content, _ = strings.Cut(f.message, ": ")
	default:
		return openai.ChatCompletionResponse{}, false
	}
	return openai.ChatCompletionResponse{Choices: []openai.ChatCompletionChoice{choice}}, true
}

// retryable reports whether the same request may work in a moment.
func retryable(err error) bool {
	if _, unreached := errors.AsType[*url.Error](err); unreached {
		return !errors.Is(err, errRedirected)
	}
	f := apiErrorOf(err)
	busy := f.status == http.StatusRequestTimeout || f.status == http.StatusTooManyRequests || f.status >= http.StatusInternalServerError
	return busy && !f.outOfCredit()
}

// describe words a failed call for the person who must fix it. It wraps
// nothing, because servers echo keys in their errors.
func (c *Client) describe(err error) error {
	problem, advice := "answered with no chat completion ("+err.Error()+")", "check [llm] base_url, which usually ends in /v1"
	if errors.Is(err, errRedirected) {
		problem, advice = "redirects elsewhere", "set [llm] base_url to the final address"
	} else if e, unreached := errors.AsType[*url.Error](err); unreached {
		problem, advice = "cannot be reached ("+e.Err.Error()+")", "check [llm] base_url, and that the server is running"
	} else if errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) {
		problem, advice = "does not take "+maxTokens, "remove [llm] token_field"
	} else if errors.Is(err, openai.ErrReasoningEffortUnsupported) {
		problem, advice = "does not take the effort "+c.config.ReasoningEffort, "change or remove [llm] reasoning_effort"
	} else if f := apiErrorOf(err); f.status != 0 {
		problem, advice = fmt.Sprintf("answered %d (%s)", f.status, cmp.Or(strings.TrimSpace(f.message), http.StatusText(f.status))),
			f.advice()
	}
	return fmt.Errorf("model %s at %s %s: %s", c.Model(), c.server.host, oneLine(c.clean(problem), 300), advice)
}

func (f apiError) advice() string {
	switch {
	case f.status == http.StatusUnauthorized || f.status == http.StatusForbidden:
		return "check OPENAI_API_KEY, and that it may use this model"
	case f.outOfCredit():
		return "add credit to the account behind OPENAI_API_KEY"
	case f.aboutEffort():
		return "change or remove [llm] reasoning_effort"
	case f.tooLong():
		return "give the model a context of at least 8,192 tokens"
	case f.status == http.StatusTooManyRequests || f.status >= http.StatusInternalServerError:
		return "try again later"
	}
	return "check [llm] model, and base_url, which usually ends in /v1"
}
