package chart

import (
	"context"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

// These specs use a cluster without a node, so no operator runs and only the commands can change the CRD.
var _ = Describe("A Klusterlet field that only the live CRD defines", Ordered, ContinueOnFailure, func() {
	const (
		crd = "crd/klusterlets.operator.open-cluster-management.io"
		// Helm 4 is the field manager, as after it installed a newer chart. Its next apply then has no conflict.
		createNewerCRD = `kubectl create --dry-run=client -f charts/klusterlet/crds -o json |
			kubectl patch --local -f - -o json --type json -p '[{"op": "add", "value": {"type": "string"},
				"path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/future"}]' |
			kubectl apply --server-side --force-conflicts --field-manager=helm -f -
			kubectl wait ` + crd + ` --for=condition=Established`
		setField = `kubectl patch klusterlet klusterlet --type merge -p '{"spec":{"future":"kept"}}' -o jsonpath={.spec.future}`
		// With no node, --wait would time out.
		disableWait = `program=$(readlink helm); rm helm
			printf '#!/bin/bash\nexec %s "${@/#--wait/--debug=false}"\n' "$program" > helm; chmod +x helm`
	)
	var cluster *harness.Cluster

	BeforeAll(func(ctx SpecContext) {
		var err error
		cluster, err = harness.StartCluster(ctx, harness.ClusterOptions{Name: "newer-crd"})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)
	})

	// section is a page in docs/ and one of its headings.
	type section struct{ page, heading string }
	install, adopt := section{"installing.md", "With Helm"}, section{"migrating.md", "From clusteradm or plain manifests"}
	releaseSections := []section{
		install, {"upgrading.md", "Upgrade"}, {"upgrading.md", "Roll back"}, {"upgrading.md", "After someone edited the Klusterlet"},
		{"migrating.md", "From a Helm release"}, {"migrating.md", "Roll back a Helm release"},
	}

	DescribeTable("survives the documented commands", func(ctx SpecContext, helm string, sections []section) {
		if helm == "" {
			Skip("HELM4_BIN is not set")
		}
		u := newUser(ctx, helm, "newer-crd", harness.ManualApprove)
		if helm != "helm" {
			u.Env = append(u.Env, "FORCE=--force-conflicts")
		}
		runScript := func(ctx context.Context, script string) string {
			GinkgoHelper()
			output, err := u.Run(ctx, cluster, script)
			Expect(err).NotTo(HaveOccurred())
			return output
		}
		runScript(ctx, disableWait)
		runScript(ctx, createNewerCRD)
		DeferCleanup(func(ctx SpecContext) {
			runScript(ctx, `kubectl delete --ignore-not-found klusterlet klusterlet
				kubectl delete --ignore-not-found -f deploy/manifests/rbac.yaml -f deploy/manifests/operator.yaml
				kubectl -n open-cluster-management delete secrets -l owner=helm
				kubectl -n open-cluster-management-agent delete secrets --all
				kubectl delete namespaces -l 'kubernetes.io/metadata.name=open-cluster-management-agent,app.kubernetes.io/managed-by!=Helm'`)
		})
		if sections[0] != install {
			runScript(ctx, "kubectl create -f deploy/manifests/klusterlet.yaml")
			Eventually(ctx, runScript).WithArguments(setField).Should(Equal("kept"))
		}
		for _, s := range sections {
			Expect(u.Follow(ctx, cluster, s.page, s.heading)).Error().NotTo(HaveOccurred())
			Expect(runScript(ctx, "kubectl get "+crd+" -o jsonpath={..properties.spec.properties.future.type}")).To(Equal("string"), "after %v", s)
			if s == install {
				Eventually(ctx, runScript).WithArguments(setField).Should(Equal("kept"))
			}
			Expect(runScript(ctx, "kubectl get klusterlet klusterlet -o jsonpath={.spec.future}")).To(Equal("kept"), "after %v", s)
		}
	},
		// This is first, because its commands fail if the namespaces exist.
		Entry("for GitOps", "helm", []section{{"installing.md", "With GitOps"}}),
		Entry("for plain manifests", "helm", []section{{"installing.md", "With plain manifests"}}),
		Entry("for a Helm 3 release", "helm", releaseSections),
		Entry("for a Helm 4 release", os.Getenv("HELM4_BIN"), releaseSections),
		Entry("for adoption by Helm 3", "helm", []section{adopt}),
		Entry("for adoption by Helm 4", os.Getenv("HELM4_BIN"), []section{adopt}),
	)
})
