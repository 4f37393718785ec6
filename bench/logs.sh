#!/usr/bin/env bash
# How fast maddump reads logs, and in how much memory, beside grep.
#
#   MADDUMP=target/release/maddump bench/logs.sh [DIRECTORY]
#
# Each log is one of the corpus, repeated to 256 MB in DIRECTORY (target/bench). For the memory, it is
# piped in eight times over. It needs zstd, hyperfine, jq and GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${1:-target/bench}
mkdir -p "$work"
log=$work/benchmark.log
size=256000000
# shellcheck source=bench/measure.sh
source bench/measure.sh

# rate COMMAND: megabytes a second, from the median of five runs. The output goes to a pipe, since
# grep stops at its first match if that is discarded.
rate() {
    jq --null-input "$size / 1e6 / $(seconds 5 "$1" --output pipe) | round"
}

# report_peak TIMES: the most memory that report holds, in MiB, when the log comes so many times.
report_peak() {
    for ((time = 0; time < $1; time++)); do cat "$log"; done | peak "$MADDUMP" report -
}

echo '| Log | Listing, MB/s | report, MB/s | grep, MB/s | report, peak MiB | At 2 GB |'
for sample in lossy.opensm.log opensm-D0x20.log.zst opensm-D0xff.log.zst; do
    zstd --decompress --force --stdout "corpus/logs/$sample" >"$log"
    while (($(stat --format %s "$log") < size)); do
        cat "$log" "$log" >"$log.twice"
        mv "$log.twice" "$log"
    done
    truncate --size "$size" "$log"
    echo "| $sample | $(rate "$MADDUMP $log") | $(rate "$MADDUMP report $log") | $(rate "grep -c -e ERR -e SMP $log") | $(report_peak 1) | $(report_peak 8) |"
done
rm "$log"
