package leader

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"strings"

	"github.com/gofrs/flock"

	"example.com/klusterlet/pkg/internal/names"
)

// identity is the name under which a process holds a lease: its host (the pod), "_" and a random part.
type identity struct {
	name string
	lock *flock.Flock
}

// claimIdentity returns the identity that is stored at path, so that a container that is restarted
// in its pod finds the lease to be its own. The kernel drops the file lock only when its holder is
// dead, so two live processes never share a name. With an error comes a usable, unstored identity.
func claimIdentity(path string) (identity, error) {
	host, _ := os.Hostname() // without one, the random part alone tells holders apart
	host = cmp.Or(os.Getenv(names.EnvPodName), host)
	fresh := identity{name: host + "_" + strings.ToLower(rand.Text()), lock: flock.New(path + ".lock")}

	locked, err := fresh.lock.TryLock()
	if err != nil {
		return fresh, err
	}
	if !locked {
		return fresh, errors.New("another process holds " + fresh.lock.Path())
	}
	// A file from another host, or one that a crash cut short, is replaced.
	if stored, err := os.ReadFile(path); err == nil && len(stored) == len(fresh.name) && strings.HasPrefix(string(stored), host+"_") {
		return identity{name: string(stored), lock: fresh.lock}, nil
	}
	return fresh, os.WriteFile(path, []byte(fresh.name), 0o600)
}

func (i identity) release() {
	_ = i.lock.Close() // exiting unlocks too
}
