// Package uninstall removes a Helm release's Klusterlet while the operator is still there to clean
// up after it. Helm alone would delete both at once and strand the Klusterlet on its finalizer.
package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	operatorclient "open-cluster-management.io/api/client/operator/clientset/versioned/typed/operator/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
)

const (
	pollPeriod = 500 * time.Millisecond
	// reinstallWait bounds clearing the way for a reinstall. That is a courtesy: someone else's
	// finalizer in a namespace must not fail the uninstall.
	reinstallWait = time.Minute
)

// Release is what a Helm release consists of.
type Release struct {
	Name, Namespace string
	// Klusterlet is empty if the release has none.
	Klusterlet  string
	HasOperator bool
}

// Run deletes the release's Klusterlet and returns once it is gone. It changes nothing unless Helm
// is uninstalling the release, nor if that would take the operator from other Klusterlets.
func Run(ctx context.Context, config *rest.Config, release Release) error {
	log := klog.FromContext(ctx).WithValues("release", klog.KRef(release.Namespace, release.Name))
	objects, err := metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	operator, err := operatorclient.NewForConfig(config)
	if err != nil {
		return err
	}

	var uninstalling bool
	if err := retry(ctx, func() (err error) {
		uninstalling, err = helmIsUninstalling(ctx, objects, release)
		return err
	}); err != nil {
		return err
	}
	if !uninstalling {
		log.Info("Nothing to do: Helm is not uninstalling this release")
		return nil
	}

	r := removal{release: release, klusterlets: operator.Klusterlets(), namespaces: []string{names.AddonNamespace}}
	if err := retry(ctx, func() error { return r.step(klog.NewContext(ctx, log)) }); err != nil {
		return err
	}
	log.Info("No Klusterlet of this release is left")

	ctx, cancel := context.WithTimeout(ctx, reinstallWait)
	defer cancel()
	if err := retry(ctx, func() error {
		return errors.Join(operatorStopped(ctx, objects, release), namespacesSettled(ctx, objects, r.namespaces))
	}); err != nil {
		log.Info("Going on without waiting any longer", "reason", err)
	}
	return nil
}

type removal struct {
	release     Release
	klusterlets operatorclient.KlusterletInterface
	// namespaces are those that the operator may delete with the Klusterlet.
	namespaces []string
}

// step asks for the deletion, and returns an error for as long as something is left to wait for.
func (r *removal) step(ctx context.Context) error {
	// The operator of a hosted release may serve hundreds of others.
	var selection metav1.ListOptions
	if !r.release.HasOperator {
		selection.FieldSelector = fields.OneTermEqualSelector("metadata.name", r.release.Klusterlet).String()
	}
	list, err := r.klusterlets.List(ctx, selection)
	if apierrors.IsNotFound(err) {
		return nil // the CRD is gone
	} else if err != nil {
		return fmt.Errorf("listing Klusterlets: %w", err)
	}
	awaited, err := toAwait(r.release, list.Items)
	if err != nil || len(awaited) == 0 {
		return err
	}
	for _, k := range awaited {
		if k.DeletionTimestamp != nil {
			continue
		}
		klog.FromContext(ctx).Info("Deleting the Klusterlet", "klusterlet", k.Name)
		options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(k.UID))}
		if err := r.klusterlets.Delete(ctx, k.Name, options); err != nil {
			return fmt.Errorf("deleting Klusterlet %s: %w", k.Name, err)
		}
		r.namespaces = append(r.namespaces, names.LayoutOf(&k).AgentNamespace())
	}
	return stillThere(&awaited[0])
}

// A refusal will not go away by waiting.
type refusal struct{ error }

// toAwait returns the Klusterlets that must be gone before the release is: its own and, if it has
// the operator, any that the operator is still cleaning up.
func toAwait(release Release, all []operatorv1.Klusterlet) ([]operatorv1.Klusterlet, error) {
	var awaited []operatorv1.Klusterlet
	var others []string
	for _, k := range all {
		switch {
		case k.Name == release.Klusterlet, release.HasOperator && k.DeletionTimestamp != nil:
			awaited = append(awaited, k)
		case release.HasOperator:
			others = append(others, k.Name)
		}
	}
	if len(others) > 0 {
		slices.Sort(others)
		return nil, refusal{fmt.Errorf("this release's operator still serves other Klusterlets (%s): remove them and uninstall again, "+
			"or keep the release with: helm rollback %s REVISION -n %s", strings.Join(others, ", "), release.Name, release.Namespace)}
	}
	return awaited, nil
}

func stillThere(k *operatorv1.Klusterlet) error {
	cause := "check that the operator is running, and read its log"
	if c := meta.FindStatusCondition(k.Status.Conditions, operatorv1.ConditionKlusterletApplied); c != nil && c.Status != metav1.ConditionTrue {
		cause = c.Message
	}
	return fmt.Errorf("the Klusterlet %s still has the finalizers %v: %s", k.Name, k.Finalizers, cause)
}

// retry calls try until it succeeds or refuses. When time is up it returns the last error that says
// something. Even Forbidden is retried, since the Job's own role is only moments old.
func retry(ctx context.Context, try func() error) error {
	var last error
	err := wait.PollUntilContextCancel(ctx, pollPeriod, true, func(ctx context.Context) (bool, error) {
		err := try()
		if errors.As(err, &refusal{}) {
			return false, err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	})
	if wait.Interrupted(err) && last != nil {
		return fmt.Errorf("gave up waiting: %w", last)
	}
	return err
}

// helmIsUninstalling looks at the release's stored revisions, which Helm updates before it runs the
// hook. Tools that know nothing of hooks, like `helm template | kubectl apply`, start the Job at install.
func helmIsUninstalling(ctx context.Context, objects metadata.Interface, release Release) (bool, error) {
	selector := labels.Set{"owner": "helm", "name": release.Name}.String()
	var revisions []metav1.PartialObjectMetadata
	for _, storage := range []string{"secrets", "configmaps"} {
		list, err := objects.Resource(corev1.SchemeGroupVersion.WithResource(storage)).Namespace(release.Namespace).
			List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return false, fmt.Errorf("reading Helm's record of the release: %w", err)
		}
		revisions = append(revisions, list.Items...)
	}
	if len(revisions) == 0 {
		return false, nil
	}
	// An uninstall that was refused and rolled back leaves that status on an older revision.
	latest := slices.MaxFunc(revisions, func(a, b metav1.PartialObjectMetadata) int { return revision(&a) - revision(&b) })
	return latest.Labels["status"] == "uninstalling", nil
}

func revision(stored *metav1.PartialObjectMetadata) int {
	n, _ := strconv.Atoi(stored.Labels["version"])
	return n
}

// operatorStopped removes the release's operator, and then its lease. Helm would take the operator's
// role before it could release the lease, and the next install would wait minutes for that to expire.
func operatorStopped(ctx context.Context, objects metadata.Interface, release Release) error {
	if !release.HasOperator {
		return nil
	}
	// In the foreground, the Deployment is there for as long as any of its pods is.
	err := objects.Resource(appsv1.SchemeGroupVersion.WithResource("deployments")).Namespace(release.Namespace).
		Delete(ctx, names.OperatorDeployment, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)})
	if !apierrors.IsNotFound(err) {
		return errors.Join(errors.New("the operator has not stopped"), err)
	}
	err = objects.Resource(coordinationv1.SchemeGroupVersion.WithResource("leases")).Namespace(release.Namespace).
		Delete(ctx, names.OperatorLease, metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// namespacesSettled fails while one of the namespaces is terminating, as nothing can be created in it.
func namespacesSettled(ctx context.Context, objects metadata.Interface, namespaces []string) error {
	for _, name := range namespaces {
		namespace, err := objects.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return err
		case namespace.DeletionTimestamp != nil:
			return fmt.Errorf("namespace %s is still terminating", name)
		}
	}
	return nil
}
