// Package lazy puts off compiling regular expressions. Every package is linked
// into every command, and compiling them all would take longer than reading a log.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles source on its first call.
func Regexp(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}
