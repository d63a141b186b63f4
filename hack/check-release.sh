#!/usr/bin/env bash
# Checks the committed tree as its users get it: `go install`, `make release` for this machine, and
# the Dockerfile. It pulls no image. It needs Linux, root, buildah and a static busybox.
set -euo pipefail
cd "$(dirname "$0")/.."

for program in buildah busybox; do
  command -v $program >/dev/null || { echo "Install $program (Debian: buildah, busybox-static)" >&2; exit 1; }
done
hack/install-tools.sh helm

version=0.0.1-check arch=$(go env GOARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# A store of its own, which needs no mounts and goes away with the folder.
buildah() { command buildah --root "$work/store" --runroot "$work/run" --storage-driver vfs "$@"; }
expect() { grep -qF -- "$1" <<<"$2" || { echo "Expected \"$1\" in: $2" >&2; exit 1; }; }

git clone --quiet . "$work/clone"
cd "$work/clone"

echo "== go install"
GOBIN=$work/bin go install ./cmd/...
"$work/bin/klusterlet" version
"$work/bin/kubectl-klusterlet" --help >/dev/null

echo "== make release"
make --no-print-directory --silent release VERSION=v$version PLATFORMS="linux/$arch" IMAGE_REPOSITORY=registry.test/klusterlet
release=$PWD/dist/release suffix=${version}_linux_$arch
(cd "$release" && sha256sum --quiet --check SHA256SUMS)
expect $version "$("$release/klusterlet_$suffix" version)"
expect registry.test/klusterlet:$version "$("$release/kubectl-klusterlet_$suffix" render --values - <<<'{}')"
expect registry.test/klusterlet:$version "$(cd / && helm template "$release/klusterlet-$version.tgz")"
expect klusterlet.v$version "$(tar -xzOf "$release/klusterlet-olm-bundle_$version.tar.gz")"
expect registry.test/klusterlet-bundle:$version "$(cat "$release/klusterlet-olm-catalog_$version.yaml")"

echo "== Dockerfile"
builder=$(buildah from scratch)
root=$(buildah mount "$builder")
mkdir "$root/bin" "$root/tmp"
cp "$(command -v busybox)" "$root/bin/sh"
cp -RL "$(go env GOROOT)" "$root/goroot"
buildah config --env PATH=/goroot/bin:/bin --env GOPROXY=off --env GOMODCACHE=/modules --env GOCACHE=/cache "$builder"
buildah commit --quiet --rm "$builder" localhost/builder >/dev/null
buildah build --quiet --pull-never --isolation chroot --tag localhost/built \
  --build-arg BUILDER_IMAGE=localhost/builder --build-arg VERSION=v$version \
  --volume "$(go env GOMODCACHE):/modules:ro" --volume "$(go env GOCACHE):/cache" . >/dev/null
buildah build --quiet --tag localhost/bundle deploy/olm >/dev/null

built=$(buildah from --pull-never localhost/built)
packed=$(buildah from --quiet "docker-archive:$release/klusterlet-image_$suffix.tar")
# The binaries may differ in what Go records about the checkout, which the Dockerfile does not see.
diff --recursive --no-dereference --exclude klusterlet "$(buildah mount "$built")" "$(buildah mount "$packed")"
for container in "$built" "$packed"; do
  expect "10001:10001 []" "$(buildah inspect --format '{{.OCIv1.Config.User}} {{.OCIv1.Config.Entrypoint}}' "$container")"
  expect $version "$(buildah run --isolation chroot "$container" /registration-operator version)"
done
echo "All checks passed"
