package operator

import (
	"context"
	"os"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/internal/leader"
	"example.com/klusterlet/pkg/internal/logging"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/process"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/operator/internal/cluster"
	"example.com/klusterlet/pkg/operator/internal/tlsprofile"
	"example.com/klusterlet/pkg/operator/internal/topology"
)

// prepareTimeout keeps a silent API server from failing the pod's first probes.
const prepareTimeout = 5 * time.Second

// prepare takes the operator's own election timings and TLS profile from the cluster, where flags
// do not give them. What cannot be read keeps its default.
func prepare(ctx context.Context, config *rest.Config, namespace string, o *process.Options) error {
	local, err := cluster.New(config, 0, nil)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, prepareTimeout)
	defer cancel()
	logger := klog.FromContext(ctx)

	// A timing that is given was chosen to go with the defaults of the other two.
	if !slices.ContainsFunc([]string{leader.LeaseFlag, leader.RenewDeadlineFlag, leader.RetryFlag}, o.Changed) {
		if facts, err := (topology.Reader{Dynamic: local.Dynamic, Metadata: local.Metadata}).Probe(ctx); err != nil {
			logger.Error(err, "Using the default election timings")
		} else {
			o.Election.Timings = topology.Decide(facts, false).Timings
		}
	}

	if slices.ContainsFunc([]string{"tls-min-version", "tls-cipher-suites", "tls-groups"}, o.Changed) {
		return nil
	}
	var profile tlsprofile.Profile
	configMap, err := local.Core.ConfigMaps(namespace).Get(ctx, tlsprofile.ConfigMap, metav1.GetOptions{})
	if err == nil {
		profile, err = tlsprofile.Parse(configMap.Data)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		logger.Error(err, "Using the default TLS settings", "configMap", tlsprofile.ConfigMap)
	}
	o.TLSMinVersion, o.TLSCipherSuites, o.TLSGroups = profile.MinVersion, profile.CipherSuites, profile.Groups
	return nil
}

// ownImage returns the image that the operator runs from. Our chart says so. Under another, the pod does.
func ownImage(ctx context.Context, config *rest.Config, namespace, name string) (string, error) {
	if image := os.Getenv(names.EnvImage); image != "" {
		return image, nil
	}
	client, err := typed.NewForConfig(config)
	if err != nil {
		return "", err
	}
	image := builtInImage()
	var repeats logging.Repeats
	// A guess could roll the agents onto another image, so only a clear answer ends this.
	task.Retry(ctx, task.Backoff{First: time.Second, Max: 10 * time.Second}, func(ctx context.Context) error {
		pod, err := client.Pods(namespace).Get(ctx, name, metav1.GetOptions{})
		switch {
		case err == nil:
			// A mesh may have put its sidecar first.
			i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == names.OperatorDeployment })
			image = pod.Spec.Containers[max(i, 0)].Image
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err), name == "":
			klog.FromContext(ctx).Info("The operator's pod cannot be read, so a Klusterlet that names no image gets the built-in one",
				"image", image, "variable", names.EnvImage)
		default:
			return err
		}
		return nil
	}, func(err error) { repeats.Error(ctx, name, err, "The operator's own image is not known yet") })
	return image, nil
}
