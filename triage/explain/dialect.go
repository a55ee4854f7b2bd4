package explain

import (
	"cmp"
	"encoding/json"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
)

const (
	// A reply takes about 100 tokens. The rest is room to think, which counts
	// against the same limit.
	replyTokens          = 2000
	reasoningReplyTokens = 6000
	// The library omits a temperature of zero, which leaves the server's default.
	nearZero = 0.01
)

const replySchema = `{"type":"object","additionalProperties":false,"required":["explanation","next_step","lines","class"],"properties":{` +
	`"explanation":{"type":"string"},"next_step":{"type":"string"},"lines":{"type":"array","items":{"type":"integer"}},` +
	`"class":{"type":"string","enum":["code","flaky","infra","secret","unknown"]}}}`

// A dialect is the form of request that a server accepts.
type dialect struct {
	format     openai.ChatCompletionResponseFormatType // empty for none
	tokenField string
	fieldFixed bool
	// reasoning models refuse a temperature.
	reasoning bool
}

func firstDialect(c Config, s server) dialect {
	probe := openai.ChatCompletionRequest{Model: c.Model, Temperature: nearZero}
	d := dialect{
		format:     openai.ChatCompletionResponseFormatTypeJSONSchema,
		tokenField: maxTokens,
		fieldFixed: c.TokenField != "",
		reasoning:  openai.NewReasoningValidator().Validate(probe) != nil,
	}
	if s.hosted || d.reasoning {
		d.tokenField = maxCompletionTokens
	}
	d.tokenField = cmp.Or(c.TokenField, d.tokenField)
	return d
}

func (d *dialect) request(model string, p prompt) openai.ChatCompletionRequest {
	r := openai.ChatCompletionRequest{Model: model, Temperature: nearZero, Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: instructions},
		{Role: openai.ChatMessageRoleUser, Content: p.facts},
	}}
	limit := replyTokens
	if d.reasoning {
		limit, r.Temperature = reasoningReplyTokens, 0
	}
	if d.tokenField == maxTokens {
		r.MaxTokens = limit //nolint:staticcheck // Ollama knows no other field.
	} else {
		r.MaxCompletionTokens = limit
	}
	if d.format != "" {
		r.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: d.format}
	}
	if d.format == openai.ChatCompletionResponseFormatTypeJSONSchema {
		r.ResponseFormat.JSONSchema = &openai.ChatCompletionResponseFormatJSONSchema{Name: "explanation", Strict: true, Schema: json.RawMessage(replySchema)}
	}
	return r
}

// yield gives up what the server objected to, and reports whether there was any
// such thing. Nothing is given up twice, so negotiation ends.
func (d *dialect) yield(f fault) bool {
	objected := f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
	// Some local servers report a format that they lack as their own fault.
	aboutFormat := f.mentions("response_format", "json_schema", "json_object", "grammar") && (objected || f.status >= http.StatusInternalServerError)
	switch {
	case f.tooLong():
		return false
	case objected && !d.fieldFixed && f.mentions(d.tokenField):
		d.tokenField, d.fieldFixed = map[string]string{maxTokens: maxCompletionTokens, maxCompletionTokens: maxTokens}[d.tokenField], true
	case objected && !d.reasoning && f.mentions("temperature"):
		d.reasoning = true
	case d.format == openai.ChatCompletionResponseFormatTypeJSONSchema && (objected || aboutFormat):
		d.format = openai.ChatCompletionResponseFormatTypeJSONObject
	case d.format != "" && aboutFormat:
		d.format = ""
	default:
		return false
	}
	return true
}
