package mcp

import (
	"context"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestALongResultIsCutAndSaysSo(t *testing.T) {
	for text, end := range map[string]string{
		strings.Repeat("nine long\n", 1500): "nine long\n[Cut: 500 more lines.",
		"x" + strings.Repeat("é", 9000):     "é\n[Cut: 1 more line.",
		"short\n":                           "short\n",
	} {
		if got := shortened(text); len(got) > longestResult+100 || !utf8.ValidString(got) || !strings.Contains(got, end) {
			t.Errorf("got %d bytes that end in %q", len(got), got[max(0, len(got)-100):])
		}
	}
}

func TestANullArgumentIsOneThatWasLeftOut(t *testing.T) {
	echo := func(_ context.Context, in Arguments) (string, error) { return "(" + string(in.Target) + ")", nil }
	requests, toServer := io.Pipe()
	answers, toClient := io.Pipe()
	go func() {
		toClient.CloseWithError(Serve(t.Context(), requests, toClient, "test", Commands{Explain: echo}))
	}()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for target, want := range map[any]string{nil: "()", int64(51234567890): "(51234567890)"} {
		arguments := map[string]any{"target": target, "repo": nil}
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "explain", Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*sdk.TextContent).Text; result.IsError || !strings.HasSuffix(text, want) {
			t.Errorf("target %v: got %q, want %q", target, text, want)
		}
	}
}
