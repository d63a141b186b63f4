package agentstate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/typed"
)

// key holds the state in its ConfigMap, and names the format's version. An incompatible format would
// take another key beside it.
const key = "v1.json"

// State is either agent's state.
type State[S any] interface {
	Registration | Work
	WrittenBy() string
	signed(writer string) S
}

// WrittenBy returns Writer.
func (r Registration) WrittenBy() string { return r.Writer }

// WrittenBy returns Writer.
func (w Work) WrittenBy() string { return w.Writer }

func (r Registration) signed(writer string) Registration {
	r.Writer = writer
	return r
}

func (w Work) signed(writer string) Work {
	w.Writer = writer
	return w
}

// Decode reads the state in a ConfigMap.
func Decode[S State[S]](cm *corev1.ConfigMap) (*S, error) {
	state := new(S)
	if err := json.Unmarshal([]byte(cm.Data[key]), state); err != nil {
		return nil, damagedError{fmt.Errorf("key %s of ConfigMap %s/%s: %w", key, cm.Namespace, cm.Name, err)}
	}
	return state, nil
}

type damagedError struct{ error }

// IsDamaged reports whether a state was read, and could not be decoded.
func IsDamaged(err error) bool { return errors.As(err, &damagedError{}) }

// Load reads the state in the named ConfigMap. It returns nil if there is no such ConfigMap.
func Load[S State[S]](ctx context.Context, configMaps typed.ConfigMaps, name string) (*S, error) {
	cm, err := configMaps.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Decode[S](cm)
}

// Save writes the state to the named ConfigMap, unless it is there already. writer is process.Term.Holder.
// A state counts only while its writer leads, so each term must save it, changed or not.
func Save[S State[S]](ctx context.Context, configMaps typed.ConfigMaps, name, writer string, state *S) error {
	data, err := json.Marshal((*state).signed(writer))
	if err != nil {
		return err
	}
	cm, err := configMaps.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = configMaps.Create(ctx, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{names.StateLabel: "true"}},
			Data:       map[string]string{key: string(data)},
		}, metav1.CreateOptions{})
		return err
	}
	if err != nil {
		return err
	}
	if cm.Data[key] == string(data) && cm.Labels[names.StateLabel] == "true" {
		return nil
	}
	metav1.SetMetaDataLabel(&cm.ObjectMeta, names.StateLabel, "true")
	if cm.Data == nil {
		cm.Data = map[string]string{}
	}
	cm.Data[key] = string(data)
	_, err = configMaps.Update(ctx, cm, metav1.UpdateOptions{})
	return err
}

// Counts reports whether a state is the word of the pod that leads. holder is that of the agent's
// lease, or "" if the lease is vacant or has run out. A state without a writer is the first
// release's, and counts while any agent of ours leads.
func Counts(writer, holder string) bool {
	return holder != "" && !IsReference(holder) && (writer == "" || writer == holder)
}

// IsReference reports whether a lease's holder is the reference implementation, which keeps no state.
// An image's name does not tell, as ours is also run under the reference implementation's names.
func IsReference(holder string) bool {
	// Both write the pod's name, "_" and a random part. Theirs is a UUID, and ours has no dash.
	_, random, _ := strings.Cut(holder, "_")
	return strings.Contains(random, "-")
}
