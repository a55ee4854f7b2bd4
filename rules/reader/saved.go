package reader

import (
	"cmp"
	"io"

	"whyred/rules"
	"whyred/rules/joblog"
	"whyred/rules/match"
)

// A JobFinding is the finding for one job of a saved log.
type JobFinding struct {
	Job string `json:"job,omitempty"` // empty where the file does not name its job
	rules.Finding
	// Trace is given by an engine that is Tracing.
	Trace []StepTrace
}

// ReadSaved diagnoses a log as people save it: raw, gzipped, a run's zip, the
// output of `gh run view --log`, or a local build's. It returns a finding for
// each failed job, and always at least one. They lack the failures' digests and the outline, which only history needs.
func (e *Engine) ReadSaved(r io.Reader) ([]JobFinding, error) {
	var all []jobResult
	budget, failed := match.NewBudget(), 0
	err := joblog.Unpack(r, func(name string, log io.Reader) error {
		if failed >= maxJobs {
			return nil
		}
		reader := jobReader{engine: e, budget: budget}
		if err := joblog.Scan(log, &reader); err != nil {
			return err
		}
		for _, job := range failedJobs(reader.jobs) {
			job.Job = cmp.Or(job.Job, e.show(name, maxNameChars))
			if all = append(all, job); job.outcome == joblog.Failed {
				failed++
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var findings []JobFinding
	for _, job := range failedJobs(all) {
		// Only here: a scan knows the run's other jobs, and so tells a timeout better.
		if job.Kind == rules.Cancelled && rules.RanToALimit(job.ran) {
			job.Finding = job.AsLikelyTimeout(job.ran)
		}
		findings = append(findings, job.JobFinding)
	}
	return findings, nil
}
