# shellcheck shell=bash
# What the benchmarks of captures share. The caller sets `work` to a directory for scratch files.
: "${work:?}"

# The options of the two rows that name fields. tshark takes the same.
# shellcheck disable=SC2034
{
    filter='-Y "infiniband.mad.attributeid == 0x12 && infiniband.mad.mgmtclass == 0x81"'
    four_fields='-T fields -e frame.number -e infiniband.lrh.slid -e infiniband.mad.method -e infiniband.mad.attributeid'
}

# seconds RUNS COMMAND [HYPERFINE_OPTION...]: the median time. By default the output is discarded.
seconds() {
    hyperfine --shell none --style none --runs "$1" --export-json "$work/time.json" "${@:3}" "$2" >/dev/null 2>&1
    jq '.results[0].median' "$work/time.json"
}

# median NUMBER...
median() {
    jq --slurp 'sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2' <<<"$*"
}

# peak COMMAND...: the most memory that it held, in MiB.
peak() {
    /usr/bin/time --format %M --output "$work/peak.txt" "$@" >/dev/null 2>&1
    awk '{ printf "%.1f", $1 / 1024 }' "$work/peak.txt"
}
