#!/usr/bin/env bash
# Prints the codec's line coverage from the seeds and the other inputs in fuzz/corpus.
# Needs the llvm-cov and llvm-profdata of rustc's LLVM: `rustup component add llvm-tools`
# gives them, or LLVM_BIN names their folder.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${LLVM_BIN:-$(rustc --print target-libdir)/../bin}
if [[ ! -x $tools/llvm-cov ]]; then
	echo "no llvm-cov in $tools: run 'rustup component add llvm-tools', or set LLVM_BIN" >&2
	exit 1
fi

out=$PWD/fuzz/coverage
rm -rf "$out"
mkdir -p "$out"

cargo run --quiet --example seed-fuzzers >/dev/null

# With --target the flag stays away from build scripts and macros.
host=$(rustc --print host-tuple)
RUSTFLAGS="-C instrument-coverage" \
	cargo build --quiet --manifest-path fuzz/Cargo.toml --target "$host" --bins

objects=()
for target in $(cargo fuzz list); do
	program=fuzz/target/$host/debug/$target
	objects+=(--object "$program")
	find "fuzz/corpus/$target" -type f -print0 |
		LLVM_PROFILE_FILE="$out/$target-%m.profraw" xargs -0 --no-run-if-empty "$program" 2>"$out/$target.log"
done

"$tools/llvm-profdata" merge --sparse "$out"/*.profraw --output "$out/all.profdata"
options=(--instr-profile "$out/all.profdata" "${objects[@]}" --sources codec/src)
"$tools/llvm-cov" show --format html --output-dir "$out/html" "${options[@]}"
"$tools/llvm-cov" report --show-region-summary=false --show-branch-summary=false "${options[@]}"
