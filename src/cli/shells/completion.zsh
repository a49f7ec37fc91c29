#compdef faultline
# Completion of faultline in zsh. The command itself says what may come next.

_faultline() {
    local -a answer described
    local program=${words[1]/#\~\//$HOME/}
    answer=("${(@f)$($program complete -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
    compset -P 1 '-*='
    case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    programs) _command_names -e ;;
    words)
        described=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
        _describe faultline described
        ;;
    esac
}

# From a folder in $fpath, this whole file is the function's first call.
if [[ $funcstack[1] == _faultline ]]; then
    _faultline "$@"
else
    compdef _faultline faultline
fi
