package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/klusterlet/test/harness/internal/testhub"
)

// HubOptions are the choices for a hub. The zero value is fine.
type HubOptions struct {
	ClusterOptions
	// AddonVersion is the one version that serves ManagedClusterAddOns, v1beta1 or v1alpha1, or BothAddonVersions.
	// The default is v1beta1, or all that OCM_API_DIR has. A hub with any other runs the test hub's controller.
	AddonVersion string
	// GRPC adds a gRPC server, which every hub has if OverGRPC. EKS lets the hub take IAM roles.
	GRPC, EKS bool
}

// BothAddonVersions stores v1alpha1, and converts by a webhook.
const BothAddonVersions = "both"

// Hub is a cluster with OCM's hub APIs and a hub controller: the stock one if OCM_BIN_DIR is set,
// else the test hub's. The harness itself plays the signer, the add-on manager and the administrator.
type Hub struct {
	*Cluster
	// Stock is true if the reference implementation's controller runs.
	Stock bool
	// NoAddonDrivers is true of a release before 1.2, whose add-ons have neither a driver nor tokens.
	NoAddonDrivers bool
	// GRPC is the gRPC server's host and port, and AWS is set for a hub on EKS.
	GRPC string
	AWS  *AWS

	stopGRPC    func()
	webhookFile string
	conversion  *httptest.Server
	signer      *testhub.Signer
	stock       *Process
	stop        func()
}

// StartHub starts a hub and waits until it can take clusters.
func StartHub(ctx context.Context, options HubOptions) (*Hub, error) {
	options.Name = cmp.Or(options.Name, "hub")
	h := &Hub{Stock: ReferenceBinDir() != "" && options.AddonVersion == ""}
	if options.EKS {
		args, err := h.startAWS()
		if err != nil {
			return nil, err
		}
		options.APIServerArgs = append(args, options.APIServerArgs...)
	}
	var err error
	if h.Cluster, err = StartCluster(ctx, options.ClusterOptions); err != nil {
		return nil, err
	}
	h.signer = &testhub.Signer{Client: h.Client, Sign: h.ClientCA.Sign}
	if options.GRPC || OverGRPC() {
		err = h.prepareGRPC()
	}
	if err = cmp.Or(err, h.install(ctx, options.AddonVersion)); err == nil {
		err = h.startControllers(ctx)
	}
	if err != nil {
		h.Stop()
		return nil, fmt.Errorf("starting hub %s: %w", options.Name, err)
	}
	return h, nil
}

// Stop ends the hub and removes its files.
func (h *Hub) Stop() {
	h.stopControllers()
	h.Cluster.Stop()
	h.StopConversion()
	if h.AWS != nil {
		h.AWS.server.Close()
		_ = os.Remove(h.webhookFile) // It is under the temporary directory anyway.
	}
}

// Restore takes the hub back to its snapshot. Its controllers restart, as their caches are from the future.
func (h *Hub) Restore(ctx context.Context) error {
	h.stopControllers()
	if err := h.Cluster.Restore(ctx); err != nil {
		return err
	}
	return h.startControllers(ctx)
}

func (h *Hub) install(ctx context.Context, addonVersion string) error {
	dir, err := apiModuleDir()
	if err != nil {
		return err
	}
	// Our ManifestWork CRD has the fields that were merged after the API module's last release.
	patchedWorkCRD := RepoPath("pkg", "internal", "input", "manifestworks.yaml")
	if release := os.Getenv("OCM_API_DIR"); release != "" && h.Stock {
		dir, addonVersion, patchedWorkCRD = release, BothAddonVersions, ""
		if _, err := os.Stat(filepath.Join(release, "addon", "v1beta1")); err != nil {
			addonVersion, h.Client, h.NoAddonDrivers = "v1alpha1", viaAlpha(h.Client), true
		}
	}
	for _, name := range [][2]string{
		{"cluster/v1", "managedclusters"}, {"cluster/v1beta2", "managedclustersets"}, {"cluster/v1beta2", "managedclustersetbindings"},
		{"work/v1", "manifestworks"}, {"addon/v1*", "managedclusteraddons"},
	} {
		crd, err := crdIn(filepath.Join(dir, name[0]), name[1])
		if err != nil {
			return err
		}
		switch {
		case name[1] == "manifestworks" && patchedWorkCRD != "":
			if crd, err = readCRD(patchedWorkCRD); err != nil {
				return err
			}
		case name[1] != "managedclusteraddons":
		case addonVersion == BothAddonVersions:
			err = h.startConversion(crd)
		default:
			// Two versions without a conversion webhook would lose the registration fields.
			err = keepOnlyVersion(crd, cmp.Or(addonVersion, "v1beta1"))
		}
		if err := errors.Join(err, h.Apply(ctx, crd)); err != nil {
			return err
		}
	}
	if err := h.ApplyYAML(ctx, strings.ReplaceAll(testhub.Setup, policyGroup+"/v1", PolicyAPI())); err != nil || h.Stock {
		return err
	}
	return h.ApplyYAML(ctx, testhub.SharedRoles)
}

func keepOnlyVersion(crd *unstructured.Unstructured, name string) error {
	versions, _, err := unstructured.NestedSlice(crd.Object, "spec", "versions")
	versions = slices.DeleteFunc(versions, func(version any) bool { return version.(map[string]any)["name"] != name })
	if err != nil || len(versions) != 1 {
		return errors.Join(err, fmt.Errorf("CRD %s has no version %s", crd.GetName(), name))
	}
	versions[0].(map[string]any)["storage"] = true
	return unstructured.SetNestedSlice(crd.Object, versions, "spec", "versions")
}

func (h *Hub) startControllers(ctx context.Context) error {
	h.stop = testhub.Start(h.Client, h.signer, !h.Stock)
	if h.GRPC != "" {
		if err := h.StartGRPC(ctx); err != nil {
			return err
		}
	}
	if !h.Stock {
		return nil
	}
	port, err := ReservePort()
	if err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(ReferenceBinDir(), "registration"), "controller", "--kubeconfig="+h.Kubeconfig,
		"--namespace="+testhub.Namespace, fmt.Sprint("--listen=127.0.0.1:", port), "--disable-leader-election")
	cmd.Env = []string{"TMPDIR=" + h.Dir}
	if h.stock, err = StartProcess(cmd, h.Path("hub-controller.log")); err != nil {
		return err
	}
	return h.stock.Await(ctx, func(ctx context.Context) error {
		// It makes the default set once its caches are full.
		set := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "cluster.open-cluster-management.io/v1beta2", Kind: "ManagedClusterSet"}}
		return h.Client.Get(ctx, Key("", "default"), set)
	})
}

func (h *Hub) stopControllers() {
	if h.stop != nil {
		h.stop()
	}
	h.stock.Kill()
	h.StopGRPC()
}
