// Capture runs a binary through all that makes it store something, and writes the stored objects
// to a directory. Run it from the commit that is released:
//
//	go run ./test/stored/capture test/stored/vN
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/klusterlet/test/harness"
)

type capture struct {
	gomega.Gomega
	env       *harness.Env
	directory string
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: capture DIRECTORY")
	}
	ctx := context.Background()
	env, err := harness.Start(ctx, harness.HubOptions{}, harness.HubOptions{})
	if err != nil {
		log.Fatal(err)
	}
	c := capture{env: env, directory: os.Args[1], Gomega: gomega.NewGomega(func(message string, _ ...int) {
		log.Fatal(env.Node.RecentLogs(time.Time{}), message, env.Stop())
	})}
	c.SetDefaultEventuallyTimeout(90 * time.Second)
	c.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	c.must(os.MkdirAll(c.directory, 0o755))

	c.join(ctx)
	c.deliver(ctx)
	c.saveWorkCopies(ctx)
	c.rollBack(ctx)
	c.registerAddOn(ctx)
	c.joinHosted(ctx)
	c.rotateHosted(ctx)
	c.failOver(ctx)
	c.deleteHosted(ctx)
	if err := env.Stop(); err != nil {
		log.Fatal(err)
	}
}

func (c capture) must(err error) { c.Expect(err).To(gomega.Succeed()) }

// object names an object as "apiVersion kind", and "namespace/name" or "name".
func object(kind, key string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	version, kind, _ := strings.Cut(kind, " ")
	o.SetAPIVersion(version)
	o.SetKind(kind)
	o.SetName(key)
	if namespace, name, found := strings.Cut(key, "/"); found {
		o.SetNamespace(namespace)
		o.SetName(name)
	}
	return o
}

// await returns an object as YAML, once that contains all the texts.
func (c capture) await(ctx context.Context, cluster *harness.Cluster, o *unstructured.Unstructured, texts ...string) []byte {
	var data []byte
	c.Eventually(func(g gomega.Gomega) {
		g.Expect(cluster.Client.Get(ctx, client.ObjectKeyFromObject(o), o)).To(gomega.Succeed())
		var err error
		data, err = yaml.Marshal(o)
		g.Expect(err).To(gomega.Succeed())
		for _, text := range texts {
			g.Expect(string(data)).To(gomega.ContainSubstring(text))
		}
	}).Should(gomega.Succeed())
	return data
}

// save writes what await returns.
func (c capture) save(ctx context.Context, name string, cluster *harness.Cluster, o *unstructured.Unstructured, texts ...string) {
	c.write(name, c.await(ctx, cluster, o, texts...))
}

func (c capture) write(name string, data []byte) {
	c.must(os.WriteFile(filepath.Join(c.directory, name+".yaml"), data, 0o644))
	log.Print("Saved ", name)
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}
