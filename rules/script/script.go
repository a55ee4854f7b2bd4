// Package script reads a step's shell script for the commands whose failure cannot have ended the step.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"whyred/rules/command"
)

// A Script is what a step's script says about its output. A command is tolerated if it may fail, as in "ls a || true".
type Script struct {
	// Programs are run, and Arguments named, by tolerated commands and no others.
	Programs, Arguments []string
	// Tools are those of the programs that are put to work, and not only asked for their version.
	Tools []string
	// Milestones are texts that the script prints on its way, after which no earlier failure can end it.
	Milestones []string
	// Unlocked are the package managers whose install from a lockfile falls back on a plain one.
	Unlocked []string
}

// Read parses a script. It finds nothing in one that does not parse, or is nested too deeply.
func Read(text string) Script {
	if !strings.Contains(text, "||") && !strings.Contains(text, "then") {
		return Script{}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || isTooDeep(file) {
		return Script{}
	}
	s := tolerated(file)
	s.Milestones, s.Unlocked = milestones(file), unlocked(file)
	return s
}

// isTooDeep bounds the time taken, since each branch is searched once for every one around it.
func isTooDeep(file *syntax.File) (tooDeep bool) {
	const deepest = 64
	depth := 0
	syntax.Walk(file, func(n syntax.Node) bool {
		if n == nil { // a node's end
			depth--
		} else if depth++; depth > deepest {
			tooDeep = true
		}
		return !tooDeep
	})
	return tooDeep
}

func tolerated(file *syntax.File) (s Script) {
	var calls [][]string
	needed := map[string]bool{"": true}
	syntax.Walk(file, func(n syntax.Node) bool {
		if tried, _, ok := tolerates(n); ok {
			calls = append(calls, callsIn(tried)...)
			return false
		}
		if words := wordsOf(n); len(words) > 0 && words[0] != "echo" {
			for _, word := range words {
				needed[word] = true
			}
		}
		return true
	})
	for _, words := range calls {
		s.Programs, s.Arguments = append(s.Programs, words[0]), append(s.Arguments, words[1:]...)
		if !hasAny(words, "--version", "version", "-V", "--help") {
			s.Tools = append(s.Tools, words[0])
		}
	}
	for _, list := range []*[]string{&s.Programs, &s.Arguments, &s.Tools} {
		*list = slices.DeleteFunc(*list, func(word string) bool { return needed[word] })
	}
	return s
}

// tolerates takes apart "command || true" and "command || echo remark".
func tolerates(n syntax.Node) (tried *syntax.Stmt, remark string, ok bool) {
	either, ok := n.(*syntax.BinaryCmd)
	if !ok || either.Op != syntax.OrStmt || len(either.Y.Redirs) > 0 {
		return nil, "", false
	}
	words := wordsOf(either.Y.Cmd)
	if len(words) == 0 || !hasAny(words[:1], "true", ":", "echo") {
		return nil, "", false
	}
	if len(words) == 2 {
		remark = words[1]
	}
	return either.X, remark, true
}

// milestones are the remarks of tolerated commands that nothing later can go back on: no result is kept above them, nor tested below.
func milestones(file *syntax.File) (texts []string) {
	for _, s := range file.Stmts {
		if holds(s, testsResult) {
			texts = nil
		}
		if holds(s, keepsResult) {
			break
		}
		if _, remark, _ := tolerates(s.Cmd); remark != "" {
			texts = append(texts, remark)
		}
	}
	return texts
}

func testsResult(n syntax.Node) bool {
	_, isTest := n.(*syntax.TestClause)
	words := wordsOf(n)
	return isTest || len(words) > 0 && hasAny(words[:1], "exit", "false", "test", "[", "grep")
}

// keepsResult knows the ways to fail later for what happens now: a saved status, a flag set in a branch, a background job, a trap.
func keepsResult(n syntax.Node) bool {
	assigns := func(n syntax.Node) bool { _, ok := n.(*syntax.Assign); return ok }
	switch n := n.(type) {
	case *syntax.ParamExp:
		return n.Param != nil && (n.Param.Value == "?" || n.Param.Value == "PIPESTATUS")
	case *syntax.Stmt:
		return n.Background
	case *syntax.BinaryCmd:
		return n.Op == syntax.OrStmt && holds(n.Y, assigns)
	case *syntax.IfClause:
		return holds(n, assigns)
	}
	words := wordsOf(n)
	return len(words) > 0 && words[0] == "trap"
}

// unlocked finds "npm ci || npm install", and the same written with "if".
func unlocked(file *syntax.File) (programs []string) {
	isLocked := func(words []string) bool {
		return hasAny(words, "ci", "--frozen", "--frozen-lockfile", "--immutable", "--locked")
	}
	isPlain := func(words []string) bool {
		return words[0] != "echo" && hasAny(words, "install", "i", "sync") && !isLocked(words)
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if tried, fallback := fallsBack(n); slices.ContainsFunc(callsIn(fallback...), isPlain) {
			for _, words := range callsIn(tried) {
				if isLocked(words) {
					programs = append(programs, words[0])
				}
			}
			return false
		}
		return true
	})
	return programs
}

// fallsBack returns a command, and what runs only if it fails.
func fallsBack(n syntax.Node) (tried *syntax.Stmt, fallback []*syntax.Stmt) {
	switch n := n.(type) {
	case *syntax.BinaryCmd:
		if n.Op == syntax.OrStmt {
			return n.X, []*syntax.Stmt{n.Y}
		}
	case *syntax.IfClause:
		switch {
		case len(n.Cond) != 1:
		case n.Cond[0].Negated:
			return n.Cond[0], n.Then
		case n.Else != nil:
			return n.Cond[0], n.Else.Then
		}
	}
	return nil, nil
}

// holds reports whether a node or any within it is wanted.
func holds(root syntax.Node, wanted func(syntax.Node) bool) (found bool) {
	syntax.Walk(root, func(n syntax.Node) bool {
		found = found || wanted(n)
		return !found
	})
	return found
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func callsIn(statements ...*syntax.Stmt) (calls [][]string) {
	for _, s := range statements {
		syntax.Walk(s, func(n syntax.Node) bool {
			if words := wordsOf(n); len(words) > 0 {
				calls = append(calls, words)
			}
			return true
		})
	}
	return calls
}

// wordsOf returns the program that a call runs, through any launcher, and then its arguments. Other nodes have none.
func wordsOf(n syntax.Node) (words []string) {
	call, ok := n.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	for _, arg := range call.Args {
		words = append(words, command.Literal(arg))
	}
	words = command.Launched(words)
	words[0] = path.Base(words[0])
	return words
}
