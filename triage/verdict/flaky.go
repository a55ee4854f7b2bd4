package verdict

import (
	"slices"

	"whyred/rules"
	"whyred/triage"
)

// laterPass finds the same job passing on the same code. A policy check passes
// on a rerun because someone mended the title or label, so it never counts.
func (q *inquiry) laterPass() (triage.Job, bool) {
	if !q.hasHindsight() || q.own.Kind == rules.Policy || q.own.Unread != "" || q.Job.IsStandIn() {
		return triage.Job{}, false
	}
	jobs, _ := q.jobs(q.Run)
	if pass, ok := triage.RerunPass(jobs, q.Job); ok {
		return pass, true
	}
	for _, run := range q.repeats() {
		if jobs, _ := q.jobs(run); run.After(q.Run) && len(triage.Executions(jobs, q.Job.Name)) > 0 {
			if pass, ok := triage.Pass(jobs, q.Job); ok {
				return pass, true
			}
		}
	}
	return triage.Job{}, false
}

// repeats returns the nearest other runs that tested the same code. On a pull
// request there are none: each run merges whatever the base is by then.
func (q *inquiry) repeats() []triage.Run {
	const each = 3 // a schedule can run one commit for weeks
	if q.Run.PR != 0 || !q.Run.Event.TestsCommit() {
		return nil
	}
	var earlier, later []triage.Run
	for _, run := range q.facts.RunsOn(q.Run.HeadSHA, q.Run.WorkflowID) {
		switch {
		case !q.canStandForBase(run) || run.Branch != q.Run.Branch || run.SettledAttempts() == 0:
		case run.After(q.Run):
			later = append(later, run)
		case run.Conclusion.Failed():
			earlier = append(earlier, run)
		}
	}
	nearest := slices.Concat(earlier[max(0, len(earlier)-1):], later[:min(each, len(later))])
	if green := slices.IndexFunc(later, func(r triage.Run) bool { return r.Conclusion == triage.Success }); green >= each {
		nearest = append(nearest, later[green])
	}
	return nearest
}

// provenFlakes lists what this job proves to others. A fork could stage a flake.
func (q *inquiry) provenFlakes() []triage.Flake {
	if q.Run.Fork || q.own.Class != rules.Code {
		return nil
	}
	pass, ok := q.laterPass()
	if !ok {
		return nil
	}
	var flakes []triage.Flake
	for _, f := range q.own.Failures {
		if canFlake(f) {
			flakes = append(flakes, triage.Flake{
				Test: f.Test, Signature: f.Signature, RulesVersion: q.own.Version, JobID: q.Job.ID, PR: q.Run.PR, Branch: q.Run.Branch,
				FailedAt: q.Job.CompletedAt, PassedAt: pass.CompletedAt, FailedURL: q.Job.URL, PassedURL: pass.URL,
			})
		}
	}
	return flakes
}

func canFlake(f rules.Failure) bool {
	return f.Test != "" && f.Signature != "" && (f.Kind == rules.Test || f.Kind == rules.Snapshot)
}

type flakeHistory struct {
	unexcused []rules.Failure
	witnesses []triage.Witness
	flakes    int
}

// knownFlakes excuses the failures that have been proven flaky elsewhere.
func (q *inquiry) knownFlakes(v *triage.Verdict, failures []rules.Failure, b base) flakeHistory {
	var h flakeHistory
	jobs := map[int64]bool{}
	for _, f := range failures {
		proofs := q.proofs(f)
		switch {
		case len(proofs) == 0:
		case q.failedAgain(f):
			because(v, "%s has flaked before, but did not pass a rerun here.", f.Test)
		case mayEdit(q.diff(b), f):
			because(v, "%s has flaked before, but this change may edit its file.", f.Test)
		default:
			if first := proofs[len(proofs)-1]; !slices.Contains(h.witnesses, triage.Witness{URL: first.FailedURL}) {
				h.witnesses = append(h.witnesses, triage.Witness{URL: first.FailedURL}, triage.Witness{URL: first.PassedURL, Passed: true})
			}
			for _, proof := range proofs {
				jobs[proof.JobID] = true
			}
			continue
		}
		h.unexcused = append(h.unexcused, f)
	}
	h.flakes = len(jobs)
	return h
}

// proofs returns the flakes, outside this pull request, with a failure's signature.
func (q *inquiry) proofs(f rules.Failure) []triage.Flake {
	if !canFlake(f) {
		return nil
	}
	rereads := 3
	var proofs []triage.Flake
	at := q.Job.CompletedAt
	for _, flake := range q.facts.Flakes(f.Test, at.Add(-q.FlakyWindow), at.Add(q.FlakyWindow)) {
		here := q.Run.PR != 0 && (flake.PR == q.Run.PR || !q.Run.Fork && flake.Branch == q.Run.Branch)
		if here || flake.JobID == q.Job.ID || !q.sees(flake.PassedAt) {
			continue
		}
		same := flake.RulesVersion == q.own.Version && flake.Signature == f.Signature
		if flake.RulesVersion != q.own.Version && rereads > 0 {
			rereads--
			reading, ok := q.comparable(flake.JobID)
			same = ok && holds(reading, f)
		}
		if same {
			proofs = append(proofs, flake)
		}
	}
	return proofs
}

// failedAgain reports whether another try on this code failed the same way, or
// may have: one that cannot be read counts.
func (q *inquiry) failedAgain(f rules.Failure) bool {
	for _, run := range append(q.repeats(), q.Run) {
		if !q.hasHindsight() && run.After(q.Run) {
			continue
		}
		jobs, ok := q.jobs(run)
		if !ok {
			return true
		}
		for _, j := range jobs {
			later := run.ID == q.Run.ID && j.Attempt > q.Job.Attempt
			if j.Name != q.Job.Name || j.ID == q.Job.ID || j.Copy || !j.Conclusion.Failed() || later && !q.hasHindsight() {
				continue
			}
			if reading, ok := q.comparable(j.ID); !ok || reading.Truncated || holds(reading, f) {
				return true
			}
		}
	}
	return false
}

func holds(reading triage.Reading, f rules.Failure) bool {
	return slices.ContainsFunc(reading.Failures, func(other rules.Failure) bool { return other.Signature == f.Signature })
}
