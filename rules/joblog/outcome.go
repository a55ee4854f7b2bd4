package joblog

import "bytes"

func (s *scanner) exit(code int) {
	s.step.ExitCode, s.step.Outcome = code, Failed
	s.endStep(s.number + 1)
}

// doubtLastStep marks the job's last step as the suspect if nothing else failed.
func (s *scanner) doubtLastStep(mayFailUnmarked bool) {
	if mayFailUnmarked && !s.anyFailed && !s.step.Cleanup {
		s.step.Outcome = Unsure
	}
}

// endStep reports the current step, and starts the next at the given line.
func (s *scanner) endStep(next int) {
	step := s.step
	switch {
	case step.Outcome == Failed:
	case s.errors && (step.Command == "" || s.stoppedByRunner()):
		step.Outcome = Failed
	case s.errors || s.container:
		step.Outcome = Unsure
	}
	s.anyFailed = s.anyFailed || step.Outcome == Failed
	if step.Len() > 0 || step.Command != "" || step.Action != "" {
		s.visitor.StepEnded(step)
	}
	cleanup := step.Cleanup
	step.reset(next)
	step.Cleanup = cleanup
	s.errors, s.container, s.level, s.section = false, false, Plain, inOutput
}

var runnerEndings = []string{
	"The operation was canceled", "The action ", "The runner has received", "An error occurred trying to start process",
	"The job running on runner", "No space left on device", "Executing the custom container", "The background step ",
}

// stoppedByRunner reports whether the runner ended a script that never exited.
// Other errors in such a step are a problem matcher's, and were tolerated.
func (s *scanner) stoppedByRunner() bool {
	for i := max(0, s.step.Len()-20); i < s.step.Len(); i++ {
		for _, ending := range runnerEndings {
			if s.step.Level(i) == Error && hasPrefix(s.step.Whole(i), ending) {
				return true
			}
		}
	}
	return false
}

// endAction follows the runner's word that a step of a composite action has ended.
func (s *scanner) endAction(properties []byte) {
	s.actionDepth = max(0, s.actionDepth-1)
	if !bytes.Contains(properties, []byte("outcome=failure;conclusion=success")) {
		return
	}
	if s.step.Len() > 0 { // an action's step, which has no exit line to end it
		s.endStep(s.number + 1)
	}
	s.visitor.FailureTolerated()
}

// noteTime keeps the times of the runner's first line, of a step's start and of a cancellation.
func (s *scanner) noteTime(stamp, line []byte) {
	switch {
	case hasPrefix(line, "Current runner version"):
		s.started = parseStamp(stamp)
	case hasPrefix(line, stepMarker), hasPrefix(line, postMarker):
		s.marked = parseStamp(stamp)
	case hasPrefix(line, cancelMarker) && !s.started.IsZero() && s.job.Ran == 0:
		s.job.Ran = max(0, parseStamp(stamp).Sub(s.started))
	}
}
