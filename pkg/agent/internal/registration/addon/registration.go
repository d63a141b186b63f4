package addon

import (
	"cmp"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"example.com/klusterlet/pkg/internal/names"
)

// The ways in which an add-on can authenticate to the hub's API server.
const (
	DriverCSR   = "csr"
	DriverToken = "token"
)

// place is an object's location. hosting puts it on the cluster that a hosted agent runs on.
type place struct {
	hosting         bool
	namespace, name string
}

func (p place) key() string { return p.namespace + "/" + p.name }

// registration is one credential that an add-on asks for.
type registration struct {
	addOn  string
	secret place
	// kubeClient means that the secret has a kubeconfig for the hub.
	kubeClient bool
	// signer is empty for a token.
	signer  string
	subject pkix.Name
}

// home is where an add-on's agent runs. canHost is false if there is only one cluster.
func home(addOn *addonv1beta1.ManagedClusterAddOn, canHost bool) place {
	return place{
		hosting:   canHost && addOn.Annotations[addonv1beta1.HostingClusterNameAnnotationKey] != "",
		namespace: cmp.Or(addOn.Status.Namespace, addOn.Annotations[addonv1beta1.InstallNamespaceAnnotation], names.AddonNamespace),
		name:      addOn.Name,
	}
}

// registrations lists what an add-on asks for, with the defaults filled in.
func registrations(addOn *addonv1beta1.ManagedClusterAddOn, cluster, driver string, canHost bool) []registration {
	group := fmt.Sprintf("%scluster:%s:addon:%s", names.SubjectPrefix, cluster, addOn.Name)
	user := group + ":agent:" + addOn.Name
	var all []registration
	for _, config := range addOn.Status.Registrations {
		r := registration{addOn: addOn.Name, secret: home(addOn, canHost)}
		switch {
		case config.Type == addonv1beta1.KubeClient:
			r.kubeClient, r.secret.name = true, addOn.Name+"-hub-kubeconfig"
			if driver == DriverToken {
				break
			}
			subject := cmp.Or(config.KubeClient, &addonv1beta1.KubeClientConfig{}).Subject
			r.signer = certificatesv1.KubeAPIServerClientSignerName
			r.subject = pkix.Name{CommonName: cmp.Or(subject.User, user), Organization: subject.Groups}
			if len(subject.Groups) == 0 {
				r.subject.Organization = []string{group}
			}
		case config.Type == addonv1beta1.CustomSigner && config.CustomSigner != nil && config.CustomSigner.SignerName != "":
			subject := config.CustomSigner.Subject
			r.signer = config.CustomSigner.SignerName
			r.secret.name = fmt.Sprintf("%s-%s-client-cert", addOn.Name, strings.ReplaceAll(r.signer, "/", "-"))
			r.subject = pkix.Name{CommonName: cmp.Or(subject.User, user), Organization: subject.Groups, OrganizationalUnit: subject.OrganizationUnits}
		default:
			continue
		}
		// Two registrations for one secret would overwrite each other for ever.
		if !slices.ContainsFunc(all, func(other registration) bool { return other.secret == r.secret }) {
			all = append(all, r)
		}
	}
	return all
}

// publishDriver tells the hub how kubeClient registrations are served.
func publishDriver(status *addonv1beta1.ManagedClusterAddOnStatus, cluster, addOn, driver string) {
	account := fmt.Sprintf("system:serviceaccount:%s:%s", cluster, accountName(addOn))
	for i := range status.Registrations {
		config := &status.Registrations[i]
		if config.Type != addonv1beta1.KubeClient {
			continue
		}
		config.KubeClient = cmp.Or(config.KubeClient, &addonv1beta1.KubeClientConfig{})
		config.KubeClient.Driver = driver
		if driver == DriverToken {
			config.KubeClient.Subject.BaseSubject = addonv1beta1.BaseSubject{User: account}
		} else if config.KubeClient.Subject.User == account {
			config.KubeClient.Subject.BaseSubject = addonv1beta1.BaseSubject{}
		}
	}
}

func accountName(addOn string) string { return addOn + "-agent" }
