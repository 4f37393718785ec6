#!/usr/bin/env bash
# How much `maddump record` slows OpenSM's sweep of a simulated fabric of 54 switches and 648 hosts.
#
#   MADDUMP=target/release/maddump bench/record.sh [RUNS]
#
# Plain and recorded sweeps take turns, each on a fabric just switched on. A sweep is timed by OpenSM's
# own log, from its first state to SUBNET UP, which leaves out the seconds that it sleeps on exit.
set -euo pipefail
# shellcheck source=corpus/tools/ibsim.sh
source "$(dirname "$0")/../corpus/tools/ibsim.sh"

runs=${1:-9}
fat_tree 648 >"$work/tree.net"

# sweep RESULTS [WRAPPER...]: adds the seconds of one bring-up with QoS to RESULTS.
sweep() {
    start_fabric "$work/tree.net"
    "${@:2}" bash -c 'on "$@"' on node0000 "${opensm[@]}" --once --qos >/dev/null
    awk '
        function seconds(clock) { split($3, clock, ":"); return clock[1] * 3600 + clock[2] * 60 + clock[3] + $4 / 1e6 }
        /Entering DISCOVERING/ { start = seconds() }
        /SUBNET UP/ { up = 1; print (seconds() - start + 86400) % 86400; exit }
        END { exit !up }
    ' opensm.log >>"$1"
}

median() {
    sort -n "$1" | awk '{ time[NR] = $1 } END { print time[int((NR + 1) / 2)] }'
}

for ((run = 0; run < runs; run++)); do
    sweep plain.txt
    sweep recorded.txt "$MADDUMP" record -w sweep.pcap --
done
awk -v plain="$(median plain.txt)" -v recorded="$(median recorded.txt)" -v runs="$runs" 'BEGIN {
    printf "median of %d sweeps: %.3f s plain, %.3f s recorded, %+.1f%%\n", runs, plain, recorded, (recorded / plain - 1) * 100
}'
