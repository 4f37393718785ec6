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

# rate COMMAND: megabytes a second, from the median of five runs.
rate() {
    hyperfine --shell none --style none --output pipe --runs 5 --export-json "$work/time.json" "$1" >/dev/null 2>&1
    jq "$size / 1e6 / .results[0].median | round" "$work/time.json"
}

# peak TIMES: the most memory that report holds, in MiB, when the log comes so many times.
peak() {
    for ((time = 0; time < $1; time++)); do cat "$log"; done |
        /usr/bin/time --format %M --output "$work/peak.txt" "$MADDUMP" report - >/dev/null 2>&1
    echo $(($(<"$work/peak.txt") / 1024))
}

echo '| Log | Listing, MB/s | report, MB/s | grep, MB/s | report, peak MiB | At 2 GB |'
for sample in lossy.opensm.log opensm-D0x20.log.zst opensm-D0xff.log.zst; do
    zstd --decompress --force --stdout "corpus/logs/$sample" >"$log"
    while (($(stat --format %s "$log") < size)); do
        cat "$log" "$log" >"$log.twice"
        mv "$log.twice" "$log"
    done
    truncate --size "$size" "$log"
    echo "| $sample | $(rate "$MADDUMP $log") | $(rate "$MADDUMP report $log") | $(rate "grep -c -e ERR -e SMP $log") | $(peak 1) | $(peak 8) |"
done
rm "$log"
