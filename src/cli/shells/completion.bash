# Completion of faultline in bash 4 or later. The command itself says what may come next.

_faultline() {
    local line=${COMP_LINE:0:COMP_POINT} program=${1/#\~\//$HOME/} typed=$2 words answer found
    # COMP_WORDS would be cut at each = and : too. The dot keeps a last word that is still empty.
    # shellcheck disable=SC2162 # a backslash does protect a space here
    read -a words <<<"$line."
    words[${#words[@]} - 1]=${words[${#words[@]} - 1]%.}
    answer=$("$program" complete -- "${words[@]:1}" 2>/dev/null)

    COMPREPLY=()
    case $answer in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
        compopt -o filenames
        while read -r found; do COMPREPLY+=("$found"); done < <(compgen -c -- "$typed")
        ;;
    words?*)
        while read -r found _; do
            [[ $found != "$typed"* ]] || COMPREPLY+=("$found")
        done <<<"${answer#words?}"
        ;;
    esac
}

complete -F _faultline faultline
