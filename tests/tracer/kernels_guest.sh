# shellcheck shell=dash disable=SC2154
# What test_kernels.py's virtual machine does. See support/guest_init.sh.
export STRATA_WINDOW_TRACE=own.bin XEMU_VK_HYBRID_TRACE=own.csv
start exact puppet
unset STRATA_WINDOW_TRACE XEMU_VK_HYBRID_TRACE
attach exact --no-kernel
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

mkdir /sys/fs/cgroup/game.service
wtrace-bpf --all -o incidents/ --threshold 900ms --after 0 --hang 1000 >all.txt 2>&1 &
watcher=$!
until grep -qs '^tracing ' all.txt || ! kill -0 "$watcher"; do sleep 0.1; done
echo 0 >/sys/fs/cgroup/game.service/cgroup.procs
start later puppet
echo 0 >/sys/fs/cgroup/cgroup.procs
until ask semaphores && [ "${answer% *}" -ge 5 ]; do sleep 0.1; done
ask "loop request windows=20 begin nap=1000000 end finish"
kill -TERM "$watcher"
wait "$watcher"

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

wtrace-bpf -v --no-kernel -o ticks.bin --loop physics::step_world -- ticker ticks 2>ticks.txt
plant chain 300
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/tight
echo 16M >/sys/fs/cgroup/tight/memory.max
mkswap "$swap" >/dev/null && swapon "$swap"
plant swap 32 tight 8
swapoff "$swap"
plant oom_kill 0 . 100

# Last, since lockdown cannot be undone. The tracer must know it without securityfs.
lock_down() {
    mount -t securityfs none /sys/kernel/security
    echo "$1" >/sys/kernel/security/lockdown
    umount /sys/kernel/security
    echo "loop request windows=3" | wtrace-bpf --no-kernel -o "$1.bin" -- puppet >/dev/null 2>"$1.txt"
}
lock_down integrity
lock_down confidentiality
