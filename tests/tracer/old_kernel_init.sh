#!/bin/busybox sh
# shellcheck shell=dash
# The only program of test_old_kernel.py's virtual machine. It makes captures in /out, and sends
# that folder out through the second serial port.
/bin/busybox --install -s /bin
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mount -t cgroup2 none /sys/fs/cgroup
cd /out || exit
uname -r >release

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

# attach NAME OPTION...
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

export STRATA_WINDOW_TRACE=own.bin XEMU_VK_HYBRID_TRACE=own.csv
start exact puppet
unset STRATA_WINDOW_TRACE XEMU_VK_HYBRID_TRACE
attach exact
echo "loop request windows=9" | puppet >/dev/null # a twin
ask "loop request windows=200 finish"
ask "advance=0 renderer events=20000 advance=50000 flips=1 events=1 advance=49999 flips=1"
detach exact
ask semaphores
echo "$answer" >semaphores

start quota puppet
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p /sys/fs/cgroup/outer/inner
echo +cpu >/sys/fs/cgroup/outer/cgroup.subtree_control
echo "40000 100000" >/sys/fs/cgroup/outer/cpu.max
echo "$target" >/sys/fs/cgroup/outer/inner/cgroup.procs
attach quota
ask "loop request begin spin=2000000 end begin nap=300000 end finish"
cp /sys/fs/cgroup/outer/cpu.stat cpu.stat
detach quota

start llama mock_llama
attach llama --no-kernel
ask step
ask step
detach llama

# plant NAME SIZE [CGROUP [SECONDS]]
plant() {
    # shellcheck disable=SC2016
    wtrace-bpf -v -o "$1.bin" -- sh -c 'echo $$ >"/sys/fs/cgroup/$0/cgroup.procs"; exec "$@"' "${3:-.}" \
        planted_windows "$1" 5 "$2" 700 "${4:-4}" 0 1 holder /none 2>"$1.txt"
}

wtrace-bpf -v -o ticks.bin --loop physics::step_world -- ticker ticks 2>ticks.txt
plant chain 300
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/tight
echo 16M >/sys/fs/cgroup/tight/memory.max
mkswap /dev/nvme0n1 >/dev/null && swapon /dev/nvme0n1
plant swap 32 tight 8
swapoff /dev/nvme0n1
plant oom_kill 0 . 100

stty -F /dev/ttyS1 raw
tar c . | gzip >/dev/ttyS1
stty -F /dev/ttyS1 raw # waits until the port has sent it all
poweroff -f
