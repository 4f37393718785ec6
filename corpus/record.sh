#!/usr/bin/env bash
# Records OpenSM and infiniband-diags on a simulated fabric with `maddump record`.
#
#   corpus/record.sh [DIRECTORY]         the captures of corpus/recorded/
#   corpus/record.sh benchmark OUT       54 switches and 648 hosts, five times over
#   corpus/record.sh fabric HOSTS OUT    the bring-up of a fat tree, of up to 11664 hosts
#
# MADDUMP names the binary, if it is not on the PATH.
set -euo pipefail
# shellcheck source=corpus/tools/ibsim.sh
source "$(dirname "$0")/tools/ibsim.sh"

# run HOST COMMAND...: prints the command and what it prints. Some are meant to fail.
run() {
    echo "$1\$ ${*:2}"
    (on "$@") 2>&1 || echo "exit status $?"
}

# lid NODE: as ibnetdiscover last saw it.
lid() {
    awk -v name="'$1'" '$0 ~ "\\( " name { print $2; exit }' ports.txt
}

sweep_once() {
    (on node0000 "${opensm[@]}" --once "$@") >/dev/null
}

# Each scene below is a function. Those recorded at the client:

bring-up() {
    sweep_once --qos --Pconfig partitions.conf
}

discovery() {
    run node0000 ibnetdiscover
}

diagnostics() {
    local leaf host query
    leaf=$(lid leaf01) host=$(lid node0201)
    for query in "nodeinfo $leaf" "nodedesc $host" "portinfo $leaf 1" "switchinfo $leaf" "pkeys $host" \
        "sl2vl $leaf 1" "vlarb $leaf 1" "guidinfo $host" "mepi $leaf 1" "-D nodedesc 0,1,31"; do
        # shellcheck disable=SC2086 # Several arguments.
        run node0000 smpquery $query
    done
    for query in -x -D -E --oprcvcounters --flowctlcounters --vloppackets --vlopdata --vlxmitcounters -r; do
        run node0000 perfquery $query "$leaf" 1
    done
    for query in -c "NR $host" "PIR $leaf/1" "SWIR $leaf" SMIR "LR $leaf/1" "--src-to-dst $host:$leaf"; do
        # shellcheck disable=SC2086 # Several arguments.
        run node0100 saquery $query
    done
    run node0100 ibaddr
    run node0100 sminfo
    run node0000 smpdump "$leaf" 0x11
    run node0000 ibportstate -D 0,1 2 query
    run node0000 ibroute "$leaf"
    run node0000 ibroute -M "$leaf"
    run node0000 ibtracert "$(lid node0100)" "$host"
    run node0000 ibccquery CongestionInfo "$leaf"
    run node0000 iblinkinfo -D 0,1,31 -n 0
    run node0000 ibqueryerrors -D 0,1,31
    run node0000 dump_fts
    # The simulator gives these no answer.
    run node0100 ibping -c 1 "$host"
    run node0100 ibsysstat "$host" ping
}

joins() {
    run node0100 ./request join ff12:401b:ffff::ffff:ffff 0x10083
    run node0100 ./request join ff12:401b:ffff::1 0x10083
    run node0100 ./request join ff12:401b:ffff::1 0x130c7
    run node0200 ./request join ff12:401b:ffff::1 0x10083
    run node0201 ./request join ff12:401b:ffff::ffff:ffff 0x100b3 5
}

refused-set() {
    run node0000 ./request set "$(lid leaf00)" 0x17 0x2300
    run node0000 ./request set "$(lid leaf00)" 0x18 0x90001
    run node0000 ibportstate "$(lid leaf01)" 4 arm
}

counters() {
    local leaf faults counter
    leaf=$(lid leaf01)
    for faults in '' 'SymbolErrorCounter=12 LinkDownedCounter=1 PortXmitDiscards=300'; do
        for counter in $faults; do console "PerformanceSet \"leaf01\"[2] PortCounters.$counter"; done
        run node0000 perfquery "$leaf" 1
        run node0000 perfquery "$leaf" 2
        run node0000 perfquery -x "$leaf" 2
    done
}

dead-route() {
    local route
    for route in 0,1 0,1,31 0,1,31,3 0,1,31,3,2; do
        run node0000 smpquery -D nodeinfo $route
        run node0000 smpquery -D nodedesc $route
    done
    console 'Unlink "spine00"[3]'
    for route in 0,1,31,3,2 0,1,31,3 0,1,31; do
        run node0000 smpquery -D nodeinfo $route
    done
    console 'ReLink "spine00"[3]'
}

stuck-in-init() {
    console 'Error "leaf02" 100 21'
    sweep_once || true
    grep -A2 'ERR 5411' opensm.log
    # A request in the last second of a capture is only in flight.
    sleep 1.5
    run node0000 smpquery -D portinfo 0,1,31,3,1 1
}

# And those recorded at OpenSM, after its sweep:

sa-tables() {
    local table
    for table in NR LR SWIR MCMR "PIR $(lid leaf01)" "PKTR $(lid node0100)" "LFTR $(lid leaf01)" "NR 99"; do
        # shellcheck disable=SC2086 # Several arguments.
        run node0100 saquery $table >/dev/null
    done
    run node0100 ibnetdiscover --ports
}

path-burst() {
    local host peer clients=()
    for host in node0100 node0101 node0200 node0201; do
        # One host asks three times as much as each of the others.
        for peer in node000{0,1,2} node0{1,2}02 $([[ $host != node0200 ]] || echo node000{0,1,2}{,,} node0102); do
            run $host saquery --src-to-dst "$(lid $host):$(lid "$peer")"
        done >$host.txt &
        clients+=($!)
    done
    wait "${clients[@]}"
    cat node0[12]0[01].txt
}

traps() {
    console 'Unlink "node0202"[1]'
    wait_for 'SUBNET UP' opensm.log 2
    console 'ReLink "node0202"[1]'
    wait_for 'SUBNET UP' opensm.log 3
    grep -iE 'trap|notice|SUBNET UP' opensm.log
}

benchmark() {
    sweep_once --qos
    (on node0000 ibnetdiscover) >/dev/null
    (on node0000 ibqueryerrors --skip-sl --data) >/dev/null || true
}

# record OUT FUNCTION: runs the function in a shell under the recorder.
record() {
    "$MADDUMP" record -w "$1" -- bash -c "set -eu; $(declare -p opensm; declare -f run lid sweep_once "$2"); $2" 2>notes.txt ||
        { cat notes.txt >&2; return 1; }
    # A capture with gaps, as from a debug build on a large fabric, is no use.
    ! grep '^maddump:' notes.txt >&2
}

at_client() {
    record "$out/$1.pcap" "$1" >"$out/$1.txt"
}

at_manager() {
    start_manager "$MADDUMP" record -w "$out/$1.pcap" --
    "$1" >"$out/$1.txt"
    stop_manager
}

record_corpus() {
    cc -o "$work/request" "$tools/request.c" -libmad
    cp "$tools/partitions.conf" "$work"
    opensm+=(--Pconfig partitions.conf)
    start_fabric "$tools/fabric.net"
    at_client bring-up
    (on node0000 ibnetdiscover --ports) | tee ports.txt >"$out/bring-up.txt"

    start_manager
    for scene in discovery joins counters diagnostics refused-set; do at_client $scene; done
    stop_manager
    for scene in sa-tables path-burst traps; do at_manager $scene; done
    at_client dead-route

    start_fabric "$tools/fabric.net"
    at_client stuck-in-init
    chmod 644 "$out"/*.pcap
}

start_fat_tree() {
    fat_tree "$1" >"$work/tree.net"
    start_fabric "$work/tree.net"
}

case $#:${1:-} in
2:benchmark)
    out=$(realpath "$2")
    start_fat_tree 648
    record once.pcap benchmark
    # The 24 bytes are the file header.
    { cat once.pcap; for _ in 1 2 3 4; do tail -c +25 once.pcap; done; } >"$out"
    ;;
3:fabric)
    [[ $2 =~ ^[1-9][0-9]{0,4}$ && $2 -le 11664 ]] || { echo "HOSTS is from 1 to 11664" >&2; exit 2; }
    out=$(realpath "$3")
    start_fat_tree "$2"
    record "$out" sweep_once
    ;;
*:benchmark | *:fabric | *:-* | [2-9]:*)
    sed -n '2,8s/^# \?//p' "$0" >&2
    exit 2
    ;;
*)
    out=$(realpath -m "${1:-$tools/../recorded}")
    mkdir -p "$out"
    record_corpus
    ;;
esac
