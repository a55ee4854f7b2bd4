package clone

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"whyred/triage"
	"whyred/triage/github"
)

// forked is a GitHub on which alice/shop is a fork of acme/shop.
type forked struct {
	pulls map[string][]triage.Pull // into acme/shop, by owner:branch
	tips  map[string]string        // by repository:branch
}

func (forked) RepoAndParent(_ context.Context, name string) (triage.Repo, string, error) {
	return triage.Repo{Name: name, DefaultBranch: "main"}, map[string]string{"alice/shop": "acme/shop"}[name], nil
}

func (forked) Pull(_ context.Context, repo triage.Repo, number int) (triage.Pull, error) {
	if repo.Name != "acme/shop" {
		return triage.Pull{}, github.ErrNotFound
	}
	return triage.Pull{Number: number}, nil
}

func (f forked) PullsOfBranch(_ context.Context, repo triage.Repo, owner, branch string) ([]triage.Pull, error) {
	if repo.Name != "acme/shop" {
		return nil, nil
	}
	return slices.Clone(f.pulls[owner+":"+branch]), nil
}

func (f forked) BranchTip(_ context.Context, repo triage.Repo, branch string) (string, error) {
	return f.tips[repo.Name+":"+branch], nil
}

func TestTheCurrentBranchIsPlaced(t *testing.T) {
	const local = "1111111"
	open := func(number int, base string) triage.Pull {
		return triage.Pull{Number: number, BaseBranch: base, HeadSHA: local}
	}
	merged := triage.Pull{Number: 3, HeadSHA: local, Merged: true, ClosedAt: time.Unix(1, 0)}
	gh := forked{
		pulls: map[string][]triage.Pull{
			"alice:fix": {open(1, "main")}, "alice:main": {open(2, "main")}, "acme:main": {open(4, "release")},
			"acme:done": {merged}, "acme:reused": {merged}, "acme:twice": {open(6, "release"), open(5, "main")},
		},
		tips: map[string]string{"acme/shop:main": local, "acme/shop:reused": "2222222", "alice/shop:draft": local, "acme/shop:top": local},
	}
	for name, c := range map[string]struct {
		heads      []Head
		want, note string
	}{
		"a fork with no upstream remote":     {[]Head{{"alice/shop", "fix"}}, "acme/shop#1", ""},
		"a fork's default branch":            {[]Head{{"alice/shop", "main"}}, "acme/shop#2", ""},
		"a fork's branch, not yet proposed":  {[]Head{{"alice/shop", "draft"}}, "alice/shop, branch draft", ""},
		"the default branch, proposed":       {[]Head{{"acme/shop", "main"}}, "acme/shop, branch main", ""},
		"merged and deleted":                 {[]Head{{"acme/shop", "done"}}, "acme/shop#3", "merged"},
		"a name used again":                  {[]Head{{"acme/shop", "reused"}}, "acme/shop, branch reused", "local head is 1111111"},
		"two pull requests":                  {[]Head{{"acme/shop", "twice"}}, "acme/shop#5", "6, into release"},
		"pushed, and tracking the one below": {[]Head{{"acme/shop", "top"}, {"acme/shop", "twice"}}, "acme/shop, branch top", ""},
	} {
		clone := Clone{Repos: []string{c.heads[0].Repo}, Branch: c.heads[0].Branch, HeadSHA: local, Heads: c.heads}
		selection, err := clone.Current(t.Context(), gh)
		notes := strings.Join(selection.Notes, " ")
		if err != nil || selection.String() != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: got %s, %q, %v", name, selection, notes, err)
		}
	}
}

func TestANumberInAForkIsItsParents(t *testing.T) {
	selection, err := Clone{Repos: []string{"alice/shop"}}.Numbered(t.Context(), forked{}, 57)
	if err != nil || selection.String() != "acme/shop#57" {
		t.Errorf("got %s, %v", selection, err)
	}
}
