package reconcile_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/klusterlet/pkg/internal/names"
	"example.com/klusterlet/pkg/internal/task"
	"example.com/klusterlet/pkg/operator/internal/reconcile"
	"example.com/klusterlet/test/harness"
)

// TestRun runs the controllers in this process, which lets a test shorten the resync and make a
// transport panic. One cluster serves as the operator's and as the hosted one.
func TestRun(t *testing.T) {
	cluster, err := harness.StartCluster(t.Context(), harness.ClusterOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Stop()
	for name, tc := range map[string]struct {
		resync time.Duration
		run    func(*operator)
	}{
		"the resync repairs a hosted cluster whose watches are dropped": {2 * time.Second, resyncOfHostedCluster},
		"the resync finds what the operator's own watches have missed":  {2 * time.Second, resyncOfOwnCluster},
		"a state counts only while its writer leads":                    {time.Hour, stateOfTheLeader},
		"a watch that keeps failing shows in the status":                {time.Hour, failingWatch},
		"a panic fails one Klusterlet":                                  {time.Hour, panicInPass},
		"a panic in a hosted cluster's watch fails one Klusterlet":      {time.Hour, panicInWatch},
		"a panic fails the copy to one add-on namespace":                {time.Hour, panicInCopy},
	} {
		t.Run(name, func(t *testing.T) { tc.run(startOperator(t, cluster, tc.resync)) })
	}
}

func resyncOfHostedCluster(o *operator) {
	k := o.hosted("dropped")
	o.settle(k)
	o.Expect(o.toManaged.EndWatches(harness.Dropped)).NotTo(BeZero())
	role := &rbacv1.ClusterRole{ObjectMeta: named("", "open-cluster-management:dropped-work:agent")}
	o.Expect(o.Client.Delete(o.ctx, role)).To(Succeed())
	o.Eventually(func() error {
		o.settle(k) // Passes that events bring on must not put the resync off.
		return o.Client.Get(o.ctx, client.ObjectKeyFromObject(role), role)
	}).Should(Succeed())

	// A cluster that fails every request, and ends no watch.
	o.toManaged.Intercept(func(call harness.Call, _ func() (*http.Response, error)) (*http.Response, error) {
		return call.Fail(http.StatusBadGateway), nil
	})
	o.await(k, "Applied", metav1.ConditionFalse, "ManagedClusterResourceApplyFailed")
	o.toManaged.Intercept(nil)
	o.await(k, "Applied", metav1.ConditionTrue, "KlusterletApplied")
}

func failingWatch(o *operator) {
	k := o.create("blind", operatorv1.InstallModeSingleton)
	o.await(k, "Applied", metav1.ConditionTrue, "KlusterletApplied")
	o.toLocal.Intercept(func(call harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		if call.URL.Path == "/api/v1/nodes" {
			return call.Fail(http.StatusInternalServerError), nil
		}
		return send()
	})
	o.Expect(o.toLocal.EndWatches(harness.Closed)).NotTo(BeZero())
	o.await(k, "WatchDegraded", metav1.ConditionTrue, "WatchFailing")
}

func resyncOfOwnCluster(o *operator) {
	k := o.create("missed", operatorv1.InstallModeDefault)
	o.await(k, "Applied", metav1.ConditionTrue, "KlusterletApplied")
	o.settle(k)
	o.Expect(o.toLocal.EndWatches(harness.Dropped)).NotTo(BeZero())

	o.put(&corev1.Secret{ObjectMeta: named(k.Spec.Namespace, names.HubSecret), StringData: map[string]string{"kubeconfig": "{}"}})
	account := &corev1.ServiceAccount{ObjectMeta: named(k.Spec.Namespace, "missed-work-sa")}
	o.Expect(o.Client.Delete(o.ctx, account)).To(Succeed())
	unseen := o.create("unseen", operatorv1.InstallModeSingleton)

	o.Eventually(o.read(&appsv1.Deployment{ObjectMeta: named(k.Spec.Namespace, "missed-work-agent")})).
		Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))), "the work agent starts once there is a hub secret")
	o.Eventually(o.read(account)).ShouldNot(BeNil())
	o.await(unseen, "Applied", metav1.ConditionTrue, "KlusterletApplied")
}

func stateOfTheLeader(o *operator) {
	k := o.create("led", operatorv1.InstallModeSingleton)
	o.await(k, "Applied", metav1.ConditionTrue, "KlusterletApplied")
	write := func(writer string) {
		for _, name := range []string{names.RegistrationState, names.WorkState} {
			state := &corev1.ConfigMap{ObjectMeta: named(k.Spec.Namespace, name), Data: map[string]string{"v1.json": `{` + writer + `"phase":"Joined"}`}}
			state.Labels = map[string]string{names.StateLabel: "true"}
			o.put(state)
		}
	}
	hold := func(holder string, seconds int32) {
		o.put(&coordinationv1.Lease{ObjectMeta: named(k.Spec.Namespace, names.SingletonLease), Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &holder, LeaseDurationSeconds: &seconds, RenewTime: new(metav1.NowMicro()),
		}})
	}
	counts := func() {
		o.await(k, "HubRegistered", metav1.ConditionTrue, "Joined")
		o.await(k, "WorkEvictionPending", metav1.ConditionFalse, "NoEvictionPending")
	}
	countsNot := func() {
		o.await(k, "HubRegistered", metav1.ConditionUnknown, "NoLeader")
		o.await(k, "WorkEvictionPending", metav1.ConditionUnknown, "NoLeader")
	}
	const hour = 3600

	write(`"writer":"pod-1_a",`)
	hold("pod-1_a", hour)
	counts()
	for _, end := range []struct {
		holder  string
		seconds int32
	}{{"pod-1_a", 1}, {"", hour}, {"pod-2_b", hour}} {
		hold(end.holder, end.seconds)
		countsNot()
		hold("pod-1_a", hour)
		counts()
	}

	// The first release names no writer.
	hold("pod-2_b", hour)
	countsNot()
	write("")
	counts()
	hold("pod-2_b", 1)
	countsNot()

	hold("pod-3_0b0c5c2e-6f0e-4d0e-9d53-3f1f0f7f8a11", hour)
	o.Eventually(o.read(k)).Should(HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", "HubRegistered")))))
}

func panicInPass(o *operator) {
	o.toLocal.Intercept(panicAt("/namespaces/open-cluster-management-bad/serviceaccounts"))
	bad := o.create("bad", operatorv1.InstallModeSingleton)
	o.await(bad, "Applied", metav1.ConditionFalse, "InternalError")
	o.Expect(string(o.log.Contents())).To(MatchRegexp(`Recovered from a panic.*klusterlet="bad"`))
	o.await(o.create("good", operatorv1.InstallModeSingleton), "Applied", metav1.ConditionTrue, "KlusterletApplied")

	o.toLocal.Intercept(nil)
	o.await(bad, "Applied", metav1.ConditionTrue, "KlusterletApplied")
}

func panicInWatch(o *operator) {
	bad := o.hosted("bad-watch")
	o.toManaged.Intercept(panicAt("watch=true"))
	o.Eventually(func() (metav1.Condition, error) {
		o.toManaged.EndWatches(harness.Closed)
		return o.Condition(o.ctx, bad, "Applied")
	}).Should(haveStatus(metav1.ConditionFalse, "InternalError"))
	o.await(o.create("beside", operatorv1.InstallModeSingleton), "Applied", metav1.ConditionTrue, "KlusterletApplied")

	o.toManaged.Intercept(nil)
	o.await(bad, "Applied", metav1.ConditionTrue, "KlusterletApplied")
}

func panicInCopy(o *operator) {
	o.toLocal.Intercept(panicAt("/namespaces/bad-addon/secrets"))
	o.put(&corev1.Secret{ObjectMeta: named("default", names.PullSecret)})
	copyIn := func(name string) func() (client.Object, error) {
		o.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"addon.open-cluster-management.io/namespace": "true"}}})
		return o.read(&corev1.Secret{ObjectMeta: named(name, names.PullSecret)})
	}
	bad := copyIn("bad-addon")
	o.Eventually(o.log).Should(gbytes.Say(`Recovered from a panic.*namespace="bad-addon"`))
	o.Eventually(copyIn("good-addon")).ShouldNot(BeNil())

	o.toLocal.Intercept(nil)
	o.Eventually(bad).ShouldNot(BeNil())
}

func panicAt(part string) harness.Interceptor {
	return func(call harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
		if strings.Contains(call.URL.String(), part) {
			panic("injected")
		}
		return send()
	}
}

// operator is one run of the controllers.
type operator struct {
	*WithT
	*harness.Cluster
	ctx                context.Context
	toLocal, toManaged harness.Injector
	log                *gbytes.Buffer
}

func startOperator(t *testing.T, cluster *harness.Cluster, resync time.Duration) *operator {
	o := &operator{WithT: NewWithT(t), Cluster: cluster, ctx: t.Context(), log: gbytes.NewBuffer()}
	o.SetDefaultEventuallyTimeout(time.Minute)
	o.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	config := rest.CopyConfig(cluster.Config)
	config.Wrap(o.toLocal.Wrap)
	logger := textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(o.log)))
	stop := task.Start(klog.NewContext(o.ctx, logger), func(ctx context.Context) {
		options := reconcile.Options{Namespace: "default", Image: "example.test/absent:1", PullSecret: names.PullSecret, Resync: resync}
		if err := reconcile.Run(ctx, config, o.toManaged.Wrap, options); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		stop()
		if t.Failed() {
			t.Logf("%s", o.log.Contents())
		}
		o.forgetKlusterlets()
	})
	return o
}

// forgetKlusterlets keeps one test's Klusterlets from the next test's operator.
func (o *operator) forgetKlusterlets() {
	ctx, all := context.WithoutCancel(o.ctx), &operatorv1.KlusterletList{}
	o.Eventually(func() error { return o.Client.List(ctx, all) }).Should(Succeed())
	for _, k := range all.Items {
		o.Expect(o.Client.Patch(ctx, &k, mergePatch(`{"metadata":{"finalizers":null}}`))).To(Succeed())
		o.Expect(o.Client.Delete(ctx, &k)).To(Succeed())
	}
}

func (o *operator) create(name string, mode operatorv1.InstallMode) *operatorv1.Klusterlet {
	k := &operatorv1.Klusterlet{ObjectMeta: named("", name), Spec: operatorv1.KlusterletSpec{
		ClusterName: name, Namespace: "open-cluster-management-" + name, DeployOption: operatorv1.KlusterletDeployOption{Mode: mode},
	}}
	o.Eventually(func() error { return o.Client.Create(o.ctx, k) }).Should(Succeed(), "the operator makes the CRD")
	return k
}

// hosted returns a hosted Klusterlet that is applied.
func (o *operator) hosted(name string) *operatorv1.Klusterlet {
	pair, err := o.ClientCA.IssueClient("hosting-admin", "system:masters")
	o.Expect(err).NotTo(HaveOccurred())
	kubeconfig, err := o.KubeconfigFor(clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key})
	o.Expect(err).NotTo(HaveOccurred())
	o.put(&corev1.Namespace{ObjectMeta: named("", name)})
	o.put(&corev1.Secret{ObjectMeta: named(name, names.ExternalSecret), Data: map[string][]byte{"kubeconfig": kubeconfig}})
	k := o.create(name, operatorv1.InstallModeSingletonHosted)
	o.await(k, "Applied", metav1.ConditionTrue, "KlusterletApplied")
	return k
}

// put creates or replaces an object.
func (o *operator) put(obj client.Object) {
	live, err := o.read(obj.DeepCopyObject().(client.Object))()
	if err != nil {
		o.Expect(o.Client.Create(o.ctx, obj)).To(Succeed())
		return
	}
	obj.SetResourceVersion(live.GetResourceVersion())
	o.Expect(o.Client.Update(o.ctx, obj)).To(Succeed())
}

func (o *operator) read(obj client.Object) func() (client.Object, error) {
	return func() (client.Object, error) {
		fresh := obj.DeepCopyObject().(client.Object)
		return fresh, o.Client.Get(o.ctx, client.ObjectKeyFromObject(obj), fresh)
	}
}

// settle returns once a pass has run that began after the call. It edits a field that has no effect on its own.
func (o *operator) settle(k *operatorv1.Klusterlet) {
	edit := fmt.Sprintf(`{"spec":{"deployOption":{"hosted":{"managementClusterName":"unused-%d"}}}}`, k.Generation)
	o.Expect(o.Client.Patch(o.ctx, k, mergePatch(edit))).To(Succeed())
	o.Eventually(o.read(k)).Should(HaveField("Status.ObservedGeneration", k.Generation))
}

func (o *operator) await(k *operatorv1.Klusterlet, conditionType string, status metav1.ConditionStatus, reason string) {
	o.EventuallyWithOffset(1, func() (metav1.Condition, error) { return o.Condition(o.ctx, k, conditionType) }).Should(haveStatus(status, reason))
}

func haveStatus(status metav1.ConditionStatus, reason string) types.GomegaMatcher {
	return And(HaveField("Status", status), HaveField("Reason", reason))
}

func mergePatch(text string) client.Patch {
	return client.RawPatch("application/merge-patch+json", []byte(text))
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}
