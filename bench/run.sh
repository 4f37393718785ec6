#!/usr/bin/env bash
# maddump against tshark and libibmad, on this machine. It takes about a quarter of an hour.
#
#   bench/run.sh [DIRECTORY]
#
# The captures are made in DIRECTORY (target/bench) and kept, and take 1 GB. It needs what
# corpus/record.sh needs, and tshark, hyperfine, jq and GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${1:-target/bench}
mkdir -p "$work"
capture=$work/benchmark.pcap
large=$work/large.pcap
mostly_data=$work/mostly-data.pcapng

# Examples turn on the tests' features, so the program is built last and by itself.
cargo build --quiet --release --example data_capture
cargo build --quiet --release --bin maddump
export MADDUMP=$PWD/target/release/maddump
[[ -e $capture ]] || corpus/record.sh benchmark "$capture"
[[ -e $large ]] || corpus/record.sh fabric 6480 "$large"
[[ -e $mostly_data ]] || target/release/examples/data_capture "$capture" "$mostly_data" 2400

# seconds RUNS COMMAND: the median time, with the output discarded.
seconds() {
    hyperfine --shell none --style none --runs "$1" --export-json "$work/time.json" "$2" >/dev/null 2>&1
    jq '.results[0].median' "$work/time.json"
}

# in_turn WORK ROUNDS OURS PEER: a row of medians, from runs that take turns, since a host's speed drifts.
in_turn() {
    local round ours=() peer=() median='sort | .[length / 2 | floor]'
    for ((round = 0; round < $2; round++)); do
        ours+=("$(seconds 3 "$3")") peer+=("$(seconds 1 "$4")")
    done
    row "$1" "$(jq -s "$median" <<<"${ours[*]}")" "$(jq -s "$median" <<<"${peer[*]}")"
}

# peak COMMAND...: the most memory that it held, in MiB.
peak() {
    /usr/bin/time --format %M --output "$work/peak.txt" "$@" >/dev/null 2>&1
    echo $(($(<"$work/peak.txt") / 1024))
}

# row WORK OURS PEER: two times, and their ratio.
row() {
    awk -v work="$1" -v ours="$2" -v peer="$3" 'BEGIN { printf "| %s | %.4g | %.4g | %.1f |\n", work, ours, peer, peer / ours }'
}

# versus WORK ROUNDS OPTIONS [TSHARK_OPTIONS]
versus() {
    in_turn "$1" "$2" "$MADDUMP $3 $capture" "tshark -n -r $capture ${4-$3}"
}

cat "$capture" "$large" "$mostly_data" >/dev/null
echo '| Work | maddump, s | Peer, s | Times as fast |'
versus Summary 7 ''
versus Filter 3 '-Y "infiniband.mad.attributeid == 0x12 && infiniband.mad.mgmtclass == 0x81"'
versus 'Four fields' 1 '-T fields -e frame.number -e infiniband.lrh.slid -e infiniband.mad.method -e infiniband.mad.attributeid'
versus Tree 1 -V
versus JSON 1 '-T json' '-T ek'
versus Hex 1 -x
versus report 7 report ''
versus topology 3 topology ''
versus changes 3 changes ''
in_turn trace 3 "$MADDUMP trace $capture 1 600" "tshark -n -r $capture"
in_turn 'topology of 6,480 hosts, against report' 7 "$MADDUMP topology $large" "$MADDUMP report $large"
row '99% data packets, against cat' "$(seconds 11 "$MADDUMP $mostly_data")" "$(seconds 11 "cat $mostly_data")"
echo "Reading the benchmark capture with cat: $(seconds 11 "cat $capture") s"
echo "Start-up: $(seconds 101 "$MADDUMP corpus/kernel/cm-mra.pcap") s, with a filter $(seconds 101 "$MADDUMP -Y cm_mra corpus/kernel/cm-mra.pcap") s"

echo '| Peak MiB | Once | Ten times, from a pipe | Seconds for that |'
for options in '' -V '-T json' report topology; do
    read -ra words <<<"$options"
    start=$EPOCHREALTIME
    tenfold=$(for _ in {1..10}; do cat "$capture"; done | peak "$MADDUMP" "${words[@]}" -)
    elapsed=$(awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.1f", end - start }')
    echo "| maddump $options | $(peak "$MADDUMP" "${words[@]}" "$capture") | $tenfold | $elapsed |"
done
echo "For 6,480 hosts, report takes $(peak "$MADDUMP" report "$large") MiB, topology $(peak "$MADDUMP" topology "$large") and changes $(peak "$MADDUMP" changes "$large")"

cc -O2 -o "$work/libibmad" bench/libibmad.c -libmad
echo "libibmad decodes and encodes a PortInfo in, ns: $("$work/libibmad")"
cargo bench --quiet -p mad-codec --bench port_info
