package podlab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/test/harness"
)

const resetTimeout = 10 * time.Minute

// InstallChart installs our chart with the lab's image, to join as the named cluster.
func (l *Lab) InstallChart(ctx context.Context, clusterName string, bootstrap []byte, args ...string) error {
	return l.Managed.InstallChart(ctx, clusterName, bootstrap, append([]string{"--set", "images.overrides.operatorImage=" + l.Image}, args...)...)
}

// InstallReferenceChart installs the chart in OCM_CHART_DIR with the reference implementation's images.
func (l *Lab) InstallReferenceChart(ctx context.Context, clusterName string, bootstrap []byte, args ...string) error {
	dir, err := os.MkdirTemp("", "bootstrap-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(file, bootstrap, 0o600); err != nil {
		return err
	}
	_, err = l.Managed.Helm(ctx, append([]string{
		"install", "klusterlet", harness.ReferenceChartDir(), "--create-namespace",
		"--set", "images.registry=" + harness.ReferenceRegistry, "--set", "images.tag=" + referenceTag,
		"--set", "klusterlet.clusterName=" + clusterName, "--set-file", "bootstrapHubKubeConfig=" + file,
	}, args...)...)
	return err
}

// Reset removes any klusterlet from the managed cluster, in whatever state, with its release, its
// AppliedManifestWorks and what they own. It does not rely on the product. CRDs stay.
func (l *Lab) Reset(ctx context.Context) error {
	if _, err := l.Managed.Helm(ctx, "uninstall", "klusterlet", "--no-hooks", "--ignore-not-found"); err != nil {
		return err
	}
	var left []string
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, resetTimeout, true, func(ctx context.Context) (bool, error) {
		objects, err := l.installed(ctx)
		left = nil
		for _, object := range objects {
			left = append(left, fmt.Sprintf("%T %s", object, object.GetName()))
			err = errors.Join(err, l.remove(ctx, object))
		}
		return len(objects) == 0, err
	})
	if err != nil {
		return fmt.Errorf("resetting the cluster, which still has %v: %w", left, err)
	}
	return nil
}

func (l *Lab) remove(ctx context.Context, object client.Object) error {
	err := l.Managed.Client.Delete(ctx, object, client.GracePeriodSeconds(0))
	if err == nil && len(object.GetFinalizers()) > 0 {
		err = l.Managed.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
	}
	if apierrors.IsConflict(err) {
		return nil // a namespace that is being emptied
	}
	return client.IgnoreNotFound(err)
}

// installed lists what a klusterlet keeps outside its namespaces, and those namespaces.
func (l *Lab) installed(ctx context.Context) ([]client.Object, error) {
	byName := func(object client.Object) bool {
		return strings.HasPrefix(object.GetName(), "open-cluster-management") || strings.HasPrefix(object.GetName(), "klusterlet")
	}
	all := func(client.Object) bool { return true }
	var found []client.Object
	for _, kind := range []struct {
		list client.ObjectList
		ours func(client.Object) bool
	}{
		{&corev1.NamespaceList{}, byName}, {&rbacv1.ClusterRoleBindingList{}, byName}, {&rbacv1.ClusterRoleList{}, byName},
		{&rbacv1.RoleBindingList{}, byName}, {&rbacv1.RoleList{}, byName},
		{&operatorv1.KlusterletList{}, all}, {&workv1.AppliedManifestWorkList{}, all},
	} {
		if err := l.Managed.Client.List(ctx, kind.list); meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		items, err := meta.ExtractList(kind.list)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if object := item.(client.Object); kind.ours(object) {
				found = append(found, object)
			}
		}
	}
	return found, nil
}

// requireUnused keeps Reset away from a cluster that belongs to a real hub.
func (l *Lab) requireUnused(ctx context.Context) error {
	objects, err := l.installed(ctx)
	if len(objects) > 0 {
		return fmt.Errorf("the cluster at %s has %T %s, which the tests would delete: use one without Open Cluster Management",
			l.Managed.Server, objects[0], objects[0].GetName())
	}
	return err
}
