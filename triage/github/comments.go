package github

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"whyred/triage"
)

// Comments returns a page of a repository's comments, the latest updated first.
// Those on plain issues have PR 0.
func (c *Client) Comments(ctx context.Context, repo triage.Repo, page int, etag string) (Page[triage.Comment], error) {
	path := fmt.Sprintf("repos/%s/issues/comments?sort=updated&direction=desc&per_page=%d&page=%d", repo.Name, pageSize, page)
	result, _, err := getList(ctx, c, repo.Owner(), path, etag, "", toComment)
	if err != nil {
		return result, fmt.Errorf("list comments: %w", err)
	}
	return result, nil
}

// Conversation returns every comment on a pull request, oldest first.
func (c *Client) Conversation(ctx context.Context, repo triage.Repo, pr int) ([]triage.Comment, error) {
	const maxPages = 30 // GitHub closes a conversation at 2,500 comments
	listed, err := collect(ctx, c, repo, maxPages, func(api repoAPI, page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return api.Issues.ListComments(ctx, api.owner, api.name, pr, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, fmt.Errorf("list the comments: %w", err)
	}
	return convert(listed, toComment), nil
}

// CreateComment posts a comment and returns its id and author. After an error the comment
// may exist all the same, so look before trying again.
func (c *Client) CreateComment(ctx context.Context, repo triage.Repo, pr int, body string) (id int64, author string, err error) {
	created, _, err := call(ctx, c, repo, func(api repoAPI) (*gh.IssueComment, *gh.Response, error) {
		return api.Issues.CreateComment(ctx, api.owner, api.name, pr, &gh.IssueComment{Body: &body})
	})
	if err == nil && created.GetID() == 0 {
		err = errors.New("GitHub's answer names no comment")
	}
	if err != nil {
		return 0, "", fmt.Errorf("post the comment: %w", withWriteAdvice(err))
	}
	c.learnLogin(created.GetUser().GetLogin())
	return created.GetID(), created.GetUser().GetLogin(), nil
}

// EditComment replaces a comment's text. ErrNotFound means that it was deleted.
func (c *Client) EditComment(ctx context.Context, repo triage.Repo, id int64, body string) error {
	_, _, err := call(ctx, c, repo, func(api repoAPI) (*gh.IssueComment, *gh.Response, error) {
		return api.Issues.EditComment(ctx, api.owner, api.name, id, &gh.IssueComment{Body: &body})
	})
	if err != nil {
		return fmt.Errorf("edit the comment: %w", withWriteAdvice(err))
	}
	return nil
}

func withWriteAdvice(err error) error {
	if errors.Is(err, ErrForbidden) {
		return fmt.Errorf(`%w; commenting needs "Pull requests: write" and an unlocked conversation`, err)
	}
	return err
}

// A Reaction is an emoji that answers a comment.
type Reaction string

// The reactions that whyred gives.
const (
	ThumbsUp Reaction = "+1"
	Confused Reaction = "confused"
	Eyes     Reaction = "eyes"
)

// React adds a reaction, if it is not there yet, and returns the account that
// gave it.
func (c *Client) React(ctx context.Context, repo triage.Repo, commentID int64, reaction Reaction) (string, error) {
	given, _, err := call(ctx, c, repo, func(api repoAPI) (*gh.Reaction, *gh.Response, error) {
		return api.Reactions.CreateIssueCommentReaction(ctx, api.owner, api.name, commentID, string(reaction))
	})
	if err != nil {
		return "", fmt.Errorf("react to comment %d: %w", commentID, err)
	}
	login := given.GetUser().GetLogin()
	c.learnLogin(login)
	return login, nil
}

// MayWrite reports whether someone has write permission. A comment's
// author_association does not say: a member can appear as NONE.
func (c *Client) MayWrite(ctx context.Context, repo triage.Repo, login string) (bool, error) {
	level, _, err := call(ctx, c, repo, func(api repoAPI) (*gh.RepositoryPermissionLevel, *gh.Response, error) {
		return api.Repositories.GetPermissionLevel(ctx, api.owner, api.name, login)
	})
	if err != nil && !Refused(err) {
		return false, fmt.Errorf("look up a commenter's permission: %w", err)
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", nil
}

func toComment(from *gh.IssueComment) triage.Comment {
	comment := triage.Comment{
		ID: from.GetID(), Author: from.GetUser().GetLogin(),
		Body: from.GetBody(), CreatedAt: from.GetCreatedAt().Time, UpdatedAt: from.GetUpdatedAt().Time,
	}
	if strings.HasSuffix(path.Dir(from.GetHTMLURL()), "/pull") {
		comment.PR, _ = strconv.Atoi(path.Base(from.GetIssueURL()))
	}
	return comment
}
