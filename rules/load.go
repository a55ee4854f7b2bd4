package rules

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

//go:embed packs/*.toml
var packFiles embed.FS

// packPaths lists the built-in packs. Neither it nor reading them can fail: they are embedded.
func packPaths() []string {
	paths, _ := fs.Glob(packFiles, "packs/*.toml")
	return paths
}

// builtInRules parses the packs side by side: that is most of a short run's time.
func builtInRules() ([]*rule, error) {
	files := packPaths()
	packs := make([][]*rule, len(files))
	var group errgroup.Group
	for i, file := range files {
		group.Go(func() (err error) {
			text, _ := packFiles.ReadFile(file)
			packs[i], err = parsePack(strings.TrimSuffix(path.Base(file), ".toml"), text, toml.Unmarshal)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(packs...), err
}

// decodeStrictly refuses unknown keys. It copies the text, so built-in packs face it only in tests.
func decodeStrictly(text []byte, into any) error {
	return toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
}

func parsePack(name string, text []byte, decode func([]byte, any) error) ([]*rule, error) {
	var pack struct {
		Unless pattern `toml:"unless"`
		Looks  []look  `toml:"look"`
		Rules  []*rule `toml:"rule"`
	}
	err := decode(text, &pack)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		row, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s:%d: unknown key %q; docs/rules.md lists the keys", name, row, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, column := malformed.Position()
		return nil, fmt.Errorf("%s:%d:%d: %w", name, row, column, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, r := range pack.Rules {
		r.Class, r.Kind, r.Role, r.Tractability = lowered(r.Class), lowered(r.Kind), lowered(r.Role), lowered(r.Tractability)
		r.Pack, r.packUnless = name, pack.Unless
		if !r.Decisive && r.Pattern.given() {
			r.Looks = append(r.Looks, pack.Looks...)
		}
	}
	return pack.Rules, nil
}

func lowered[S ~string](s S) S { return S(strings.ToLower(string(s))) }

// withTeamRules puts a team's rules before the built-in ones, which they may
// replace, amend or disable by id.
func withTeamRules(builtIn []*rule, name string, text []byte) ([]*rule, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	team, err := parsePack(name, text, decodeStrictly)
	if err != nil {
		return nil, err
	}
	var own []*rule
	for _, r := range team {
		i := slices.IndexFunc(builtIn, func(b *rule) bool { return b.ID == r.ID })
		switch {
		case i < 0 && !r.Pattern.given():
			return nil, r.errorf("it has no pattern, and no built-in rule has that id; `whyred rules list` shows the ids")
		case r.Disabled:
		case !r.Pattern.given():
			builtIn[i].amend(r)
			continue
		default:
			own = append(own, r)
			if err := r.compile(); err != nil {
				return nil, err
			}
		}
		if i >= 0 {
			builtIn = slices.Delete(builtIn, i, i+1)
		}
	}
	return append(own, builtIn...), nil
}

// amend takes over another rule's judgement and advice, and keeps the matching.
func (r *rule) amend(by *rule) {
	if by.Class != "" || by.Kind != "" {
		r.Tractability, r.Variants, r.Expect = "", nil, nil
	}
	r.Pack, r.Role, r.Priority = by.Pack, cmp.Or(by.Role, r.Role), cmp.Or(by.Priority, r.Priority)
	r.Class, r.Kind, r.Tool = cmp.Or(by.Class, r.Class), cmp.Or(by.Kind, r.Kind), cmp.Or(by.Tool, r.Tool)
	r.Tractability = cmp.Or(by.Tractability, r.Tractability)
	r.Summary, r.NextStep, r.Mend = cmp.Or(by.Summary, r.Summary), cmp.Or(by.NextStep, r.NextStep), cmp.Or(by.Mend, r.Mend)
}

func (r *rule) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: rule %q: %s", r.Pack, r.ID, fmt.Sprintf(format, args...))
}

// settle fills in defaults and checks all that is cheap to check.
func (r *rule) settle() error {
	r.Role = cmp.Or(r.Role, RoleFailure)
	if r.Role.diagnoses() {
		r.Class = cmp.Or(r.Class, Code)
		if r.Class == Code && r.Role != RoleFailure {
			r.Kind = cmp.Or(r.Kind, Other)
		}
	}
	switch {
	case r.ID == "":
		return r.errorf("it needs an id")
	case !slices.Contains(roles, r.Role):
		return r.errorf("role %q is not one of %v", r.Role, roles)
	case r.Role.diagnoses() && Kinds[r.Class] == nil:
		return r.errorf("class %q is not one of code, infra, secret and unknown", r.Class)
	case !r.Pattern.given():
		return r.errorf("it needs a pattern")
	case !slices.Contains([]string{"", "log", "annotation", "both"}, r.On):
		return r.errorf("on = %q is not one of log, annotation and both", r.On)
	case !slices.Contains([]string{"", "error", "warning", "any"}, r.Level):
		return r.errorf("level = %q is not one of error, warning and any", r.Level)
	case len(r.Keywords) == 0 && r.On != "annotation":
		return r.errorf("it needs keywords: text of which every matching line holds at least one")
	}
	for _, l := range r.Looks {
		if (l.Above > 0) == (l.Below > 0) || !l.Pattern.given() || !slices.Contains([]string{"", "first", "last", "all", "each"}, l.Take) {
			return r.errorf("a look needs a pattern and either above or below, and may take first, last, all or each")
		}
	}
	if !r.Role.diagnoses() {
		return nil
	}
	for _, v := range r.Variants {
		if err := r.checkJudgement(cmp.Or(v.Kind, r.Kind), v.Tractability); err != nil {
			return err
		}
	}
	return r.checkJudgement(r.Kind, r.Tractability)
}

func (r *rule) checkJudgement(kind Kind, tier Tractability) error {
	if !slices.Contains(Kinds[r.Class], kind) {
		return r.errorf("kind %q is not one of class %s: %v", kind, r.Class, Kinds[r.Class])
	}
	if tier != "" && !slices.Contains(Tiers, tier) {
		return r.errorf("tractability %q is not one of %v", tier, Tiers)
	}
	return nil
}

// compile checks the rule's patterns, and that its templates name only what they capture.
func (r *rule) compile() error {
	known := []string{"test", "file", "files", "line", "location", "message", "tool", "mend", "command"}
	for _, p := range r.patterns() {
		re, err := p.compiled()
		if err != nil {
			return r.errorf("%v", err)
		}
		known = append(known, re.SubexpNames()...)
	}
	templates := []string{r.Test, r.File, r.Message, r.Summary, r.NextStep, r.Mend}
	for _, v := range r.Variants {
		templates = append(templates, v.Summary, v.NextStep, v.Mend)
	}
	var err error
	for _, template := range templates {
		render(template, func(s slot) string {
			if !slices.Contains(known, s.name) {
				err = r.errorf("{%s} is not captured by any of its patterns", s.name)
			}
			return s.name
		})
	}
	return err
}
