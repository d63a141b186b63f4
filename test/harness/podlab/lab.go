// Package podlab runs real pods: a one-node cluster with kubelet, containerd and kube-proxy, and its
// hubs, in a network that nothing leaves. It needs Linux and root, or else an existing cluster.
package podlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/sync/errgroup"

	"example.com/klusterlet/test/harness"
)

// Variables that change what the lab uses.
const (
	// EnvImageArchive names the archive of our image. The default is what `make image` writes.
	EnvImageArchive = "E2E_IMAGE_ARCHIVE"
	// EnvExistingCluster, when "1", uses the cluster that KUBECONFIG names instead of starting one.
	EnvExistingCluster = "E2E_EXISTING_CLUSTER"
	// EnvHubAddress is an IP of this machine that the existing cluster's pods can reach. Hubs listen on it.
	EnvHubAddress = "E2E_HUB_ADDRESS"
	// EnvImage is our image as the existing cluster can pull it.
	EnvImage = "E2E_IMAGE"
	// EnvWorkloadImage is a BusyBox image that the existing cluster can pull.
	EnvWorkloadImage = "E2E_WORKLOAD_IMAGE"
)

// labAddress is the node's and the API servers' IP in the closed network.
const labAddress = "10.77.0.1"

func existingCluster() bool { return os.Getenv(EnvExistingCluster) == "1" }

// Lab is a managed cluster that runs pods, and hubs that those pods can reach.
type Lab struct {
	// Hub is Hubs[0].
	Hub     *harness.Hub
	Hubs    []*harness.Hub
	Managed *harness.Cluster
	// Node is nil on an existing cluster.
	Node *Node
	// Address is the IP at which pods reach this process, and the control planes that it starts.
	Address string
	// Image is ours. WorkloadImage is BusyBox, for works to deliver.
	Image, WorkloadImage string
}

// Start starts a lab with the given number of hubs, at least one. It must run under Main.
func Start(ctx context.Context, hubs int) (*Lab, error) {
	lab := &Lab{Address: labAddress, Hubs: make([]*harness.Hub, hubs)}
	managed := lab.startManaged
	if existingCluster() {
		lab.Address, managed = os.Getenv(EnvHubAddress), lab.connect
		if net.ParseIP(lab.Address) == nil || os.Getenv("KUBECONFIG") == "" || os.Getenv(EnvImage) == "" {
			return nil, fmt.Errorf("%s needs KUBECONFIG, our image in %s, and in %s an IP of this machine that pods can reach",
				EnvExistingCluster, EnvImage, EnvHubAddress)
		}
	}

	group, starting := errgroup.WithContext(ctx)
	group.Go(func() error { return managed(starting) })
	for i := range hubs {
		options := harness.HubOptions{ClusterOptions: harness.ClusterOptions{Address: lab.Address}}
		if i > 0 {
			options.Name = fmt.Sprint("hub", i+1)
		}
		group.Go(func() (err error) {
			lab.Hubs[i], err = harness.StartHub(starting, options)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		lab.Stop()
		return nil, err
	}
	lab.Hub = lab.Hubs[0]
	return lab, nil
}

// StartCluster starts one more control plane that pods can reach, such as the managed cluster of
// a hosted Klusterlet. It has no node. The caller stops it.
func (l *Lab) StartCluster(ctx context.Context, name string) (*harness.Cluster, error) {
	return harness.StartCluster(ctx, harness.ClusterOptions{Name: name, Address: l.Address})
}

// Stop ends the hubs. The node and its control plane end with the sandbox.
func (l *Lab) Stop() {
	for _, hub := range l.Hubs {
		if hub != nil {
			hub.Stop()
		}
	}
}

func (l *Lab) startManaged(ctx context.Context) (err error) {
	if os.Getppid() != 1 {
		return errors.New("podlab.Start must run under podlab.Main")
	}
	archive := cmp.Or(os.Getenv(EnvImageArchive), harness.RepoPath("dist", "klusterlet-image.tar"))
	if l.Image, err = imageName(archive); err != nil {
		return fmt.Errorf("%w: run `make image`", err)
	}
	l.WorkloadImage = busyboxImage
	l.Managed, err = harness.StartCluster(ctx, harness.ClusterOptions{Name: "managed", Address: l.Address, AllControllers: true})
	if err != nil {
		return err
	}
	if l.Node, err = startNode(ctx, l.Managed); err != nil {
		return err
	}
	if err := l.Node.ImportImage(ctx, archive); err != nil {
		return err
	}
	return l.Node.importReferenceImages(ctx)
}

func (l *Lab) connect(ctx context.Context) (err error) {
	l.Image = os.Getenv(EnvImage)
	l.WorkloadImage = cmp.Or(os.Getenv(EnvWorkloadImage), "busybox:1.37")
	if l.Managed, err = harness.Connect("managed", os.Getenv("KUBECONFIG")); err != nil {
		return err
	}
	return l.requireUnused(ctx)
}
