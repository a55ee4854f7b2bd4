package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v66/github"

	"whyred/triage"
)

// Ancestors returns a commit and the latest hundred before it.
func (c *Client) Ancestors(ctx context.Context, repo triage.Repo, sha string) ([]triage.Commit, error) {
	listed, _, err := call(ctx, c, repo, func(api repoAPI) ([]*gh.RepositoryCommit, *gh.Response, error) {
		query := gh.CommitsListOptions{SHA: sha, ListOptions: gh.ListOptions{PerPage: pageSize}}
		return api.Repositories.ListCommits(ctx, api.owner, api.name, &query)
	})
	if err != nil {
		return nil, fmt.Errorf("list the commits before %.7s: %w", sha, err)
	}
	return convert(listed, toCommit), nil
}

func toCommit(from *gh.RepositoryCommit) triage.Commit {
	commit := triage.Commit{SHA: from.GetSHA(), At: from.GetCommit().GetCommitter().GetDate().Time}
	commit.PR = triage.PullOfCommit(from.GetCommit().GetMessage())
	if len(from.Parents) > 0 {
		commit.Parent = from.Parents[0].GetSHA()
	}
	return commit
}

// Compare returns what `to` has changed since it parted from `from`.
func (c *Client) Compare(ctx context.Context, repo triage.Repo, from, to string) (triage.Change, error) {
	const maxFiles = 300 // GitHub's
	body, _, err := call(ctx, c, repo, func(api repoAPI) (*gh.CommitsComparison, *gh.Response, error) {
		return api.Repositories.CompareCommits(ctx, api.owner, api.name, from, to, nil)
	})
	if err != nil {
		return triage.Change{}, fmt.Errorf("compare %.7s with %.7s: %w", from, to, err)
	}
	change := triage.Change{
		MergeBase: body.GetMergeBaseCommit().GetSHA(),
		Commits:   body.GetTotalCommits(),
		History:   convert(body.Commits, toCommit),
		Partial:   len(body.Files) >= maxFiles,
		Rewritten: body.GetBehindBy() > 0,
		Files: convert(body.Files, func(f *gh.CommitFile) triage.FileChange {
			return triage.FileChange{
				Path: c.name(f.GetFilename()), Previous: c.name(f.GetPreviousFilename()), Deleted: f.GetStatus() == "removed",
				Lines: f.GetAdditions() + f.GetDeletions(), Patch: f.GetPatch(),
			}
		}),
	}
	for _, commit := range body.Commits {
		if len(commit.Parents) > 1 {
			change.TookInBase = true
			change.OnlyMerge = change.OnlyMerge || commit.GetSHA() == to && commit.Parents[0].GetSHA() == from
		}
		change.Messages = append(change.Messages, commit.GetCommit().GetMessage())
	}
	return change, nil
}
