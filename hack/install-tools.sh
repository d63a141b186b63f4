#!/usr/bin/env bash
# Installs the named programs into .tools/bin, unless they are on PATH already. Most come from conda-forge.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
PATH=$PATH:$tools/bin

package_of() {
  case $1 in
  etcd) echo etcd=3.4.16 ;;
  kube-apiserver | kube-controller-manager | kube-scheduler | kube-proxy | kubelet) echo "kubernetes-server=${KUBE_VERSION:-1.34.3}" ;;
  kubectl) echo kubernetes-client=1.34.3 ;;
  helm) echo kubernetes-helm=3.19.0 ;;
  helm4) echo kubernetes-helm=4.2.0 ;;
  protoc) echo libprotobuf=7.35.1 ;;
  *) echo "install-tools: no package is known for $1" >&2 && exit 2 ;;
  esac
}

# conda-forge's Prometheus lacks promtool. Debian's is unpacked, which takes no root and starts no service.
install_promtool() (
  command -v apt-get >/dev/null || { echo "Missing: promtool. It comes with Prometheus; put it on PATH." >&2 && exit 1; }
  echo "Installing promtool into .tools"
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  mkdir -p "$tools/bin" "$scratch/lists/partial" && cd "$scratch"
  apt=(-qq -o Dir::State::lists="$scratch/lists" -o Dir::Cache="$scratch" -o APT::Sandbox::User="$(id -un)")
  apt-get "${apt[@]}" update
  # Later releases have a package for it alone.
  apt-get "${apt[@]}" download promtool 2>/dev/null || apt-get "${apt[@]}" download prometheus
  dpkg-deb --extract ./*.deb unpacked
  mv unpacked/usr/bin/promtool "$tools/bin/"
)

# The linter must be built with the Go release whose export data it reads, so one that is on PATH is not used.
install_linter() {
  local version=2.16.0
  [[ $("$tools/bin/golangci-lint" version 2>/dev/null) != *"version $version built with $(go env GOVERSION) "* ]] || return 0
  echo "Installing golangci-lint $version into .tools"
  GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
}

# pinned is true of a program whose version was asked for. The Makefile puts its directory first on PATH.
pinned() { [[ -n ${KUBE_VERSION:-} && $(package_of "$1") == kubernetes-server=* ]]; }

missing=()
for program in "$@"; do
  if [ "$program" = promtool ]; then
    command -v promtool >/dev/null || install_promtool
  elif [ "$program" = golangci-lint ]; then
    install_linter
  elif pinned "$program"; then
    [ -x "$tools/kubernetes-server-$KUBE_VERSION/bin/$program" ] || missing+=("$program")
  else
    command -v "$program" >/dev/null || missing+=("$program")
  fi
done
[ ${#missing[@]} -gt 0 ] || exit 0

installer=$(command -v micromamba mamba conda | head -n 1) || true
if [ -z "$installer" ]; then
  echo "Missing: ${missing[*]}. Put them on PATH, or get micromamba, mamba or conda and make will install them." >&2
  exit 1
fi

mkdir -p "$tools/bin"
for program in "${missing[@]}"; do
  package=$(package_of "$program")
  # One prefix a package, so that two versions of Helm can stand side by side.
  prefix=$tools/${package/=/-}
  if [ ! -x "$prefix/bin/${program%4}" ]; then
    echo "Installing $package into .tools"
    rm -rf "$prefix"
    "$installer" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package" >/dev/null
  fi
  pinned "$program" || ln -sf "$prefix/bin/${program%4}" "$tools/bin/$program"
done
