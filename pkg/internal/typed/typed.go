// Package typed has client-go's typed clients for the few built-in kinds that the operator and the agents use.
//
// Importing any of the generated ones links the types of every API group, which would make the binary
// a quarter larger. These are the same generic client, on a scheme of five groups.
package typed

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"
)

// Resource is a client of the objects of type T, which are listed as L. The generated clients implement it too.
type Resource[T, L runtime.Object] interface {
	Get(ctx context.Context, name string, options metav1.GetOptions) (T, error)
	List(ctx context.Context, options metav1.ListOptions) (L, error)
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
	Create(ctx context.Context, object T, options metav1.CreateOptions) (T, error)
	Update(ctx context.Context, object T, options metav1.UpdateOptions) (T, error)
	Patch(ctx context.Context, name string, patchType types.PatchType, patch []byte, options metav1.PatchOptions, subresources ...string) (T, error)
	Delete(ctx context.Context, name string, options metav1.DeleteOptions) error
	DeleteCollection(ctx context.Context, options metav1.DeleteOptions, selection metav1.ListOptions) error
}

type (
	// ConfigMaps is the client of that resource.
	ConfigMaps = Resource[*corev1.ConfigMap, *corev1.ConfigMapList]
	// Namespaces is the client of that resource.
	Namespaces = Resource[*corev1.Namespace, *corev1.NamespaceList]
	// Pods is the client of that resource.
	Pods = Resource[*corev1.Pod, *corev1.PodList]
	// Secrets is the client of that resource.
	Secrets = Resource[*corev1.Secret, *corev1.SecretList]
	// Leases is the client of that resource.
	Leases = Resource[*coordinationv1.Lease, *coordinationv1.LeaseList]
	// CertificateSigningRequests is the client of that resource.
	CertificateSigningRequests = Resource[*certificatesv1.CertificateSigningRequest, *certificatesv1.CertificateSigningRequestList]
)

var scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(corev1.AddToScheme, coordinationv1.AddToScheme, certificatesv1.AddToScheme,
		authorizationv1.AddToScheme, authenticationv1.AddToScheme)
	utilruntime.Must(groups.AddToScheme(scheme))
	return scheme
})

// Client talks to one API server. Each group has a rate limit of its own, unless the configuration brings a limiter.
type Client struct {
	core, coordination, certificates, authorization rest.Interface
}

// NewForConfig makes a client.
func NewForConfig(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent())
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	return NewForConfigAndClient(config, httpClient)
}

// NewForConfigAndClient makes a client that sends its requests through httpClient.
func NewForConfigAndClient(config *rest.Config, httpClient *http.Client) (*Client, error) {
	codecs := rest.CodecFactoryForGeneratedClient(scheme(), serializer.NewCodecFactory(scheme())).WithoutConversion()
	var err error
	group := func(path string, version schema.GroupVersion) rest.Interface {
		config := *config
		config.APIPath, config.GroupVersion, config.NegotiatedSerializer = path, &version, codecs
		client, failure := rest.RESTClientForConfigAndClient(&config, httpClient)
		err = cmp.Or(err, failure)
		return client
	}
	client := &Client{
		core:          group("/api", corev1.SchemeGroupVersion),
		coordination:  group("/apis", coordinationv1.SchemeGroupVersion),
		certificates:  group("/apis", certificatesv1.SchemeGroupVersion),
		authorization: group("/apis", authorizationv1.SchemeGroupVersion),
	}
	return client, err
}

// RESTClient is the core group's, for requests that no Resource makes.
func (c *Client) RESTClient() rest.Interface { return c.core }

// ConfigMaps is for those of a namespace, or for "" of all. So are the other methods that take one.
func (c *Client) ConfigMaps(namespace string) ConfigMaps {
	return resource[corev1.ConfigMap, corev1.ConfigMapList](c.core, "configmaps", namespace)
}

// Events is for the core group's.
func (c *Client) Events(namespace string) Resource[*corev1.Event, *corev1.EventList] {
	return resource[corev1.Event, corev1.EventList](c.core, "events", namespace)
}

// Namespaces is for Namespaces.
func (c *Client) Namespaces() Namespaces {
	return resource[corev1.Namespace, corev1.NamespaceList](c.core, "namespaces", "")
}

// Nodes is for Nodes.
func (c *Client) Nodes() Resource[*corev1.Node, *corev1.NodeList] {
	return resource[corev1.Node, corev1.NodeList](c.core, "nodes", "")
}

// Pods is for Pods.
func (c *Client) Pods(namespace string) Pods {
	return resource[corev1.Pod, corev1.PodList](c.core, "pods", namespace)
}

// Secrets is for Secrets.
func (c *Client) Secrets(namespace string) Secrets {
	return resource[corev1.Secret, corev1.SecretList](c.core, "secrets", namespace)
}

// Leases is for Leases.
func (c *Client) Leases(namespace string) Leases {
	return resource[coordinationv1.Lease, coordinationv1.LeaseList](c.coordination, "leases", namespace)
}

// CertificateSigningRequests is for CSRs.
func (c *Client) CertificateSigningRequests() CertificateSigningRequests {
	return resource[certificatesv1.CertificateSigningRequest, certificatesv1.CertificateSigningRequestList](c.certificates, "certificatesigningrequests", "")
}

// SelfSubjectAccessReviews can only be created.
func (c *Client) SelfSubjectAccessReviews() *gentype.Client[*authorizationv1.SelfSubjectAccessReview] {
	return gentype.NewClient("selfsubjectaccessreviews", c.authorization, runtime.NewParameterCodec(scheme()), "",
		func() *authorizationv1.SelfSubjectAccessReview { return &authorizationv1.SelfSubjectAccessReview{} },
		gentype.PrefersProtobuf[*authorizationv1.SelfSubjectAccessReview]())
}

// CreateToken asks for a token of a ServiceAccount.
func (c *Client) CreateToken(ctx context.Context, namespace, account string, expirationSeconds int64) (*authenticationv1.TokenRequest, error) {
	request, answer := &authenticationv1.TokenRequest{}, &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds = &expirationSeconds
	return answer, c.core.Post().UseProtobufAsDefault().Namespace(namespace).Resource("serviceaccounts").Name(account).SubResource("token").
		Body(request).Do(ctx).Into(answer)
}

type objectPointer[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

type listPointer[L any] interface {
	*L
	runtime.Object
}

func resource[T, L any, PT objectPointer[T], PL listPointer[L]](client rest.Interface, name, namespace string) Resource[PT, PL] {
	return gentype.NewClientWithList(name, client, runtime.NewParameterCodec(scheme()), namespace,
		func() PT { return new(T) }, func() PL { return new(L) }, gentype.PrefersProtobuf[PT]())
}
