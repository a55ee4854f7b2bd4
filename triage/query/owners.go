package query

import (
	"fmt"
	"net/mail"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hmarr/codeowners"

	"whyred/rules/lazy"
	"whyred/triage"
)

// Owners is a CODEOWNERS file. One can have thousands of lines, and the library
// compiles a regular expression for most, so a line is parsed only once it may match.
type Owners []ownersLine

type ownersLine struct {
	// literal is in every path that the line matches.
	literal string
	// rule returns nil for a comment or a bad line.
	rule func() *codeowners.Rule
}

// ParseOwners skips bad lines, as GitHub does. The library would refuse the whole file.
func ParseOwners(text string) Owners {
	var owners Owners
	endsLine := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\ufeff"), endsLine) {
		owners = append(owners, ownersLine{longestLiteral(line), sync.OnceValue(func() *codeowners.Rule { return parseRule(line) })})
	}
	return owners
}

// The library's own test of an e-mail address refuses a top-level domain of over six letters.
var ownerMatchers = append(slices.Clone(codeowners.DefaultOwnerMatchers), codeowners.OwnerMatchFunc(matchEmail))

func matchEmail(text string) (codeowners.Owner, error) {
	if address, err := mail.ParseAddress(text); err != nil || address.Address != text {
		return codeowners.Owner{}, codeowners.ErrNoMatch
	}
	return codeowners.Owner{Value: text, Type: codeowners.EmailOwner}, nil
}

func parseRule(line string) *codeowners.Rule {
	parsed, err := codeowners.ParseFile(strings.NewReader(escapeLine(line)), codeowners.WithOwnerMatchers(ownerMatchers))
	// The pattern "/" matches nothing, and makes the library panic.
	if err != nil || len(parsed) != 1 || parsed[0].RawPattern() == "/" {
		return nil
	}
	return &parsed[0]
}

// longestLiteral returns the longest part of a line's pattern that has no special character.
func longestLiteral(line string) (longest string) {
	pattern := strings.TrimSpace(escapeLine(line))
	if end := strings.IndexAny(pattern, " \t#"); end >= 0 {
		pattern = pattern[:end]
	}
	for part := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return strings.ContainsRune(`*?\/`, r) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// Of returns those named by the last line that matches a file. It is never nil.
func (o Owners) Of(file string) []string {
	names := []string{}
	file = escapeForLibrary(triage.SlashPath(file))
	if last := o.lastMatch(file); last >= 0 && file != "" && !o.dependsOnFolder(file, last) {
		for _, owner := range o[last].rule().Owners {
			names = append(names, owner.String())
		}
	}
	return names
}

// lastMatch returns the index of a line, or -1.
func (o Owners) lastMatch(file string) int {
	for i, line := range slices.Backward(o) {
		if strings.Contains(file, line.literal) && line.rule() != nil {
			if matches, _ := line.rule().Match(file); matches {
				return i
			}
		}
	}
	return -1
}

// Go's and the JVM's tools print a file's name without its folder.
var namedWithoutFolder = []string{".go", ".java", ".kt", ".scala", ".groovy", ".clj"}

// dependsOnFolder reports whether a file's folder is not known, and a later line may give it to someone else.
func (o Owners) dependsOnFolder(file string, matched int) bool {
	if strings.Contains(file, "/") || !slices.Contains(namedWithoutFolder, path.Ext(file)) {
		return false
	}
	return slices.ContainsFunc(o[matched+1:], func(line ownersLine) bool {
		rule := line.rule()
		return rule != nil && strings.Contains(rule.RawPattern(), "/") && !slices.Equal(rule.Owners, o[matched].rule().Owners)
	})
}

// linePattern matches a line's pattern: its first word, in which a backslash may escape a space.
var linePattern = lazy.Regexp(`^\s*(?:\\.|\S)+`)

// escapeLine escapes only the pattern. Escaped, a bad owner such as "@ann," would pass for a good one.
func escapeLine(line string) string {
	return linePattern().ReplaceAllStringFunc(line, escapeForLibrary)
}

// escapeForLibrary replaces the characters that a path may have but the library refuses in a pattern.
func escapeForLibrary(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r > '~' || strings.ContainsRune("$&',;=[]{}~", r) {
			fmt.Fprintf(&b, "_%x_", r)
		} else {
			b.WriteRune(r)
		}
	}
	return strings.ReplaceAll(b.String(), `\_`, "_")
}
