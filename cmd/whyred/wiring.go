package main

import (
	"context"
	"log/slog"
	"time"

	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/terminal"
	"whyred/store"
	"whyred/triage/github"
	"whyred/triage/pipeline"
)

func (a *app) newGitHub(allowWrites bool) (*github.Client, error) {
	settings := a.config.GitHub
	login := github.Config{
		APIURL: settings.APIURL, AppID: settings.AppID, AllowWrites: allowWrites, UserAgent: "whyred/" + version(), Redactor: redactor(),
	}
	var err error
	switch token := config.GitHubToken(); {
	case settings.AppID != 0:
		if login.AppKey, err = config.ReadText(settings.AppKeyFile); err != nil {
			return nil, usagef("cannot read github.app_key_file: %w", err)
		}
	case token.Value == "":
		return nil, usagef("no GitHub token; set GITHUB_TOKEN, for example with: gh auth login && export GITHUB_TOKEN=$(gh auth token)")
	case token.Check() != nil:
		return nil, usageError{token.Check()}
	default:
		login.Token = token.Value
	}
	client, err := github.New(login)
	if err != nil {
		return nil, usageError{err}
	}
	return client, nil
}

// A scanner is a pipeline, with the database, client and options that it was built from.
type scanner struct {
	*pipeline.Pipeline
	db      *store.DB
	github  *github.Client
	options pipeline.Options
}

func (sc scanner) summary(started time.Time, finished bool) string {
	return terminal.ScanSummary(sc.Pipeline, sc.options, sc.github.Usage(), time.Since(started), finished)
}

// openScanner builds the pipeline. The database is opened last, so that a mistake
// in the configuration leaves nothing behind. The caller closes it.
func (a *app) openScanner(ctx context.Context, options pipeline.Options) (scanner, error) {
	client, err := a.newGitHub(options.Post && !options.DryRun)
	if err != nil {
		return scanner{}, err
	}
	return a.openScannerWith(ctx, client, options)
}

func (a *app) openScannerWith(ctx context.Context, client *github.Client, options pipeline.Options) (scanner, error) {
	engine, err := newEngine(a.config.Scan.RulesFile)
	if err != nil {
		return scanner{}, err
	}
	model, err := a.newModel()
	if err != nil {
		return scanner{}, err
	}
	db, err := a.openWriter(ctx)
	if err != nil {
		return scanner{}, err
	}
	return scanner{pipeline.New(db, client, engine, model, options), db, client, options}, nil
}

func (a *app) pipelineOptions(log *slog.Logger) pipeline.Options {
	c := a.config
	return pipeline.Options{
		Repos: config.Names(c.GitHub.Repos), Lookback: c.Scan.Lookback.Length(time.Now()),
		Retention: c.Scan.Retention.Duration, FlakyWindow: c.Scan.FlakyWindow.Duration, Ignore: c.Scan.Ignore,
		Post: c.Comment.Post, PostRepos: config.Names(c.Comment.Repos), OnlyWhenNotYours: c.Comment.OnlyWhenNotYours,
		Agents: c.Report.Agents, DailyTokens: c.LLM.DailyTokens, ExplainOnly: c.LLM.ExplainOnly, Redactor: redactor(), Log: log,
		Profile: c.Tractability,
	}
}

// parseRepos reads repositories from the command line.
func (a *app) parseRepos(args []string) ([]config.Repo, error) {
	var repos []config.Repo
	for _, arg := range args {
		repo, err := config.ParseRepo(arg)
		if err == nil {
			err = a.config.CheckHost(repo)
		}
		if err != nil {
			return nil, usageError{err}
		}
		repos = append(repos, repo)
	}
	return repos, nil
}

// chooseRepos decides which repositories a command works on: its arguments, or else
// the configured ones.
func (a *app) chooseRepos(args []string) (err error) {
	if len(args) > 0 {
		a.config.GitHub.Repos, err = a.parseRepos(args)
		return err
	}
	if len(a.config.GitHub.Repos) == 0 {
		return usagef(`no repository; give OWNER/REPO as an argument, or put repos = ["OWNER/REPO"] under [github] in %s`,
			a.configLocation())
	}
	return nil
}
