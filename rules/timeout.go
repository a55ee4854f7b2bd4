package rules

import (
	"fmt"
	"time"
)

// A job that meets its time limit ends as a cancelled one does, with the same log. Without annotations only its duration tells.

// RanToALimit reports whether a job lasted just over a multiple of five minutes, which timeout-minutes nearly always is.
func RanToALimit(took time.Duration) bool {
	const unit, stopping = 5 * time.Minute, 45 * time.Second
	return took >= unit && took%unit <= stopping
}

// AsLikelyTimeout returns a cancelled job's finding as a guess that its time ran out.
func (f Finding) AsLikelyTimeout(took time.Duration) Finding {
	f.Class, f.Kind, f.Sure = Infra, Timeout, false
	f.Summary = fmt.Sprintf("The job was stopped after %d minutes, probably by its time limit.", took/time.Minute)
	f.NextStep = "See where its log stops, and rerun it or raise `timeout-minutes`."
	return f
}
