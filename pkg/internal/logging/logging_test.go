package logging

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"
	"k8s.io/klog/v2"
)

func recorded(t *testing.T) (context.Context, *[]string) {
	lines := new([]string)
	return klog.NewContext(t.Context(), funcr.New(func(_, line string) { *lines = append(*lines, line) }, funcr.Options{})), lines
}

func TestRepeats(t *testing.T) {
	g := NewWithT(t)
	ctx, lines := recorded(t)
	var r Repeats
	fail := func(key, text string) { r.Error(ctx, key, errors.New(text), "Failed") }

	fail("a", `Get "https://hub.test/x?timeout=5m1s": read tcp 10.0.0.1:40001->10.0.0.2:443: reset`)
	fail("a", `Get "https://hub.test/x?timeout=7m9s": read tcp 10.0.0.1:40777->10.0.0.2:443: reset`)
	g.Expect(*lines).To(HaveLen(1), "ports and queries differ between tries")
	fail("a", "forbidden")
	fail("b", "forbidden")
	g.Expect(*lines).To(HaveLen(3), "another error and another key are news")
	r.Clear("a")
	fail("a", "forbidden")
	g.Expect(*lines).To(HaveLen(4), "so is an error that returns")
}

func TestClientGoErrorsAreStatedOncePerType(t *testing.T) {
	ctx, lines := recorded(t)
	seen := newEpisodes()
	for range 3 {
		seen.handleError(ctx, errors.New("refused"), "Failed to watch", "type", "Node")
		seen.handleError(ctx, errors.New("refused"), "Failed to watch", "type", "Secret")
		seen.HandleWarningHeaderWithContext(ctx, 299, "", "deprecated")
	}
	NewWithT(t).Expect(*lines).To(HaveExactElements(ContainSubstring("Node"), ContainSubstring("Secret"), ContainSubstring("deprecated")))
}

func TestAnEpisodeEndsOnlyWhenTheErrorStaysAway(t *testing.T) {
	g := NewWithT(t)
	seen, now := newEpisodes(), time.Now()
	g.Expect(seen.begins("x", now)).To(BeTrue())
	for range 60 {
		now = now.Add(time.Minute)
		g.Expect(seen.begins("x", now)).To(BeFalse())
	}
	g.Expect(seen.begins("x", now.Add(episodeGap+time.Second))).To(BeTrue())
}
