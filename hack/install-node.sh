#!/usr/bin/env bash
# Installs what a node needs to run pods from Debian's packages, unless it is there already.
set -euo pipefail

if [ "$(uname -s)" != Linux ] || [ "$(id -u)" != 0 ]; then
  echo "Real pods need Linux and root. Or set E2E_EXISTING_CLUSTER=1 to use the cluster that KUBECONFIG names." >&2
  exit 1
fi

missing=()
for pair in containerd:containerd runc:runc iptables:iptables ip:iproute2; do
  command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
[ -x /usr/lib/cni/bridge ] || [ -x /usr/libexec/cni/bridge ] || [ -x /opt/cni/bin/bridge ] || missing+=(containernetworking-plugins)
# BusyBox goes into an image without libraries, and ldd fails on a static program.
if ! busybox=$(command -v busybox) || ldd "$busybox" >/dev/null 2>&1; then
  missing+=(busybox-static)
fi
[ ${#missing[@]} -gt 0 ] || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Missing: ${missing[*]}. Those are Debian's package names: install their equivalents." >&2
  exit 1
fi
echo "Installing ${missing[*]}"
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
