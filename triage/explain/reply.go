package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/triage"
	"whyred/triage/inert"
)

// What is kept of a reply, in characters.
const (
	maxReply       = 8000
	maxExplanation = 600
	maxNextStep    = 300
)

type reply struct {
	Explanation string        `json:"explanation"`
	NextStep    string        `json:"next_step"`
	Lines       []json.Number `json:"lines"` // takes 12 and "12"
	Class       string        `json:"class"`
}

// read judges a response. Only a whole reply that cites lines from shown, and
// no others, yields any text.
func (c *Client) read(response openai.ChatCompletionResponse, shown []int) triage.Explanation {
	var choice openai.ChatCompletionChoice
	if len(response.Choices) > 0 {
		choice = response.Choices[0]
	}
	e := triage.Explanation{Reply: inert.Clip(c.cleanJSON(cmp.Or(choice.Message.Content, choice.Message.Refusal)), maxReply)}
	r, wellFormed := parse(choice.Message.Content)
	text := oneLine(c.clean(r.Explanation), maxExplanation)
	lines, unseen := cited(r.Lines, shown)
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter:
		e.Dropped = "the model refused"
	case choice.FinishReason == openai.FinishReasonLength:
		e.Dropped = "the reply was cut at the token limit"
	case strings.TrimSpace(e.Reply) == "":
		e.Dropped = "the reply is empty"
	case !wellFormed:
		e.Dropped = "the reply is not the JSON that was asked for"
	case text == "":
		e.Dropped = "the reply holds no explanation"
	case unseen != "":
		e.Dropped = fmt.Sprintf("the reply cites line %s, which the model was not shown", inert.Clip(unseen, 20))
	case len(lines) == 0:
		e.Dropped = "the reply cites no line"
	default:
		e.Text, e.NextStep, e.Lines = text, oneLine(c.clean(r.NextStep), maxNextStep), lines
		if guess := rules.Class(strings.ToLower(strings.TrimSpace(r.Class))); guess != rules.Unknown && slices.Contains(rules.Classes, guess) {
			e.Guess = guess
		}
	}
	return e
}

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// cleanJSON cleans each string as it reads once decoded, since an escape can
// hide a secret. Strings that hold none stay as they were written.
func (c *Client) cleanJSON(raw string) string {
	return c.clean(jsonString().ReplaceAllStringFunc(raw, func(literal string) string {
		var text string
		if json.Unmarshal([]byte(literal), &text) != nil || c.clean(text) == text {
			return literal
		}
		return strconv.Quote(c.clean(text))
	}))
}

// parse finds the object. Without a schema, models think aloud before it and
// put a fence around it.
func parse(content string) (reply, bool) {
	if _, answer, thought := strings.Cut(content, "</think>"); thought && !strings.HasPrefix(strings.TrimSpace(content), "{") {
		content = answer
	}
	var r reply
	start := strings.IndexByte(content, '{')
	return r, start >= 0 && json.NewDecoder(strings.NewReader(content[start:])).Decode(&r) == nil
}

// cited returns the distinct lines in order, or the first that was not shown.
func cited(numbers []json.Number, shown []int) (lines []int, unseen string) {
	for _, number := range numbers {
		line, err := strconv.Atoi(number.String())
		if err != nil || !slices.Contains(shown, line) {
			return nil, cmp.Or(number.String(), "null")
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return slices.Compact(lines), ""
}
