package uninstall

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	operatorclient "open-cluster-management.io/api/client/operator/clientset/versioned/typed/operator/v1"

	"example.com/klusterlet/pkg/internal/names"
)

// AwaitLeftover returns once a Klusterlet is no longer being deleted, nor its namespaces. An install
// before that would adopt them, and then lose them.
func AwaitLeftover(ctx context.Context, config *rest.Config, name string) error {
	objects, err := metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	operator, err := operatorclient.NewForConfig(config)
	if err != nil {
		return err
	}
	namespace := names.AgentNamespace
	return retry(ctx, func() error {
		k, err := operator.Klusterlets().Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			return namespacesSettled(ctx, objects, []string{namespace})
		case err != nil:
			return fmt.Errorf("reading Klusterlet %s: %w", name, err)
		case k.DeletionTimestamp == nil:
			return nil
		}
		namespace = names.LayoutOf(k).AgentNamespace()
		return stillThere(k)
	})
}
