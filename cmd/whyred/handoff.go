package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"whyred/cmd/whyred/clone"
	"whyred/triage"
	"whyred/triage/handoff"
	"whyred/triage/query"
	"whyred/triage/sanitize"
)

func (a *app) handoffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "handoff [JOB_ID | NUMBER | URL]",
		Short: "Print a narrow task for a fix agent",
		Long: `Print, as JSON, a narrow task for a fix agent: what to change, what is out of
bounds, and the check to run. It starts no agent. For a failure that is not
suitable it says why, and exits 1.

It takes a stored job or, with no earlier scan, whatever "whyred explain" finds on
GitHub. Of several failures it picks the best one for an agent.`,
		Example: `  whyred handoff 51234567890 > task.json
  whyred handoff acme/shop#812
  whyred handoff    # in a clone: the current branch`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.withConfig(func(cmd *cobra.Command, args []string) error {
			task, note, err := a.handoffTask(cmd.Context(), strings.Join(args, ""))
			if err != nil {
				return err
			}
			if note != "" {
				a.printError(errors.New(note))
			}
			return sanitize.WriteJSON(a.stdout, task, "  ")
		}),
	}
}

// handoffTask makes the task for an argument. The note is what its user should know beside it.
func (a *app) handoffTask(ctx context.Context, text string) (task handoff.Task, note string, err error) {
	t, ok, err := a.parseTarget(text)
	if err != nil {
		return task, "", err
	}
	if !ok {
		return task, "", usagef(`%q is not a pull request, a URL or a job's id; ids are in the first column of "whyred list"`, text)
	}
	var notStored error
	if t.link.JobID != 0 || t.number != 0 && !strings.Contains(text, "#") {
		var stored query.Audit
		if stored, notStored = a.storedCase(ctx, text); notStored == nil {
			return a.handoffStored(stored)
		}
	}
	d, err := a.diagnose(ctx, t)
	if notStored != nil && (errors.Is(err, clone.ErrNoClone) || errors.As(err, &usageError{})) {
		return task, "", fmt.Errorf("%w\nnor can GitHub be asked: %s", notStored, err.Error())
	}
	return a.handoffDiagnosis(d, err)
}

func (a *app) handoffStored(c query.Audit) (task handoff.Task, note string, err error) {
	if c.Outcome != triage.StillOpen {
		note = fmt.Sprintf("this failure has already ended (%s), so the task may be out of date", c.Outcome)
	}
	task, err = handoff.ForBranch(c.Case, c.Origin, a.config.Tractability)
	return task, cmp.Or(note, noteOnRedBranch(task)), err
}

// noteOnRedBranch says why a failure that is not its commit's fault has a task all the same.
func noteOnRedBranch(task handoff.Task) string {
	if !task.Context.Whose.Excuses() {
		return ""
	}
	return fmt.Sprintf("This failure began with %s; the task is to fix it at %.7s.",
		cmp.Or(fmt.Sprintf("%.7s", task.Context.FirstFailedSHA), "an earlier commit"), task.Context.HeadSHA)
}

// handoffDiagnosis makes the task for a diagnosis. It refuses one that an error cut short,
// since the missing facts might show that the failure is not the author's.
func (a *app) handoffDiagnosis(d diagnosis, fault error) (task handoff.Task, note string, err error) {
	open := d.Unsettled.Sentences()
	switch {
	case fault != nil && (len(d.Cases) == 0 || !d.OnlyModelFailed):
		return task, "", fault
	case len(d.Cases) == 0 && len(open) == 0:
		return task, "", fmt.Errorf("nothing to hand off for %s: %s", d, triage.AllClear)
	case len(d.Cases) == 0:
		return task, "", fmt.Errorf("nothing to hand off yet for %s. %s", d, strings.Join(open, " "))
	}
	task, left, err := handoff.ForMostSuitable(d.Cases, a.config.Tractability)
	notes := d.Notes
	if red := noteOnRedBranch(task); red != "" {
		notes = append(notes, red)
	}
	if len(left) > 0 {
		notes = append(notes, "Also red, and not part of this task: "+strings.Join(left, ", ")+".")
	}
	return task, strings.Join(append(notes, open...), " "), err
}
