package harness

import (
	"context"
	"os"
	"sync"
)

// Images of agents that do not work. No node has the first, and LoadBadImages gives a LocalNode the other.
const (
	MissingImage  = "lab.test/missing:1"
	CrashingImage = "lab.test/crashing:1"
)

// MuteBinary is a static program that answers probes, and does nothing else.
var MuteBinary = sync.OnceValues(func() (string, error) {
	path := RepoPath("bin", "test", "mute")
	_, err := output(context.Background(), "env", "CGO_ENABLED=0", "go", "build", "-C", RepoPath(), "-o", path, "./test/harness/mute")
	return path, err
})

// LoadBadImages loads CrashingImage.
func (c *Cluster) LoadBadImages() error {
	c.LoadImage(CrashingImage, c.Path("crashing"))
	return os.WriteFile(c.Path("crashing"), []byte("#!/bin/sh\necho 'applet not found'\nexit 127\n"), 0o700)
}
