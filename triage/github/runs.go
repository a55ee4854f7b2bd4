package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v66/github"

	"whyred/triage"
)

// Runs returns a page of runs, newest first. The list is unfiltered, because a
// filtered one stops at 1,000 runs and can be stale for days.
func (c *Client) Runs(ctx context.Context, repo triage.Repo, page int, etag string) (Page[triage.Run], error) {
	return c.listRuns(ctx, repo, fmt.Sprint("page=", page), etag)
}

// FailedRuns returns the newest page of the runs whose latest attempt failed. It can be stale.
func (c *Client) FailedRuns(ctx context.Context, repo triage.Repo, etag string) (Page[triage.Run], error) {
	return c.listRuns(ctx, repo, "status=failure", etag)
}

func (c *Client) listRuns(ctx context.Context, repo triage.Repo, query, etag string) (Page[triage.Run], error) {
	path := fmt.Sprintf("repos/%s/actions/runs?exclude_pull_requests=true&per_page=%d&%s", repo.Name, pageSize, query)
	result, _, err := getList(ctx, c, repo.Owner(), path, etag, "workflow_runs", c.toRun)
	if err != nil {
		return result, fmt.Errorf("list runs: %w", err)
	}
	return result, nil
}

// Run returns one run, as the page's only item.
func (c *Client) Run(ctx context.Context, repo triage.Repo, id int64, etag string) (Page[triage.Run], error) {
	var body gh.WorkflowRun
	path := fmt.Sprintf("repos/%s/actions/runs/%d?exclude_pull_requests=true", repo.Name, id)
	result, err := get[triage.Run](ctx, c, repo.Owner(), path, etag, &body)
	if err != nil {
		return result, fmt.Errorf("get run %d: %w", id, err)
	}
	if !result.Unchanged {
		result.Items = []triage.Run{c.toRun(&body)}
	}
	return result, nil
}

// RunsBetween returns the newest few hundred of a workflow's runs in a period, and whether those are all.
// GitHub's search index can lag, so a run that is not listed may still exist.
func (c *Client) RunsBetween(ctx context.Context, repo triage.Repo, workflowID int64, from, to time.Time) ([]triage.Run, bool, error) {
	const maxPages = 5
	period := from.UTC().Format(time.DateOnly) + ".." + to.UTC().Format(time.DateOnly)
	listed, err := collect(ctx, c, repo, maxPages, func(api repoAPI, page gh.ListOptions) ([]triage.Run, *gh.Response, error) {
		query := gh.ListWorkflowRunsOptions{Created: period, ListOptions: page}
		return c.runsOf(api.Actions.ListWorkflowRunsByID(ctx, api.owner, api.name, workflowID, &query))
	})
	if err != nil && !errors.Is(err, errTooManyPages) {
		return nil, false, fmt.Errorf("list a workflow's runs: %w", err)
	}
	return listed, err == nil, nil
}

func (c *Client) runsOf(body *gh.WorkflowRuns, resp *gh.Response, err error) ([]triage.Run, *gh.Response, error) {
	if err != nil {
		return nil, resp, err
	}
	return convert(body.WorkflowRuns, c.toRun), resp, nil
}

// RunsOfCommit returns a commit's runs. The search index that lists them can be
// stale, so it is checked against the commit's check runs where that is allowed.
func (c *Client) RunsOfCommit(ctx context.Context, repo triage.Repo, sha string) ([]triage.Run, triage.Search, error) {
	const maxPages = 10
	runs, err := collect(ctx, c, repo, maxPages, func(api repoAPI, page gh.ListOptions) ([]triage.Run, *gh.Response, error) {
		query := gh.ListWorkflowRunsOptions{HeadSHA: sha, ListOptions: page}
		return c.runsOf(api.Actions.ListRepositoryWorkflowRuns(ctx, api.owner, api.name, &query))
	})
	if err == nil {
		runs, err = c.addUnlisted(ctx, repo, sha, runs, maxPages)
	}
	switch {
	case err == nil:
		return runs, triage.Exhaustive, nil
	case Refused(err) || errors.Is(err, errTooManyPages):
		return runs, triage.Unconfirmed, nil
	default:
		return nil, triage.NotSearched, fmt.Errorf("list the runs of %.7s: %w", sha, err)
	}
}

func (c *Client) addUnlisted(ctx context.Context, repo triage.Repo, sha string, runs []triage.Run, maxPages int) ([]triage.Run, error) {
	checks, err := collect(ctx, c, repo, maxPages, func(api repoAPI, page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		body, resp, err := api.Checks.ListCheckRunsForRef(ctx, api.owner, api.name, sha, &gh.ListCheckRunsOptions{ListOptions: page})
		if err != nil {
			return nil, resp, err
		}
		return body.CheckRuns, resp, nil
	})
	if err != nil {
		return runs, err
	}
	for _, check := range checks {
		id, ok := runOfCheck(check)
		if !ok || slices.ContainsFunc(runs, func(r triage.Run) bool { return r.ID == id }) {
			continue
		}
		unlisted, err := c.Run(ctx, repo, id, "")
		if err != nil {
			return runs, err
		}
		runs = append(runs, unlisted.Items...)
	}
	return runs, nil
}

func (c *Client) toRun(r *gh.WorkflowRun) triage.Run {
	run := triage.Run{
		ID: r.GetID(), Attempt: max(r.GetRunAttempt(), 1),
		WorkflowID: r.GetWorkflowID(), Workflow: c.name(r.GetName()), Path: c.name(r.GetPath()),
		Event: triage.Event(r.GetEvent()), Branch: c.branch(r.GetHeadBranch()), HeadSHA: r.GetHeadSHA(),
		HeadRepoID: r.GetHeadRepository().GetID(), HeadOwner: r.GetHeadRepository().GetOwner().GetLogin(),
		Actor: r.GetActor().GetLogin(), HeadAuthor: c.name(r.GetHeadCommit().GetAuthor().GetName()),
		HeadAt: r.GetHeadCommit().GetTimestamp().Time, CreatedAt: r.GetCreatedAt().Time, StartedAt: r.GetRunStartedAt().Time,
		UpdatedAt: r.GetUpdatedAt().Time, URL: r.GetHTMLURL(),
	}
	run.Fork = run.HeadRepoID != r.GetRepository().GetID()
	if r.GetStatus() == "completed" {
		run.Conclusion = triage.Conclusion(r.GetConclusion())
	}
	if run.StartedAt.IsZero() {
		run.StartedAt = run.CreatedAt
	}
	if run.Workflow == "" { // a file that does not parse has no name
		run.Workflow = run.Path
	}
	return run
}

// WorkflowNames returns the workflows' own names, by id. The map is never nil.
func (c *Client) WorkflowNames(ctx context.Context, repo triage.Repo) (map[int64]string, error) {
	const maxPages = 10
	listed, err := collect(ctx, c, repo, maxPages, func(api repoAPI, page gh.ListOptions) ([]*gh.Workflow, *gh.Response, error) {
		body, resp, err := api.Actions.ListWorkflows(ctx, api.owner, api.name, &page)
		if err != nil {
			return nil, resp, err
		}
		return body.Workflows, resp, nil
	})
	names := map[int64]string{}
	for _, workflow := range listed {
		names[workflow.GetID()] = c.name(workflow.GetName())
	}
	if err != nil && !errors.Is(err, errTooManyPages) {
		return names, fmt.Errorf("list workflows: %w", err)
	}
	return names, nil
}
