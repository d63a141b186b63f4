package auth

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/typed"
)

// Store writes the hub secret.
type Store struct {
	Secrets typed.Secrets
	Name    string
	// Directory is where pods have the secret's keys as files.
	Directory string
}

// Save writes c in one update, and keeps the keys that are no driver's.
func (s Store) Save(ctx context.Context, c *Credential) error { return s.save(ctx, c, false) }

// SaveSettings is Save, if the secret still holds c's proof. New connection settings must neither
// undo a renewal nor bring back a secret that was deleted to force a bootstrap.
func (s Store) SaveSettings(ctx context.Context, c *Credential) error { return s.save(ctx, c, true) }

func (s Store) save(ctx context.Context, c *Credential, onlySettings bool) error {
	data, err := c.Encode(s.Directory)
	if err == nil {
		err = EditSecret(ctx, s.Secrets, s.Name, func(secret *corev1.Secret) {
			if onlySettings && !holds(secret, c) {
				return
			}
			// Left behind, the last CA file would stand in where the next hub needs the system's roots.
			if last, err := remote.LoadSettings(secret.Data); err == nil {
				delete(secret.Data, caKey(last))
			}
			// A reader tells the driver by the keys, and a private key that is of no use must not stay.
			for _, key := range []string{names.KeyGRPCConfig, corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
				delete(secret.Data, key)
			}
			maps.Copy(secret.Data, data)
		})
	}
	if err != nil {
		return fmt.Errorf("saving secret %s: %w", s.Name, err)
	}
	return nil
}

func holds(secret *corev1.Secret, c *Credential) bool {
	for key, value := range c.Proof {
		if !bytes.Equal(secret.Data[key], value) {
			return false
		}
	}
	return len(secret.Data) > 0
}

// EditSecret creates or updates a secret, unless edit leaves it as it is. After a conflict it calls
// edit again, on the newer secret.
func EditSecret(ctx context.Context, secrets typed.Secrets, name string, edit func(*corev1.Secret)) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultRetry, raced, func() error {
		before, err := secrets.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			before = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}
		} else if err != nil {
			return err
		}
		if before.Data == nil {
			before.Data = map[string][]byte{}
		}
		after := before.DeepCopy()
		edit(after)
		switch {
		case reflect.DeepEqual(before, after):
			return nil
		case before.UID == "":
			_, err = secrets.Create(ctx, after, metav1.CreateOptions{})
		default:
			_, err = secrets.Update(ctx, after, metav1.UpdateOptions{})
		}
		return err
	})
}
