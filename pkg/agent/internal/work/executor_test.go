package work_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"example.com/klusterlet/test/harness"
)

func denial(review harness.Call) *http.Response {
	return review.Reply(http.StatusCreated, strings.NewReader(`{"apiVersion":"authorization.k8s.io/v1","kind":"SubjectAccessReview","status":{"allowed":false}}`))
}

var _ = DescribeTableSubtree("An executor", func(cached bool) {
	const executor = `executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: NS, name: deployer}}}`
	var s *site
	// grant binds by group, which names no ServiceAccount.
	grant := func(verbs string) (binding *object) {
		binding = s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deployer, namespace: NS},
			roleRef: {kind: Role, name: deployer}, subjects: [{kind: Group, name: "system:serviceaccounts:NS"}]}`)
		Expect(managed.Apply(ctx, binding, s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer, namespace: NS},
			rules: [{apiGroups: ["", rbac.authorization.k8s.io], resources: [secrets, roles], verbs: [%s]}]}`, verbs))).To(Succeed())
		return binding
	}
	// A review follows a change of roles by a second, which is longer than settle waits.
	awaitReviews := func() {
		GinkgoHelper()
		Eventually(func(g Gomega) {
			before := len(s.sent(notWatch)())
			g.Consistently(s.sent(notWatch), 2*time.Second).Should(HaveLen(before))
		}).Should(Succeed())
	}
	isReview := toManaged("/subjectaccessreviews")
	BeforeEach(func() {
		s = newSite()
		Expect(s.gates.Set(fmt.Sprint("ExecutorValidatingCaches=", cached))).To(Succeed())
		s.start()
	})

	It("limits writes, feedback and rules, and follows grants and revocations", func() {
		secret := s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, stringData: {k: a}}`)
		spec := strings.Replace(config("secrets", `feedbackRules: [{type: JSONPaths, jsonPaths: [{name: k, path: .data.k}]}],
			conditionRules: [{type: CEL, condition: Told, celExpressions: [], messageExpression: object.data.k}]`), "{", "{"+executor+", ", 1)
		grant("get, create, update, patch")
		w := s.put("app", spec, secret)
		Eventually(condition(w, 0, "Applied")).Should(MatchRegexp(`^False .*not allowed to apply.*deployer may not delete secrets`))
		Expect(live(secret)).To(BeNil())

		binding := grant("get, create, update, patch, delete")
		await(w, workv1.WorkApplied, metav1.ConditionTrue)
		Expect(feedback(w)()).To(HaveKeyWithValue("k", "YQ=="))

		destroy(binding)
		await(w, workv1.WorkApplied, metav1.ConditionFalse)
		Eventually(feedback(w)).Should(BeEmpty())
		Expect(condition(w, 0, "Told")()).To(MatchRegexp("^Unknown .*may not get secrets"))
		destroy(secret)
		await(w, workv1.WorkAvailable, metav1.ConditionFalse)
		remove(w)
	})

	It("is reviewed once for all objects of a kind after a change of roles, and by name if that is denied", func() {
		const verbs = "get, create, update, patch, delete"
		grant(verbs)
		var secrets []*object
		for i := range 20 {
			secrets = append(secrets, s.object(`{apiVersion: v1, kind: Secret, metadata: {name: s%d, namespace: NS}}`, i))
		}
		w := s.deliver("app", "{"+executor+"}", secrets...)
		awaitReviews()
		s.mark()
		create(s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS-unrelated}}`))
		Eventually(s.sent(isReview)).ShouldNot(BeEmpty())
		awaitReviews()
		Expect(len(s.sent(notWatch)())).To(BeNumerically("<", len(secrets)))

		edit(s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer, namespace: NS}}`), "admin",
			`{rules: [{apiGroups: [""], resources: [secrets], resourceNames: [s0], verbs: [`+verbs+`]}]}`)
		Eventually(condition(w, 1, "Applied")).Should(ContainSubstring("may not"))
		Expect(condition(w, 0, "Applied")()).To(HavePrefix("True"))
	})

	It("is reviewed again soon if the authorizer had yet to learn of a role that came with the work", func() {
		grant("get, create, update, patch, delete")
		var lagged atomic.Bool
		s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if isReview(r) && !lagged.Swap(true) {
				return denial(r), nil
			}
			return send()
		})
		s.deliver("app", "{"+executor+"}", s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}}`))
		Expect(lagged.Load()).To(BeTrue())
	})

	Context("whose rights end without a change of roles", func() {
		var w *workv1.ManifestWork
		secret := func(value string) *object {
			return s.object(`{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: NS}, data: {k: %s}}`, value)
		}
		const first, second = "YQ==", "Yg=="
		// expectByGate takes the value that the agent wants to write, and the one that is there.
		expectByGate := func(wanted, present string) {
			GinkgoHelper()
			if cached {
				Eventually(field(secret(wanted), "data.k")).Should(Equal(wanted))
				await(w, workv1.WorkApplied, metav1.ConditionTrue)
				Expect(s.sent(isReview)()).To(BeEmpty())
				return
			}
			Eventually(condition(w, 0, "Applied")).Should(ContainSubstring("may not"))
			Expect(field(secret(wanted), "data.k")()).To(Equal(present))
		}
		// This is how a webhook authorizer revokes: no watch hears of it.
		denyAll := func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
			if isReview(r) {
				return denial(r), nil
			}
			return send()
		}
		BeforeEach(func() {
			s.options.RepairDelay = time.Second
			grant("get, create, update, patch, delete")
			w = s.start().deliver("app", "{"+executor+"}", secret(first))
			awaitReviews()
			s.mark()
		})

		It("has an edit repaired only if reviews are cached", func() {
			s.injector.Intercept(denyAll)
			edit(secret(first), "kubectl-edit", `{data: {k: `+second+`}}`)
			expectByGate(first, second)
		})

		It("has a failed write retried only if reviews are cached", func() {
			s.injector.Intercept(func(r harness.Call, send func() (*http.Response, error)) (*http.Response, error) {
				if !objectWrite(r) {
					return send()
				}
				s.mark()
				s.injector.Intercept(denyAll)
				return r.Fail(http.StatusInternalServerError), nil
			})
			s.put("app", "{"+executor+"}", secret(second))
			expectByGate(second, first)
		})

		It("has a changed manifest refused either way", func() {
			s.injector.Intercept(denyAll)
			s.put("app", "{"+executor+"}", secret(second))
			Eventually(condition(w, 0, "Applied")).Should(ContainSubstring("may not"))
			Expect(field(secret(first), "data.k")()).To(Equal(first))
		})
	})

	It("cannot grant what it does not have", func() {
		role := func(name, resource string) *object {
			return s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %s, namespace: NS},
				rules: [{apiGroups: [""], resources: [%s], verbs: [get]}]}`, name, resource)
		}
		grant("get, create, update, patch, delete")
		w := s.put("app", "{"+executor+"}", role("modest", "secrets"), role("greedy", "pods"))
		Eventually(condition(w, 0, "Applied")).Should(HavePrefix("True"))
		Eventually(condition(w, 1, "Applied")).Should(MatchRegexp("^False .*permission escalation"))
		Expect(live(role("greedy", "pods"))).To(BeNil())
	})
},
	Entry("with reviews made anew", false),
	Entry("with cached reviews", true),
)
