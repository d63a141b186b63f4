#!/usr/bin/env bash
# Builds the in-cluster binary into the given folder, with a clock that the chaos run can set wrong:
# time.Now adds the seconds in the file tmp/clock-offset under the working directory. Go reads the
# clock without libc, so libfaketime cannot do this, and time namespaces shift no wall clock.
set -euo pipefail
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

package=$(go env GOROOT)/src/time
awk '{ print } $0 == "\tsec, nsec, mono := runtimeNow()" { print "\tsec += clockOffset.Load()"; found = 1 } END { exit !found }' \
  "$package/time.go" >"$out/time.overlay" || { echo "Now in $package/time.go has changed: adapt $0" >&2; exit 1; }
printf '{"Replace": {"%s": "%s", "%s": "%s"}}\n' \
  "$package/time.go" "$out/time.overlay" "$package/offset.go" "$PWD/test/chaos/testdata/offset.go" >"$out/overlay.json"
go build -overlay "$out/overlay.json" -o "$out/" ./cmd/klusterlet
