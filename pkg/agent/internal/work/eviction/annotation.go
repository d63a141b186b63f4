package eviction

import (
	"strings"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/pkg/internal/names"
)

// Annotation is "COUNTED since START" on an AppliedManifestWork: how much of the grace period that
// began at status.evictionStartTime has been counted.
const Annotation = names.Prefix + "eviction-counted"

// Counted reads the annotation. What cannot be read, or is about another start, was not counted.
func Counted(applied *workv1.AppliedManifestWork) (counted time.Duration) {
	if text, ok := strings.CutSuffix(applied.Annotations[Annotation], since(applied)); ok {
		counted, _ = time.ParseDuration(text)
	}
	return counted
}

// FormatCounted returns the annotation's value.
func FormatCounted(applied *workv1.AppliedManifestWork, counted time.Duration) string {
	return counted.String() + since(applied)
}

func since(applied *workv1.AppliedManifestWork) string {
	return " since " + applied.Status.EvictionStartTime.UTC().Format(time.RFC3339)
}
