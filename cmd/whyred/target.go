package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"whyred/cmd/whyred/clone"
	"whyred/cmd/whyred/config"
	"whyred/cmd/whyred/terminal"
	"whyred/triage"
	"whyred/triage/github"
	"whyred/triage/pipeline"
)

// A target is something on GitHub, as an argument names it. With no link it is in the clone's
// repository: a pull request's number, a job's or run's id, or else the current branch.
type target struct {
	link   config.Link
	number int64
}

// No repository has this many pull requests, and the ids of GitHub's jobs and runs passed it long ago.
const leastJobID = 10_000_000

// parseTarget reads a URL, owner/name#12, #12, 12, or nothing. It is not ok for anything else.
func (a *app) parseTarget(text string) (t target, ok bool, err error) {
	text = strings.TrimSpace(text)
	if number, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 63); err == nil && number > 0 {
		return a.numbered(int64(number)), true, nil
	}
	if !config.IsLink(text) {
		return t, text == "", nil
	}
	t.link, err = config.ParseLink(text)
	if err = cmp.Or(err, a.config.CheckHost(t.link.Repo)); err != nil {
		return t, false, usageError{err}
	}
	return t, true, nil
}

func (a *app) numbered(number int64) target {
	repo := config.Repo{Name: a.repo}
	switch {
	case a.repo == "":
		return target{number: number}
	case number >= leastJobID:
		return target{link: config.Link{Repo: repo}, number: number}
	}
	return target{link: config.Link{Repo: repo, PR: int(number)}}
}

// A diagnosis is a target's verdicts. explain and handoff both start from it.
type diagnosis struct {
	pipeline.Investigation
	clone.Selection
}

// diagnose asks GitHub about a target. With an error, the cases are those that could be had.
func (a *app) diagnose(ctx context.Context, t target) (d diagnosis, err error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	var local clone.Clone
	if t.link == (config.Link{}) {
		if local, err = a.readClone(ctx, t); err != nil {
			return d, err
		}
	}
	a.config.UseGHLogin(ctx)
	client, err := a.newGitHub(false)
	if err != nil {
		return d, err
	}
	if d.Selection, err = t.locate(ctx, client, local); err == nil {
		d.Investigation, err = a.investigate(ctx, client, d.Target)
	}
	if ctx.Err() != nil {
		return d, errInterrupted
	}
	return d, err
}

func (a *app) readClone(ctx context.Context, t target) (clone.Clone, error) {
	local, err := clone.Read(ctx, ".", a.config.Website())
	switch {
	case errors.Is(err, clone.ErrNoClone) && t.number >= leastJobID:
		return local, fmt.Errorf(`%w; give the job's or run's URL, or see a stored job with "whyred show JOB_ID"`, err)
	case errors.Is(err, clone.ErrNoClone) && t.number != 0:
		return local, usagef("%w, so the repository is not known; write OWNER/REPO#%d, or give a URL", err, t.number)
	case errors.Is(err, clone.ErrNoClone):
		return local, usagef("%w; run it in one, or name a URL, OWNER/REPO#NUMBER or, for explain, a log file", err)
	case err != nil:
		return local, usageError{err}
	case a.repo != "" && !slices.ContainsFunc(local.Repos, func(name string) bool { return strings.EqualFold(name, a.repo) }):
		return local, usagef("this is a clone of %s, not of %s; name a pull request as the target, or leave out repo",
			local.Repos[0], a.repo)
	case t.number == 0 && local.Branch == "":
		return local, usagef(`the clone is on a detached head; check out a branch with "git switch NAME", ` +
			`or name a pull request by its number`)
	}
	return local, nil
}

func (t target) locate(ctx context.Context, client *github.Client, local clone.Clone) (clone.Selection, error) {
	switch link := t.link; {
	case t.number >= leastJobID && link.Repo.Name != "":
		return jobOrRun(ctx, client, link.Repo.Name, t.number)
	case link != config.Link{}:
		named := pipeline.Target{Repo: link.Repo.Name, PR: link.PR, RunID: link.RunID, Attempt: link.Attempt, JobID: link.JobID}
		return clone.Selection{Target: named}, nil
	case t.number >= leastJobID:
		return jobOrRun(ctx, client, local.Repos[0], t.number)
	case t.number != 0:
		return local.Numbered(ctx, client, int(t.number))
	}
	return local.Current(ctx, client)
}

// jobOrRun takes a bare id for a job's if there is such a job, and otherwise for a run's, as "gh run list" prints.
func jobOrRun(ctx context.Context, client *github.Client, repo string, id int64) (clone.Selection, error) {
	_, err := client.RunOfJob(ctx, triage.Repo{Name: repo}, id)
	if github.Absent(err) {
		return clone.Selection{Target: pipeline.Target{Repo: repo, RunID: id}}, nil
	}
	return clone.Selection{Target: pipeline.Target{Repo: repo, JobID: id}}, err
}

// investigate works in a database of its own, so it needs no lock and leaves the user's reports alone.
func (a *app) investigate(ctx context.Context, client *github.Client, t pipeline.Target) (pipeline.Investigation, error) {
	scratch := a.copy()
	discard, err := scratch.useScratchDatabase()
	if err != nil {
		return pipeline.Investigation{}, err
	}
	defer discard()
	progress := terminal.NewProgress(a.stderr)
	defer progress.Clear()

	options := a.pipelineOptions(a.quietLogger(progress))
	options.Repos, options.Post, options.Ignore, options.Progress = []string{t.Repo}, false, nil, progress.Update
	sc, err := scratch.openScannerWith(ctx, client, options)
	if err != nil {
		return pipeline.Investigation{}, err
	}
	defer sc.db.Close()
	return sc.Investigate(ctx, t)
}

// copy returns an app whose streams and settings can be changed while this one is in use.
func (a *app) copy() *app {
	other := *a
	other.config = new(*a.config)
	return &other
}
