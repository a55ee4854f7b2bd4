package rules_test

import (
	"sync"
	"testing"

	"whyred/rules"
)

var builtIn = sync.OnceValues(func() (*rules.Engine, error) { return rules.New(rules.Options{}) })

func engine(t testing.TB) *rules.Engine {
	t.Helper()
	e, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestSamples(t *testing.T) {
	for _, problem := range engine(t).Test() {
		t.Error(problem)
	}
}
