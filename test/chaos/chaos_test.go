// Package chaos injects faults into a joined cluster whose works keep changing, and checks the
// promises of docs/testing.md after each. Without flags it is a short, fixed run for CI.
package chaos

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

var (
	seedFlag   = flag.Uint64("seed", 1, "Fixes the order and length of the faults. 0 picks one.")
	faultsFlag = flag.Int("faults", 6, "How many faults to inject.")
	onlyFlag   = flag.String("only", "-agent|expire|500|switch", "Inject only the faults whose name matches.")
	modeFlag   = flag.String("mode", "Singleton", "The Klusterlet's mode: Singleton or Default.")
	lifeFlag   = flag.Duration("certificate-life", time.Minute, "How long the agent's certificates last. A rotation reopens all watches, which hides a dropped one.")
	limitFlag  = flag.Duration("limit", 6*time.Minute, "How long each recovery may take.")
)

// deal shuffles the kinds anew for each pass, so that every kind has its turn.
func deal(random *rand.Rand, kinds []fault, count int) (plan []fault) {
	for len(plan) < count {
		for _, i := range random.Perm(len(kinds)) {
			plan = append(plan, kinds[i])
		}
	}
	return plan[:count]
}

func TestChaos(t *testing.T) {
	only, err := regexp.Compile(*onlyFlag)
	if err != nil {
		t.Fatal("-only:", err)
	}
	kinds := slices.Clone(faults)
	if harness.OverGRPC() {
		kinds = append(kinds, grpcFaults...)
	}
	kinds = slices.DeleteFunc(kinds, func(f fault) bool { return !only.MatchString(f.name) })
	if len(kinds) == 0 || *faultsFlag < 1 {
		t.Fatalf("-only %q and -faults %d leave nothing to inject", only, *faultsFlag)
	}
	seed := cmp.Or(*seedFlag, rand.Uint64N(1e9)+1)
	t.Logf("To repeat this run: make chaos SEED=%d FAULTS=%d ONLY='%s' MODE=%s", seed, *faultsFlag, only, *modeFlag)

	w, ws := startWorld(t, seed), newWriters()
	since, levels := w.mark(), map[role]level{}
	for cluster := range since {
		since[cluster] = 0
	}
	round := func(t *testing.T, f fault) {
		ctx, start := t.Context(), time.Now()
		w.WithT = NewWithT(t)
		w.SetDefaultEventuallyTimeout(*limitFlag)
		w.SetDefaultEventuallyPollingInterval(changePeriod)
		defer func() {
			if t.Failed() {
				t.Log(w.Node.RecentLogs(start))
			}
		}()
		if f.inject != nil {
			stop := w.churn(ctx)
			defer stop()
			w.hold(changePeriod, time.Second)
			f.inject(w, ctx)
			w.hold(changePeriod, time.Second)
			stop()
		}

		ended := time.Now()
		w.Eventually(func(g Gomega) { w.converged(ctx, g) }).Should(Succeed())
		t.Logf("converged in %.1f s", time.Since(ended).Seconds())
		w.expectLull()
		next := w.mark()
		writes := w.writes(since)
		since = next
		w.Expect(ws.check(writes, w.resumed)).To(Succeed())
		w.expectNothingLost(ctx, writes)
		w.expectFewCSRs(writes, time.Since(start))
		for _, r := range append([]role{operator}, w.agents...) {
			if _, known := levels[r]; !known {
				levels[r] = levelOf(ctx, w, w.leader(ctx, r))
			}
			w.expectLevel(ctx, r, levels[r])
		}
		w.expectNoExits()
	}
	for i, f := range append([]fault{{name: "join"}}, deal(w.random, kinds, *faultsFlag)...) {
		if !t.Run(fmt.Sprintf("%d-%s", i, f.name), func(t *testing.T) { round(t, f) }) {
			return
		}
	}
}
