package process

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatchFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		changed := watchFiles(t.Context(), []string{path}, time.Second)
		write := func(text string) func() error {
			return func() error { return os.WriteFile(path, []byte(text), 0o600) }
		}
		for _, step := range []struct {
			name string
			act  func() error
			want bool
		}{
			{"created", write("a"), true},
			{"rewritten as it was", write("a"), false},
			{"edited", write("b"), true},
			{"removed", func() error { return os.Remove(path) }, true},
		} {
			if err := step.act(); err != nil {
				t.Fatal(err)
			}
			got := false
			select {
			case <-changed:
				got = true
			case <-time.After(time.Minute):
			}
			synctest.Wait()
			if got != step.want {
				t.Errorf("%s: signalled %t, want %t", step.name, got, step.want)
			}
		}
	})
}
