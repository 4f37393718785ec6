#!/usr/bin/env bash
# How much `maddump record` slows OpenSM's sweep of a simulated fabric of 54 switches and 648 hosts.
#
#   MADDUMP=target/release/maddump bench/record.sh [PAIRS]
#
# Plain and recorded sweeps take turns, each on a fabric just switched on. A sweep is timed by OpenSM's
# own log, from its first state to SUBNET UP, which leaves out the seconds that it sleeps on exit.
# Sweeps vary by more than the cost, so each is compared with its neighbour, and it takes many pairs.
set -euo pipefail
# shellcheck source=corpus/tools/ibsim.sh
source "$(dirname "$0")/../corpus/tools/ibsim.sh"

pairs=${1:-101}
fat_tree 648 >"$work/tree.net"

# sweep RESULTS CORES [WRAPPER...]: adds the seconds of one bring-up with QoS on CORES to RESULTS.
sweep() {
    start_fabric "$work/tree.net"
    taskset --pid --cpu-list "$2" "$simulator" >/dev/null
    "${@:3}" taskset --cpu-list "$2" bash -c 'on "$@"' on node0000 "${opensm[@]}" --once --qos >/dev/null
    awk '
        function seconds(clock) { split($3, clock, ":"); return clock[1] * 3600 + clock[2] * 60 + clock[3] + $4 / 1e6 }
        /Entering DISCOVERING/ { start = seconds() }
        /SUBNET UP/ { up = 1; print (seconds() - start + 86400) % 86400; exit }
        END { exit !up }
    ' opensm.log >>"$1"
    # Left there, it would be written to disk during a later sweep.
    rm -f sweep.pcap
}

# median FILE: with its 95% confidence interval, by the sign test.
median() {
    sort -g "$1" | awk '{ value[NR] = $1 } END {
        low = int(NR / 2 - 0.98 * sqrt(NR) + 0.5)
        if (low < 1) low = 1
        printf "%.2f (%.2f to %.2f)", value[int((NR + 1) / 2)], value[low], value[NR + 1 - low]
    }'
}

# compare TITLE SWEEP_CORES RECORDER_CORES
compare() {
    local pair recorded=(recorded.txt "$2" taskset --cpu-list "$3" "$MADDUMP" record -w sweep.pcap --)
    for ((pair = 0; pair < pairs; pair++)); do
        ((pair % 2)) || sweep "${recorded[@]}"
        sweep plain.txt "$2"
        ((pair % 2 == 0)) || sweep "${recorded[@]}"
    done
    paste plain.txt recorded.txt | awk '{ print ($2 / $1 - 1) * 100 }' >percent.txt
    echo "| $1 | $(median plain.txt) | $(median recorded.txt) | $(median percent.txt) |"
    rm plain.txt recorded.txt
}

last=$(($(nproc) - 1))
echo "Medians of $pairs pairs, with 95% confidence intervals"
echo '| The recorder | Plain, s | Recorded, s | Slower by, % |'
compare 'Shares every core with the sweep' "0-$last" "0-$last"
((last == 0)) || compare 'Has the last core, which neither sweep uses' "0-$((last - 1))" "$last"
