##@ Test with real pods (Linux, root)

.PHONY: e2e
e2e: tools $(if $(filter 1,$(E2E_EXISTING_CLUSTER)),,node-tools image) ## Run the end-to-end specs. FOCUS=... narrows them
	go test -tags $(TAGS) -vet=off -count=1 -timeout 30m -v ./test/e2e -ginkgo.v $(if $(FOCUS),-ginkgo.focus '$(FOCUS)')

.PHONY: node-tools
node-tools:
	@hack/install-node.sh
	@hack/install-tools.sh kubelet kube-proxy kube-scheduler

.PHONY: bench
bench: tools node-tools image ## Measure footprint and speed. STEPS=idle,crash narrows it, REST=1m shortens it
	go build -o bin/bench ./test/bench
	bin/bench $(if $(STEPS),-steps $(STEPS)) $(if $(REST),-rest $(REST)) $(if $(SETTLE),-settle $(SETTLE))
