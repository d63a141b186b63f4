package addon

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"

	"example.com/klusterlet/pkg/agent/internal/auth"
	"example.com/klusterlet/pkg/agent/internal/auth/csr"
	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/internal/typed"
	"example.com/klusterlet/pkg/internal/watch"
)

// An add-on's secret says whose it is. So the agent can watch these secrets and no others, and finds
// those of an add-on that was deleted while it was away.
const (
	// The value of either label is the cluster's name.
	labelManaged = names.Prefix + "addon-secret-of"
	labelHosting = names.Prefix + "hosted-addon-secret-of"

	annotationAddOn = names.Prefix + "addon"
	// annotationSelf is namespace/name, which tells the secret from a copy of it.
	annotationSelf = names.Prefix + "written-as"
	// annotationHub is the server that the credential is for.
	annotationHub = names.Prefix + "hub"
	// annotationIssuer tells a hub from one that was built anew under the same URL.
	annotationIssuer = names.Prefix + "hub-issuer"
)

type secret = corev1.Secret

func ownerLabel(hosting bool) string {
	if hosting {
		return labelHosting
	}
	return labelManaged
}

func (c *Config) watchSecrets(hosting bool, changed func()) *watch.Cache[*secret] {
	namespace := metav1.NamespaceAll
	if hosting {
		namespace = c.HostingNamespace
	}
	owned := watch.Select(c.site(hosting).Secrets(namespace), watch.Selector{Labels: ownerLabel(hosting) + "=" + c.Cluster})
	return watch.NewCache(owned, watch.Whole[*secret], watch.Options[*secret]{Subject: "add-on secrets", Refused: watch.Patiently, OnChange: changed})
}

// pruneSecrets deletes the secrets that this hub no longer asks for, each once the add-on's other secrets
// exist. Those of another hub stay, as its workloads do, and so does a copy that someone made.
func (m *manager) pruneSecrets(ctx context.Context, wanted map[string][]place) error {
	existing := map[place]*secret{}
	for hosting, secrets := range m.caches.secrets {
		if !secrets.Status().Synced {
			return nil
		}
		for _, s := range secrets.All {
			existing[place{hosting: hosting, namespace: s.Namespace, name: s.Name}] = s
		}
	}
	var errs []error
	for at, s := range existing {
		current := wanted[s.Annotations[annotationAddOn]]
		replaced := !slices.ContainsFunc(current, func(p place) bool { return p == at || existing[p] == nil })
		if !replaced || s.Annotations[annotationHub] != m.config.Credential.Get().Kubeconfig.APIServer().Server || s.Annotations[annotationSelf] != at.key() {
			continue
		}
		err := task.Bounded(ctx, func(ctx context.Context) error {
			return m.config.site(at.hosting).Secrets(at.namespace).Delete(ctx, at.name, metav1.DeleteOptions{
				Preconditions: &metav1.Preconditions{UID: &s.UID, ResourceVersion: &s.ResourceVersion},
			})
		})
		if err == nil {
			klog.FromContext(ctx).Info("Deleted a secret that its add-on no longer asks for", "secret", klog.KObj(s))
		} else if !apierrors.IsNotFound(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (c *Config) site(hosting bool) *typed.Client {
	if hosting {
		return c.Hosting
	}
	return c.Managed
}

func (i *issuer) client() typed.Secrets {
	return i.config.site(i.secret.hosting).Secrets(i.secret.namespace)
}

// read returns the secret, or an empty one if it could be created. NotFound is about the namespace.
func (i *issuer) read(ctx context.Context) (*secret, error) {
	ctx, cancel := context.WithTimeout(ctx, task.RequestTimeout)
	defer cancel()
	s, err := i.client().Get(ctx, i.secret.name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		// The agent may not read the namespaces of a hosting cluster, so a dry run asks.
		return i.client().Create(ctx, &secret{ObjectMeta: metav1.ObjectMeta{Name: i.secret.name}}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	}
	return s, err
}

// secretMutator returns the edit that gives a secret all but its credential.
func (i *issuer) secretMutator(agent *auth.Credential) (func(*secret), error) {
	data := map[string][]byte{names.KeyClusterName: []byte(i.config.Cluster)}
	user, foreign := csr.User(), []string{names.KeyToken}
	if i.signer == "" {
		user, foreign = &clientcmdapi.AuthInfo{TokenFile: names.KeyToken}, []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey}
	}
	if i.kubeClient {
		var err error
		if data[names.KeyKubeconfig], err = agent.KubeconfigFor(user); err != nil {
			return nil, err
		}
	}
	return func(s *secret) {
		delete(s.Labels, ownerLabel(!i.secret.hosting))
		metav1.SetMetaDataLabel(&s.ObjectMeta, ownerLabel(i.secret.hosting), i.config.Cluster)
		for key, value := range map[string]string{
			annotationAddOn: i.addOn, annotationSelf: i.secret.key(), annotationHub: agent.Kubeconfig.APIServer().Server, annotationIssuer: agent.Issuer,
		} {
			metav1.SetMetaDataAnnotation(&s.ObjectMeta, key, value)
		}
		if s.Data == nil {
			s.Data = map[string][]byte{}
		}
		maps.Copy(s.Data, data)
		for _, key := range foreign {
			delete(s.Data, key)
		}
	}, nil
}

func (i *issuer) write(ctx context.Context, mutateSecret func(*secret), issued map[string][]byte) error {
	return task.Bounded(ctx, func(ctx context.Context) error {
		return auth.EditSecret(ctx, i.client(), i.secret.name, func(s *secret) {
			mutateSecret(s)
			maps.Copy(s.Data, issued)
		})
	})
}
