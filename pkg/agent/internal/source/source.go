// Package source follows a kubeconfig that is kept in a secret, in a file, or in both.
package source

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/klusterlet/pkg/internal/remote"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
)

const filePollPeriod = time.Second

// Snapshot is a kubeconfig at one moment.
type Snapshot struct {
	// Name is the secret's.
	Name string
	// Kubeconfig is nil if there is none to use, and Failure then says why.
	Kubeconfig *remote.Kubeconfig
	Failure    *remote.Failure
	// Digest changes with each edit. It is empty if there is neither secret nor file.
	Digest string
}

// Source prefers the secret, since a mounted copy of it lags by a minute or more. The file serves
// where the secret does not exist or may not be read.
type Source struct {
	location Location
	secret   *watch.Cache[map[string][]byte]
	woken    task.Signal
	changed  func()
	// sawSecret means that the file is a mount, and so at best an old copy of a deleted secret.
	sawSecret bool
	snapshot  atomic.Pointer[Snapshot]
}

// New returns a Source that calls changed after each edit.
func New(secrets typed.Secrets, location Location, changed func()) *Source {
	s := &Source{location: location, changed: changed}
	if location.Secret != "" {
		s.secret = WatchSecret(secrets, location.Secret, "", s.woken.Fire)
	}
	return s
}

// WatchSecret returns a cache of one secret's data. subject is as in watch.Options.
func WatchSecret(secrets typed.Secrets, name, subject string, changed func()) *watch.Cache[map[string][]byte] {
	return watch.NewCache(watch.Select(secrets, watch.Selector{Name: name}),
		func(secret *corev1.Secret) map[string][]byte { return secret.Data },
		watch.Options[map[string][]byte]{Subject: subject, Refused: watch.Patiently, OnChange: changed})
}

// Snapshot returns nil until the first read.
func (s *Source) Snapshot() *Snapshot { return s.snapshot.Load() }

// Run follows the kubeconfig until ctx is done.
func (s *Source) Run(ctx context.Context) {
	if s.secret == nil {
		for s.publish(s.fromFile()); task.Wait(ctx, filePollPeriod, nil); {
			s.publish(s.fromFile())
		}
		return
	}
	defer task.Start(ctx, s.secret.Run)()
	task.Reconcile(ctx, &s.woken, "Cannot read a kubeconfig secret", func(context.Context) (time.Duration, error) {
		state := s.secret.Status()
		// A list by name has one item at most.
		for _, data := range maps.Collect(s.secret.All) {
			s.sawSecret = true
			return s.publishSecret(data), nil
		}
		switch {
		case !state.Synced && !apierrors.IsForbidden(state.Err):
			return task.Forever, state.Err
		case s.sawSecret || s.location.mainFile() == "":
			s.publish(s.absent())
			return task.Forever, nil
		}
		s.publish(s.fromFile())
		return filePollPeriod, nil
	})
}

func (s *Source) publish(next Snapshot) {
	if last := s.snapshot.Load(); last == nil || last.Digest != next.Digest {
		s.snapshot.Store(&next)
		s.changed()
	}
}

// publishSecret returns when to look again.
func (s *Source) publishSecret(data map[string][]byte) time.Duration {
	k, err := s.location.load(data)
	again := task.Forever
	// The file may be one that only this pod has, such as the system's CA bundle. The mounted copy
	// of the kubeconfig may name such a file, once it has caught up with the secret.
	if errors.Is(err, remote.ErrFileReference) {
		again = filePollPeriod
		if mounted, readErr := os.ReadFile(s.location.mainFile()); readErr == nil && bytes.Equal(mounted, data[s.location.mainKey()]) {
			if onDisk, loadErr := s.location.loadFiles(); loadErr == nil {
				k, err = onDisk, nil
			}
		}
	}
	s.publish(s.loaded(s.location.text(data), k, err))
	return again
}

func (s *Source) fromFile() Snapshot {
	raw, err := os.ReadFile(s.location.mainFile())
	if errors.Is(err, fs.ErrNotExist) {
		return s.absent()
	}
	if s.location.GRPCFile != "" {
		beside, _ := os.ReadFile(s.location.File) // Loading names a file that is needed and missing.
		raw = append(raw, beside...)
	}
	k, err := s.location.loadFiles()
	return s.loaded(raw, k, err)
}

func (s *Source) absent() Snapshot {
	if s.secret == nil {
		return Snapshot{Failure: &remote.Failure{Step: remote.StepKubeconfig, Cause: s.location.mainFile() + " does not exist"}}
	}
	return Snapshot{Name: s.location.Secret, Failure: &remote.Failure{
		Step:  remote.StepKubeconfig,
		Cause: fmt.Sprintf("secret %s does not exist", s.location.Secret),
		Fix:   "create it in the agent's namespace, with the key " + s.location.mainKey(),
	}}
}

// loaded gives a secret and its mounted copy the same digest.
func (s *Source) loaded(raw []byte, k *remote.Kubeconfig, err error) Snapshot {
	snapshot := Snapshot{Name: s.location.Secret, Kubeconfig: k, Failure: remote.Classify(nil, err)}
	digest := sha256.New()
	digest.Write(raw)
	if err != nil {
		digest.Write([]byte(err.Error()))
	} else {
		digest.Write(bytes.Join([][]byte{k.CAData, k.CertData, []byte(k.Token)}, []byte{0}))
		if api := k.API; api != nil {
			fmt.Fprintln(digest, k.Server, string(api.CAData))
		}
	}
	snapshot.Digest = hex.EncodeToString(digest.Sum(nil)[:8])
	return snapshot
}
