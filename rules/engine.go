// Package rules reads a CI job's log and says what broke.
package rules

import (
	"errors"
	"io"
)

// MaxLogBytes is the size past which a log is refused.
const MaxLogBytes = 1 << 30

// ErrTooLarge is returned for a log over MaxLogBytes.
var ErrTooLarge = errors.New("the log is over 1 GiB")

type Options struct {
	Extra       []byte
	ExtraName   string
	Credentials []string
}

type Engine struct{}

type Rule struct {
	ID, Pack, Tool string
	Class          Class
	Kind           Kind
	Tractability   Tractability
}

type JobFinding struct {
	Job string
	Finding
}

func New(Options) (*Engine, error) { return &Engine{}, nil }
func (*Engine) Version() string    { return "0" }
func (*Engine) Read(r io.Reader) (Finding, error) {
	_, err := io.Copy(io.Discard, r)
	return Finding{Class: Unknown, Kind: Silent, Tractability: NotSuitable, Evidence: []Line{}, Failures: []Failure{}}, err
}
func (e *Engine) ReadSaved(r io.Reader) ([]JobFinding, error) {
	f, err := e.Read(r)
	return []JobFinding{{Finding: f}}, err
}
func (*Engine) ReadAnnotations(messages []string) (Finding, bool) { return Finding{}, false }
func (f Finding) LedBy(own []Failure) Finding                     { return f }
func (f Finding) Quote() []Line                                   { return f.Evidence }
func (*Engine) Rules() []Rule                                     { return nil }
func (*Engine) Test() []error                                     { return nil }
