#!/usr/bin/env bash
# Builds everything that a release consists of into dist/release. Run it as `make release`.
# PLATFORMS narrows the build, as in PLATFORMS=linux/amd64.
set -euo pipefail
cd "$(dirname "$0")/.."

: "${VERSION:?run make release VERSION=1.2.3}" "${LDFLAGS:?}" "${IMAGE_REPOSITORY:?}"
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}
image=$IMAGE_REPOSITORY:$VERSION

# Helm and OLM want a semantic version, and an image tag cannot hold its "+build" part.
number='(0|[1-9][0-9]*)'
if ! [[ $VERSION =~ ^$number\.$number\.$number(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$ ]]; then
  echo "VERSION=$VERSION is not like 1.2.3 or 1.2.3-rc.1" >&2
  exit 2
fi
hack/install-tools.sh helm

# The last release stays until this one is whole.
mkdir -p dist
work=$(mktemp -d dist/work.XXXXXX)
trap 'rm -rf "$work"' EXIT
out=$work/release
mkdir "$out"

# The plugin embeds the chart, so it is built with the stamped files laid over the checkout's.
cp -R charts/klusterlet "$work/chart"
sed -E "s/^(version|appVersion): .*/\1: $VERSION/" charts/klusterlet/Chart.yaml >"$work/chart/Chart.yaml"
for file in values.yaml README.md; do
  sed "s|localhost/klusterlet|$IMAGE_REPOSITORY|" "charts/klusterlet/$file" >"$work/chart/$file"
done
printf '{"Replace": {"charts/klusterlet/Chart.yaml": "%s", "charts/klusterlet/values.yaml": "%s"}}' \
  "$work/chart/Chart.yaml" "$work/chart/values.yaml" >"$work/overlay.json"
helm package "$work/chart" --destination "$out" >/dev/null

go run ./hack/deploy -version "$VERSION" -image "$image" -bundle-image "$IMAGE_REPOSITORY-bundle:$VERSION" -out "$work"
tar -czf "$out/klusterlet-manifests_$VERSION.tar.gz" -C "$work" manifests
tar -czf "$out/klusterlet-olm-bundle_$VERSION.tar.gz" -C "$work" olm
cp "$work/catalog/klusterlet/catalog.yaml" "$out/klusterlet-olm-catalog_$VERSION.yaml"

for platform in $platforms; do
  os=${platform%/*} arch=${platform#*/}
  suffix=${VERSION}_${os}_$arch
  echo "Building for $platform"
  GOOS=$os GOARCH=$arch go build -overlay "$work/overlay.json" -ldflags "$LDFLAGS" \
    -o "$out/kubectl-klusterlet_$suffix$(GOOS=$os go env GOEXE)" ./cmd/kubectl-klusterlet
  if [ "$os" = linux ]; then
    GOOS=$os GOARCH=$arch go build -ldflags "$LDFLAGS" -o "$out/klusterlet_$suffix" ./cmd/klusterlet
    go run ./hack/image -binary "$out/klusterlet_$suffix" -image "$image" -archive "$out/klusterlet-image_$suffix.tar"
  fi
done

# macOS has no sha256sum.
checksum() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }
sums=$(cd "$out" && checksum -- *)
echo "$sums" >"$out/SHA256SUMS"

rm -rf dist/release
mv "$out" dist/release
ls -1 dist/release/*
