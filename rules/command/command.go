// Package command decides which shell commands whyred may offer to a reader.
// It is an allowlist: a command is offered only if it is known to be safe to run on a developer's machine.
package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A longer script is too long to offer, and is not parsed.
const maxBytes, maxLines = 600, 4

// Harmless reports whether a script only tests, lints, formats or compiles the
// checkout that it is run in, and means the same there as on a runner.
func Harmless(script string) bool {
	script = strings.TrimSpace(script)
	if len(script) > maxBytes || strings.Count(script, "\n") >= maxLines || strings.Contains(script, "`") {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	var calls [][]string
	for _, statement := range file.Stmts {
		if !flatten(statement, &calls) {
			return false
		}
	}
	calls = slices.DeleteFunc(calls, func(words []string) bool { return len(words) == 2 && words[0] == "cd" && staysInCheckout(words[1]) })
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(words []string) bool { return !allowed(words) })
}

// flatten lists a statement's commands. It fails on all but plain commands joined by &&.
func flatten(s *syntax.Stmt, calls *[][]string) bool {
	if s.Negated || s.Background || s.Coprocess || len(s.Redirs) > 0 {
		return false
	}
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return c.Op == syntax.AndStmt && flatten(c.X, calls) && flatten(c.Y, calls)
	case *syntax.CallExpr:
		words, ok := literals(c.Args)
		*calls = append(*calls, words)
		return ok && !slices.ContainsFunc(c.Assigns, isUnknownVariable)
	}
	return false
}

// isUnknownVariable is true of any variable that might point a tool at something else, as DATABASE_URL does.
func isUnknownVariable(a *syntax.Assign) bool {
	if a.Name == nil || a.Value == nil {
		return true
	}
	_, ok := literal(a.Value.Parts)
	return !ok || !inList(harmlessVariables, a.Name.Value)
}

func literals(words []*syntax.Word) ([]string, bool) {
	all := make([]string, len(words))
	for i, word := range words {
		syntax.SplitBraces(word) // so that literal refuses {a,b}, which could expand to any path
		var ok bool
		if all[i], ok = literal(word.Parts); !ok || !staysInCheckout(all[i]) {
			return nil, false
		}
	}
	return all, true
}

// Literal is a word without its quotes, or empty if the shell would expand a part of it.
func Literal(word *syntax.Word) string {
	text, _ := literal(word.Parts)
	return text
}

// literal is a word's text. It fails on whatever the shell would expand, except globs.
func literal(parts []syntax.WordPart) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		value, ok := "", false
		switch p := part.(type) {
		case *syntax.Lit:
			value = strings.ReplaceAll(p.Value, "\\\n", "")
			ok = !strings.ContainsAny(value, `\`)
		case *syntax.SglQuoted:
			value, ok = p.Value, !p.Dollar
		case *syntax.DblQuoted:
			value, ok = literal(p.Parts)
		}
		if !ok {
			return "", false
		}
		text.WriteString(value)
	}
	return text.String(), true
}

// staysInCheckout reports whether an argument names nothing beyond the checkout, and holds no masked secret.
func staysInCheckout(word string) bool {
	if len(word) > 2 && word[0] == '-' && word[1] != '-' && !staysInCheckout(word[2:]) { // an attached value, as in -o/etc/x
		return false
	}
	for part := range strings.SplitSeq(word, "=") {
		if strings.HasPrefix(part, "/") || strings.HasPrefix(part, "~") || slices.Contains(strings.Split(part, "/"), "..") {
			return false
		}
	}
	return !strings.Contains(word, "://") && !strings.Contains(word, "***") && !strings.Contains(word, "[redacted]")
}

// allowed reports whether one simple command is on the allowlist.
func allowed(words []string) bool {
	if len(words) == 0 {
		return false
	}
	program, args := programName(words[0]), words[1:]
	if slices.ContainsFunc(args, isUnsafeArgument) {
		return false
	}
	if inner, ok := cutLauncher(program, args); ok {
		return allowed(inner)
	}
	if inList(checkers, program) {
		return true
	}
	for _, form := range strings.Split(subcommands[program], ",") {
		if want := strings.Fields(form); len(want) > 0 && len(args) >= len(want) && slices.Equal(args[:len(want)], want) {
			return true
		}
	}
	return installsDeclared(program, args) || runsChecks(program, args)
}

// programName drops the folders in which package managers put tools, and a version.
// Any other path stays, and so is on no list.
func programName(word string) string {
	folder, name := path.Split(strings.TrimPrefix(word, "./"))
	if folder == "" && strings.HasPrefix(word, "./") && name != "gradlew" && name != "mvnw" {
		return word
	}
	if folder != "" && !inList(toolFolders, folder) {
		return word
	}
	name, version, _ := strings.Cut(name, "@")
	if strings.Contains(version, ":") { // jest@npm:other is another package
		return word
	}
	if strings.HasPrefix(name, "python") && strings.Trim(name[len("python"):], "0123456789.") == "" {
		return "python"
	}
	return name
}

// isUnsafeArgument reports whether an argument makes a harmless tool run another program, or aims it at a live system.
func isUnsafeArgument(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if strings.HasPrefix(arg, "-") && slices.ContainsFunc(nameParts(name), func(part string) bool { return inList(programFlags, part) }) {
		return true
	}
	isFile := strings.Contains(arg, "/") || strings.Contains(arg, "::")
	return !isFile && slices.ContainsFunc(nameParts(arg), func(part string) bool { return inList(liveSystems, part) })
}

// cutLauncher returns the command that a launcher such as npx or `uv run` starts.
func cutLauncher(program string, args []string) ([]string, bool) {
	verb, ok := launchers[program]
	if verb != "" {
		if ok = len(args) > 0 && inList(verb, args[0]); ok {
			args = args[1:]
		}
	}
	for len(args) > 0 && inList(launcherFlags, args[0]) {
		args = args[1:]
	}
	return args, ok
}

// Launched returns a command's words less sudo and any launcher. It never returns none.
func Launched(words []string) []string {
	inner, ok := cutLauncher(programName(words[0]), words[1:])
	if (ok || words[0] == "sudo") && len(inner) > 0 {
		return Launched(inner)
	}
	return words
}

// installsDeclared reports whether a package manager only fetches what the project declares, into the project.
func installsDeclared(program string, args []string) bool {
	verbs, ok := installers[program]
	isOtherArgument := func(arg string) bool { return !inList(installerFlags, arg) }
	return ok && len(args) > 0 && inList(verbs, args[0]) && !slices.ContainsFunc(args[1:], isOtherArgument)
}

// inList reports whether a word is in a list that white space separates.
func inList(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}
