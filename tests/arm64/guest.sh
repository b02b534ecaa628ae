# shellcheck shell=dash
# What test_capture.py's virtual machine does. See support/guest_init.sh.
grep Features /proc/cpuinfo >features
export STRATA_WINDOW_TRACE=own.bin
start stacks puppet
unset STRATA_WINDOW_TRACE
attach stacks
ask "loop request windows=200 begin spin=2000000 end begin nap=300000 end finish"
detach stacks
wtrace why stacks.bin --json >why.json
