package script

import (
	"slices"
	"strings"
	"testing"
)

func TestALongScriptIsReadButNotADeepOne(t *testing.T) {
	const last = "npx eslint . || true\n"
	if got := Read(strings.Repeat("if a; then b; fi\n", 500) + last).Tools; !slices.Equal(got, []string{"eslint"}) {
		t.Errorf("got %q of a long script", got)
	}
	if got := Read(strings.Repeat("if a; then\n", 500) + "b\n" + strings.Repeat("fi\n", 500) + last).Tools; got != nil {
		t.Errorf("got %q of a deep script", got)
	}
}
