package csr

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/keyutil"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/typed"
)

// Keys holds the private keys of pending requests in a secret, so that a new process resumes a
// request and does not make another. The secret exists only while it holds a key.
type Keys struct {
	Secrets typed.Secrets
	mu      sync.Mutex
}

// pending is a private key, and the Request.RetryKey that it was made for.
type pending struct {
	key      []byte
	retryKey string
}

// get returns the key in a slot. It makes a new one if there is none, or if fresh is set.
func (k *Keys) get(ctx context.Context, slot, retryKey string, fresh bool) (pending, error) {
	made, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return pending{}, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	var found pending
	err = auth.EditSecret(ctx, k.Secrets, names.PendingKeysSecret, func(secret *corev1.Secret) {
		if _, err := keyutil.ParsePrivateKeyPEM(secret.Data[slot+".key"]); err != nil || fresh {
			secret.Data[slot+".key"], secret.Data[slot+".occasion"] = made, []byte(retryKey)
		}
		found = pending{key: secret.Data[slot+".key"], retryKey: string(secret.Data[slot+".occasion"])}
	})
	if err != nil {
		return pending{}, fmt.Errorf("saving secret %s: %w", names.PendingKeysSecret, err)
	}
	return found, nil
}

// Forget drops the key in a slot, and those in the slots beneath it, which are named slot.name.
func (k *Keys) Forget(ctx context.Context, slot string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	secret, err := k.Secrets.Get(ctx, names.PendingKeysSecret, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	before := len(secret.Data)
	maps.DeleteFunc(secret.Data, func(key string, _ []byte) bool { return strings.HasPrefix(key, slot+".") })
	if len(secret.Data) == 0 {
		return k.Secrets.Delete(ctx, secret.Name, metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: &secret.UID, ResourceVersion: &secret.ResourceVersion},
		})
	}
	if len(secret.Data) < before {
		_, err = k.Secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	return err
}
