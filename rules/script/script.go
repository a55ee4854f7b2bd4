// Package script reads a step's shell script for the commands whose failure cannot have ended the step.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Script is what a step's script says about its output.
type Script struct {
	// Tolerated are the words of the commands that may fail, as in "ls a || true", which no other command has.
	Tolerated []string
	// Milestones are texts that the script prints on its way, after which no earlier failure can end it.
	Milestones []string
}

// Read parses a script. It finds nothing in one that does not parse, or does not stop at its first failure.
func Read(text string) Script {
	if !strings.Contains(text, "||") || strings.Contains(text, "set +e") {
		return Script{}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return Script{}
	}
	return Script{Tolerated: toleratedWords(file), Milestones: milestones(file)}
}

func toleratedWords(file *syntax.File) []string {
	var tolerated, others []string
	syntax.Walk(file, func(n syntax.Node) bool {
		if command, _, ok := tolerates(n); ok {
			tolerated = append(tolerated, wordsIn(command)...)
			return false
		}
		if call, ok := n.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() != "echo" {
			others = append(others, wordsOf(call)...)
		}
		return true
	})
	slices.Sort(others)
	return slices.DeleteFunc(tolerated, func(word string) bool {
		_, shared := slices.BinarySearch(others, word)
		return shared
	})
}

// milestones are the remarks of tolerated commands, below the last statement that may pass an earlier result on.
func milestones(file *syntax.File) []string {
	var texts []string
	for _, s := range slices.Backward(file.Stmts) {
		if judges(s) {
			break
		}
		if _, remark, _ := tolerates(s.Cmd); remark != "" {
			texts = append(texts, remark)
		}
	}
	return texts
}

// tolerates takes apart "command || true" and "command || echo remark".
func tolerates(n syntax.Node) (command *syntax.Stmt, remark string, ok bool) {
	either, ok := n.(*syntax.BinaryCmd)
	if !ok || either.Op != syntax.OrStmt {
		return nil, "", false
	}
	call, ok := either.Y.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || len(either.Y.Redirs) > 0 || !slices.Contains([]string{"true", ":", "echo"}, call.Args[0].Lit()) {
		return nil, "", false
	}
	if len(call.Args) == 2 {
		remark = literal(call.Args[1])
	}
	return either.X, remark, true
}

// judges reports whether a statement can end the step on a result that was kept from before.
func judges(s *syntax.Stmt) (found bool) {
	syntax.Walk(s, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.TestClause:
			found = true
		case *syntax.CallExpr:
			found = found || len(n.Args) > 0 && slices.Contains([]string{"exit", "false", "test", "[", "grep"}, n.Args[0].Lit())
		}
		return !found
	})
	return found
}

func wordsIn(s *syntax.Stmt) (words []string) {
	syntax.Walk(s, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok {
			words = append(words, wordsOf(call)...)
		}
		return true
	})
	return words
}

// wordsOf returns a call's program and its literal arguments, less the flags.
func wordsOf(call *syntax.CallExpr) (words []string) {
	for i, arg := range call.Args {
		word := literal(arg)
		if i == 0 {
			word = path.Base(word)
		}
		if len(word) > 1 && word[0] != '-' {
			words = append(words, word)
		}
	}
	return words
}

// literal is a word without its quotes, or empty if the shell would expand a part of it.
func literal(w *syntax.Word) string {
	if len(w.Parts) != 1 {
		return w.Lit()
	}
	switch part := w.Parts[0].(type) {
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return (&syntax.Word{Parts: part.Parts}).Lit()
	}
	return w.Lit()
}
