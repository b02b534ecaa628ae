#!/bin/busybox sh
# shellcheck shell=dash disable=SC2034,SC2317
# The first program of guest.py's virtual machine. It runs /script in /out, and then writes that
# folder to a disk. The script has busybox, cgroup v2, an empty disk in $swap, and these functions.
/bin/busybox --install -s /bin
mkdir -p /dev /out /proc /sys /tmp
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mount -t cgroup2 none /sys/fs/cgroup

# disk NUMBER: the kernel names disks in the order in which they answer.
disk() {
    until found=$(grep -lsx "$1" /sys/block/*/nsid); do sleep 0.1; done
    echo "/dev/$(basename "$(dirname "$found")")"
}
swap=$(disk 1)
results=$(disk 2)

# start NAME PROGRAM: runs a program that answers lines, with its input on 3 and its output on 4.
start() {
    mkfifo "/$1.in" "/$1.out"
    "$2" <"/$1.in" >"/$1.out" &
    target=$!
    exec 3>"/$1.in" 4<"/$1.out"
    read -r answer <&4
}

ask() {
    echo "$*" >&3
    read -r answer <&4
}

# attach NAME OPTION...: traces the program into NAME.bin, until `detach NAME`.
attach() {
    local name=$1
    shift
    wtrace-bpf -v --pid "$target" -o "$name.bin" "$@" 2>"$name.log" &
    tracer=$!
    until grep -qs '^tracing ' "$name.log" || ! kill -0 "$tracer"; do sleep 0.1; done
}

detach() {
    kill -TERM "$tracer"
    wait "$tracer"
    echo "status $?" >>"$1.log"
}

cd /out || exit
uname -r >release
# shellcheck source=/dev/null
(. /script)
tar c . >"$results"
sync
poweroff -f
