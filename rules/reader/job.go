package reader

import (
	"strings"
	"time"

	"whyred/rules"
	"whyred/rules/joblog"
	"whyred/rules/match"
)

const (
	maxFailedSteps = 32  // read in one job, besides its last
	maxJobs        = 512 // kept from one file, twice GitHub's largest matrix
)

// A jobResult is a job's finding, and how sure the log is that the job failed.
type jobResult struct {
	JobFinding
	outcome joblog.Outcome
	ran     time.Duration // until it was cancelled
}

// failedJobs keeps the jobs that failed or, if none did, the likeliest one.
func failedJobs(jobs []jobResult) []jobResult {
	var failed []jobResult
	likeliest := jobs[0]
	for _, job := range jobs {
		if job.outcome == joblog.Failed {
			failed = append(failed, job)
		} else if likeliest.Cause == nil && job.Cause != nil {
			likeliest = job
		}
	}
	if len(failed) == 0 {
		return []jobResult{likeliest}
	}
	return failed
}

// A jobReader gathers findings as a log streams past.
type jobReader struct {
	engine *Engine
	budget *match.Budget
	// forHistory asks for what only comparing two findings needs.
	forHistory bool
	failedFrom time.Time // when the first step that failed the job started, if known
	jobs       []jobResult

	steps   []stepResult
	latest  *joblog.Step   // the last failed step past maxFailedSteps, or the budget
	piped   []*joblog.Step // the ends of the last steps that passed, but whose scripts can hide a failure or print a log
	skipped bool           // some failed step was not read
	kept    int            // lines of the current step that survived thinning
	lossy   bool           // the current step lost lines that were not examined
	// lastRead means that the step which ended last is the last of steps.
	lastRead bool
}

// StepEnded reads a step that may have failed.
func (j *jobReader) StepEnded(step *joblog.Step) {
	lossy := j.lossy
	j.kept, j.lossy, j.lastRead = 0, false, false
	switch {
	case len(j.jobs) >= maxJobs:
	case step.Outcome == joblog.Passed:
		j.notePassed(step)
	case j.mayReadStep():
		j.steps, j.lastRead = append(j.steps, j.readStep(step, lossy)), true
	default:
		j.latest = step.Tail(step.Size(), j.latest)
		j.skipped = true
	}
}

// mayReadStep is true of a job's first failed step, and then up to the first that meets a bound.
func (j *jobReader) mayReadStep() bool {
	return len(j.steps) == 0 || j.latest == nil && len(j.steps) < maxFailedSteps && !j.budget.Spent()
}

func (j *jobReader) notePassed(step *joblog.Step) {
	const pipedSteps, pipedBytes = 3, 128 << 10
	n := len(j.steps)
	if step.Len() > 0 && (n == 0 && hidesFailure.MatchString(step.Command) || printsLog.MatchString(step.Command)) {
		var oldest *joblog.Step
		if len(j.piped) == pipedSteps {
			oldest, j.piped = j.piped[0], j.piped[1:]
		}
		j.piped = append(j.piped, step.Tail(pipedBytes, oldest))
	}
	if n > 0 && n < maxFailedSteps && !step.Cleanup && step.Script() != "" && isOrdinaryWork(step.Script()) {
		j.steps[n-1].passedAfter++
	}
}

// FailureTolerated forgets the step that has just been read.
func (j *jobReader) FailureTolerated() {
	if j.lastRead {
		j.steps, j.lastRead = j.steps[:len(j.steps)-1], false
	}
}

// JobEnded weighs the job's failed steps into one finding.
func (j *jobReader) JobEnded(job joblog.Job) {
	if len(j.jobs) >= maxJobs {
		return
	}
	if j.latest != nil {
		j.steps = append(j.steps, j.readStep(j.latest, true))
	}
	result := jobResult{JobFinding: JobFinding{Job: j.engine.show(job.Name, maxNameChars), Finding: noFailure()}, ran: job.Ran}
	if steps := likelyFailedSteps(withoutTolerated(j.steps, j.failedFrom)); len(steps) > 0 {
		lead := leadingStep(steps, j.failedFrom)
		result.outcome = steps[lead].outcome
		steps, lead = j.withHiddenFailure(steps, lead)
		result.Finding = j.conclude(steps, lead)
		result.Truncated = result.Truncated || j.skipped
		for i := 0; i < len(steps) && j.engine.tracing; i++ {
			steps[i].trace.Leads = i == lead
			result.Trace = append(result.Trace, steps[i].trace)
		}
	}
	result.SecretSource, result.Checkout = j.engine.show(job.SecretSource, 20), rules.Checkout{Head: job.Head, Base: job.Base}
	result.AdviseOnSecretSource()
	*j = jobReader{engine: j.engine, budget: j.budget, forHistory: j.forHistory, failedFrom: j.failedFrom, jobs: append(j.jobs, result)}
}

// conclude combines the steps. Where the log cannot show which of two failed the job, it names the other too.
func (j *jobReader) conclude(steps []stepResult, lead int) rules.Finding {
	later, ok := laterCause(steps, lead)
	if !ok || j.forHistory && !steps[lead].startedBefore(j.failedFrom) {
		return combine(steps, lead)
	}
	steps[lead].doubt("the job may have tolerated this step: a later one failed for another reason")
	f := combine(steps, lead)
	if !j.forHistory {
		f.NextStep += " If this step has `continue-on-error`, a later one failed the job: " + strings.TrimPrefix(later.Summary, guessMark)
	}
	return f
}
