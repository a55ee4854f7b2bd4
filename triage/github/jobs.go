package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"whyred/triage"
)

// Jobs returns the jobs of every attempt of a run, with the copies marked.
func (c *Client) Jobs(ctx context.Context, repo triage.Repo, runID int64) (listed []triage.Job, err error) {
	const maxPages = 150
	page, total := Page[triage.Job]{More: true}, 0
	for n := 1; page.More && n <= maxPages; n++ {
		if page, total, err = c.pageOfJobs(ctx, repo, runID, "all", n, ""); err != nil {
			return nil, err
		}
		listed = append(listed, page.Items...)
	}
	if len(listed) < total {
		return nil, fmt.Errorf("list the jobs of run %d: GitHub listed only %d of %d", runID, len(listed), total)
	}
	markCopies(listed)
	return listed, nil
}

// pageOfJobs gets one page of 100 jobs. For a large run GitHub can time out on that
// every time, so it falls back to four pages of 25.
func (c *Client) pageOfJobs(ctx context.Context, repo triage.Repo, runID int64, filter string, number int, etag string,
) (page Page[triage.Job], total int, err error) {
	ask := func(size, number int, etag string) (result Page[triage.Job], err error) {
		path := fmt.Sprintf("repos/%s/actions/runs/%d/jobs?filter=%s&per_page=%d&page=%d", repo.Name, runID, filter, size, number)
		result, total, err = getList(ctx, c, repo.Owner(), path, etag, "jobs", c.toJob)
		return result, err
	}
	_, large := c.largeRuns.Load(runID)
	if !large {
		page, err = ask(pageSize, number, etag)
	}
	if large || isGatewayTimeout(err) {
		const parts = 4
		page, err = Page[triage.Job]{More: true}, nil
		for n := 1; n <= parts && page.More && err == nil; n++ {
			var part Page[triage.Job]
			part, err = ask(pageSize/parts, (number-1)*parts+n, "")
			page.Items, page.More = append(page.Items, part.Items...), part.More
		}
		if err == nil && total > pageSize/parts { // each timeout takes GitHub seconds
			c.largeRuns.Store(runID, true)
		}
	}
	if err != nil {
		err = fmt.Errorf("list the jobs of run %d: %w", runID, err)
	}
	return page, total, err
}

// markCopies finds the jobs that a partial rerun carried over. A copy has a new
// id, but the name and times of an earlier attempt's job.
func markCopies(jobs []triage.Job) {
	type execution struct {
		name       string
		start, end int64
	}
	of := func(j triage.Job) execution { return execution{j.Name, j.StartedAt.Unix(), j.CompletedAt.Unix()} }
	firstAttempt := map[execution]int{}
	for _, j := range jobs {
		if first, seen := firstAttempt[of(j)]; !seen || j.Attempt < first {
			firstAttempt[of(j)] = j.Attempt
		}
	}
	for i, j := range jobs {
		jobs[i].Copy = j.Attempt > firstAttempt[of(j)]
	}
}

// RunOfJob returns the id of a job's run.
func (c *Client) RunOfJob(ctx context.Context, repo triage.Repo, jobID int64) (int64, error) {
	job, _, err := call(ctx, c, repo, func(api repoAPI) (*gh.WorkflowJob, *gh.Response, error) {
		return api.Actions.GetWorkflowJobByID(ctx, api.owner, api.name, jobID)
	})
	if err != nil {
		return 0, fmt.Errorf("get job %d: %w", jobID, err)
	}
	return job.GetRunID(), nil
}

func (c *Client) toJob(j *gh.WorkflowJob) triage.Job {
	job := triage.Job{
		ID: j.GetID(), RunID: j.GetRunID(), Attempt: max(int(j.GetRunAttempt()), 1), Name: c.name(j.GetName()),
		Conclusion: triage.Conclusion(j.GetConclusion()), URL: j.GetHTMLURL(),
		StartedAt: j.GetStartedAt().Time, CompletedAt: j.GetCompletedAt().Time,
	}
	if !job.Conclusion.FailedOrCancelled() {
		return job
	}
	if job.CompletedAt.IsZero() {
		job.CompletedAt = j.GetCreatedAt().Time
	}
	if job.StartedAt.IsZero() || job.StartedAt.After(job.CompletedAt) {
		job.StartedAt = job.CompletedAt
	}
	job.Labels, job.Runner, job.RunnerGroup = convert(j.Labels, c.name), c.name(j.GetRunnerName()), c.name(j.GetRunnerGroupName())
	job.Stranded = len(j.Steps) == 0
	job.StepsPassed = len(j.Steps) > 0 && !slices.ContainsFunc(j.Steps, func(step *gh.TaskStep) bool {
		return triage.Conclusion(step.GetConclusion()) != triage.Success && triage.Conclusion(step.GetConclusion()) != triage.Skipped
	})
	for _, step := range j.Steps {
		switch conclusion := triage.Conclusion(step.GetConclusion()); {
		case step.GetStatus() == "in_progress":
			job.Stranded = true
		case conclusion.Failed() && job.FailedStep == 0:
			job.FailedStep, job.FailedStepStartedAt = int(step.GetNumber()), step.GetStartedAt().Time
		case conclusion == triage.Skipped && job.FailedStep != 0 && !strings.HasPrefix(step.GetName(), "Post "):
			job.SkippedSteps = append(job.SkippedSteps, c.name(step.GetName()))
		}
	}
	return job
}
