# shellcheck shell=bash
# Completion for wtrace, wtrace-bpf, wtrace-engine and wtrace-renderer. The options come from each
# program's own --help, so they cannot go stale.
_wtrace() {
    local program=$1 word=$2 previous=$3 words="" command=() i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            declare -F _command_offset >/dev/null && _command_offset $((i + 1))
            return
        fi
    done
    if [[ $previous == --pid || $previous == -p ]]; then
        words=$(cd /proc && echo [0-9]*)
    elif [[ $word == -* ]]; then
        [[ ${COMP_WORDS[1]} =~ ^(why|requests|frames|profile|diff|timeline|report)$ ]] && command=("${COMP_WORDS[1]}")
        words=$("$program" "${command[@]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' | sort -u)
    elif ((COMP_CWORD == 1)) && [[ ${program##*/} == wtrace ]]; then
        words="why requests frames profile diff timeline report"
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
        compopt -o filenames 2>/dev/null
    elif ((COMP_CWORD == 1)) && [[ ${program##*/} == wtrace-engine ]]; then
        words="make-model"
    fi
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _wtrace wtrace wtrace-bpf wtrace-engine wtrace-renderer
