// Command bench measures the klusterlet from outside, in real pods with default settings. With
// OCM_BIN_DIR and OCM_CHART_DIR it measures the reference implementation too, and prints ratios.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/klusterlet/test/harness"
	"example.com/klusterlet/test/harness/podlab"
)

type step struct {
	name string
	run  func(*subject, context.Context) error
}

// steps run in this order on one installation, after the join.
var (
	usualSteps = []step{
		{"install", (*subject).reinstall}, {"idle", (*subject).idle}, {"latency", (*subject).latency}, {"feedback", (*subject).feedback},
		{"drift", (*subject).drift}, {"burst", (*subject).burst}, {"nodes", (*subject).nodes},
		{"rollout", (*subject).rollout}, {"crash", (*subject).crash},
		{"switch", (*subject).switchHub}, {"failover", (*subject).failover},
	}
	scaleSteps = []step{{"unrelated", (*subject).unrelated}, {"many-works", (*subject).manyWorks}, {"hosted", (*subject).hosted}}
	// loneSteps leave their works behind, so each needs a run of its own.
	loneSteps = []step{{"breadth", (*subject).breadth}, {"wide", (*subject).wide}}
)

func main() {
	names := flag.String("steps", "usual", "Comma-separated steps after the join: usual ("+stepNames(usualSteps)+"), scale ("+stepNames(scaleSteps)+"), any of those, or one of "+stepNames(loneSteps)+".")
	rest := flag.Duration("rest", 6*time.Minute, "How long to watch a settled system. Under six minutes the reference's resyncs are missed.")
	settle := flag.Duration("settle", 30*time.Second, "How long to wait before a system counts as settled.")
	flag.Parse()
	steps, err := selectSteps(*names)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(podlab.Main(func() int {
		if err := run(context.Background(), steps, windows{rest: *rest, settle: *settle}); err != nil {
			log.Print(err)
			return 1
		}
		return 0
	}))
}

func stepNames(steps []step) string {
	var names []string
	for _, s := range steps {
		names = append(names, s.name)
	}
	return strings.Join(names, ",")
}

func selectSteps(list string) ([]step, error) {
	all := slices.Concat(usualSteps, scaleSteps, loneSteps)
	list = strings.NewReplacer("usual", stepNames(usualSteps), "scale", stepNames(scaleSteps)).Replace(list)
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for _, name := range names {
		if !slices.ContainsFunc(all, func(s step) bool { return s.name == name }) {
			return nil, fmt.Errorf("-steps: %q is not one of %s", name, stepNames(all))
		}
	}
	return slices.DeleteFunc(all, func(s step) bool { return !slices.Contains(names, s.name) }), nil
}

func run(ctx context.Context, steps []step, w windows) error {
	lab, err := podlab.Start(ctx, 2)
	if err != nil {
		return err
	}
	defer lab.Stop()
	if lab.Node == nil {
		return errors.New("the benchmark reads processes and audit logs, so it cannot use an existing cluster")
	}

	ours := newSubject(lab, "ours", lab.InstallChart, w)
	reference := newSubject(lab, "reference", lab.InstallReferenceChart, w)
	err = ours.measure(ctx, steps)
	if harness.ReferenceBinDir() != "" && harness.ReferenceChartDir() != "" {
		err = errors.Join(err, reference.measure(ctx, steps))
	}
	return errors.Join(err, printTable(os.Stdout, ours.figures, reference.figures))
}
