package harness

import (
	"sync"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Scheme knows the types of Kubernetes and OCM.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	// Without a logger, the client prints a stack trace at its first use after 30 s.
	ctrllog.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme,
		addonv1alpha1.Install, addonv1beta1.Install, clusterv1.Install, clusterv1alpha1.Install, clusterv1beta2.Install,
		operatorv1.Install, workv1.Install)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
})
