# shellcheck shell=dash
# Runs in the guest: how many MADs a second pass with and without a capture, and whether it loses any.
#
#   ACCEL=kvm tests/guest/boot 6.12 tests/guest/rate.sh out target/release/maddump && cat out/rate
requests=100000

# Each request is four MADs: it and its answer, at both ends.
flood() {
    start=$(cut -d ' ' -f 1 /proc/uptime)
    echo 10 "$2" | peer rxe0 fe80::ff:fe00:1 fe80::ff:fe00:2 >/dev/null
    awk -v start="$start" -v mads=$((4 * $2)) -v name="$1" \
        '{ printf "%s: %d MADs at %d a second\n", name, mads, mads / ($1 - start) }' /proc/uptime >>rate
}

peer rxe1 >/tmp/server &
until grep -q ready /tmp/server; do sleep 0.5; done
for _ in 1 2 3; do
    flood plain $requests
    maddump -i any -w /tmp/all.pcap -b filesize:50000 -b files:2 2>/tmp/notes &
    until grep -qs capturing /tmp/notes; do sleep 0.5; done
    flood captured $requests
    kill $!
    wait $! || true
    tail -n 1 /tmp/notes >>rate
    rm /tmp/notes /tmp/all_*
done
