#!/usr/bin/env bash
# `maddump scan` against ibnetdiscover, on a simulated fabric of 54 switches and 648 hosts.
#
#   MADDUMP=target/release/maddump bench/scan.sh [ROUNDS]
#
# The commands take turns, since a host's speed drifts.
set -euo pipefail
# shellcheck source=corpus/tools/ibsim.sh
source "$(dirname "$0")/../corpus/tools/ibsim.sh"

rounds=${1:-21}
fat_tree 648 >"$work/tree.net"
start_fabric "$work/tree.net"
start_manager timeout 3600

commands=(
    'ibnetdiscover'
    'maddump scan --only topology -w scan.pcap'
    'ibnetdiscover -o 4'
    'maddump scan --only topology -o 2 -w scan.pcap'
    'maddump scan --skip lanes -w scan.pcap'
    'maddump scan -w scan.pcap'
)

for ((round = 0; round < rounds; round++)); do
    for index in "${!commands[@]}"; do
        read -ra words <<<"${commands[index]}"
        rm -f scan.pcap
        start=$EPOCHREALTIME
        (on node0001 timeout 120 "${words[@]/#maddump/$MADDUMP}") >/dev/null 2>&1
        awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }' >>"times-$index"
    done
done

echo "| Command | Median of $rounds, s |"
for index in "${!commands[@]}"; do
    printf '| %s | %.3f |\n' "${commands[index]}" "$(sort -g "times-$index" | sed -n "$(((rounds + 1) / 2))p")"
done
