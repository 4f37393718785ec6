#!/usr/bin/env bash
# Seeds and builds the fuzz targets, and runs each from a fixed random seed.
# Usage: fuzz/smoke.sh [--quick] [SECONDS [TARGET...]]
# --quick shows only that the targets build and run. It does not optimise them, and takes few seeds.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=release
if [[ ${1-} == --quick ]]; then
	profile=debug
	shift
fi
seconds=${1:-10}
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(cargo fuzz list)

cargo run --quiet --example seed-fuzzers
if [[ $profile == debug ]]; then
	cargo fuzz build --sanitizer none --dev
else
	cargo fuzz build --sanitizer none --codegen-units 4
fi
programs=fuzz/target/$(rustc --print host-tuple)/$profile

for target in "${targets[@]}"; do
	artifacts=fuzz/artifacts/$target
	mkdir -p "$artifacts"
	seeds=fuzz/corpus/$target
	if [[ $profile == debug ]]; then
		files=("$seeds"/*)
		seeds=-seed_inputs=$(IFS=, && echo "${files[*]:0:20}")
	fi
	if ! "$programs/$target" "$seeds" -seed=1 -max_total_time="$seconds" \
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
