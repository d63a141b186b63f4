package plan

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/work/desired"
	"example.com/klusterlet/pkg/internal/work/manifest"
	"example.com/klusterlet/pkg/internal/work/object"
)

// ImmutableError says that the server would create an object from a manifest, but refuses to change
// the existing one to match.
type ImmutableError struct {
	Manifest *manifest.Manifest
	// Refusal has the fields among its causes.
	Refusal error
	// Filled is true if others have filled something in, and TakesClaims if deleting the object would delete claims.
	Filled, TakesClaims bool
}

// NamesFields reports whether a refusal is for the values of certain fields. An admission policy's
// has the same code, but names none.
func NamesFields(refusal error) bool {
	return apierrors.IsInvalid(refusal) && slices.ContainsFunc(object.Details(refusal).Causes, func(c metav1.StatusCause) bool { return c.Field != "" })
}

func (e *ImmutableError) Unwrap() error { return e.Refusal }

// Error leaves out the values, with which the server's own message can run to pages.
func (e *ImmutableError) Error() string {
	const shown = 3
	var causes []string
	for _, c := range object.Details(e.Refusal).Causes {
		why, _, _ := strings.Cut(c.Message, "\n")
		if c.Type == metav1.CauseTypeFieldValueInvalid {
			why = why[strings.LastIndex(why, ": ")+1:]
		}
		causes = append(causes, fmt.Sprintf("%s (%.200s)", c.Field, strings.TrimSpace(strings.TrimPrefix(why, "Forbidden:"))))
	}
	fix := fmt.Sprintf("annotate the work with %s=true to have it deleted and created again", names.Recreate)
	if desired.RecreationOf(e.Manifest) == desired.Never || e.TakesClaims {
		fix = "move what it holds and delete it by hand"
	}
	causes = slices.Compact(causes)
	return fmt.Sprintf("an immutable field has changed: %s. Undo the change, give the %s another name, or %s",
		strings.Join(causes[:min(len(causes), shown)], ", "), e.Manifest.Kind.Kind, fix)
}

// allowsRecreate holds a kind that is recreated unasked to the server's own rules, since a webhook's
// refusal must not be got round, and to objects in which nobody else has put anything.
func (e *ImmutableError) allowsRecreate() bool {
	m := e.Manifest
	unasked := desired.RecreationOf(m) == desired.Always && !m.ServerSide() && !e.Filled && !strings.Contains(e.Refusal.Error(), "admission webhook")
	return !e.TakesClaims && (MayRecreate(m) || unasked)
}

// MayRecreate reports whether the work has asked for the object to be recreated if need be.
func MayRecreate(m *manifest.Manifest) bool {
	return m.Recreate && desired.RecreationOf(m) != desired.Never
}
