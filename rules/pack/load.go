package pack

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"whyred/rules/lazy"
	"whyred/rules/tomlhint"
)

//go:embed packs/*.toml
var packFiles embed.FS

// packPaths lists the built-in packs. Neither it nor reading them can fail: they are embedded.
func packPaths() []string {
	paths, _ := fs.Glob(packFiles, "packs/*.toml")
	return paths
}

// A file is one pack, or a team's rules.
type file struct {
	Unless lazy.Pattern `toml:"unless"`
	Looks  []Look       `toml:"look"`
	Terms  []*Term      `toml:"term"`
	Rules  []*Rule      `toml:"rule"`
}

// A Set is the rules in force.
type Set struct {
	// Rules are in the order in which they win a line.
	Rules []*Rule

	terms      []*Term
	vocabulary vocabulary
}

// Load returns the built-in rules and a team's own, which may be empty.
// teamName names the team's file in errors and listings.
func Load(teamName string, team []byte) (*Set, error) {
	s, err := builtIn()
	if err == nil && len(team) > 0 {
		err = s.addTeamRules(teamName, team)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.Rules, func(a, b *Rule) int { return b.Priority - a.Priority })
	s.vocabulary = newVocabulary(s.terms)
	seen := make(map[string]*Rule, len(s.Rules))
	for _, r := range s.Rules {
		if twin := seen[r.ID]; twin != nil {
			return nil, r.Errorf("the id is already taken in %s", twin.Pack)
		}
		seen[r.ID] = r
		err := s.vocabulary.expand(r)
		if err == nil && r.Pack == teamName { // the built-in patterns are checked by tests, and compiled when needed
			err = r.Compile()
		}
		if err == nil {
			err = r.validate()
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// builtIn parses the packs side by side: that is most of a short run's time.
func builtIn() (*Set, error) {
	paths := packPaths()
	files := make([]file, len(paths))
	workers := min(runtime.GOMAXPROCS(0), 4) // each grows a stack, a parser and a buffer of its own
	var group errgroup.Group
	for first := range workers {
		group.Go(func() (err error) {
			var text bytes.Buffer
			for i := first; i < len(paths) && err == nil; i += workers {
				embedded, _ := packFiles.Open(paths[i])
				text.Reset()
				_, _ = text.ReadFrom(embedded)
				files[i], err = parse(strings.TrimSuffix(path.Base(paths[i]), ".toml"), text.Bytes(), toml.Unmarshal)
			}
			return err
		})
	}
	err := group.Wait()
	s := new(Set)
	for _, f := range files {
		s.Rules, s.terms = append(s.Rules, f.Rules...), append(s.terms, f.Terms...)
	}
	return s, err
}

// decodeStrictly refuses unknown keys. It copies the text, so built-in packs face it only in tests.
func decodeStrictly(text []byte, into any) error {
	return toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
}

func parse(name string, text []byte, decode func([]byte, any) error) (file, error) {
	var f file
	err := decode(text, &f)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		row, _ := unknown.Errors[0].Position()
		return f, fmt.Errorf("%s:%d: unknown key %q; docs/rules.md lists the keys", name, row, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, column := malformed.Position()
		lines := strings.Split(string(text), "\n")
		return f, fmt.Errorf("%s:%d:%d: %w%s", name, row, column, err, tomlhint.For(lines[min(row, len(lines))-1]))
	}
	if err != nil {
		return f, fmt.Errorf("%s: %w", name, err)
	}
	for _, t := range f.Terms {
		t.Pack = name
	}
	for _, r := range f.Rules {
		r.Class, r.Kind, r.Role, r.Tractability = lowered(r.Class), lowered(r.Kind), lowered(r.Role), lowered(r.Tractability)
		r.Pack = name
		for _, veto := range [...]lazy.Pattern{r.Unless, f.Unless} {
			if veto.Given() {
				r.Vetoes = append(r.Vetoes, veto)
			}
		}
		if !r.Decisive && r.Pattern.Given() {
			r.Looks = append(r.Looks, f.Looks...)
		}
	}
	return f, nil
}

func lowered[S ~string](s S) S { return S(strings.ToLower(string(s))) }

// addTeamRules puts a team's rules before the built-in ones, which they may
// replace, amend or disable by id.
func (s *Set) addTeamRules(name string, text []byte) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	team, err := parse(name, text, decodeStrictly)
	if err != nil {
		return err
	}
	var own []*Rule
	for _, r := range team.Rules {
		i := slices.IndexFunc(s.Rules, func(b *Rule) bool { return b.ID == r.ID })
		switch {
		case i < 0 && !r.Pattern.Given():
			return r.Errorf("it has no pattern, and no built-in rule has that id; `whyred rules list` shows the ids")
		case r.Disabled:
		case !r.Pattern.Given():
			s.Rules[i].amend(r)
			continue
		default:
			r.FromTeam, own = true, append(own, r)
		}
		if i >= 0 {
			s.Rules = slices.Delete(s.Rules, i, i+1)
		}
	}
	s.Rules, s.terms = append(own, s.Rules...), append(s.terms, team.Terms...)
	return nil
}

// TestTerms checks every term against its samples.
func (s *Set) TestTerms() []error {
	var problems []error
	for _, t := range s.terms {
		problems = append(problems, s.vocabulary.test(t)...)
	}
	return problems
}

// Digest covers all that can change a reading, and so no comment or sample.
func (s *Set) Digest() string {
	sum := sha256.New()
	for _, r := range s.Rules {
		bare := *r
		bare.Hits, bare.Misses, bare.Expect = nil, nil, nil
		_ = toml.NewEncoder(sum).Encode(bare) // a hash takes any write, and every field encodes
		fmt.Fprintln(sum, r.Vetoes)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}
