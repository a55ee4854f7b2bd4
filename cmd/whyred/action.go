package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/actions"
	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/daemon"
	"whyred/triage/github"
	"whyred/triage/pipeline"
	"whyred/triage/report/render"
)

// historyReserve is the share of the quota that a scheduled scan leaves for comments,
// and for the repository's other workflows, whose tokens all draw on it.
const historyReserve = 0.3

func (a *app) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "action FOLDER",
		Short: "Handle a workflow's event; the GitHub Action runs this",
		Long: `Handle the event that started a GitHub Actions workflow. When a run has ended, update
its pull request's comment. On a schedule, scan into FOLDER/history and report into
FOLDER/reports. Either way, write the job's summary.`,
		Example: `  whyred action "$RUNNER_TEMP/whyred"`,
		Args:    oneArgument("give one folder, for the history and the reports"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			err := workflowStep{app: a, warnings: actions.Annotator{Out: a.stderr, Level: "warning"}}.run(ctx, args[0])
			if err == nil || errors.Is(err, actions.ErrNoWorkflow) {
				return err
			}
			fmt.Fprint(actions.Annotator{Out: a.stderr, Level: "error"}, errorText(err))
			return errors.Join(errReported, err)
		},
	}
}

// A workflowStep is one run of whyred in a workflow.
type workflowStep struct {
	*app
	event    actions.Event
	warnings io.Writer
}

func (s workflowStep) run(ctx context.Context, folder string) (err error) {
	if s.event, err = actions.ReadEvent(); err != nil {
		return usageError{err}
	}
	if s.config, err = config.LoadForAction(s.configFlag); err != nil {
		return usageError{err}
	}
	// Whoever can open a pull request can read the cache, so it holds no other repository.
	if err := s.chooseRepos([]string{s.event.Repo}); err != nil {
		return err
	}
	s.config.Database, s.config.Report.Dir = filepath.Join(folder, "history", "whyred.db"), filepath.Join(folder, "reports")
	s.config.Scan.Ignore = append(s.config.Scan.Ignore, s.event.OwnCheck)
	options := s.pipelineOptions(daemon.NewLogger(s.warnings, "text", slog.LevelWarn, redactor()))
	switch {
	case s.event.KeepsHistory:
		// A scan runs beside the events' jobs, so a comment of its own could double or undo theirs.
		options.Post, options.Reserve = false, historyReserve
		return s.keepHistory(ctx, options)
	case s.event.Run.ID == 0 && s.event.PR == 0:
		fmt.Fprintln(s.stderr, "The comment is not on a pull request, so there is nothing to do.")
		return nil
	}
	return s.respond(ctx, options)
}

// checkHistory refuses a saved database that is damaged, or that a newer whyred wrote.
func (s workflowStep) checkHistory(ctx context.Context) error {
	db, err := s.openWriter(ctx)
	if err != nil {
		return fmt.Errorf(`%w. To start the history afresh, delete the repository's caches named "whyred-history-…"`, err)
	}
	return db.Close()
}

// respond handles a run's end or a command. It sends no notification: the cache is
// read-only under these events, so nothing could record that it was sent.
func (s workflowStep) respond(ctx context.Context, options pipeline.Options) error {
	if err := s.checkHistory(ctx); err != nil {
		fmt.Fprint(s.warnings, "Going on without the saved history: ", errorText(err))
		discard, err := s.useScratchDatabase()
		if err != nil {
			return err
		}
		defer discard()
	}
	sc, err := s.openScanner(ctx, options)
	if err != nil {
		return err
	}
	defer sc.db.Close()

	started := time.Now()
	run := s.event.Run
	r, err := sc.Respond(ctx, pipeline.Target{Repo: options.Repos[0], RunID: run.ID, Attempt: run.Attempt, PR: s.event.PR})
	if r.OnlyModelFailed {
		fmt.Fprint(s.warnings, errorText(err))
		err = nil
	}
	fmt.Fprintln(s.stderr, sc.summary(started, err == nil))
	var problem string
	if err != nil {
		problem = errorText(err)
	}
	run.Name = redactor().Text(run.Name)
	return errors.Join(err, actions.AddSummary(actions.Summary(run, r, problem)))
}

func (s workflowStep) keepHistory(ctx context.Context, options pipeline.Options) error {
	webhook, err := newWebhook()
	if err != nil {
		return err
	}
	if err := s.checkHistory(ctx); err != nil {
		return err
	}
	sc, err := s.openScanner(ctx, options)
	if err != nil {
		return err
	}
	defer sc.db.Close()
	// Set before the scan, since even one that fails or is cancelled has stored something worth saving.
	if err := actions.SetOutput("save", "true"); err != nil {
		return err
	}

	started := time.Now()
	err = sc.Scan(ctx)
	fmt.Fprintln(s.stderr, sc.summary(started, err == nil))
	if webhook != nil {
		s.notifier(sc, webhook).Notify(ctx)
	}
	if ctx.Err() != nil || sc.Stats().LastPoll.IsZero() {
		return cmp.Or(err, errInterrupted)
	}
	reportErr := s.writeReport(ctx, sc, options.Log, err == nil)
	if github.Limited(err) != nil { // expected in the first scans of a busy repository
		fmt.Fprint(s.warnings, errorText(err))
		err = nil
	}
	return errors.Join(err, reportErr)
}

func (s workflowStep) writeReport(ctx context.Context, sc scanner, log *slog.Logger, finished bool) error {
	built, err := s.buildReport(ctx, sc.db, "", config.Days(7), time.Now())
	if err != nil {
		return err
	}
	var summary strings.Builder
	if !finished {
		summary.WriteString("**The scan did not finish, so this report may lack failures.** The next goes on from here.\n\n")
	}
	return cmp.Or(render.Write(&summary, built, render.Markdown), actions.AddSummary(summary.String()),
		s.reporter(sc, log).Write(ctx), actions.SetOutput("reports", s.config.Report.Dir))
}
