package store

import "whyred/triage"

// AmbiguousPulls returns the pull requests between which only a run's log can decide,
// or none if there is no doubt or AssignRun has settled it.
func (tx *Tx) AmbiguousPulls(run triage.Run) []triage.Pull {
	if run.Event != triage.PullRequest || run.PR == 0 {
		return nil
	}
	candidates := triage.AmbiguousPulls(run, tx.pullsFrom(run.Branch))
	if len(candidates) == 0 {
		return nil
	}
	if assigned, _ := one(tx, itself[bool], `SELECT pull_assigned FROM runs WHERE id = ?`, run.ID); assigned {
		return nil
	}
	return candidates
}

// AssignRun gives a run to a pull request for good.
func (tx *Tx) AssignRun(runID int64, pr int) {
	tx.exec(`UPDATE runs SET pull_assigned = 1 WHERE id = ?`, runID)
	if run, ok := tx.Run(runID); ok && run.PR != pr {
		tx.moveRun(run, pr)
	}
}

func (tx *Tx) moveRun(run triage.Run, pr int) {
	tx.changeRun(run) // for the pull request that it leaves
	run.PR = pr
	tx.putRun(run)
	tx.changeOrder(run)
	tx.changeCausesOfRun(run.ID)
}
