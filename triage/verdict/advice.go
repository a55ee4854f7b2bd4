package verdict

import (
	"fmt"

	"whyred/rules"
	"whyred/triage"
)

// adviseOnSecret replaces the rule's advice where the run itself explains why
// it had no working credential.
func (q *inquiry) adviseOnSecret(v *triage.Verdict) {
	// pull_request_target runs with the repository's own secrets.
	if v.Class != rules.Secret || q.Run.Event == triage.PullRequestTarget && v.SecretSource != "Dependabot" {
		return
	}
	fork := q.Run.Fork && q.Run.Event.OfPull() && v.SecretSource != "Actions"
	dependabot := v.SecretSource == "Dependabot" || v.SecretSource == "" && q.Run.Actor == "dependabot[bot]"
	switch {
	case fork && v.Kind == rules.Permission:
		v.NextStep = "A pull request from a fork gets a read-only token, so its author cannot mend this. A maintainer can skip the step for forks, or move it to a `workflow_run` workflow."
	case fork:
		v.NextStep = "A pull request from a fork gets no secrets, so its author cannot mend this. A maintainer can skip the step for forks, or run the change from a branch of this repository."
	case dependabot && v.Kind == rules.Permission:
		v.NextStep = "Dependabot's runs get a read-only token by default. A maintainer can grant what the step needs under `permissions:` in the workflow."
	case dependabot:
		v.NextStep = "Dependabot's runs read Dependabot's own secrets, not those of Actions. An admin can add or renew it under Settings → Secrets and variables → Dependabot."
	}
}

func (q *inquiry) adviseOnBase(v *triage.Verdict, b base) string {
	if q.Run.PR == 0 {
		return "This commit did not cause it. Mend the earlier commit that first failed this way."
	}
	if q.Run.Event == triage.MergeGroup {
		return "It was already broken ahead of this pull request. Queue it again once that is mended or has left the queue."
	}
	// Only a live head is worth following the base branch for.
	v.BaseRecovered = q.hasHindsight() && q.pull.Open() && q.pull.HeadSHA == q.Run.HeadSHA && q.recovered(b)
	if v.BaseRecovered {
		return fmt.Sprintf("`%s` is green again, so update the branch: a rerun would test the same old merge.", b.branch)
	}
	return fmt.Sprintf("Merge or rebase on `%s` once it is green.", b.branch)
}
