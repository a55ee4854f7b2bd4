package diagnose

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"

	"whyred/rules/internal/keyword"
	"whyred/rules/lazy"
)

// cues is a set of the vocabularies below, as found in one line.
type cues uint16

const (
	errorLabel cues = 1 << iota
	troubleWords
	demandWords
	closingWords
	recoveryWords
	successWords
	giveUpWords
	skipWords
)

const givingUp = "too many retries|retries exhausted|giving up|gave up|attempts failed|retries failed|max retries|" +
	"maximum retries|no more retries"

// vocabularies are the words of each cue, in any letter case, with "|" between.
var vocabularies = map[cues]string{
	// The last three are a cross mark, misread through Windows code pages.
	errorLabel: "error:|error :|error]|error[|error [|error -|err!|erro[|fata[|fatal|panic:|exception:|segmentation fault|" +
		"assertion|[fail|fail:|failed:|failure:|erro]|erro:|erreur]|erreur:|erreur :|fehler]|fehler:|错误]|错误:|错误：|エラー:|오류:|Ошибка:|" +
		"❌|✖|✗|✘|⨯|☒|🚫|⛔|🛑|💥|🚨|ÔØî|Γ¥î|â\u009dŒ",
	troubleWords: "error|fail|exception|cannot|can't|could not|couldn't|unable to|not found|no such|doesn't exist|denied|invalid|" +
		"missing|unexpected|undefined|unrecognized|unknown |illegal|refused|rejected|not allowed|not supported|unsupported|exceed|" +
		"mismatch|timed out|aborted|violat|broken|not defined|not available|unavailable|did not|does not|is not |are not |conflict|" +
		"out of date|out of sync|not ok|killed|crash|unhealthy|corrupt|malformed|incorrect|incompatible|forbidden|already in use|" +
		"already exists|errno|not permitted|not installed|not set|lacks |connection lost|错误|失败|錯誤|失敗|エラー|오류|실패|ошибка|Ошибка|fehler|" +
		"erreur|échec|falha|falló|未通过",
	demandWords: "must |should |expected|required|requires|wrong|bad |too |differ|outdated|not |no |n't |problem|timeout|neither |" +
		"needs |instead|limit|quota|budget",
	closingWords: givingUp + "|one or more|see above|errors above|output above|logs above|log above|previous error|error occurred,|" +
		"failed to build.|after correcting|for details|more details|more info|wrapper failed|exit code|exit status|exit value|with return code|" +
		"exited with|non-zero|nonzero|complete log|full log|build stopped|aborting| terminated|with errors|test failures|" +
		"failing tests|some errors|report is available",
	recoveryWords: "retrying|will retry|retry \\d|trying again|trying the next|trying another|falling back|using the bundled|" +
		"using bundled|using cached|using the cached|using a cached|using local|using the local|fallback|succeeded|successfully|" +
		"downloaded|continuing|ignoring|ignored",
	skipWords:    "skipping|ignoring|continuing|non-fatal|non-blocking|跳过|忽略|건너뜀|スキップ|ignorad|ignoriert|übersprungen|пропуск",
	giveUpWords:  givingUp,
	successWords: "success|succeeded|passed|completed|finished|done |✓|✔|✅",
}

var cueIndex = sync.OnceValue(func() *keyword.Index {
	index := keyword.NewIndex(512)
	for cue, words := range vocabularies {
		for word := range strings.SplitSeq(words, "|") {
			_ = index.Add(word, int(cue)) // a test holds that each is long enough
		}
	}
	return index
})

// cuesOf finds the vocabularies whose words stand as words in a line, and not within a name or a path.
func cuesOf(text []byte) cues {
	const searched = 600
	var space [16]int32
	if text = text[:min(len(text), searched)]; len(cueIndex().Owners(text, space[:0])) == 0 {
		return 0
	}
	prose := make([]byte, 0, searched+1)
	for word := range bytes.FieldsSeq(text) {
		if !isName(word) && (len(prose) == 0 || !isKey(word)) {
			prose = append(append(prose, word...), ' ')
		}
	}
	var found cues
	for _, cue := range cueIndex().Owners(prose, space[:0]) {
		found |= cues(cue)
	}
	return found
}

// isName knows paths, identifiers and flags, such as "src/error.ts" or "--fail-fast".
func isName(word []byte) bool {
	hyphenated := len(word) > 1 && bytes.IndexByte(word, '-') >= 0 && !bytes.HasSuffix(word, []byte(":")) && string(word) != "non-zero"
	return hyphenated || bytes.ContainsAny(word, `/\_`)
}

// isKey knows "errors.timeout", but not an exception's class or a sentence's end. At a line's start such a word is a label.
func isKey(word []byte) bool {
	dotted := bytes.IndexByte(bytes.TrimRight(word, ".,)"), '.') > 0
	return dotted && !bytes.HasSuffix(word, []byte(":")) && !bytes.Contains(word, []byte("..")) && !bytes.ContainsFunc(word, unicode.IsUpper)
}

var genericWords = strings.Fields(`
	a an the of in on to for with and or is are was were has have there some one more see above below details
	error errors fail fails failed failing failure failures fatal found occurred exit exited code status non zero returned
	build test tests check checks step job task command script process run lint validation
	something went wrong s please fix log logs output
	completed finished passed skipped warning warnings files total ms
	成功 失败 错误 个 실패 성공 失敗 件`)

// logTag names who prints a line, not what is wrong.
var logTag = lazy.New(`\[[a-z-]+\] `)

// isGeneric reports whether a line says only that something failed.
func isGeneric(text []byte) bool {
	specific := 0
	text = []byte(logTag.Replace(string(text[:min(len(text), 200)]), " "))
	for word := range bytes.FieldsFuncSeq(bytes.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if !slices.Contains(genericWords, string(word)) {
			if specific++; specific == 2 {
				return false
			}
		}
	}
	return true
}
