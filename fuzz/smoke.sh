#!/usr/bin/env bash
# Seeds and builds the fuzz targets, and runs each from a fixed random seed.
# Usage: fuzz/smoke.sh [SECONDS [TARGET...]]
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-10}
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(cargo fuzz list)

cargo run --quiet --example seed-fuzzers
cargo fuzz build --sanitizer none --codegen-units 16
programs=fuzz/target/$(rustc --print host-tuple)/release

for target in "${targets[@]}"; do
	artifacts=fuzz/artifacts/$target
	mkdir -p "$artifacts"
	if ! "$programs/$target" "fuzz/corpus/$target" -seed=1 -max_total_time="$seconds" \
		-max_len=8192 -timeout=20 -rss_limit_mb=1024 -print_final_stats=1 \
		-artifact_prefix="$artifacts/" 2>"$artifacts/log"; then
		tail -n 40 "$artifacts/log" >&2
		echo "$target: a finding is in $artifacts" >&2
		exit 1
	fi
	awk -v target="$target" '
		/^stat::number_of_executed_units/ { runs = $2 }
		/^stat::average_exec_per_sec/ { rate = $2 }
		/^stat::peak_rss_mb/ { print target ": " runs " runs, " rate " a second, " $2 " MiB" }
	' "$artifacts/log"
done
