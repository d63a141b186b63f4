#!/usr/bin/env bash
# Runs the tests of the packages in $1, with any further arguments for go test.
#
# The race detector doubles the time of the suites that start API servers. Of those, only the chaos run and
# the join have it, unless RACE=all. They run the operator and both agents, as binaries that have it too.
#
# The work and registration suites run over both transports, unless TEST_TRANSPORT names one.
set -euo pipefail
cd "$(dirname "$0")/.."
read -ra patterns <<<"$1"
shift

raced=() long=() plain=() twice=()
packages=$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' "${patterns[@]}")
for package in $packages; do
  case ${RACE:-}:$package in
    all:* | */test/chaos | */integration/join) raced=("$package" ${raced[@]+"${raced[@]}"}) ;;
    */agent/internal/work | */integration/operator | */integration/registration) long+=("$package") ;;
    */pkg/agent* | */pkg/internal/* | */pkg/operator*) raced+=("$package") ;;
    *) plain+=("$package") ;;
  esac
  case ${TEST_TRANSPORT:-}:$package in
    :*/agent/internal/work | :*/integration/registration) twice+=("$package") ;;
  esac
done

status=0
if [ ${#raced[@]} -gt 0 ]; then
  CGO_ENABLED=1 go build -race -o bin/race/ ./cmd/klusterlet
  CGO_ENABLED=1 KLUSTERLET_BIN=$PWD/bin/race/klusterlet go test -race -vet=off -count=1 -timeout 25m "${raced[@]}" "$@" || status=$?
fi
if [ $((${#long[@]} + ${#plain[@]} + ${#twice[@]})) -gt 0 ]; then
  go build -o bin/test/ ./cmd/klusterlet
  export KLUSTERLET_BIN=$PWD/bin/test/klusterlet
  # These spend much of their time waiting, so three run at once, the longest first, and one more over gRPC.
  if [ ${#twice[@]} -gt 0 ]; then
    TEST_TRANSPORT=grpc go test -p 1 -vet=off -count=1 -timeout 25m "${twice[@]}" "$@" >bin/test/grpc.log 2>&1 &
    grpc=$!
  fi
  if [ $((${#long[@]} + ${#plain[@]})) -gt 0 ]; then
    go test -p 3 -vet=off -count=1 -timeout 25m ${long[@]+"${long[@]}"} ${plain[@]+"${plain[@]}"} "$@" || status=$?
  fi
  if [ -n "${grpc:-}" ]; then
    wait "$grpc" || status=$?
    echo "Over gRPC:" && cat bin/test/grpc.log
  fi
fi
exit $status
