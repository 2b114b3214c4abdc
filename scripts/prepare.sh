#!/bin/sh
# npm runs this before it packs, links, or installs from git. It touches no system package.
set -eu
cd "$(dirname "$0")/.."
# A global install from git brings no development packages, and hands its own flags down.
[ -d node_modules/esbuild ] || npm ci --include=dev --ignore-scripts --global=false --no-audit --no-fund >&2
node scripts/build.js
