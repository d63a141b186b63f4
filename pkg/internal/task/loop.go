package task

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/klusterlet/pkg/internal/logging"
)

// Reconcile calls sync at once, at each signal, and when the time that sync returned has passed.
// A failure is logged with the given message and retried with back-off, which signals do not cut short.
func Reconcile(ctx context.Context, changed *Signal, failure string, sync func(context.Context) (time.Duration, error)) {
	var repeats logging.Repeats
	backoff := Backoff{First: 200 * time.Millisecond, Max: 20 * time.Second}
	for {
		woken := changed.Next()
		again, err := sync(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			backoff.Reset()
			repeats.Clear("")
		default:
			again, woken = backoff.StepAfter(err), nil
			// A conflict only means that another writer was first.
			if !apierrors.IsConflict(err) {
				repeats.Error(ctx, "", err, failure)
			}
		}
		if !Wait(ctx, again, woken) {
			return
		}
	}
}
