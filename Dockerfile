# `make image` builds the same files without a container engine.
ARG BUILDER_IMAGE=golang:1.27

FROM --platform=$BUILDPLATFORM ${BUILDER_IMAGE} AS builder
WORKDIR /src
ENV CGO_ENABLED=0 GOFLAGS="-trimpath -tags=grpcnotrace"
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
# Empty means the version in the source.
ARG VERSION
RUN GOOS=linux GOARCH=$TARGETARCH go build -o /out/klusterlet \
      -ldflags "-s -w ${VERSION:+-X example.com/klusterlet/pkg/internal/version.Version=${VERSION#v}}" ./cmd/klusterlet \
    && go run ./hack/image -binary /out/klusterlet -rootfs /out/rootfs

FROM scratch
COPY --from=builder /out/rootfs/ /
# No entrypoint: pods name the binary in their first argument, as the reference implementation's do.
USER 10001:10001
