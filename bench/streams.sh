#!/usr/bin/env bash
# The summary of a capture that is piped or compressed, beside the two things that it must do:
# unpacking the capture, and listing the plain file.
#
#   MADDUMP=target/release/maddump bench/streams.sh CAPTURE
#
# The compressed copies are made beside the capture and kept. It needs hyperfine, jq and the compressors.
set -euo pipefail
capture=${1:?usage: MADDUMP=BINARY bench/streams.sh CAPTURE}
rounds=${ROUNDS:-7}
work=$(dirname "$capture")
# shellcheck source=bench/measure.sh
source "$(dirname "$0")/measure.sh"

# in_turn INPUT LISTING UNPACKING: a row of medians, from runs that take turns.
in_turn() {
    local round listed=() unpacked=() plain=()
    for ((round = 0; round < rounds; round++)); do
        listed+=("$(seconds 1 "$2")") unpacked+=("$(seconds 1 "$3")") plain+=("$(seconds 1 "$MADDUMP $capture")")
    done
    awk -v input="$1" -v listed="$(median "${listed[@]}")" -v unpacked="$(median "${unpacked[@]}")" -v plain="$(median "${plain[@]}")" \
        'BEGIN { printf "| %s | %.3f | %.3f | %.3f | %.2f |\n", input, listed, unpacked, plain, listed / (unpacked > plain ? unpacked : plain) }'
}

echo '| Input | Listing it, s | Unpacking it, s | Listing the plain file, s | Times the slower of those |'
in_turn pipe "sh -c 'cat $capture | $MADDUMP -'" "sh -c 'cat $capture | cat'"
for program in lz4 zstd gzip xz bzip2; do
    packed=$capture.$program
    [[ -e $packed ]] || "$program" -1 <"$capture" >"$packed"
    in_turn "$program" "$MADDUMP $packed" "$program -dc $packed"
done
