##@ Test under faults

FAULTS ?= 200
SEED ?= 0
ONLY ?= .
MODE ?= Singleton Default

.PHONY: chaos
chaos: ## Inject faults and check the promises. SEED=... repeats a run, FAULTS=..., ONLY=... and MODE=... narrow it
	@hack/install-tools.sh $(CLUSTER_TOOLS)
	hack/build-with-clock.sh bin/chaos
	for mode in $(MODE); do \
	  KLUSTERLET_BIN=$(CURDIR)/bin/chaos/klusterlet go test -vet=off -count=1 -timeout 0 -v ./test/chaos -seed $(SEED) -faults $(FAULTS) -only '$(ONLY)' -mode $$mode $(TESTFLAGS); \
	done
