# Bash completion for the sbm programs. The options come from each program's own --help.
# shellcheck shell=bash

_sbm() {
    local word=$2 previous=$3 choices
    case $previous in
    --weight-law) choices='auto geometric log-normal normal none' ;;
    --model) choices='auto bernoulli degree-corrected' ;;
    --format) choices='auto edges adjacency matrix matrix-market metis konect graphml gexf gml pajek' ;;
    --cases | --controls) choices=all ;;
    *)
        [[ $word == -* ]] || return 0
        choices=$("${1/#\~/$HOME}" --help 2>/dev/null | sed -nE 's/^  (-.,|   ) (--[a-z-]+).*/\2/p')
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _sbm sbm-compare sbm-export sbm-fit sbm-info sbm-ingest sbm-predict sbm-sim
