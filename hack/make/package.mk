IMAGE_REPOSITORY ?= localhost/klusterlet
IMAGE ?= $(IMAGE_REPOSITORY):$(VERSION:v%=%)
ARCH ?= $(shell go env GOARCH)

##@ Package

.PHONY: image
image: ## Write dist/klusterlet-image.tar without a container engine. IMAGE=... names it, ARCH=arm64 cross-builds
	GOOS=linux GOARCH=$(ARCH) go build -ldflags '$(LDFLAGS)' -o bin/linux_$(ARCH)/ ./cmd/klusterlet
	go run ./hack/image -binary bin/linux_$(ARCH)/klusterlet -image $(IMAGE) -archive dist/klusterlet-image.tar

.PHONY: release
release: ## Build binaries, images, chart, bundle and checksums into dist/release: make release VERSION=1.2.3
	VERSION='$(VERSION:v%=%)' LDFLAGS='$(LDFLAGS)' IMAGE_REPOSITORY='$(IMAGE_REPOSITORY)' hack/release.sh

.PHONY: check-release
check-release: ## Check go install, a release and the Dockerfile from a fresh clone. Needs root and buildah
	hack/check-release.sh

GENERATORS += generate-chart generate-deploy

.PHONY: generate-chart
generate-chart:
	@chart=$$(sed -E 's/^(version|appVersion): .*/\1: $(VERSION:v%=%)/' charts/klusterlet/Chart.yaml); echo "$$chart" > charts/klusterlet/Chart.yaml
	go run ./hack/values

.PHONY: generate-deploy
generate-deploy:
	go run ./hack/deploy -version $(VERSION) -image $(IMAGE) -bundle-image $(IMAGE_REPOSITORY)-bundle:$(VERSION:v%=%)
