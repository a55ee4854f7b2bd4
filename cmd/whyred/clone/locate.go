package clone

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"whyred/triage"
	"whyred/triage/github"
	"whyred/triage/pipeline"
)

// GitHub is the part of the API client that this package uses.
type GitHub interface {
	RepoAndParent(ctx context.Context, name string) (triage.Repo, string, error)
	Pull(ctx context.Context, repo triage.Repo, number int) (triage.Pull, error)
	PullsOfBranch(ctx context.Context, repo triage.Repo, owner, branch string) ([]triage.Pull, error)
	BranchTip(ctx context.Context, repo triage.Repo, branch string) (string, error)
}

// A Selection is what to diagnose, with what the user should know about the choice.
type Selection struct {
	pipeline.Target
	Notes []string
}

// Numbered finds a pull request in the first of the clone's repositories that has that number.
func (c Clone) Numbered(ctx context.Context, gh GitHub, number int) (Selection, error) {
	repos, err := c.repos(ctx, gh)
	if err != nil {
		return Selection{}, err
	}
	for _, repo := range repos {
		pull, err := gh.Pull(ctx, repo, number)
		if github.Absent(err) {
			continue
		}
		if err != nil {
			return Selection{}, err
		}
		selection := Selection{Target: pipeline.Target{Repo: repo.Name, PR: number}}
		isItsBranch := func(h Head) bool { return h.Branch == pull.Branch && h.Branch != repo.DefaultBranch }
		if number == c.PR || slices.ContainsFunc(c.Heads, isItsBranch) {
			selection.Notes = c.noteIfNotAt(pull.HeadSHA, "the pull request")
		}
		selection.Notes = append(selection.Notes, noteIfClosed(pull)...)
		return selection, nil
	}
	return Selection{}, fmt.Errorf(`%s has no pull request %d; check the number, or see a stored job with "whyred show JOB_ID"`,
		repos[0].Name, number)
}

// Current finds the current branch's open pull request; or else its head commit on
// GitHub; or else, once the branch is gone or has not moved, its closed pull request.
func (c Clone) Current(ctx context.Context, gh GitHub) (Selection, error) {
	if c.PR != 0 {
		return c.Numbered(ctx, gh, c.PR)
	}
	repos, err := c.repos(ctx, gh)
	if err != nil {
		return Selection{}, err
	}
	var withoutPull *Selection // a head with no open pull request
	for _, head := range c.Heads {
		isDefault := head.Branch == repos[0].DefaultBranch
		if isDefault && head.Branch != c.Branch && slices.Contains(c.Repos, head.Repo) {
			continue // the branch only started from there
		}
		repo, pulls, err := pullsOf(ctx, gh, repos, head)
		if err != nil {
			return Selection{}, err
		}
		if len(pulls) > 0 && pulls[0].Open() && (withoutPull == nil || head.Branch == c.Branch) {
			return c.atPull(repo, pulls), nil
		}
		if withoutPull == nil {
			if withoutPull, err = c.withoutOpenPull(ctx, gh, head, repo, pulls); err != nil {
				return Selection{}, err
			}
		}
	}
	if withoutPull == nil {
		return Selection{}, fmt.Errorf(`the branch %s is not on GitHub, so CI has not run on it; push it with "git push -u origin HEAD", `+
			`or name a pull request by its number`, c.Branch)
	}
	return *withoutPull, nil
}

// repos returns those of the clone's repositories that the token can see, and then their parents.
func (c Clone) repos(ctx context.Context, gh GitHub) (repos []triage.Repo, missing error) {
	names := slices.Clone(c.Repos)
	for i := 0; i < len(names); i++ {
		repo, parent, err := gh.RepoAndParent(ctx, names[i])
		if github.Refused(err) {
			missing = errors.Join(missing, err)
			continue
		}
		if err != nil {
			return nil, err
		}
		if repos = append(repos, repo); parent != "" && i < len(c.Repos) {
			names = appendNew(names, strings.ToLower(parent))
		}
	}
	if len(repos) == 0 {
		return nil, fmt.Errorf("%w; check the remote's URL, and that the token may read it", missing)
	}
	return repos, nil
}

// pullsOf returns a head's pull requests in the first repository that has an open one, or else
// any. The open ones come first, led by that into the default branch.
func pullsOf(ctx context.Context, gh GitHub, repos []triage.Repo, head Head) (in triage.Repo, found []triage.Pull, _ error) {
	owner := triage.Repo{Name: head.Repo}.Owner()
	for _, repo := range repos {
		if strings.EqualFold(repo.Owner(), owner) {
			owner = repo.Owner() // as GitHub spells it
		}
		// A pull request from the default branch, as into a release branch, is not what its CI is about.
		if repo.NoPulls || strings.EqualFold(repo.Name, head.Repo) && head.Branch == repo.DefaultBranch {
			continue
		}
		pulls, err := gh.PullsOfBranch(ctx, repo, owner, head.Branch)
		if err != nil {
			return in, nil, err
		}
		slices.SortStableFunc(pulls, func(a, b triage.Pull) int { return preference(b, repo) - preference(a, repo) })
		if len(pulls) > 0 && pulls[0].Open() {
			return repo, pulls, nil
		}
		if len(found) == 0 {
			in, found = repo, pulls
		}
	}
	return in, found, nil
}

func preference(pull triage.Pull, repo triage.Repo) int {
	switch {
	case !pull.Open():
		return 0
	case pull.BaseBranch != repo.DefaultBranch:
		return 1
	}
	return 2
}

// withoutOpenPull is nil if GitHub knows nothing of the head.
func (c Clone) withoutOpenPull(ctx context.Context, gh GitHub, head Head, repo triage.Repo, closed []triage.Pull) (*Selection, error) {
	tip, err := gh.BranchTip(ctx, triage.Repo{Name: head.Repo}, head.Branch)
	switch {
	case err != nil:
		return nil, err
	case len(closed) > 0 && (tip == "" || tip == closed[0].HeadSHA):
		return new(c.atPull(repo, closed)), nil
	case tip == "":
		return nil, nil
	}
	target := pipeline.Target{Repo: head.Repo, Branch: head.Branch, Commit: tip}
	return &Selection{target, c.noteIfNotAt(tip, head.Branch+" on GitHub")}, nil
}

func (c Clone) atPull(repo triage.Repo, pulls []triage.Pull) Selection {
	pull := pulls[0]
	selection := Selection{pipeline.Target{Repo: repo.Name, PR: pull.Number}, c.noteIfNotAt(pull.HeadSHA, "the pull request")}
	selection.Notes = append(selection.Notes, noteIfClosed(pull)...)
	for _, other := range pulls[1:] {
		if other.Open() {
			selection.Notes = append(selection.Notes,
				fmt.Sprintf("The branch also has pull request %d, into %s.", other.Number, other.BaseBranch))
		}
	}
	return selection
}

func noteIfClosed(pull triage.Pull) []string {
	switch {
	case pull.Merged:
		return []string{"This pull request has been merged."}
	case !pull.Open():
		return []string{"This pull request has been closed."}
	}
	return nil
}

func (c Clone) noteIfNotAt(sha, what string) []string {
	if c.HeadSHA == "" || c.HeadSHA == sha {
		return nil
	}
	return []string{fmt.Sprintf("This is about %.7s, the head of %s. Your local head is %.7s: push or pull to bring them together.",
		sha, what, c.HeadSHA)}
}
