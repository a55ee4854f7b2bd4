package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheConfigInputSaysWhatIsWrongWithIt(t *testing.T) {
	t.Setenv("WHYRED_CONFIG", "")
	for text, want := range map[string]string{
		" \n": "<nil>", ".github/whyred.toml\n": "not a file's name", "comment.post: false": `a setting looks like key = "text"`,
	} {
		t.Setenv("WHYRED_CONFIG_TEXT", text)
		if _, err := LoadForAction(""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
