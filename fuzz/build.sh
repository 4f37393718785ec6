#!/usr/bin/env bash
# Builds the fuzz targets.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fuzz build --sanitizer none --codegen-units 4
