#!/usr/bin/env bash
# Fails if `make generate` changes any file. It compares contents, so uncommitted work is fine.
set -euo pipefail
cd "$(dirname "$0")/.."

checksums() {
  find . -type f -not -path './.git/*' -not -path './.tools/*' -not -path './bin/*' -not -path './dist/*' -exec cksum {} + | sort -k 3
}

before=$(checksums)
make --no-print-directory generate
if ! stale=$(diff <(echo "$before") <(checksums)); then
  echo "These generated files were stale and have been rewritten; commit them:" >&2
  awk '/^[<>]/ {print "  " $4}' <<<"$stale" | sort -u >&2
  exit 1
fi
