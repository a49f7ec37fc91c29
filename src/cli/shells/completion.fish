# Completion of faultline in fish. The command itself says what may come next.

function __faultline_answer
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    $program complete -- $words[2..] "$typed" 2>/dev/null
end

function __faultline_wants_files
    test (__faultline_answer)[1] = files
end

function __faultline_candidates
    set -l answer (__faultline_answer)
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^-[^=]*=' "$typed")
    set -l value (string replace -r -- '^-[^=]*=' '' "$typed")
    switch "$answer[1]"
        case folders
            string join \n -- "$option"(__fish_complete_directories "$value")
        case programs
            complete -C "$typed"
        case words
            string join \n -- "$option"$answer[2..]
    end
end

complete -c faultline -f -a '(__faultline_candidates)'
complete -c faultline -n __faultline_wants_files -F
