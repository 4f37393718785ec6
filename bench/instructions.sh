#!/usr/bin/env bash
# How many instructions maddump runs for each MAD. Unlike a time, that does not depend on the host's load.
#
#   MADDUMP=target/release/maddump bench/instructions.sh CAPTURE [MADS]
#
# It counts the whole process on one core, for the first MADS of the capture. The default is one
# bring-up of the benchmark capture. It needs valgrind.
set -euo pipefail
capture=${1:?usage: MADDUMP=BINARY bench/instructions.sh CAPTURE [MADS]}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
# shellcheck source=bench/measure.sh
source "$(dirname "$0")/measure.sh"

"$MADDUMP" "$capture" -c "${2:-221636}" -w "$work/sample.pcap"
mads=$("$MADDUMP" "$work/sample.pcap" -T fields -e frame.number | wc -l)

# count WORK OPTIONS. xargs splits the options as a shell would.
count() {
    xargs taskset --cpu-list 0 valgrind --quiet --tool=callgrind --callgrind-out-file="$work/profile" \
        "$MADDUMP" <<<"$2 $work/sample.pcap" >/dev/null
    awk -v work="$1" -v mads="$mads" '/^totals:/ { printf "| %s | %d |\n", work, $2 / mads }' "$work/profile"
}

echo "| Work | Instructions for each of $mads MADs |"
count Summary ''
count Filter "$filter"
count 'Four fields' "$four_fields"
count Tree -V
count JSON '-T json'
count report report
count check check
