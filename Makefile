# The default is in the source, so that `go install` gives the same version.
VERSION ?= $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' pkg/internal/version/version.go)
LDFLAGS = -s -w -X example.com/klusterlet/pkg/internal/version.Version=$(VERSION:v%=%)

# Building, vetting and linting share one set of compiled packages, which halves a cold run.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS)) -trimpath
# Without this tag gRPC links html/template, which keeps the linker from dropping unused methods.
export GOFLAGS += -tags=grpcnotrace
export PATH := $(PATH):$(CURDIR)/.tools/bin:/usr/sbin
# KUBE_VERSION=1.29.4 runs the suites on another Kubernetes.
ifdef KUBE_VERSION
export KUBE_VERSION
export PATH := $(CURDIR)/.tools/kubernetes-server-$(KUBE_VERSION)/bin:$(PATH)
endif
export HELM4_BIN ?= helm4
# The linter's cache holds absolute paths, so a cache shared by two checkouts reports false findings.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

# Make looks programs up in its own PATH unless it starts a shell.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

CLUSTER_TOOLS := etcd kube-apiserver kube-controller-manager kubectl helm
TAGS := e2e,grpcnotrace
PKGS ?= ./...
GENERATORS := crds
TOO_LARGE := ^(k8s.io/client-go/kubernetes/scheme|sigs.k8s.io/controller-runtime|helm.sh)

##@ Try it

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^##@/ {printf "\n%s\n", substr($$0, 5)} /^[a-z0-9-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: demo
demo: build ## Run a hub and a joined cluster on loopback, without root. ONCE=1 checks and exits
	@hack/install-tools.sh $(CLUSTER_TOOLS)
	@go build -o bin/demo ./test/demo
	@KLUSTERLET_BIN=$(CURDIR)/bin/klusterlet exec bin/demo $(if $(ONCE),-once)

##@ Develop

.PHONY: build
build: ## Build the in-cluster binary and the kubectl plugin into bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

.PHONY: test
test: tools ## Run the unit and integration tests. PKGS=... narrows them, RACE=all gives every suite the race detector
	RACE='$(RACE)' hack/test.sh '$(PKGS)' $(TESTFLAGS)

.PHONY: verify
verify: lint verify-generated ## Check formatting, vet, lint, generated files, go.mod and what is linked

.PHONY: lint
lint:
	@hack/install-tools.sh golangci-lint
	@unformatted=$$(gofmt -l cmd charts hack internal manifests pkg test); [ -z "$$unformatted" ] || { echo "Run gofmt -w on: $$unformatted" >&2; exit 1; }
	go mod tidy -diff
	@deps=$$(go list -deps ./cmd/klusterlet) && if echo "$$deps" | grep -E '$(TOO_LARGE)'; then echo "The in-cluster binary must not link these: see docs/architecture.md" >&2; exit 1; fi
	go vet -tags $(TAGS) ./...
	.tools/bin/golangci-lint run --build-tags $(TAGS) ./...

.PHONY: verify-generated
verify-generated:
	hack/verify-generated.sh

.PHONY: tools
tools: ## Install missing test programs from conda-forge into .tools/
	@hack/install-tools.sh $(CLUSTER_TOOLS) promtool $(filter helm4,$(HELM4_BIN))

.PHONY: crds
crds:
	go run ./hack/crds

.PHONY: proto
proto: ## Rewrite the gRPC stubs, after a change of their .proto
	@hack/install-tools.sh protoc
	GOBIN=$(CURDIR)/.tools/bin go install google.golang.org/protobuf/cmd/protoc-gen-go
	GOBIN=$(CURDIR)/.tools/bin go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
	protoc --go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:. internal/cloudeventspb/cloudevents.proto

.PHONY: generate
generate: ## Rewrite the generated files: CRDs, the values reference and deploy/
	@for generator in $(GENERATORS); do $(MAKE) --no-print-directory $$generator; done

include $(wildcard hack/make/*.mk)
