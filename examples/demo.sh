#!/bin/bash
# demo.sh PROGRAMS FOLDER: starts the engine and then the renderer with no tracing, attaches to
# each, and reads the captures, which stay in FOLDER.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
mkdir -p "$2"
cd "$2"

show() {
    printf '\n\033[1m$ %s\033[0m\n' "$*"
    "$@"
}

started=()
end_started() {
    ((${#started[@]} == 0)) || { kill "${started[@]}" && wait "${started[@]}"; } || true
    started=()
}
trap end_started EXIT

[[ -e demo.gguf ]] || wtrace-engine make-model -o demo.gguf --size-mib 96
cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
echo "Starting an engine, and on the same CPU a busy neighbour that it knows nothing about."
taskset -c "$cpu" wtrace-engine --model demo.gguf --prompt "Once upon a time" -n 200 --repeat 0 \
    --spec 2 --threads 1 --ram-mib 48 --vram-mib 16 >/dev/null &
started+=($!)
taskset -c "$cpu" sha256sum /dev/zero &
started+=($!)
show wtrace-bpf --pid "${started[0]}" --wait --duration 3 -o run.bin
end_started
show wtrace run.bin
show wtrace why run.bin

printf '\nStarting a renderer that compiles its shaders on demand, from a cold cache.\n'
rm -rf cache
XDG_CACHE_HOME=$PWD/cache wtrace-renderer --frames 0 --hybrid off &
started+=($!)
show wtrace-bpf --pid "${started[0]}" --wait --duration 4 -o run.csv
end_started
show wtrace run.csv
show wtrace why run.csv
show wtrace report run.csv -o report.html
printf '\nThe captures and report.html are in %s\n' "$2"
