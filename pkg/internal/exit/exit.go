// Package exit holds the errors by which the plugin's commands choose their exit code.
package exit

import (
	"errors"
	"fmt"
)

// ErrReported is a failure that the command's output has already explained.
var ErrReported = errors.New("see the output")

// UsageError is a wrong call, as opposed to a call that found something wrong.
type UsageError struct{ error }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// TroubleError is a failure of a command for which, as for diff, exit code 1 means something else.
type TroubleError struct{ error }

// Trouble returns a TroubleError.
func Trouble(err error) error { return TroubleError{err} }
