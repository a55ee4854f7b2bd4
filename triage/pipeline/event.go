package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/comment"
	"whyred/triage/github"
	"whyred/triage/prstate"
)

// An event is a run that has ended, or a command on a pull request. It is handled
// by a process whose database is old or empty, and is thrown away afterwards. So no
// loop runs: the handlers are called in order, for that one pull request.

// A Response is what came of an event.
type Response struct {
	Investigation
	// Pull is zero for a run outside any pull request.
	Pull triage.Pull
	// CommentID is 0 if the pull request has no comment.
	CommentID int64
}

// Respond diagnoses a run or a pull request, and brings the pull request's comment
// up to date with all of its runs, so that it makes up for an event that was dropped.
func (p *Pipeline) Respond(ctx context.Context, target Target) (r Response, err error) {
	p.noLoop = true
	w := worker{Pipeline: p, task: store.Task{Lane: FreshLane}}
	// There is no next pass, so what is late or has failed is tried again here, for half a minute.
	for ; ; w.task.Tries++ {
		r, err = w.respond(ctx, target)
		if !w.triesAgain(ctx, err) || r.OnlyModelFailed {
			return r, reportable(err)
		}
		pause(ctx, time.Second<<w.task.Tries)
	}
}

func (w worker) triesAgain(ctx context.Context, err error) bool {
	if limit := github.Limited(err); limit != nil {
		return w.task.Tries == 0 && time.Until(limit.Until) <= github.LongestPause
	}
	return err != nil && w.task.Tries < quickTries && !mustStop(ctx, err) && (isNotReady(err) || !github.Refused(err))
}

func (w worker) respond(ctx context.Context, target Target) (r Response, err error) {
	repos, err := w.resolve(ctx, target.Repo)
	if err != nil {
		return r, fmt.Errorf("%s: %w", target.Repo, err)
	}
	w.repo = repos[0]
	ended := triage.Run{PR: target.PR}
	var ofBranch []triage.Pull
	if target.RunID != 0 {
		if ended, ofBranch, err = w.fetchEndedRun(ctx, target); err != nil {
			return r, err
		}
	}
	if ended.PR == 0 || !w.mayPost() {
		r.Investigation, err = w.Investigate(ctx, target)
		return r, err
	}
	r, err = w.respondOnPull(ctx, target, ended)
	// A branch's events take turns, so the one that was dropped may have been for another of its pull requests.
	for _, pull := range ofBranch {
		if pull.Open() && pull.Number != ended.PR && !mustStop(ctx, err) {
			other, failed := w.respondOnPull(ctx, Target{PR: pull.Number}, triage.Run{PR: pull.Number})
			if failed != nil && !other.OnlyModelFailed {
				r.OnlyModelFailed, err = false, mostSevere(failed, err)
			}
		}
	}
	return r, err
}

// fetchEndedRun stores a run and its branch's pull requests. An event names none for
// a fork, and an old database may hold only an earlier one from the same branch.
func (w worker) fetchEndedRun(ctx context.Context, target Target) (run triage.Run, pulls []triage.Pull, err error) {
	page, err := w.gh.Run(ctx, w.repo, target.RunID, "")
	if err != nil {
		return run, nil, err
	}
	run = page.Items[0]
	if run.EndedAttempts() < target.Attempt && w.task.Tries < quickTries { // a replica lags behind the event
		return run, nil, errNotReady
	}
	mayHavePull := run.Event.OfPull() || run.Event != triage.MergeGroup && run.Branch != w.repo.DefaultBranch
	if mayHavePull && run.HeadOwner != "" && !w.repo.NoPulls {
		if pulls, err = w.gh.PullsFrom(ctx, w.repo, run); err != nil {
			return run, nil, err
		}
	}
	if err = w.update(ctx, func(tx *store.Tx) {
		tx.SavePulls(pulls)
		tx.SaveRuns(page.Items)
		tx.MarkPullSought(run.ID)
	}); err == nil {
		err = w.fetchFailedJobs(ctx, run.ID)
	}
	if err == nil {
		run, err = w.storedRun(ctx, run.ID)
	}
	return run, pulls, err
}

// fetchFailedJobs fetches a run's jobs if one may have failed, or if only a log can say whose run it is.
func (w worker) fetchFailedJobs(ctx context.Context, runID int64) error {
	var worthIt bool
	if err := w.view(ctx, func(tx *store.Tx) {
		run, _ := tx.Run(runID)
		worthIt = run.MayHoldFailure() || run.Conclusion == triage.Unfinished || len(tx.Jobs(runID)) > 0 || len(tx.AmbiguousPulls(run)) > 0
	}); err != nil || !worthIt {
		return err
	}
	if err := w.queueFailedJobs(ctx, runID); !isNotReady(err) || w.task.Tries < staleListTries {
		return err
	}
	return nil // the comment calls a red run without verdicts "not verified"
}

func (w worker) respondOnPull(ctx context.Context, target Target, ended triage.Run) (r Response, err error) {
	pr := ended.PR
	posted, err := w.syncConversation(ctx, pr)
	if err != nil {
		return r, err
	}
	var pull triage.Pull
	if err := w.view(ctx, func(tx *store.Tx) { pull, _ = tx.Pull(pr) }); err != nil {
		return r, err
	}
	head := Target{PR: pr, Commit: pull.HeadSHA}
	latest, _, err := w.latestRuns(ctx, head)
	if err != nil {
		return r, err
	}
	earlier := comment.Runs(posted)
	runs, err := w.fetchRunsBehind(ctx, head, ended, earlier)
	if err != nil {
		return r, err
	}
	var undecided error
	if posted != "" || target.PR != 0 || slices.ContainsFunc(runs, triage.Run.MayHoldFailure) {
		// The first text is the one that is emailed, so it waits for what may yet come.
		if undecided, err = w.decideAndFollow(ctx, pr, runs); err != nil || mustStop(ctx, undecided) || w.triesAgain(ctx, undecided) {
			return r, cmp.Or(err, undecided)
		}
	}
	unwritten, unexplained := w.publishAndExplain(ctx, pr, posted, earlier)
	if target.RunID != 0 {
		latest, head.Commit = []triage.Run{ended}, ended.HeadSHA
	}
	r, err = w.response(ctx, target, pr, latest)
	err = mostSevere(unwritten, undecided, err)
	r.HeadSHA, r.OnlyModelFailed = head.Commit, err == nil && unexplained != nil
	return r, errors.Join(err, unexplained)
}

// fetchRunsBehind stores and returns the runs that a comment rests on: the head's,
// the one that ended and the rest of its entry in the merge queue, and earlier ones.
func (w worker) fetchRunsBehind(ctx context.Context, head Target, ended triage.Run, earlier []int64) (runs []triage.Run, err error) {
	commits := []string{head.Commit}
	if ended.Event == triage.MergeGroup {
		commits = append(commits, ended.HeadSHA)
		if err := w.fetchRunsOfCommit(ctx, ended.HeadSHA); err != nil {
			return nil, err
		}
	}
	isFresh := func(run triage.Run) bool { return run.ID == ended.ID || slices.Contains(commits, run.HeadSHA) }
	for _, id := range earlier {
		if run, err := w.storedRun(ctx, id); err == nil && run.ID != 0 && isFresh(run) {
			continue
		}
		page, err := w.gh.Run(ctx, w.repo, id, "")
		if err == nil {
			err = w.update(ctx, func(tx *store.Tx) { tx.SaveRuns(page.Items) })
		}
		if err != nil && !github.Absent(err) {
			return nil, err
		}
	}
	err = w.view(ctx, func(tx *store.Tx) { runs = tx.RunsOfPull(head.PR) })
	return slices.DeleteFunc(runs, func(run triage.Run) bool { return !isFresh(run) && !slices.Contains(earlier, run.ID) }), err
}

// decideAndFollow decides on the failures in some runs, and follows those of their pull request.
// With an error, some are not even known of. Undecided is what went wrong with the others.
func (w worker) decideAndFollow(ctx context.Context, pr int, runs []triage.Run) (undecided, err error) {
	var current, past []triage.Job
	for _, run := range runs {
		if err := w.fetchFailedJobs(ctx, run.ID); err != nil {
			return nil, err
		}
		if err := w.view(ctx, func(tx *store.Tx) {
			if pull, _ := tx.Pull(pr); run.HeadSHA == pull.HeadSHA || run.Event == triage.MergeGroup {
				current = append(current, w.jobsToDecide(tx, run.ID)...)
			} else {
				past = append(past, w.jobsToDecide(tx, run.ID)...)
			}
		}); err != nil {
			return nil, err
		}
	}
	_, failed := w.decideAll(ctx, past)
	cases, undecided := w.diagnose(ctx, current)
	if slices.ContainsFunc(cases, func(c triage.Case) bool { return w.db.Now().Before(c.Verdict.LogAwaitedUntil) }) {
		undecided = cmp.Or(undecided, errNotReady)
	}
	if err := w.view(ctx, func(tx *store.Tx) { cases = tx.CasesOfPull(pr) }); err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(cases) { // each takes its outcome from the next
		failed = errors.Join(failed, reportable(w.follow(ctx, c.Job.ID)))
	}
	return mostSevere(undecided, failed), nil
}

// response reads back what has been stored about some runs.
func (w worker) response(ctx context.Context, target Target, pr int, runs []triage.Run) (r Response, err error) {
	if err := w.view(ctx, func(tx *store.Tx) {
		r.Pull, _ = tx.Pull(pr)
		r.CommentID = tx.Posted(pr).CommentID
		for _, run := range runs {
			for _, job := range target.pick(tx.Jobs(run.ID)) {
				if c, ok := tx.Case(job.ID); ok {
					c.Explanation = tx.Explanation(c)
					r.Cases = append(r.Cases, c)
				}
			}
		}
	}); err != nil {
		return r, err
	}
	prstate.Sort(r.Cases)
	r.Unsettled, err = w.unsettled(ctx, target, runs, r.Cases)
	return r, err
}
