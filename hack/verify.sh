#!/usr/bin/env bash
# Fails if generated code, formatting or a go.mod is out of date. It changes nothing in the tree.
# The argument is the folder of the generators.
set -euo pipefail

bin=${1:?usage: verify.sh GENERATOR_FOLDER}
root=$PWD
status=0
fail() { echo "verify: $*" >&2; status=1; }

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R go.mod go.sum apis generated "$copy"
(cd "$copy" && "$root/hack/generate.sh" "$bin")
for dir in apis generated; do
  diff -ru "$dir" "$copy/$dir" || fail "$dir/ is out of date; run 'make generate'"
done

unformatted=$(find . -name node_modules -prune -o -name '*.go' -exec "$(go env GOROOT)/bin/gofmt" -l {} +)
[[ -z $unformatted ]] || fail "run 'gofmt -w' on: $unformatted"

for mod in go.mod hack/*/go.mod; do
  go -C "$(dirname "$mod")" mod tidy -diff || fail "$mod is not tidy; run 'go mod tidy' beside it"
done
exit $status
