package redact

import "strings"

// nearbyWords is how many words can stand between a credential and a word for it.
const nearbyWords = 12

// A term is a word of a line, as the search for nearby secrets sees it.
type term struct {
	span
	secrecy  secrecy
	labelled bool // a word just before it says that it is an id or a checksum
}

// findNearby finds values that look random near a word for a credential, whatever
// the syntax between them. The previous line's word counts as the start of this line.
func findNearby(line string, previous secrecy) []span {
	var room [32]term
	terms := appendTerms(room[:0], line)
	var found []span
	for i, t := range terms {
		const shortest = 8
		if t.end-t.start < shortest || t.labelled {
			continue
		}
		near, closest := strongest(terms, i-nearbyWords, i+nearbyWords/2), strongest(terms, i-nearbyWords/2, i)
		if isOneOf(line, t.end, `"'`) || prefixAt(line, t.end, " is ", " was ", " as ", " has ") != "" {
			closest = strongest(terms, i-nearbyWords/2, i+nearbyWords/2) // otherwise it may be a commit, before its subject
		}
		if i <= nearbyWords/2 {
			near = max(near, previous)
		}
		if i == len(terms)-1 && previous >= token && terms[max(0, i-1)].start <= textStart(line) {
			closest = max(closest, previous)
		}
		if near > public {
			found = append(found, secretsInTerm(line, t.span, near, closest)...)
		}
	}
	return found
}

func strongest(terms []term, from, to int) secrecy {
	found := public
	for _, t := range terms[max(from, 0):min(to+1, len(terms))] {
		found = max(found, t.secrecy)
	}
	return found
}

// appendTerms splits a line at blanks, quotes, brackets and the signs of assignment.
func appendTerms(terms []term, line string) []term {
	var before role
	sinceLabel := nearbyWords
	for i := separator.end(line, 0); i < len(line); {
		t := term{span: span{i, separator.next(line, i)}, labelled: sinceLabel < 1 || sinceLabel < 2 && before.is(proseWord|wrapper)}
		kind := before
		if i < 2 || line[i-1] != ' ' || !letters.has(line[i-2]) {
			kind = 0
		}
		n := readName(line, t.span, kind)
		if t.secrecy = n.secrecy; n.secrecy > related && (strings.Contains(t.of(line), "/") || isInTestName(line, t.span)) {
			t.secrecy = related
		}
		if sinceLabel++; n.last.is(publicLabel) && !isRandom(t.of(line)) || prefixAt(line, i, "now at ", "Merge ") != "" {
			sinceLabel = 0
		}
		terms, before = append(terms, t), n.last
		i = separator.end(line, t.end)
	}
	return terms
}

// secretsInTerm returns the secrets in one word. near and closest rate the words around it, in a wide and a narrow window.
// Hexadecimal values are mostly hashes and ids, so they need a word such as "token" in the narrow one.
func secretsInTerm(line string, t span, near, closest secrecy) []span {
	const shortest = 16
	t.end = dot.start(line, t.end)
	if t.end <= t.start {
		return nil
	}
	text := t.of(line)
	switch {
	case prefixAt(text, 0, "sha1-", "sha256-", "sha384-", "sha512-", "req_", "$") != "":
		return nil
	case closest == password && isStrongPassword(text):
		return []span{t}
	case len(text) < shortest:
		return nil
	case isHex(text):
		if closest >= token && isRandom(text) && !strings.HasPrefix(text, "0x0") {
			return []span{{t.start, t.end}}
		}
		return nil
	case isKeyLike(text, closest):
		return []span{{t.start, equals.end(line, t.end)}}
	}
	if near < maybeSecret {
		return nil
	}
	return secretsInPath(line, t)
}

// secretsInPath finds the random parts of a URL's path, or of one that names a credential.
func secretsInPath(line string, t span) []span {
	const shortest = 20
	text := t.of(line)
	if !strings.HasPrefix(text, "//") && readName(line, t, 0).secrecy == public {
		return nil
	}
	var found []span
	for _, run := range urlSafe.runs(text, shortest) {
		if isKeyLike(run.of(text), public) {
			found = append(found, span{t.start + run.start, t.start + run.end})
		}
	}
	return found
}

// hasPathShape tells a path from base64, which has slashes too.
func hasPathShape(word string) bool {
	first := word[:alnum.end(word, 0)]
	startsWithWord := len(first) > 3 && letters.matchesAll(first) && isPronounceable(first)
	return strings.Contains(word, "/") && (startsWithWord || strings.Contains(word, ".") || !upper.occursIn(word) || endsInHash(word))
}

// isKeyLike reports whether a word is random in a way that paths, versions and hashed names are not.
func isKeyLike(word string, closest secrecy) bool {
	if !anyToken.matchesAll(word) && closest < token || !isRandom(word) {
		return false
	}
	if hasPathShape(word) {
		return false
	}
	if endsInHash(word) {
		return closest >= token && strings.Count(word, "-")+strings.Count(word, "_") <= 2
	}
	return lower.occursIn(word) && upper.occursIn(word) && mixesClasses(word) || closest >= token && len(alnum.runs(word, 16)) > 0
}
