#!/usr/bin/env bash
# Puts the plugin on the PATH of a GitHub job's later steps, unless it is there. It has the version of the Action: a
# release is downloaded, and any other revision is built.
set -euo pipefail

if command -v kubectl-prism >/dev/null; then
  exit 0
fi
folder=$RUNNER_TEMP/kubectl-prism
mkdir -p "$folder"

# The runner unpacks an Action into .../OWNER/NAME/REVISION.
if [[ $GITHUB_ACTION_PATH =~ ([^/]+/[^/]+)/(v[0-9]+\.[0-9]+\.[0-9]+[^/]*)$ ]]; then
  release=https://github.com/${BASH_REMATCH[1]}/releases/download/${BASH_REMATCH[2]}
  release=${PRISM_RELEASE_URL:-$release}
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) platform=linux-amd64 ;;
    Linux-ARM64) platform=linux-arm64 ;;
    macOS-X64) platform=darwin-amd64 ;;
    macOS-ARM64) platform=darwin-arm64 ;;
    *)
      echo "::error::This Action does not install the plugin on $RUNNER_OS $RUNNER_ARCH. Put it on the PATH first."
      exit 2
      ;;
  esac
  archive=kubectl-prism-$platform.tar.gz
  cd "$folder"
  curl --fail --silent --show-error --location --retry 3 --remote-name-all "$release/$archive" "$release/checksums.txt"
  grep -F "  $archive" checksums.txt | shasum -a 256 --check
  tar -xzf "$archive" kubectl-prism
elif ! command -v go >/dev/null; then
  echo "::error::This revision of the Action builds the plugin, and the runner has no Go. Name a release's tag, or set Go up first."
  exit 2
else
  GOTOOLCHAIN=auto go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$folder" ./cmd/kubectl-prism
fi
echo "$folder" >>"$GITHUB_PATH"
