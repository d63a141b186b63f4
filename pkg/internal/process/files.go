package process

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"time"

	"example.com/klusterlet/pkg/internal/task"
)

// filePollPeriod is short beside the minute that the kubelet may take to update a mounted secret.
const filePollPeriod = 2 * time.Second

// watchFiles signals each change of the files' content from now on, until ctx is done.
func watchFiles(ctx context.Context, paths []string, period time.Duration) <-chan struct{} {
	changed := make(chan struct{}, 1)
	if len(paths) == 0 {
		return changed
	}
	known := readFiles(paths, nil)
	go func() {
		for task.Wait(ctx, period, nil) {
			if current := readFiles(paths, known); !maps.Equal(current, known) {
				known = current
				select {
				case changed <- struct{}{}:
				default:
				}
			}
		}
	}()
	return changed
}

// readFiles takes a missing file as empty, and one that cannot be read as unchanged.
func readFiles(paths []string, known map[string]string) map[string]string {
	contents := make(map[string]string, len(paths))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			contents[path] = known[path]
			continue
		}
		contents[path] = string(data)
	}
	return contents
}
