package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"whyred/store"
	"whyred/triage"
	"whyred/triage/comment"
	"whyred/triage/github"
	"whyred/triage/panics"
	"whyred/triage/prstate"
)

// A commentPlan is a pull request's comment: as it is, and as it should be.
type commentPlan struct {
	prstate.Plan
	pull   triage.Pull
	posted store.Posted
	// idle means that nothing is to be written.
	idle bool
	// mayChange means that queued work may yet excuse a test that the comment blames.
	mayChange bool
}

// publish acts on a pull request's commands, and brings its comment up to date.
func (w worker) publish(ctx context.Context, pr int) error {
	unsure, authorised := w.authorise(ctx, pr)
	if unsure || mustStop(ctx, authorised) {
		return authorised
	}
	written := w.updateComment(ctx, pr)
	if mustStop(ctx, written) {
		return written
	}
	return mostSevere(authorised, written, w.acknowledge(ctx, pr))
}

func (w worker) mayPost() bool { return w.opts.Post && !w.opts.DryRun && w.postsIn(w.repo.Name) }

func (w worker) updateComment(ctx context.Context, pr int) error {
	for looked := false; ; {
		t, lacking := w.planComment(ctx, pr)
		if mustStop(ctx, lacking) {
			return lacking
		}
		var err error
		switch {
		case t.idle:
		case t.Wait && t.posted.CommentID == 0:
			return errNextPass
		case !w.mayPost():
			err = w.holdComment(ctx, t)
		case (t.posted.CommentID == 0 || t.posted.MayExist) && !looked:
			if t.mayChange && t.posted.CommentID == 0 {
				w.waitForBacklog(ctx, pr)
			}
			if _, err := w.syncConversation(ctx, pr); err != nil {
				return err
			}
			looked = true
			continue
		default:
			if err = w.writeComment(ctx, t); errors.Is(err, errDeleted) && !looked {
				continue
			}
		}
		return cmp.Or(err, lacking)
	}
}

func (w worker) planComment(ctx context.Context, pr int) (t commentPlan, err error) {
	err = w.evaluate(ctx, func(tx *store.Tx) ([]triage.Need, func()) {
		pull, known := tx.Pull(pr)
		in := prstate.Thread{Pull: pull, Commands: tx.Commands(pr), Cases: slices.DeleteFunc(tx.CasesOfPull(pr), func(c triage.Case) bool {
			return w.ignores(c.Run, c.Job)
		})}
		applyFeedback(tx, in)
		settings := prstate.Settings{OnlyWhenNotYours: w.opts.OnlyWhenNotYours, HasModel: w.model != nil, Ignores: w.ignores}
		t = commentPlan{Plan: prstate.Of(in, tx, settings, w.db.Now()), pull: pull, posted: tx.Posted(pr)}
		mayExist := t.posted.CommentID != 0 || t.posted.MayExist && pull.Open() && w.mayPost()
		if t.idle = !known || len(in.Cases) == 0 && t.posted.CommentID == 0 || t.Frozen || !t.Open && !mayExist; t.idle {
			t.Needs = nil
		} else if w.noLoop {
			t.Runs = prstate.RunsBehind(in.Cases)
		} else if w.mayPost() {
			holdBlame(tx, &t)
		}
		return t.Needs, func() {}
	})
	return t, err
}

// applyFeedback stores the classes from "/whyred wrong" before the comment shows them. A command can move to
// a later head, once that head's verdicts are in.
func applyFeedback(tx *store.Tx, in prstate.Thread) {
	feedback := prstate.Feedback(in)
	for i, c := range in.Cases {
		class := feedback[c.Job.ID]
		if class != c.Feedback {
			in.Cases[i].Feedback = class
			tx.SaveFeedback(c.Job.ID, class)
		}
	}
}

// holdComment keeps the task, so that the comment goes out once posting is on.
func (w worker) holdComment(ctx context.Context, t commentPlan) error {
	body := comment.Render(t.PRState)
	if hash(body) == t.posted.BodyHash {
		return nil
	}
	if !w.opts.DryRun || !w.postsIn(w.repo.Name) {
		return errNextPass
	}
	w.mu.Lock()
	w.previews[Preview{Repo: w.repo.Name, PR: t.pull.Number}] = body
	w.mu.Unlock()
	return cmp.Or(w.update(ctx, func(tx *store.Tx) { queueQuestions(tx, t) }), errNextPass)
}

// syncConversation reads the pull request and its comments before a new comment is created, since
// GitHub cannot refuse a duplicate. It also catches a push, a close or a "/whyred off" since the last poll.
// It returns the text of whyred's comment, if there is one.
func (w worker) syncConversation(ctx context.Context, pr int) (posted string, _ error) {
	conversation, err := w.fetchConversation(ctx, pr)
	if err != nil {
		return "", err
	}
	ours, err := w.findOwnComment(ctx, conversation)
	if err == nil {
		conversation, err = w.foldDuplicates(ctx, conversation, ours)
	}
	if err != nil {
		return "", err
	}
	if err := w.update(ctx, func(tx *store.Tx) {
		tx.SavePosted(pr, ours)
		w.saveComments(tx, conversation)
	}); err != nil {
		return "", err
	}
	if unsure, err := w.authorise(ctx, pr); unsure || mustStop(ctx, err) {
		return "", err
	}
	if i := slices.IndexFunc(conversation, func(c triage.Comment) bool { return c.ID == ours.CommentID }); i >= 0 {
		posted = conversation[i].Body
	}
	return posted, nil
}

// fetchConversation stores a pull request and returns its comments. It asks for both at once, as a new comment waits for them.
func (w worker) fetchConversation(ctx context.Context, pr int) ([]triage.Comment, error) {
	var pull errgroup.Group
	pull.Go(func() (err error) {
		defer panics.Recover(&err)
		return w.fetchPull(ctx, pr)
	})
	conversation, err := w.gh.Conversation(ctx, w.repo, pr)
	return conversation, cmp.Or(pull.Wait(), err)
}

// findOwnComment goes by marker and author: anyone can paste the marker.
func (w worker) findOwnComment(ctx context.Context, conversation []triage.Comment) (none store.Posted, _ error) {
	for _, c := range conversation {
		if !strings.HasPrefix(c.Body, comment.Marker) {
			continue
		}
		login, err := w.gh.Login(ctx)
		if err == nil && login == "" {
			// A workflow's token may not ask who it is, but a reaction names its giver.
			login, err = w.gh.React(ctx, w.repo, c.ID, github.Eyes)
		}
		if err != nil {
			return store.Posted{}, err
		}
		if strings.EqualFold(login, c.Author) {
			return store.Posted{CommentID: c.ID, BodyHash: hash(c.Body), Author: login}, nil
		}
		none.Author = login
	}
	return none, nil
}

// duplicate replaces a second comment, since whyred may delete nothing.
const duplicate = "<sub>Posted twice by mistake. whyred's earlier comment is the one kept up to date.</sub>"

// foldDuplicates blanks whyred's extra comments. One appears when a timed-out request lands after its retry.
func (w worker) foldDuplicates(ctx context.Context, conversation []triage.Comment, ours store.Posted) ([]triage.Comment, error) {
	for i, c := range conversation {
		if c.ID == ours.CommentID || !strings.HasPrefix(c.Body, comment.Marker) || !strings.EqualFold(c.Author, ours.Author) {
			continue
		}
		if err := w.gh.EditComment(ctx, w.repo, c.ID, duplicate); err != nil && !github.Absent(err) {
			return nil, err
		}
		conversation[i].Body = duplicate
	}
	return conversation, nil
}

var errDeleted = errors.New("the comment has been deleted")

func (w worker) writeComment(ctx context.Context, t commentPlan) error {
	pr, body := t.pull.Number, comment.Render(t.PRState)
	now := store.Posted{CommentID: t.posted.CommentID, BodyHash: hash(body), Author: t.posted.Author}
	if now.CommentID == 0 || now.BodyHash != t.posted.BodyHash {
		// If the answer is lost, the next try must not trust what was there before.
		err := w.update(ctx, func(tx *store.Tx) {
			tx.SavePosted(pr, store.Posted{CommentID: now.CommentID, MayExist: now.CommentID == 0, Author: now.Author})
		})
		if err != nil {
			return err
		}
		if now.CommentID == 0 {
			now.CommentID, now.Author, err = w.gh.CreateComment(ctx, w.repo, pr, body)
		} else if err = w.gh.EditComment(ctx, w.repo, now.CommentID, body); errors.Is(err, github.ErrNotFound) {
			return cmp.Or(w.update(ctx, func(tx *store.Tx) { tx.SavePosted(pr, store.Posted{}) }), errDeleted)
		}
		if err != nil {
			return err
		}
		w.count(func(s *Stats) { s.Comments++ })
		w.opts.Log.Info("comment written", "repo", w.repo.Name, "pr", pr, "comment_id", now.CommentID)
	}
	return w.update(ctx, func(tx *store.Tx) {
		tx.SavePosted(pr, now)
		queueQuestions(tx, t)
	})
}

// queueQuestions queues the model's explanations. It runs after the comment is written, so that no model delays one.
func queueQuestions(tx *store.Tx, t commentPlan) {
	for _, c := range t.Ask {
		enqueue(tx, jobTask(store.Explain, c))
	}
}

func hash(body string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(body))))
}
