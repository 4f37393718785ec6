#!/usr/bin/env bash
# Measures `maddump view` in tmux at 80 by 24: the time to its first screen of packets, how long a key
# takes while it indexes and while it filters, and its peak memory. Needs Linux, bash 5 and tmux.
#
#   MADDUMP=target/release/maddump bench/view.sh CAPTURE
#
# Each time runs until tmux is seen to show the result, so it includes two or more calls of tmux.
set -euo pipefail

capture=${1:?usage: MADDUMP=BINARY bench/view.sh CAPTURE}
maddump=${MADDUMP:-target/release/maddump}
runs=${RUNS:-5}
work=$(mktemp -d)
trap 'in_tmux kill-server 2>/dev/null; rm -r "$work"' EXIT

in_tmux() { tmux -u -f /dev/null -S "$work/socket" "$@"; }

now() { echo "${EPOCHREALTIME//[.,]/}"; }

# Waits until the screen matches a regular expression, and leaves it in $screen.
await() {
    local give_up=$((SECONDS + 600))
    until screen=$(in_tmux capture-pane -p -t view) && [[ $screen =~ $1 ]]; do
        if ((SECONDS > give_up)) || ! kill -0 "$pid"; then
            printf 'never saw /%s/ on:\n%s\n' "$1" "$screen" >&2
            exit 1
        fi
    done
}

# Moves down and up for as long as the status line says $1, and records how long each key took.
time_keys() {
    local start
    while [[ $screen =~ $1\ +[0-9]+% ]]; do
        for step in "j $second" "k $first"; do
            start=$(now)
            in_tmux send-keys -t view "${step% *}"
            await "Frame ${step#* }[: ]"
            if [[ $screen =~ $1\ +[0-9]+% ]]; then echo $(($(now) - start)) >>"$work/$1"; fi
        done
    done
}

peak_bytes() { awk '/^VmHWM/ { print $2 * 1024 }' "/proc/$pid/status"; }

# Prints the median and the worst of a file of numbers, each divided by $3.
summarise() {
    sort -n "$work/$2" | awk -v what="$1" -v unit="$3" '{ all[NR] = $1 / unit } END {
        if (NR) printf "%-34s median %7.1f  worst %7.1f  (%d samples)\n", what, all[int((NR + 1) / 2)], all[NR], NR
        else printf "%-34s over too soon to measure\n", what }'
}

{ read -r first && read -r second; } < <("$maddump" -c 2 -T fields -e frame.number -r "$capture")
touch "$work"/{indexing,filtering}
# Keeps the server up between runs, so that its start is not timed.
in_tmux new-session -d -s idle cat

for ((run = 0; run < runs; run++)); do
    start=$(now)
    pid=$(in_tmux new-session -d -P -F '#{pane_pid}' -s view -x 80 -y 24 -c "$PWD" "$maddump" view "$capture")
    await "Frame ${first}[: ]"
    echo $(($(now) - start)) >>"$work/first"
    time_keys indexing
    echo $(($(now) - start)) >>"$work/indexed"
    await ' ([0-9]+) packets '
    packets=${BASH_REMATCH[1]}
    echo $(($(peak_bytes) / packets)) >>"$work/memory"

    # A filter that matches everything takes the most memory.
    in_tmux send-keys -t view f 'frame.number > 0' Enter
    await " [0-9]+ of $packets packets "
    time_keys filtering
    await " $packets of $packets packets "
    echo $(($(peak_bytes) / packets)) >>"$work/filtered"
    in_tmux kill-session -t view
done

echo "$capture: $packets packets"
summarise 'first screen, ms' first 1000
summarise 'whole index, ms' indexed 1000
summarise 'key while indexing, ms' indexing 1000
summarise 'key while filtering, ms' filtering 1000
summarise 'peak bytes a packet' memory 1
summarise 'the same after a filter' filtered 1
