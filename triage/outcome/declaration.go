package outcome

import (
	"cmp"
	"slices"
	"strings"

	"whyred/triage/patch"
)

var (
	// The first group that matches is the name.
	titledTest   = anyOf(`^(?:[xf]?(?:it|test|specify|scenario|It|Scenario)\w*|t\.Run|(?:await )?(?:Deno|\w?t)\.test|TEST_CASE)(?:\.\w+)*` + quotedTitle)
	titledGroup  = anyOf(`^(?:[xf]|RSpec\.|test\.)?(?:[dD]escribe|[cC]ontext|suite)(?:\.\w+)*`+quotedTitle, `\b(?:class|module|mod) (\w+)`)
	functionName = anyOf(
		`^(?:\w+ )*(?:def|fn|fun|function|void|Task|func(?: \([^)]*\))?) (?:\x60([^\x60]+)\x60|(\w+))\s*[(<]`,
		`^TEST(?:_[FP])?\(\w+, *(?:DISABLED_)?(\w+)`, `^Scenario(?: Outline)?: *(.+)`,
	)
	leadsToDeclaration = anyOf(commentStart, `^[@#\[\])}]`)
	testFunctionName   = anyOf(`(?i)^_?test`)
	annotation         = anyOf(`^(@\w|#\[\w|\[[A-Z]\w*[\](,])`)
)

const quotedTitle = `[ (]+(?:'((?:\\.|[^'\\])+)'|"((?:\\.|[^"\\])+)"|\x60([^\x60]+)\x60)`

// A declaration is a test, or else a group of tests or a helper.
type declaration struct {
	name               string
	isTest, isFunction bool
}

func (e *fileEdit) declaredBy(line string) (declaration, bool) {
	text := strings.TrimSpace(line)
	if commentOrImport.matches(text) {
		return declaration{}, false
	}
	if name := titledGroup.capture(text); name != "" {
		return declaration{name: name}, true
	}
	if name := titledTest.capture(text); name != "" {
		return declaration{name: name, isTest: !strings.ContainsAny(name, "%$")}, true // a template's title is not the one in the log
	}
	if name := functionName.capture(text); name != "" {
		return declaration{name, testFunctionName.matches(name) || strings.HasPrefix(text, "TEST"), true}, true
	}
	// Robot Framework's tests are named by their unindented lines.
	return declaration{name: text}, strings.HasSuffix(e.Path, ".robot") && text != "" && indentOf(line) == 0
}

// byTest returns a part for each test that is edited. Where the patch shows only a group of tests, or nothing, each hunk is a
// part, since it may lie in a test of its own.
func (e *fileEdit) byTest() []*fileEdit {
	type place struct {
		name string
		hunk int
	}
	tests := map[place]declaration{}
	former, written := e.formerNames(), e.namesDeclaredIn(patch.Added)
	parts, places := splitBy(e, func(l editedLine) place {
		d := e.enclosingDeclaration(l)
		d.name = cmp.Or(former[d.name], d.name)
		at := place{d.name, l.hunk}
		if d.isTest || d.isFunction {
			at.hunk = -1
		}
		d.isTest = d.isTest || tests[at].isTest // an annotation may show it where the name does not
		tests[at] = d
		return at
	})
	for i, part := range parts {
		part.test, part.redeclared = tests[places[i]], declares(written, places[i].name)
	}
	return parts
}

// enclosingDeclaration finds the declaration that a line annotates or lies in, if the patch shows it.
func (e *fileEdit) enclosingDeclaration(l editedLine) declaration {
	hunk := e.hunks[l.hunk]
	own := hunk.Lines[l.index]
	if d, ok := e.declaredBy(own.Text); ok {
		return d
	}
	if annotation.matches(l.text) {
		return e.annotatedBy(own, hunk.Lines[l.index+1:])
	}
	depth := indentOf(own.Text)
	for _, above := range slices.Backward(hunk.Lines[:l.index]) {
		if !inSameVersion(own, above) || indentOf(above.Text) >= depth {
			continue
		}
		if d, ok := e.declaredBy(above.Text); ok {
			return d
		}
		if !continuesDeclaration.matches(strings.TrimSpace(above.Text)) {
			depth = indentOf(above.Text)
		}
	}
	if d, ok := e.declaredBy(hunk.Section); ok && depth > 0 {
		return d
	}
	return declaration{}
}

// annotatedBy returns the next declaration. An annotated function is taken for a test.
func (e *fileEdit) annotatedBy(own patch.Line, below []patch.Line) declaration {
	for _, l := range below {
		if d, ok := e.declaredBy(l.Text); ok && inSameVersion(own, l) {
			d.isTest = d.isTest || d.isFunction
			return d
		}
		if inSameVersion(own, l) && indentOf(l.Text) <= indentOf(own.Text) && !leadsToDeclaration.matches(strings.TrimSpace(l.Text)) {
			break // it annotates a field or an import
		}
	}
	return declaration{}
}

// inSameVersion reports whether other is not blank, and is in the same version of the file, old or new, as the edited line own.
func inSameVersion(own, other patch.Line) bool {
	return (!other.IsEdit() || other.Op == own.Op) && strings.TrimSpace(other.Text) != ""
}

// A line that starts with one of these is indented like the declaration that it continues.
var continuesDeclaration = anyOf(`^[{)]`)
