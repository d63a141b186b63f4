package task

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"k8s.io/klog/v2"
)

// ErrPanic marks an error that was a panic.
var ErrPanic = errors.New("internal error")

// Recover calls run, and turns a panic into an ErrPanic and a log line with the stack. What run was
// changing may be half done, so the caller should drop it.
func Recover(ctx context.Context, run func() error) (err error) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		// Only the runtime's own messages are known to hold none of the data that was being handled.
		cause := fmt.Sprintf("a panic with a value of type %T", value)
		if fault, ok := value.(runtime.Error); ok {
			cause = fault.Error()
		}
		err = fmt.Errorf("%w: %s; this is a bug in the klusterlet: please report it, with the stack from the pod's log", ErrPanic, cause)
		klog.FromContext(ctx).Error(err, "Recovered from a panic", "stack", string(debug.Stack()))
	}()
	return run()
}
