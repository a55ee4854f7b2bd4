package redact

import "strings"

// A wordList is words in lower case, each between spaces.
type wordList string

func (l wordList) has(word string) bool {
	const longestWord = 24
	return word != "" && len(word) <= longestWord && !strings.Contains(word, " ") &&
		strings.Contains(string(l), " "+strings.ToLower(word)+" ")
}

// standIns stand where a secret could, and are none.
const standIns wordList = " true false yes no on off null nil none undefined empty unset not read write inherit auto default" +
	" required optional missing invalid expired masked hidden redacted removed filtered sensitive unknown" +
	" str string bytes int bool boolean number any object text secretstr option "

// proseWords follow a credential's name in a sentence about it.
const proseWords wordList = " a an and are argument as at authentication be but by can cannot command could credentials does environment error failed field file flag flags for" +
	" format from has have header if in instead input is it may must needs of option options or parameter password please provided requires scheme secret should" +
	" so specified switch that the this to token too unable using value via was when which will with without you your "

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// literal reports whether a value is a secret itself, rather than a mask, a
// stand-in or a reference to one.
func literal(value string) bool {
	value = strings.TrimRight(value, ".,;:)")
	switch {
	case strings.Trim(value, `*xX.-_#?…•"'\ `) == "", strings.HasPrefix(value, "***"), standIns.has(value):
		return false
	case value[0] == '$':
		return len(value) > 1 && !isOneOf(value, 1, "{(") && !isVariable(value[1:])
	case value[0] == '%':
		return len(value) > 2 && !strings.HasSuffix(value, "%") && value[1] != '('
	}
	return !isOneOf(value, 0, "<[{(") && !strings.HasPrefix(value, "#{")
}

// isVariable reports whether s starts as a shell variable's name usually does.
func isVariable(s string) bool {
	name := s[:(alnum|underscore).end(s, 0)]
	return (upper | digit | underscore).spells(name) || (letters | underscore).spells(name)
}

func notProse(value string) bool {
	word := strings.TrimRight(value, ".,;:)'\"`")
	isMetavariable := (upper | underscore).spells(word)
	return literal(value) && !proseWords.has(word) && !isMetavariable && !isLocation(value)
}

// generated reports whether a value is too long and too odd to be a word.
func generated(value string) bool {
	const shortest = 12
	return len(value) >= shortest && literal(value) && !isLocation(value) &&
		(scrambled(value) || opaque(value) && digit.occursIn(value))
}

// unlikeAnID is for prose, which names secrets by their ids more often than it quotes them.
func unlikeAnID(value string) bool {
	const shortest = 20
	return len(value) >= shortest && generated(value) && scrambled(value) && strings.Count(value, "-") < 4
}

// isLocation reports whether a value says where a secret is kept.
func isLocation(value string) bool {
	for _, prefix := range []string{"/", "./", "../", "~/", "http://", "https://", "file:", "arn:", "op://", "projects/", `C:\`, `D:\`} {
		if strings.HasPrefix(value, prefix) {
			return prefix != "/" || !base64Std.spells(value) || !scrambled(value)
		}
	}
	return false
}

// isCode reports whether an unquoted value reads as an expression or a type:
// self.token, getToken(), Optional[str], &str, db_password.
func isCode(value string) bool {
	value = strings.TrimLeft(value, "&*!@:")
	end := (letters | digit | underscore | dot).end(value, 0)
	name, rest := value[:end], value[end:]
	switch {
	case name == "" || digit.has(name[0]) || scrambled(name):
		return false
	case rest != "":
		return isOneOf(rest, 0, "([<?") || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->")
	case standIns.has(name):
		return true
	case strings.Contains(name, "."):
		field := name[strings.LastIndex(name, ".")+1:]
		return field != "" && !digit.has(field[0])
	}
	_, last := lastWord(name)
	return !digit.occursIn(name) && (passwordWords.has(last) || tokenWords.has(last) || strings.EqualFold(last, "key"))
}
