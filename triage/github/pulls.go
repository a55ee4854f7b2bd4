package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v66/github"

	"whyred/triage"
)

// Pulls returns a page of pull requests, the latest updated first.
func (c *Client) Pulls(ctx context.Context, repo triage.Repo, page int, etag string) (Page[triage.Pull], error) {
	path := fmt.Sprintf("repos/%s/pulls?state=all&sort=updated&direction=desc&per_page=%d&page=%d", repo.Name, pageSize, page)
	result, _, err := getList(ctx, c, repo.Owner(), path, etag, "", c.toPull)
	if err != nil {
		return result, fmt.Errorf("list pull requests: %w", err)
	}
	return result, nil
}

// Pull returns a pull request as it is now.
func (c *Client) Pull(ctx context.Context, repo triage.Repo, number int) (triage.Pull, error) {
	body, _, err := call(ctx, c, repo, func(api repoAPI) (*gh.PullRequest, *gh.Response, error) {
		return api.PullRequests.Get(ctx, api.owner, api.name, number)
	})
	if err != nil {
		return triage.Pull{}, fmt.Errorf("get pull request %d: %w", number, err)
	}
	return c.toPull(body), nil
}

// PullsFrom returns the latest pull requests from a run's branch.
func (c *Client) PullsFrom(ctx context.Context, repo triage.Repo, run triage.Run) ([]triage.Pull, error) {
	branch := run.Branch
	if isRedacted(branch) {
		var original gh.WorkflowRun
		path := fmt.Sprintf("repos/%s/actions/runs/%d", repo.Name, run.ID)
		if _, err := get[triage.Run](ctx, c, repo.Owner(), path, "", &original); err != nil {
			return nil, fmt.Errorf("get run %d: %w", run.ID, err)
		}
		branch = original.GetHeadBranch()
	}
	return c.PullsOfBranch(ctx, repo, run.HeadOwner, branch)
}

func (c *Client) toPull(p *gh.PullRequest) triage.Pull {
	pull := triage.Pull{
		Number: p.GetNumber(), Author: p.GetUser().GetLogin(), URL: p.GetHTMLURL(),
		Branch: c.branch(p.GetHead().GetRef()), HeadRepoID: p.GetHead().GetRepo().GetID(), HeadSHA: p.GetHead().GetSHA(),
		BaseBranch: c.branch(p.GetBase().GetRef()), BaseSHA: p.GetBase().GetSHA(),
		Merged: p.MergedAt != nil, CreatedAt: p.GetCreatedAt().Time, UpdatedAt: p.GetUpdatedAt().Time,
	}
	if p.GetState() == "closed" {
		pull.ClosedAt = p.GetClosedAt().Time
	}
	return pull
}
