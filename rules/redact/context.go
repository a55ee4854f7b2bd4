package redact

import (
	"regexp"
	"slices"
	"strings"

	"whyred/rules/lazy"
)

// A context is a place that makes a secret of whatever stands in it.
type context struct {
	keywords []string // in lower case; a line with none of them is not searched
	pattern  func() *regexp.Regexp
	accept   func(value string) bool
}

// around declares a context. The secret is the pattern's first group.
func around(pattern string, accept func(string) bool, keywords ...string) context {
	return context{keywords, lazy.Regexp(pattern), accept}
}

const (
	argument  = `("[^"]+"|'[^']+'|[^\s"'-]\S*)`
	headerEnd = `\\?["']?\]?\s*(?:=>|[:=,])\s*(?:\[ ?)?(?:b?\\?["'])?`
)

var contexts = []context{
	// URLs.
	around(`://[^\s/:@"'<>]*:([^\s/"'<>]+)@`, literal, "@"),
	around(`://[^\s/:@"'<>]+:([^\s/@"'<>\d][^\s@"'<>]*)@\w`, literal, "@"),
	around(`://([\w.~%+=-]+)(?::(?:x-oauth-basic|\[redacted\])?)?@`, generated, "@"),
	around(`(?:^|[\s"'=])\w+:([^\s"']+)@(?:tcp|unix)\(`, literal, "@tcp(", "@unix("),
	around(`(?i)(?:[?&;]|%26|\\u0026)(?:sig|signature|x-(?:amz|goog)-(?:signature|credential)|hmac|jwt)=([^\s&"'<>\\)]+)`, literal,
		"sig=", "signature=", "credential=", "hmac=", "jwt="),
	around(`[?&](?:key|code|ticket|sid)=([\w.~%+/=-]+)`, generated, "key=", "code=", "ticket=", "sid="),
	around(`(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/(?:v\d+/)?webhooks|`+
		`office(?:365)?\.com/webhook(?:b2)?|hooks\.zapier\.com/hooks/catch|api\.netlify\.com/build_hooks|`+
		`api\.vercel\.com/v1/integrations/deploy|/open-apis/bot/v2/hook|hc-ping\.com)/([\w/@.-]+)`, literal, "hook", "/integrations/deploy", "hc-ping"),
	around(`\b(?:bot)?(\d{8,10}:AA[\w-]{30,})`, literal, ":aa"),

	// Headers.
	around(`(?i)authorization`+headerEnd+`(?:basic|bearer|token|bot|negotiate|ntlm|api-?key|key|sso-key)\s+([\w.~+/=:%-]+)`, notProse, "authorization"),
	around(`(?i)authorization`+headerEnd+`([\w.~+/=:%-]+)`, generated, "authorization"),
	around(`(?i)\b(?:bearer|basic)\s+([\w.~+/=-]+)`, generated, "bearer", "basic"),
	around(`(?i)\b(?:signature|response|oauth_signature)="?([\w%+/=-]+)`, generated, "aws4-hmac", "digest ", "oauth_signature"),
	around(`(?i)\b(?:set-)?cookie`+headerEnd+`[\w.-]+=((?:"[^\s";]+"|[^\s"';]+)(?:; ?[\w.-]+=(?:"[^\s";]+"|[^\s"';]*))*)`, literal, "cookie"),

	// Command lines and files.
	around(`(?i)(?:^|\s)--?(?:[a-z]+-)*(?:password|passwd|passphrase|storepass|keypass|token|secret|api-?key|(?:access|secret|account|private|auth)-key)\s+`+argument,
		notProse, "-pass", "storepass", "keypass", "-token", "-secret", "-key", "-apikey"),
	around(`\b(?:login|sshpass|unlock-keychain|create-keychain)\b[^|;&]*?\s-p[ =]?`+argument, literal, "login ", "sshpass", "-keychain"),
	around(`\b(?:mysql\w*|mariadb[\w-]*)\s(?:[^|;&]*?\s)?-p`+argument, literal, "mysql", "mariadb"),
	around(`\b(?:redis-cli\s(?:[^|;&]*?\s)?-a|nuget push\s[^|;&]*?\s-k|sqlcmd\s(?:[^|;&]*?\s)?-P|security import\s[^|;&]*?\s-P)\s+`+argument,
		literal, "redis-cli", "nuget push", "sqlcmd", "security import"),
	around(`\bcurl\s(?:[^|;&]*?\s)?(?:-[a-zA-Z]*u|--user|--proxy-user)[ =]?["']?[^\s:"']*:([^\s"']+)`, literal, "curl "),
	around(`\s-pass(?:in|out|word)? ["']?pass:([^\s"']+)`, literal, "pass:"),
	around(`\blogin \S+ password (\S+)`, notProse, " password "),
	around(`(?i)\b(?:identified by|(?:with|encrypted|login) password) '([^']+)'`, literal, "identified by", "password '"),
	around(`(?i)<(?:\w*password|passphrase|\w*secret|\w*token|api-?key)>([^<\s]+)</`, literal, "</"),
	around(`(?i)(?:key|name)="[\w.-]*(?:password|secret|token|apikey)"\s+value="([^"]+)"`, literal, `value="`),
	around(`(?i)"name":\s*"\w*(?:password|secret|token|_key)",\s*"value":\s*"([^"]+)"`, literal, `"value":`),
	around(`(?:::add-mask::|##\[add-mask\])([^\s"']+)`, literal, "add-mask"),
	around(`(?i)\b(?:password|secret|token|api key)(?: is| provided:| was)? ["']?([\w.~+/=-]+)`, unlikeAnID, "password ", "secret ", "token ", "api key "),

	// Tokens whose mark is not at their start.
	around(`([\w~.-]{3}\dQ~[\w~.-]{31,})`, literal, "q~"),
	around(`([A-Za-z0-9+/]{40,}(?:JQQJ99|\+ASt|\+ACR|AzCa|ACDb|\+AEh|\+ASb|AzFu)[A-Za-z0-9+/]{4,}=*)`, literal,
		"jqqj99", "+ast", "+acr", "azca", "acdb", "+aeh", "+asb", "azfu"),
	around(`(\w+\.atlasv1\.[\w=-]{40,})`, literal, ".atlasv1."),
}

func findByContext(line string) []span {
	var found []span
	folded := strings.ToLower(line)
	pairs := pairsOf(folded)
	for _, c := range contexts {
		if !slices.ContainsFunc(c.keywords, func(keyword string) bool { return pairs.allow(keyword) && strings.Contains(folded, keyword) }) {
			continue
		}
		for _, match := range c.pattern().FindAllStringSubmatchIndex(line, -1) {
			secret := span{match[2], match[3]}
			if secret.end-secret.start > 2 && isQuote(line[secret.start]) && line[secret.end-1] == line[secret.start] {
				secret = span{secret.start + 1, secret.end - 1}
			}
			if c.accept(line[secret.start:secret.end]) {
				found = append(found, secret)
			}
		}
	}
	return found
}

// A pairSet holds the pairs of adjacent bytes in a line, and perhaps others. It rules most keywords out without a search.
type pairSet [64]uint64

func pairsOf(line string) *pairSet {
	var set pairSet
	for i := 1; i < len(line); i++ {
		set[line[i-1]%64] |= 1 << (line[i] % 64)
	}
	return &set
}

func (s *pairSet) allow(keyword string) bool {
	for i := 1; i < len(keyword); i++ {
		if s[keyword[i-1]%64]&(1<<(keyword[i]%64)) == 0 {
			return false
		}
	}
	return true
}
