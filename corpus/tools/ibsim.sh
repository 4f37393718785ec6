# shellcheck shell=bash
# A simulated fabric for corpus/record.sh and bench/record.sh, which source this file.
# It needs Debian's ibsim-utils, libumad2sim0, opensm and infiniband-diags.

PATH=$PATH:/usr/sbin
tools=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
MADDUMP=$(realpath "$(command -v "${MADDUMP:-maddump}")") || {
    echo "maddump not found: install it, or set MADDUMP to the binary" >&2
    exit 2
}
for program in ibsim ibsim-run opensm ibnetdiscover; do
    command -v $program >/dev/null || {
        echo "$program not found: install ibsim-utils, opensm and infiniband-diags" >&2
        exit 2
    }
done
UMAD2SIM=$(sed -n 's/^sim_so=//p' "$(command -v ibsim-run)")

# Each simulated client leaves a directory where it runs, so everything runs in this one.
work=$(mktemp -d)
export UMAD2SIM IBSIM_SOCKNAME=maddump$$ OSM_CACHE_DIR=$work OSM_TMP_DIR=$work
simulator='' manager=''
trap 'stop_manager; stop_fabric; rm -rf "$work"' EXIT

# wait_for TEXT FILE [COUNT]: until COUNT lines of FILE have TEXT.
wait_for() {
    for _ in {1..2400}; do
        (($(grep -cs -e "$1" "$2" || true) + 0 >= ${3:-1})) && return
        sleep 0.05
    done
    echo "gave up waiting for '$1' in $2" >&2
    return 1
}

# fat_tree HOSTS: a topology of 36-port switches, with two levels for up to 648 hosts and three above that.
fat_tree() {
    awk -v hosts="$1" -f "$tools/fat_tree.awk"
}

# start_fabric TOPOLOGY: in the state that it has at power-on.
start_fabric() {
    stop_fabric
    cd "$work" || return
    rm -f console ibsim.log guid2lid guid2mkey neighbors
    mkfifo console
    exec 9<>console
    local nodes switches
    nodes=$(grep -cE '^(Hca|Switch)' "$1")
    switches=$(grep -c '^Switch' "$1")
    ibsim -s -N $((nodes + 1)) -S $((switches + 1)) -P $((nodes * 2 + switches * 37)) "$1" <&9 >ibsim.log 2>&1 &
    simulator=$!
    console '# started'
}

stop_fabric() {
    [[ -z $simulator ]] || { kill "$simulator" && wait "$simulator"; } || true
    simulator=''
}

# console COMMAND: to the simulator, which echoes a comment once it has done what came before.
console() {
    local mark="# done $RANDOM$RANDOM"
    printf '%s\n' "$1" "$mark" >&9
    wait_for "$mark" ibsim.log
}

# on HOST COMMAND...: replaces this shell, so use it in a subshell or the background.
# Debian's ibsim-run would lose the simulator's library when LD_PRELOAD is already set.
on() {
    SIM_HOST=$1 LD_PRELOAD="${LD_PRELOAD:-} $UMAD2SIM" exec "${@:2}"
}
export -f on console wait_for

# The options of every OpenSM here: a log that is flushed, and an hour between sweeps.
# An interval of 0 means never, but with --once it makes OpenSM spin on a whole core.
opensm=(opensm --log_file opensm.log --erase_log_file -d2 --sweep 3600)

# start_manager [WRAPPER...]: OpenSM in the background on the first host, until it has brought the fabric up.
start_manager() {
    rm -f opensm.log
    "$@" bash -c 'on "$@"' on node0000 "${opensm[@]}" >/dev/null &
    manager=$!
    wait_for 'SUBNET UP' opensm.log
}

stop_manager() {
    [[ -z $manager ]] || { kill "$manager" && wait "$manager"; } || true
    manager=''
}
