package rules

import "slices"

// A Role says what a rule's match means.
type Role string

// The roles. docs/rules.md describes each.
const (
	RoleFailure Role = "failure"
	RoleWrapper Role = "wrapper"
	RoleHint    Role = "hint"
	RoleFallout Role = "fallout"
	RoleNoise   Role = "noise"
	RoleTotals  Role = "totals"
	RoleCutoff  Role = "cutoff"
	RolePassed  Role = "passed"
)

var roles = []Role{RoleFailure, RoleWrapper, RoleHint, RoleFallout, RoleNoise, RoleTotals, RoleCutoff, RolePassed}

// diagnoses reports whether a match in this role can be a finding's cause.
func (r Role) diagnoses() bool {
	return r == RoleFailure || r == RoleWrapper || r == RoleHint || r == RoleFallout
}

// A Rule describes one rule in force. Class, Kind and Tractability are empty
// for roles that never give a cause.
type Rule struct {
	ID           string       `toml:"id"           json:"id"`
	Pack         string       `toml:"-"            json:"pack"`
	Role         Role         `toml:"role"         json:"role"`
	Class        Class        `toml:"class"        json:"class,omitempty"`
	Kind         Kind         `toml:"kind"         json:"kind,omitempty"`
	Tractability Tractability `toml:"tractability" json:"tractability,omitempty"`
	Tool         string       `toml:"tool"         json:"tool,omitempty"`
}

// A rule is a Rule with all that its pack says.
type rule struct {
	Rule
	Disabled bool `toml:"disabled"`
	Priority int  `toml:"priority"`
	Decisive bool `toml:"decisive"`
	Bare     bool `toml:"bare"`
	Generic  bool `toml:"generic"`

	On       string   `toml:"on"`
	Level    string   `toml:"level"`
	Keywords []string `toml:"keywords"`
	Pattern  pattern  `toml:"pattern"`
	Unless   pattern  `toml:"unless"`
	Command  pattern  `toml:"command"`
	Needs    []string `toml:"needs"`
	Looks    []look   `toml:"look"`

	Above int     `toml:"above"`
	From  pattern `toml:"from"`
	Below int     `toml:"below"`
	Until pattern `toml:"until"`

	Test     string    `toml:"test"`
	File     string    `toml:"file"`
	Message  string    `toml:"message"`
	Summary  string    `toml:"summary"`
	NextStep string    `toml:"next_step"`
	Mend     string    `toml:"mend"`
	Variants []variant `toml:"when"`

	Hits   []string     `toml:"hits"`
	Misses []string     `toml:"misses"`
	Expect *expectation `toml:"expect"`

	needs      []int   // of Engine.needs
	packUnless pattern // the veto that all rules of its pack share
}

// A look seeks more of a diagnostic on the lines around its first.
type look struct {
	Above    int     `toml:"above"`
	Below    int     `toml:"below"`
	Pattern  pattern `toml:"pattern"`
	Until    pattern `toml:"until"`
	Holds    string  `toml:"holds"`
	Take     string  `toml:"take"`
	Chain    bool    `toml:"chain"`
	Required bool    `toml:"required"`
	Absent   bool    `toml:"absent"`
	Cause    bool    `toml:"cause"`
}

// A variant gives some of a rule's matches another kind or other advice.
type variant struct {
	Message pattern `toml:"message"`
	Block   pattern `toml:"block"`
	Command pattern `toml:"command"`

	Kind         Kind         `toml:"kind"`
	Tractability Tractability `toml:"tractability"`
	Tool         string       `toml:"tool"`
	Summary      string       `toml:"summary"`
	NextStep     string       `toml:"next_step"`
	Mend         string       `toml:"mend"`
}

// An expectation is what a rule must extract from its first sample.
type expectation struct {
	Test    string `toml:"test"`
	File    string `toml:"file"`
	Message string `toml:"message"`
	Kind    Kind   `toml:"kind"`
}

func (r *rule) patterns() []pattern {
	all := []pattern{r.Pattern, r.Unless, r.packUnless, r.Command, r.From, r.Until}
	for _, l := range r.Looks {
		all = append(all, l.Pattern, l.Until)
	}
	for _, v := range r.Variants {
		all = append(all, v.Message, v.Block, v.Command)
	}
	return slices.DeleteFunc(all, func(p pattern) bool { return !p.given() })
}
