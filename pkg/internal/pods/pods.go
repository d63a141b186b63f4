// Package pods says why a pod does not run.
package pods

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Cause is a sort of Problem.
type Cause int

// The causes. None is that of a pod that is ready, or on its way.
const (
	None Cause = iota
	Unschedulable
	ImagePull
	OutOfMemory
	Crash
	CannotStart
)

// Problem is why a pod is not ready.
type Problem struct {
	Cause Cause
	// Text completes "pod NAME ...".
	Text string
	// LastLine is the end of a crashed container's termination message.
	LastLine string
}

// Ready reports whether a pod is ready, and staying.
func Ready(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Ended reports whether a pod is going or has been replaced. An evicted one stays around until it is collected.
func Ended(pod corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// ProblemOf returns the first problem of a pod.
func ProblemOf(pod *corev1.Pod) Problem {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return Problem{Cause: Unschedulable, Text: "cannot be scheduled: " + c.Message}
		}
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting := ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{})
		switch {
		case c.Ready:
		case strings.Contains(waiting.Reason, "Image"):
			return Problem{Cause: ImagePull, Text: fmt.Sprintf("cannot pull the image %s: %s", c.Image, cmp.Or(waiting.Message, waiting.Reason))}
		case cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated) != nil:
			return LastExit(c)
		case waiting.Message != "":
			return Problem{Cause: CannotStart, Text: "cannot start: " + waiting.Message}
		}
	}
	return Problem{}
}

// LastExit returns how a container last ended, even if it runs again.
func LastExit(c corev1.ContainerStatus) Problem {
	switch exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); {
	case exit == nil:
		return Problem{}
	case exit.Reason == "OOMKilled":
		return Problem{Cause: OutOfMemory, Text: "runs out of memory"}
	default:
		words := strings.TrimSpace(exit.Message)
		return Problem{
			Cause: Crash, Text: fmt.Sprintf("is in a crash loop: it exited with code %d (restarts: %d)", exit.ExitCode, c.RestartCount),
			LastLine: words[strings.LastIndexByte(words, '\n')+1:],
		}
	}
}

// Rebooted reports whether a container last ended with its node, whose runtime then does not know how.
func Rebooted(c corev1.ContainerStatus) bool {
	exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	return exit != nil && strings.HasSuffix(exit.Reason, "Unknown")
}

// Describe returns the problem in a sentence, or "".
func (p Problem) Describe(pod string) string {
	switch {
	case p.Cause == None:
		return ""
	case p.LastLine != "":
		return fmt.Sprintf("pod %s %s. Its last line: %.300q", pod, p.Text, p.LastLine)
	}
	return fmt.Sprintf("pod %s %s", pod, p.Text)
}
