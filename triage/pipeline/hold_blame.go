package pipeline

import (
	"context"
	"slices"
	"strconv"
	"time"

	"whyred/rules"
	"whyred/store"
	"whyred/triage"
)

// A comment's first text is the one that is emailed, so it must not blame the
// author for a test that a rerun still in the queue will show to be flaky.

// holdBlame withholds "yours" from failing tests while reruns are unread, and
// has the comment looked at again afterwards.
func holdBlame(tx *store.Tx, t *commentPlan) {
	if !slices.ContainsFunc(t.Failing, blamesOnlyTests) {
		return
	}
	backlog := tx.Backlog(t.pull.Number, BackfillLane)
	t.mayChange = backlog.Reruns || backlog.Other
	if !backlog.Reruns || t.posted.CommentID != 0 && !backlog.Awaited {
		return
	}
	for i, c := range t.Failing {
		if v := &t.Failing[i].Verdict; blamesOnlyTests(c) {
			v.Whose = triage.Unclear
			v.Reasons = append(v.Reasons, triage.Reason{Text: "whyred is still checking whether it is a known flake."})
		}
	}
	enqueue(tx, store.Task{Kind: store.Recheck, Key: strconv.Itoa(t.pull.Number), PR: t.pull.Number})
}

func blamesOnlyTests(c triage.Case) bool {
	v := c.Verdict
	onlyTests := len(v.Failures) > 0 && !slices.ContainsFunc(v.Failures, func(f rules.Failure) bool { return f.Test == "" })
	return v.Whose.Blames() && !v.Truncated && onlyTests
}

// waitForBacklog waits up to a second for queued work that could change the comment, which saves most comments an edit.
func (w worker) waitForBacklog(ctx context.Context, pr int) {
	const longestWait, step, longQueue = time.Second, 25 * time.Millisecond, 300
	for deadline := time.Now().Add(longestWait); time.Now().Before(deadline); pause(ctx, step) {
		if w.Stats().Queued > longQueue { // it would not be done in time. A first pass's polls soon make it so
			return
		}
		var backlog store.Backlog
		// The next step meets any error again.
		err := w.view(ctx, func(tx *store.Tx) { backlog = tx.Backlog(pr, BackfillLane) })
		if err != nil || !backlog.Reruns && !backlog.Other {
			return
		}
	}
}
