package redact

import "strings"

// A secrecy is what a name says about its value.
type secrecy int

const (
	public secrecy = iota
	// perhaps: "key" and "auth" name many things besides secrets.
	perhaps
	// token: a secret is long, unlike a parser's tokens.
	token
	// password: a secret can be any short word.
	password
)

const (
	passwordWords wordList = " password passwd passphrase pass pwd pw secret storepass keypass "
	tokenWords    wordList = " token apikey accesskey secretkey privatekey credential credentials creds pat jwt "
	// keyKinds, before "key", make it a credential.
	keyKinds wordList = " api access secret private signing encryption license master account ssh deploy gpg client app" +
		" subscription auth session service admin record role consumer shared "
	// publicKeyKinds, before "key", make it none.
	publicKeyKinds wordList = " cache primary restore public pub foreign sort partition project idempotency host object s3 state hash "
	// qualifiers can follow the word that matters, as in SECRET_KEY_BASE.
	qualifiers wordList = " base base64 b64 value data json hex raw prod production staging dev old new confirmation "
)

// lastWord splits the last word off a name in any of the usual cases.
func lastWord(name string) (rest, word string) {
	end := (digit | underscore | hyphen | dot).start(name, len(name))
	start := lower.start(name, end)
	switch {
	case start == end:
		start = upper.start(name, end)
	case start > 0 && upper.has(name[start-1]):
		start--
	}
	return name[:start], name[start:end]
}

func secrecyOf(name string) secrecy {
	rest, word := lastWord(name)
	for qualifiers.has(word) || strings.EqualFold(word, "b") {
		rest, word = lastWord(rest)
	}
	word = strings.ToLower(word)
	_, before := lastWord(rest)
	switch {
	case strings.HasPrefix(strings.ToLower(name), "test") && lower.occursIn(name):
		return perhaps.onlyIf(passwordWords.has(word) || tokenWords.has(word))
	case word == "pass" || word == "pw":
		// Alone, or in "second pass", it is a test runner's or a compiler's word.
		return password.onlyIf(before != "" && !lower.occursIn(name) || wordList(" db user admin smtp key store ").has(before))
	case passwordWords.has(word), strings.HasSuffix(word, "password"), strings.HasSuffix(word, "secret"), word == "sshpass":
		return password
	case tokenWords.has(word), strings.HasSuffix(word, "token"), strings.HasSuffix(word, "apikey"), word == "key" && keyKinds.has(before):
		return token
	case word == "key":
		return perhaps.onlyIf(before != "" && !lower.occursIn(name) && !publicKeyKinds.has(before))
	}
	return perhaps.onlyIf(word == "auth" || word == "sessionid")
}

func (s secrecy) onlyIf(condition bool) secrecy {
	if condition {
		return s
	}
	return public
}

// An assignment is a name and a value in a shell, a URL, JSON, YAML or source code.
type assignment struct {
	name, value string
	secrecy     secrecy
	quoted      bool // the value is
	tight       bool // NAME=value, with no space
	alone       bool // nothing else is on the line, as in YAML
}

func findAssignments(line string) []span {
	var found []span
	for from := 0; ; {
		i := strings.IndexAny(line[from:], "=:")
		if i < 0 {
			return found
		}
		i += from
		from = i + 1
		if a, place, ok := assignmentAt(line, i); ok {
			if a.isSecret() {
				found = append(found, place)
				from = place.end
			} else {
				// A short value can hold another assignment. Rereading long ones would take quadratic time.
				const reread = 256
				from = max(from, place.end-reread)
			}
		}
	}
}

// assignmentAt reads the assignment whose sign is at i, if its name is a secret's.
func assignmentAt(line string, i int) (a assignment, value span, ok bool) {
	nameEnd := len(strings.TrimRight(line[:blank.start(line, i)], `\"']`))
	nameStart := dotted.start(line, nameEnd)
	a.name = line[nameStart:nameEnd]
	if a.secrecy = secrecyOf(a.name); a.secrecy == public {
		return a, value, false
	}
	after := i + 1
	switch sign := line[i:min(i+2, len(line))]; sign {
	case "::", "==":
		return a, value, false
	case ":=", "=>":
		after++
	}
	start := blank.end(line, after)
	a.tight = nameEnd == i && start == i+1
	if a.tight && line[i] == ':' {
		// Image tags, ARNs and file:line have this form too.
		if isOneOf(line, nameStart-1, ":/") {
			return a, value, false
		}
		a.tight = false
	}
	if line[i] == '=' && nameEnd == i && start > after {
		return a, value, false // the value is empty, and the next word is not it
	}
	if value, a.quoted = quotedAt(line, start); !a.quoted {
		value = bareAt(line, start, a.tight && isOneOf(line, nameStart-1, "?&;"))
	}
	a.value = line[value.start:value.end]
	rest := line[blank.end(line, value.end):]
	a.alone = (rest == "" || rest[0] == '#') && (blank | hyphen | plusSlash).spells(line[:nameStart])
	return a, value, true
}

// quotedAt finds the text between the quotes that open at start, which may be
// escaped themselves, as in JSON within JSON.
func quotedAt(line string, start int) (span, bool) {
	open := start
	if strings.HasPrefix(line[open:], `b"`) || strings.HasPrefix(line[open:], "b'") {
		start, open = start+1, open+1
	}
	for open < len(line) && line[open] == '\\' {
		open++
	}
	if open == len(line) || !isQuote(line[open]) {
		return span{}, false
	}
	quote := line[start : open+1]
	for end := open + 1; end < len(line); end++ {
		if line[end] == quote[len(quote)-1] && strings.HasSuffix(line[open+1:end+1], quote) && (len(quote) > 1 || line[end-1] != '\\') {
			return span{open + 1, end + 1 - len(quote)}, true
		}
	}
	return bareAt(line, open+1, false), true
}

// bareAt finds an unquoted value. In a query or a connection string, it ends at the next pair.
func bareAt(line string, start int, inList bool) span {
	ends := " \t\"'`\x1b"
	if inList {
		ends += "&;"
	}
	value := line[start:]
	if end := strings.IndexAny(value, ends); end >= 0 {
		value = value[:end]
	}
	if strings.Contains(value, marker) {
		value = value[:strings.LastIndex(value, marker)+len(marker)]
		return span{start, start + len(value)}
	}
	return span{start, start + len(strings.TrimRight(value, `,;:.)]}>\`))}
}

func (a assignment) isSecret() bool {
	const shortestToken, shortestPassword = 8, 3
	inEnvironment := !lower.occursIn(a.name)
	firstWord, _, spaced := strings.Cut(a.value, " ")
	switch {
	case len(a.value) < shortestPassword, !literal(a.value), isLocation(a.value), strings.HasPrefix(a.value, "-----"):
		return false
	case spaced && (a.secrecy != password || proseWords.has(firstWord) || standIns.has(firstWord)):
		return false
	case !a.quoted && isCode(a.value) && (!inEnvironment || !a.tight):
		return false
	case a.secrecy == perhaps:
		return generated(a.value)
	case a.secrecy == token && len(a.value) < shortestToken && (!inEnvironment || digit.spells(a.value)):
		return false
	case a.quoted, a.tight, a.alone:
		// A lone word after a lone "token" is a parser's.
		isWord := (letters | underscore).spells(a.value) && !opaque(a.value)
		return !isWord || !strings.EqualFold(a.name, "token") || inEnvironment
	}
	// In a sentence, a colon is as likely to bring the reason for an error.
	isOdd := letters.occursIn(a.value) && digit.occursIn(a.value) && !strings.ContainsAny(a.value, ":(")
	return isOdd && len(a.value) >= 6 && (a.secrecy == password || !strings.Contains(a.value, "/")) || generated(a.value)
}
