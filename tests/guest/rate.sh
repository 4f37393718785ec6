# shellcheck shell=dash
# Runs in the guest: how many MADs a second pass with and without a capture, how many a second the
# capture has written by its end, and whether it lost any.
#
#   tests/guest/boot 6.12 tests/guest/rate.sh out target/release/maddump && cat out/rate
requests=5000

# Each request is four MADs: it and its answer, at both ends.
rate() {
    awk -v start="$start" -v mads=$((4 * requests)) -v name="$1" \
        '{ printf "%s: %d MADs a second\n", name, mads / ($1 - start) }' /proc/uptime >>rate
}

flood() {
    start=$(cut -d ' ' -f 1 /proc/uptime)
    echo 10 $requests | peer rxe0 fe80::ff:fe00:1 fe80::ff:fe00:2 >/dev/null
    rate "$1"
}

peer rxe1 >/tmp/server &
until grep -q ready /tmp/server; do sleep 0.5; done
for _ in 1 2 3; do
    flood plain
    maddump -i any -w /tmp/all.pcap 2>/tmp/notes &
    until grep -qs capturing /tmp/notes; do sleep 0.5; done
    flood probed
    kill $!
    wait $! || true
    rate written
    tail -n 1 /tmp/notes >>rate
    rm /tmp/notes
done
