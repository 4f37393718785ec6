#!/usr/bin/env bash
# maddump against tshark and libibmad, on this machine. It takes about half an hour.
#
#   bench/run.sh [DIRECTORY]
#
# The captures are made in DIRECTORY (target/bench) and kept, and take 1.2 GB. It needs what
# corpus/record.sh needs, and tshark, hyperfine, jq and GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${1:-target/bench}
mkdir -p "$work"
# shellcheck source=bench/measure.sh
source bench/measure.sh
capture=$work/benchmark.pcap
large=$work/large.pcap
mostly_data=$work/mostly-data.pcapng
long_message=$work/long-message.pcap

# Examples turn on the tests' features, so the program is built last and by itself.
[[ -e $mostly_data && -e $long_message ]] || cargo build --quiet --release --example data_capture --example long_message
cargo build --quiet --release -p maddump
export MADDUMP=$PWD/target/release/maddump
[[ -e $capture ]] || corpus/record.sh benchmark "$capture"
[[ -e $large ]] || corpus/record.sh fabric 6480 "$large"
[[ -e $mostly_data ]] || target/release/examples/data_capture "$capture" "$mostly_data" 2400
[[ -e $long_message ]] || target/release/examples/long_message >"$long_message"

# in_turn WORK ROUNDS OURS PEER: a row of medians. A host's speed drifts, so ours runs before and
# after each run of the peer.
in_turn() {
    local round ours=("$(seconds 3 "$3")") peer=()
    for ((round = 0; round < $2; round++)); do
        peer+=("$(seconds 1 "$4")") ours+=("$(seconds 3 "$3")")
    done
    awk -v work="$1" -v ours="$(median "${ours[@]}")" -v peer="$(median "${peer[@]}")" \
        'BEGIN { printf "| %s | %.4g | %.4g | %.1f |\n", work, ours, peer, peer / ours }'
}

# versus WORK ROUNDS OPTIONS [TSHARK_OPTIONS]
versus() {
    in_turn "$1" "$2" "$MADDUMP $3 $capture" "tshark -n -r $capture ${4-$3}"
}

cat "$capture" "$large" "$mostly_data" >/dev/null
echo '| Work | maddump, s | Peer, s | Times as fast |'
versus Summary 7 ''
versus Filter 7 "$filter"
versus 'Four fields' 3 "$four_fields"
versus Tree 3 -V
versus JSON 1 '-T json' '-T ek'
versus Hex 1 -x
versus report 7 report ''
versus check 7 check ''
versus topology 3 topology ''
versus changes 3 changes ''
in_turn trace 3 "$MADDUMP trace $capture 1 600" "tshark -n -r $capture"
in_turn 'topology of 6,480 hosts, against report' 7 "$MADDUMP topology $large" "$MADDUMP report $large"
in_turn '99% data packets, against cat' 7 "$MADDUMP $mostly_data" "cat $mostly_data"
echo "Reading the benchmark capture with cat: $(seconds 11 "cat $capture") s"
echo "Start-up: $(seconds 101 "$MADDUMP corpus/kernel/cm-mra.pcap") s, with a filter $(seconds 101 "$MADDUMP -Y cm_mra corpus/kernel/cm-mra.pcap") s"

echo '| Peak MiB | Once | Ten times, from a pipe | One message of 64 MiB |'
for options in '' -V -x '-T json' '-T csv -e path_record.dgid' check report topology; do
    read -ra words <<<"$options"
    tenfold=$(for _ in {1..10}; do cat "$capture"; done | peak "$MADDUMP" "${words[@]}" -)
    echo "| maddump $options | $(peak "$MADDUMP" "${words[@]}" "$capture") | $tenfold | $(peak "$MADDUMP" "${words[@]}" "$long_message") |"
done
echo "For 6,480 hosts, report takes $(peak "$MADDUMP" report "$large") MiB, topology $(peak "$MADDUMP" topology "$large") and changes $(peak "$MADDUMP" changes "$large")"

cc -O2 -o "$work/libibmad" bench/libibmad.c -libmad
echo "libibmad decodes and encodes a PortInfo in, ns: $("$work/libibmad")"
cargo bench --quiet -p mad-codec --bench port_info
