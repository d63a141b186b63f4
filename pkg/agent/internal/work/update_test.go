package work_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/internal/names"
)

// mutate registers a webhook for the site's namespace, and waits until it is called for probe. patch returns a JSON patch.
func (s *site) mutate(operations string, probe *object, patch func(*object) string) {
	GinkgoHelper()
	called := make(chan struct{}, 1)
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		var o object
		if json.NewDecoder(r.Body).Decode(&review) == nil && o.UnmarshalJSON(review.Request.Object.Raw) == nil {
			review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: []byte(patch(&o))}
			_ = json.NewEncoder(w).Encode(review)
			select {
			case called <- struct{}{}:
			default:
			}
		}
	}))
	DeferCleanup(webhook.Close)
	ca := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw}))
	registration := s.object(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: NS}, webhooks: [{
		name: mutate.example.test, sideEffects: None, admissionReviewVersions: [v1], namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}},
		rules: [{apiGroups: [%q], apiVersions: [v1], resources: [%ss], operations: [%s]}]}]}`, probe.GroupVersionKind().Group, strings.ToLower(probe.GetKind()), operations)
	registration.Object["webhooks"].([]any)[0].(map[string]any)["clientConfig"] = map[string]any{"url": webhook.URL, "caBundle": ca}
	create(registration)
	DeferCleanup(destroy, registration)
	Eventually(func(g Gomega) {
		g.Expect(managed.Client.Create(ctx, probe.DeepCopy(), client.DryRunAll)).To(Succeed())
		g.Expect(called).To(Receive())
	}).Should(Succeed())
}

func labelled(o *object, pairs ...string) *object {
	o, labels := o.DeepCopy(), map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		labels[pairs[i]] = pairs[i+1]
	}
	o.SetLabels(labels)
	return o
}

var _ = Describe("Update", func() {
	var s *site
	BeforeEach(func() {
		s = newSite()
		s.options.DriftRepair = names.DriftRepairImmediate
		s.start()
	})

	It("removes a dropped label, unless another work has it, and then with that work", func() {
		cm := s.configMap("a", "1")
		s.deliver("first", "", labelled(cm, "own", "x", "both", "x"))
		second := s.deliver("second", "", labelled(cm, "both", "x", "other", "x"))
		edit(cm, "admin", `{metadata: {labels: {local: x}}}`)
		s.start().deliver("first", "", cm)
		Expect(live(cm).GetLabels()).To(Equal(map[string]string{"both": "x", "other": "x", "local": "x"}))
		remove(second)
		Expect(live(cm).GetLabels()).To(Equal(map[string]string{"local": "x"}))
	})

	It("undoes at once what a work left behind that shared the object", func() {
		policy := func(ingress string) *object {
			return s.object(`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a, namespace: NS}, spec: {podSelector: {}, policyTypes: [Ingress], %s}}`, ingress)
		}
		s.options.DriftRepair = names.DriftRepairDelayed
		s.start().deliver("deny", "", policy(""))
		allow := s.deliver("allow", "", policy("ingress: [{}]"))
		Eventually(s.events("ObjectEdited")).Should(ConsistOf(ContainSubstring(`for work "allow", changed .spec.ingress;`)))
		remove(allow)
		Eventually(field(policy(""), "spec.ingress")).Should(BeNil())
	})

	It("keeps what a controller filled in, until a manifest has spoken of it", func() {
		widget := s.widget("example.test", "a", `{size: 1, key: ""}`)
		s.deliver("app", "", widget)
		edit(widget, "manager", `{spec: {id: "7", key: made}}`)
		s.start().deliver("app", "", s.widget("example.test", "a", `{size: 2, key: ""}`))
		Expect(field(widget, "spec")()).To(Equal(map[string]any{"size": int64(2), "id": "7", "key": "made"}))

		s.deliver("app", "", s.widget("example.test", "a", `{id: "7", key: ours}`))
		s.start().deliver("app", "", s.widget("example.test", "a", `{key: ours}`))
		Expect(field(widget, "spec")()).To(Equal(map[string]any{"key": "ours"}))
	})

	It("remembers what an object was last given while its next manifest fails", func() {
		web := s.deployment("replicas: 0, minReadySeconds: 5,", "")
		s.deliver("app", "", web)
		Expect(managed.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(labelled(web, "a", "x")), client.FieldOwner("other"))).To(Succeed())
		s.deliver("app", "", labelled(web, "a", "x"))
		await(s.put("app", "", s.deployment("replicas: -1,", "")), workv1.WorkApplied, metav1.ConditionFalse)
		s.settle()
		s.start().deliver("app", "", s.deployment("replicas: 0,", ""))
		Expect(live(web).GetLabels()).To(BeEmpty())
		Expect(field(web, "spec.minReadySeconds")()).To(BeNil())
	})

	It("leaves placeholders as they were filled, until their own values change", func() {
		bundle := base64.StdEncoding.EncodeToString(managed.ClientCA.CertPEM)
		objects := func(edition, placeholder string) []*object {
			hook := s.object(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NS}, webhooks: [{
				name: check.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: NS}, caBundle: %s}}]}`, placeholder)
			return []*object{labelled(hook, "edition", edition), labelled(s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}}`), "edition", edition),
				labelled(s.object(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: NS},
					spec: {volumeName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`), "edition", edition)}
		}
		first := objects("1", "Cg==")
		hook, secret, claim := first[0], first[1], first[2]
		s.deliver("app", "", first...)
		injection := fmt.Appendf(nil, `[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}]`, bundle)
		Expect(managed.Client.Patch(ctx, hook.DeepCopy(), client.RawPatch("application/json-patch+json", injection), client.FieldOwner("cainjector"))).To(Succeed())
		edit(secret, "argocd-server", `{data: {key: eA==}}`)
		edit(claim, "binder", `{spec: {volumeName: disk}}`)
		s.settle()
		s.start().deliver("app", "", objects("2", "Cg==")...)
		Expect(field(hook, "webhooks.0.clientConfig.caBundle")()).To(Equal(bundle))
		Expect(field(secret, "data.key")()).To(Equal("eA=="))
		Expect(field(claim, "spec.volumeName")()).To(Equal("disk"))
		Expect(s.events("ObjectEdited")()).To(BeEmpty())

		s.deliver("app", "", objects("3", "Cgo=")...)
		Expect(field(hook, "webhooks.0.clientConfig.caBundle")()).To(Equal("Cgo="))
	})

	It("drops what a controller filled in if the manifest rules it out, and no more", func() {
		crd := s.object(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: choices.own.test},
			spec: {group: own.test, scope: Namespaced, names: {kind: Choice, plural: choices}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-validations: [{rule: "!(has(self.auto) && has(self.manual))"}],
			properties: {auto: {type: string}, manual: {type: string}, id: {type: string}}}}}}}]}}`)
		choice := func(spec string) *object {
			return s.object(`{apiVersion: own.test/v1, kind: Choice, metadata: {name: a, namespace: NS}, spec: %s}`, spec)
		}
		s.deliver("app", "", crd, choice("{}"))
		edit(choice("{}"), "manager", `{spec: {auto: a, id: "7"}}`)
		s.deliver("app", "", crd, choice("{manual: b}"))
		Expect(field(choice("{}"), "spec")()).To(Equal(map[string]any{"manual": "b", "id": "7"}))
	})

	DescribeTable("works out admission's additions afresh", func(operations string) {
		web := s.deployment("replicas: 0,", "")
		s.mutate(operations, web, func(o *object) string {
			text, _ := o.MarshalJSON()
			if o.GetLabels()["inject"] == "no" || strings.Contains(string(text), "injected") {
				return "[]"
			}
			return `[{"op": "add", "path": "/spec/template/spec/containers/-", "value": {"name": "injected", "image": "a.test/a"}}]`
		})
		containers := field(web, "spec.template.spec.containers")
		s.deliver("app", "", web)
		s.deliver("app", "", labelled(web, "inject", "yes"))
		Expect(containers()).To(HaveLen(2))
		s.deliver("app", "", labelled(web, "inject", "no"))
		Expect(containers()).To(HaveLen(1))
	}, Entry("if it acts on every write", "CREATE, UPDATE"), Entry("if it acts on a create alone", "CREATE"))

	It("keeps a node port with its protocol, whatever the port is called", func() {
		service := func(ports string) *object {
			return s.object(`{apiVersion: v1, kind: Service, metadata: {name: dns, namespace: NS}, spec: {type: NodePort, ports: [%s]}}`, ports)
		}
		dns := service("{port: 53, protocol: UDP}")
		s.deliver("app", "", dns)
		allocated := field(dns, "spec.ports.0.nodePort")()
		s.deliver("app", "", service("{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}"))
		Expect(field(dns, "spec.ports.1.nodePort")()).To(Equal(allocated))
		s.deliver("app", "", service(fmt.Sprintf("{name: other, port: 54, protocol: UDP, nodePort: %d}, {name: udp, port: 53, protocol: UDP}", allocated)))
		Expect(field(dns, "spec.ports.0.nodePort")()).To(Equal(allocated))
	})

	It("leaves a console its scale button, undoes its later edit, and names only that", func() {
		web := s.deployment("paused: true,", "resources: {limits: {cpu: 1000m}},")
		s.deliver("app", "", web)
		Expect(managed.Client.SubResource("scale").Patch(ctx, web.DeepCopy(), mergePatch(`{spec: {replicas: 2}}`), client.FieldOwner("Mozilla"))).To(Succeed())
		edit(web, "Mozilla", `{spec: {template: {spec: {hostPID: true}}}}`)
		Eventually(s.events("ObjectEdited")).Should(ConsistOf(ContainSubstring(`field manager "Mozilla" changed .spec.template.spec.hostPID; repairing`)))
		Eventually(field(web, "spec.template.spec.hostPID")).Should(BeNil())
		Expect(field(web, "spec.replicas")()).To(BeEquivalentTo(2))
	})

	Describe("of an immutable field", func() {
		It("fails briefly, with the cause and the fix, until the work allows a recreate", func() {
			job := s.job("a.test/a")
			s.deliver("app", untilComplete, job)
			before := uid(job)()
			w := s.put("app", untilComplete, s.job("a.test/b"))
			await(w, workv1.WorkApplied, metav1.ConditionFalse)
			Expect(condition(w, 0, "Applied")()).To(Equal("False AppliedManifestFailed: Failed to apply manifest: an immutable field has changed: spec.template (field is immutable). " +
				"Undo the change, give the Job another name, or annotate the work with " + names.Recreate + "=true to have it deleted and created again"))

			By("letting the old run end")
			finish(job)
			Eventually(condition(w, 0, "Complete")).Should(MatchRegexp("^False .*not made from this manifest"))
			Expect(condition(w, ofWork, "Applied")()).To(HavePrefix("False"))
			Expect(uid(job)()).To(Equal(before))

			Expect(hub.Client.Patch(ctx, w, mergePatch(`{metadata: {annotations: {`+names.Recreate+`: "true"}}}`))).To(Succeed())
			await(w, workv1.WorkApplied, metav1.ConditionTrue)
			Expect(field(job, container+"image")()).To(Equal("a.test/b"))

			By("changing a Job that has completed the work")
			finish(job)
			await(w, workv1.WorkComplete, metav1.ConditionTrue)
			s.deliver("app", untilComplete, s.job("a.test/c"))
			Expect(field(job, container+"image")()).To(Equal("a.test/c"))
			Expect(condition(w, ofWork, "Complete")()).To(HavePrefix("False"))
		})

		It("never recreates a claim, nor an object whose new manifest is invalid", func() {
			s.workAnnotations = map[string]string{names.Recreate: "true"}
			claim := func(mode string) *object {
				return s.object(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: NS}, spec: {accessModes: [%s], resources: {requests: {storage: 1Gi}}}}`, mode)
			}
			objects := []*object{claim("ReadWriteOnce"), s.job("a.test/a")}
			s.deliver("app", "", objects...)
			before := incarnations(objects)
			w := s.put("app", "", claim("ReadWriteMany"), s.job(`""`))
			await(w, workv1.WorkApplied, metav1.ConditionFalse)
			Expect(condition(w, 0, "Applied")()).To(MatchRegexp("^[^\n]*an immutable field has changed: spec [^\n]*delete it by hand$"))
			Expect(condition(w, 1, "Applied")()).To(ContainSubstring("image: Required value"))
			Expect(incarnations(objects)).To(Equal(before))
		})

		It("recreates a Secret at a full quota", func() {
			secret := func(kind string) *object {
				return s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, type: example.test/%s}`, kind)
			}
			quota := s.object(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: a, namespace: NS}, spec: {hard: {secrets: "1"}}}`)
			s.deliver("app", "", secret("a"))
			create(quota)
			Eventually(field(quota, "status.used.secrets")).Should(Equal("1"))
			s.deliver("app", "", secret("b"))
			Expect(field(secret("b"), "type")()).To(Equal("example.test/b"))
		})
	})
})

var _ = Describe("An object that moves between works", func() {
	It("loses what the first work had, whoever is recorded as its owner, and keeps what was filled in", func() {
		s := newSite().start()
		first := s.widget("example.test", "a", "{dropped: 1, nodes: [{name: a}]}")
		Expect(managed.Client.Create(ctx, first.DeepCopy(), client.FieldOwner("helm"))).To(Succeed())
		old := s.deliver("old", "", first)
		edit(first, "operator", "{spec: {id: 7, nodes: [{name: a, id: 8}]}}")

		s.deliver("new", "", s.widget("example.test", "a", "{nodes: [{name: a}]}"))
		remove(old)
		Expect(field(first, "spec")()).To(Equal(s.widget("example.test", "a", "{id: 7, nodes: [{name: a, id: 8}]}").Object["spec"]))
	})
})

var _ = Describe("A recreate is refused", func() {
	It("for a StatefulSet that would take its claims along", func() {
		s := newSite().start()
		s.workAnnotations = map[string]string{names.Recreate: "true"}
		set := func(service string) *object {
			return s.object(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: NS}, spec: {replicas: 0, serviceName: %s,
				persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, selector: {matchLabels: {app: db}},
				template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db.test/db}]}}}}`, service)
		}
		s.deliver("app", "", set("a"))
		before := uid(set("a"))()
		Eventually(condition(s.put("app", "", set("b")), 0, "Applied")).Should(ContainSubstring("delete it by hand"))
		Expect(uid(set("a"))()).To(Equal(before))
	})

	It("unasked, for a Secret that someone has filled", func() {
		s := newSite().start()
		secret := func(secretType string) *object {
			return s.object(`{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: NS}, type: %s}`, secretType)
		}
		s.deliver("app", "", secret("a.test/a"))
		edit(secret("a.test/a"), "operator", "{data: {key: eA==}}")
		Eventually(condition(s.put("app", "", secret("a.test/b")), 0, "Applied")).Should(ContainSubstring("an immutable field has changed"))
		Expect(field(secret("a.test/a"), "data.key")()).To(Equal("eA=="))
	})
})
