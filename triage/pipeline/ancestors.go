package pipeline

import (
	"context"
	"slices"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/github"
)

func (w worker) fetchAncestors(ctx context.Context, sha string) error {
	var known bool
	var lastGreen string
	if err := w.view(ctx, func(tx *store.Tx) {
		_, known = tx.Commit(sha)
		lastGreen = greenBeforeBreak(tx, sha)
	}); err != nil || known {
		return err
	}
	commits, err := w.askForAncestors(ctx, sha, lastGreen)
	if github.Absent(err) { // lost in a force-push: history ends here
		commits = []triage.Commit{{SHA: sha, Search: triage.Unconfirmed}}
	} else if err != nil {
		return err
	}
	return w.update(ctx, func(tx *store.Tx) { tx.SaveCommits(commits) })
}

// askForAncestors spares a request after a push that broke a green branch: its diff is needed anyway, and lists its commits.
// GitHub can fail to make a large diff, and the base must be found even so.
func (w worker) askForAncestors(ctx context.Context, sha, lastGreen string) ([]triage.Commit, error) {
	if lastGreen != "" {
		push, err := w.fetchChange(ctx, triage.Range{From: lastGreen, To: sha})
		if mustStop(ctx, err) || slices.ContainsFunc(push.History, func(c triage.Commit) bool { return c.SHA == sha }) {
			return push.History, err
		}
	}
	return w.gh.Ancestors(ctx, w.repo, sha)
}

// greenBeforeBreak returns the commit of the push before, if that passed a workflow which this one fails.
func greenBeforeBreak(tx *store.Tx, sha string) string {
	for _, run := range tx.AllRunsOn(sha) {
		if run.Event != triage.Push || run.PR != 0 || !run.Conclusion.Failed() {
			continue
		}
		if before, ok := tx.PushBefore(run); ok && before.Conclusion == triage.Success && before.HeadSHA != sha {
			return before.HeadSHA
		}
	}
	return ""
}
