package remote

import (
	"fmt"
)

// loadError is a kubeconfig that cannot be used. Classify turns it into a Failure.
type loadError struct {
	cause, fix string
	is         error
}

func invalid(fix, format string, args ...any) *loadError {
	return &loadError{cause: fmt.Sprintf(format, args...), fix: fix}
}

func missingFile(field string, err error) *loadError {
	return &loadError{is: ErrFileReference, cause: fmt.Sprintf("%s names a file, but %v", field, err),
		fix: "add the file, or put its content in the kubeconfig; for certificates, kubectl config view --minify --flatten does that"}
}

func (e *loadError) Error() string { return oneLine(e.cause) + "; " + e.fix }

func (e *loadError) Unwrap() error { return e.is }
