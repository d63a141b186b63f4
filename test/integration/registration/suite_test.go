// Package registration_test runs the agents, as the operator renders them, against real API servers.
//
// These are plain Go tests, because Ginkgo runs specs in parallel only in processes of their own,
// each of which would need its own four control planes.
package registration_test

import (
	"context"
	"flag"
	"log"
	"runtime/debug"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

var (
	env *harness.Env
	// oldHub serves add-ons only as v1alpha1.
	hubA, hubB, oldHub *harness.Hub
)

func TestMain(m *testing.M) {
	// The default is the number of cores, but these tests spend nearly all their time waiting.
	if err := flag.Set("test.parallel", "12"); err != nil {
		log.Fatal(err)
	}
	flag.Parse()

	var err error
	env, err = harness.Start(context.Background(),
		harness.HubOptions{ClusterOptions: harness.ClusterOptions{Name: "hub-a"}, GRPC: true},
		harness.HubOptions{ClusterOptions: harness.ClusterOptions{Name: "hub-b"}, EKS: true},
		harness.HubOptions{ClusterOptions: harness.ClusterOptions{Name: "old-hub"}, AddonVersion: "v1alpha1"})
	if err != nil {
		log.Fatal(err)
	}
	hubA, hubB, oldHub = env.Hubs[0], env.Hubs[1], env.Hubs[2]
	m.Run()
	if err := env.Stop(); err != nil {
		log.Fatal(err)
	}
}

// sideBySide runs a parallel subtest on a site of its own. It must disturb no other.
func sideBySide(t *testing.T, name, text string, body func(*site)) {
	t.Run(name+": "+text, func(t *testing.T) {
		t.Parallel()
		onSite(t, name, body)
	})
}

// alone runs a subtest that stops or changes a control plane. Its parent must not be parallel either.
func alone(t *testing.T, name, text string, body func(*site)) {
	t.Run(name+": "+text, func(t *testing.T) { onSite(t, name, body) })
}

func onSite(t *testing.T, name string, body func(*site)) {
	s := newSite(t, newGomega(t), name)
	defer s.close()
	body(s)
	s.expectNoAccidents()
}

func newGomega(t *testing.T) Gomega {
	// Most assertions are in the site's methods, so a failure's own line says little.
	g := NewGomega(func(message string, _ ...int) { t.Fatalf("%s\n\n%s", message, debug.Stack()) })
	g.SetDefaultEventuallyTimeout(90 * time.Second)
	g.EnforceDefaultTimeoutsWhenUsingContexts()
	g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	g.SetDefaultConsistentlyDuration(3 * time.Second)
	g.SetDefaultConsistentlyPollingInterval(250 * time.Millisecond)
	return g
}
