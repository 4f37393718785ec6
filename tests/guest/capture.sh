# shellcheck shell=dash
# Runs in the guest, and leaves what tests/guest.rs judges. No other test may run `maddump -i`.
tracing=/sys/kernel/tracing

# await PATTERN FILE
await() {
    for _ in $(seq 300); do
        grep -qs "$1" "$2" && return
        sleep 0.5
    done
    return 1
}

# start NAME ARGUMENT...: starts a capture, whose process is then $!.
start() {
    local name=$1
    shift
    maddump "$@" >"$name.out" 2>"$name.err" &
    await maddump: "$name.err"
    grep -q 'capturing on' "$name.err"
}

# end NAME PROCESS [SIGNAL]
end() {
    [ $# = 2 ] || kill "-$3" "$2"
    wait "$2" && echo 0 >"$1.status" || echo $? >"$1.status"
}

# run NAME COMMAND...
run() {
    local name=$1
    shift
    "$@" >"$name.out" 2>"$name.err" &
    end "$name" $!
}

leftovers() { { cat $tracing/kprobe_events && ls $tracing/instances; } >"$1.left"; }

# Waits until the only capture has read and handled all that happened, and sleeps again.
drained() {
    while grep -q '^entries: [1-9]' $tracing/instances/maddump_*/per_cpu/*/stats; do sleep 0.5; done
    for _ in 1 2 3; do
        sleep 0.2
        await nanosleep "/proc/$(pidof maddump)/wchan"
    done
}

# ask a|b ATTRIBUTE COUNT: through one of two programs that run from the start.
ask() {
    echo "$2 $3" >"/tmp/ask$1"
    head -n 1 "/tmp/told$1" >>answers
}

# Linux gives a program no response that came over IPv4, since it looks for a GRH.
peer rxe1 >/tmp/server &
rping -s -a 192.0.2.2 -p 7000 -C 2 &
mkfifo /tmp/aska /tmp/tolda /tmp/askb /tmp/toldb
peer rxe0 fe80::ff:fe00:1 fe80::ff:fe00:2 <>/tmp/aska 1<>/tmp/tolda &
peer rxe0 fe80::ff:fe00:1 fe80::ff:fe00:2 <>/tmp/askb 1<>/tmp/toldb &
head -n 1 /tmp/tolda /tmp/toldb
await ready /tmp/server

# Another tracer, on one of the same functions.
echo 'p:other/send ib_send_mad' >>$tracing/kprobe_events
mkdir $tracing/instances/other
echo 1 >$tracing/instances/other/events/other/send/enable
leftovers before
run devices maddump -D

# The same traffic on the link, and in the kernel at one end and at both.
tcpdump -Z root -s 1500 -i v0 --immediate-mode -U -w link.pcap udp port 4791 2>tcpdump.err &
tcpdump=$!
await listening tcpdump.err
start one -i rxe0 -w one.pcap -P
one=$!
start any -i any -w any.pcap
any=$!
start report report -i rxe0 -T json
report=$!
start counted -i rxe1 -c 2 -Y 'mad.mgmt_class == 0x30'
counted=$!
TERM=linux setsid -c maddump view -i rxe0 <>/dev/tty1 1>&0 2>view.err &
view=$!
await capturing view.err

rping -c -I 192.0.2.1 -a 192.0.2.2 -p 7000 -C 2
rping -c -I 192.0.2.1 -a 192.0.2.2 -p 7001 -C 1 || true
ask a 10 1
ask a 11 1
ask a 12 1
await ' 20 packets' /dev/vcs1
cat /dev/vcs1 >view.out
# The last ACK ends the traffic, and may follow the answer.
await 'ACK.*segment 5 of 5' one.out
end counted $counted
end one $one TERM
end any $any HUP
end report $report USR1
end view $view TERM
end tcpdump $tcpdump TERM
leftovers signalled
grep -c send: $tracing/instances/other/trace >other.count

# A series of files with a gap, which a kill ends.
start ring -i rxe0 -w ring.pcap -b filesize:20 -b files:4
ring=$!
ask a 10 200
drained
kill -STOP $ring
echo 16 >"$(echo $tracing/instances/maddump_*)/buffer_size_kb"
ask a 10 200
cat $tracing/instances/maddump_*/per_cpu/*/stats | awk '/^overrun/ { sum += $2 } END { print sum }' >ring.overruns
kill -CONT $ring
drained
end ring $ring KILL
leftovers killed
cat $tracing/instances/maddump_*/tracing_on >killed.tracing_on
run timed maddump -i any -a duration:0.5 -w timed.pcap
leftovers cleared

# Both CPUs at once. Nothing reads one listing, so only a second signal ends it.
start busy -i any -w busy.pcap
busy=$!
mkfifo /tmp/unread
maddump -i rxe0 -V 1<>/tmp/unread 2>stuck.err &
stuck=$!
await capturing stuck.err
ask a 10 300 &
asker=$!
ask b 10 300
wait $asker
end busy $busy TERM
while kill $stuck; do sleep 2; done
end stuck $stuck

run umad umad-in-guest

# The guest has no other fabric, so sysfs says that it has.
mount -t tmpfs tmpfs /sys/class/infiniband
run no_device maddump -i any
for port in /sys/class/infiniband/rxe0/ports/1 /sys/class/infiniband/rxe1/ports/1; do
    mkdir -p $port/pkeys $port/../../device
    echo InfiniBand >$port/link_layer
    echo 0x2a >$port/lid
    echo 0 >$port/lid_mask_count
    echo 0x8001 >$port/pkeys/0
done
ln -s ../drivers/hfi1 /sys/class/infiniband/rxe1/device/driver
start fabrics -i any -w fabrics.pcap
fabrics=$!
ask a 12 1
drained
end fabrics $fabrics TERM
umount /sys/class/infiniband

run no_such_device maddump -i mlx5_0
run filtered_file maddump -i any -Y mad -w refused.pcap
run no_root su nobody -c 'maddump -i any'
mount -t tmpfs tmpfs /sys/kernel/btf
run no_btf maddump -i any -w refused.pcap
umount /sys/kernel/btf
mount -t tmpfs tmpfs $tracing
run no_tracefs maddump -i any
mkdir $tracing/instances
run no_kprobes maddump -i any
umount $tracing
leftovers last
echo confidentiality >/sys/kernel/security/lockdown
run lockdown maddump -i any
