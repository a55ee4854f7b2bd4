package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/jsonview"
	"whyred/cmd/whyred/savedlog"
	"whyred/cmd/whyred/terminal"
	"whyred/rules/reader"
	"whyred/triage"
	"whyred/triage/comment"
	"whyred/triage/reading"
)

type explainOptions struct{ asJSON, asMarkdown, trace bool }

func (a *app) explainCommand() *cobra.Command {
	var options explainOptions
	cmd := &cobra.Command{
		Use:   "explain [FILE... | - | URL... | NUMBER]",
		Short: "Diagnose the current branch, saved logs, or a job, run or pull request",
		Long: `Diagnose saved logs, or the job, run or pull request at a URL. In a clone, a number
is a pull request, and no argument means the current branch. Nothing is posted
or stored.

A log may be raw, gzipped, a run's zip, the output of "gh run view --log", or any
build's output. It needs no token, and no network unless a model is configured.
The rest need GITHUB_TOKEN or a login of gh, and add what history knows: whose
failure it is, flaky, base-already-red.`,
		Example: `  whyred explain                  # in a clone: why is my branch red?
  whyred explain 812 --markdown   # a pull request, as its comment
  whyred explain build.log
  whyred explain --json logs/*.txt
  gh run view --log-failed | whyred explain -
  whyred explain https://github.com/acme/shop/pull/812
  whyred explain acme/shop#812`,
		Args: func(_ *cobra.Command, sources []string) error {
			if options.asMarkdown && (options.asJSON || options.trace) {
				return errors.New("--markdown goes with neither --json nor --trace")
			}
			if first := slices.Index(sources, "-"); first >= 0 && slices.Contains(sources[first+1:], "-") {
				return errors.New("standard input can be read only once; give - once")
			}
			if slices.Contains(sources, "") {
				return errors.New("an argument is empty; give none for the current branch")
			}
			return nil
		},
		RunE: a.withConfig(func(cmd *cobra.Command, sources []string) error {
			if len(sources) == 0 {
				sources = []string{currentBranch}
			}
			return a.explain(cmd.Context(), sources, options)
		}),
	}
	addJSONFlag(cmd, &options.asJSON)
	cmd.Flags().BoolVar(&options.asMarkdown, "markdown", false, "print the comment that a pull request would get")
	cmd.Flags().BoolVar(&options.trace, "trace", false, "show how the cause in each saved log was chosen")
	return cmd
}

// currentBranch is the source that explain uses when it is given no argument.
const currentBranch = ""

// explainText returns what explain would print for one source, for a caller that is no terminal.
// It is an error only if there is no diagnosis at all. Calls may run side by side.
func (a *app) explainText(ctx context.Context, source string) (string, error) {
	if source == "-" {
		return "", usagef("standard input is not available here; name a log file")
	}
	var results, remarks strings.Builder
	captured := a.copy()
	captured.stdout, captured.stderr = &results, &remarks
	switch err := captured.explain(ctx, []string{source}, explainOptions{}); {
	case results.Len() > 0:
		return results.String() + remarks.String(), nil
	case errors.Is(err, errReported):
		return "", errors.New(strings.TrimSpace(strings.TrimPrefix(remarks.String(), "whyred: ")))
	default:
		return remarks.String(), err
	}
}

// An explainer is one run of the explain command.
type explainer struct {
	*app
	explainOptions
	model   *savedlog.Model
	screen  *terminal.Screen
	printed bool // a result has been printed, so the next needs a blank line
	failed  bool // some source could not be explained
}

func (a *app) explain(ctx context.Context, sources []string, options explainOptions) error {
	engine, err := newEngine(a.config.Scan.RulesFile)
	if err != nil {
		return err
	}
	if options.trace {
		engine = engine.Tracing()
	}
	model, err := a.newModel()
	if err != nil {
		return err
	}
	e := &explainer{app: a, explainOptions: options, screen: terminal.New(a.stdout)}
	e.model = savedlog.NewModel(model, a.config.LLM.DailyTokens, a.printError)
	targets, err := a.parseTargets(sources)
	if err != nil {
		return err
	}
	if options.trace && len(targets) > 0 {
		return usagef(`--trace works on saved logs only; try "gh run view --log-failed | whyred explain - --trace"`)
	}
	files := slices.DeleteFunc(slices.Clone(sources), func(source string) bool {
		_, onGitHub := targets[source]
		return onGitHub
	})
	nextLog, stop := iter.Pull(savedlog.Reader{Engine: engine, Stdin: a.stdin, Open: a.openLog}.ReadAll(files))
	defer stop()
	for _, source := range sources {
		if t, ok := targets[source]; ok {
			err = e.explainTarget(ctx, source, t)
		} else if log, ok := nextLog(); ok {
			err = e.explainLog(ctx, log)
		}
		if err != nil {
			return err
		}
	}
	if e.failed {
		return errReported
	}
	return nil
}

func (e *explainer) explainLog(ctx context.Context, log savedlog.Log) error {
	for _, job := range log.Jobs {
		if err := e.showFinding(ctx, log.Source, job); err != nil {
			return err
		}
	}
	if onPath, ok := errors.AsType[*fs.PathError](log.Err); ok && onPath.Path == log.Source {
		log.Err = onPath.Err
	}
	if errors.Is(log.Err, fs.ErrNotExist) && filepath.Ext(log.Source) == "" { // perhaps a branch, a commit or a repository
		log.Err = fmt.Errorf("%w; for something on GitHub give a pull request's number, OWNER/REPO#NUMBER or a URL", log.Err)
	}
	e.noteFailure(log.Source, log.Err)
	return nil
}

// noteFailure reports a source that failed. The others are still explained.
func (e *explainer) noteFailure(source string, err error) {
	if err == nil {
		return
	}
	if source != currentBranch {
		err = fmt.Errorf("%s: %w", source, err)
	}
	e.printError(err)
	e.failed = true
}

func (e *explainer) showFinding(ctx context.Context, source string, job reader.JobFinding) error {
	// The verdict waits for the model only if that may change it.
	modelMayRead := triage.IsGuess(job.Finding) && !e.config.LLM.ExplainOnly
	ask := sync.OnceValue(func() *triage.Explanation { return e.model.Ask(ctx, job) })
	finding := job.Finding
	if modelMayRead {
		finding = reading.WithReply(finding, ask())
	}
	finding = e.withProfile(finding)
	if e.asJSON {
		return e.printJSON(jsonview.NewFinding(source, job, finding, ask()))
	}
	if source == "-" {
		source = "standard input"
	}
	if job.Job != "" {
		source += ": " + job.Job
	}
	if e.asMarkdown {
		return e.showMarkdown(comment.ForLog(source, finding, ask()))
	}
	e.separate()
	e.screen.Finding(source, finding)
	e.screen.Trace(job.Trace)
	if err := e.screen.Flush(); err != nil {
		return err
	}
	e.screen.Explanation(ask(), finding)
	return e.screen.Flush()
}

func (e *explainer) showMarkdown(body string) error {
	e.separate()
	if err := e.screen.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(e.stdout, body) // its untrusted parts are already harmless
	return err
}

func (e *explainer) separate() {
	if e.printed {
		e.screen.Blank()
	}
	e.printed = true
}

// Files that an argument names are reached only through statLog and openLog, so that the MCP server can confine them.

func (a *app) statLog(name string) (fs.FileInfo, error) {
	if a.allowedFolder != nil {
		return a.allowedFolder.Stat(name)
	}
	return os.Stat(name)
}

func (a *app) openLog(name string) (*os.File, error) {
	if a.allowedFolder != nil {
		return a.allowedFolder.Open(name)
	}
	return os.Open(name)
}
