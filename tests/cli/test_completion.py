"""Completion, by a real tab in each real shell."""

import os

import pytest

from support.terminal import on_terminal
from support.tools import tool

# Each loads the script, and makes Ctrl-T print the line between brackets and clear it.
SHELLS = {
    "bash": (
        ["--norc", "-i"],
        """eval "$(faultline completion bash)"
        show() { printf '<%s>%s\\n' "$READLINE_LINE" END; READLINE_LINE=; }
        bind -x '"\\C-t": show'""",
    ),
    "zsh": (
        ["-f", "-i"],
        """autoload compinit; compinit -u -D; eval "$(faultline completion zsh)"
        show() { printf '<%s>%s\\n' "$BUFFER" END; BUFFER=; }
        zle -N show; bindkey -e '^T' show""",
    ),
    "fish": (
        ["--no-config", "-i"],
        """faultline completion fish | source; set fish_autosuggestion_enabled 0
        function show; printf '<%s>%s\\n' (commandline) END; commandline ''; end
        bind \\t complete; bind \\ct show""",
    ),
}

COMPLETED = {
    "dem": "demangle",
    "symbols up": "symbols upload",
    "symbols --store add li": "symbols --store add list",
    "help tokens rev": "help tokens revoke",
    "symbolicate --exp": "symbolicate --explain",
    "symbolicate --format j": "symbolicate --format json",
    "symbolicate --format=j": "symbolicate --format=json",
    "symbolicate -s crash.": "symbolicate -s crash.ips",
    "symbolicate my": "symbolicate my\\ report",
    "symbolicate --store cra": "symbolicate --store crashes",
    "symbolicate --store=cra": "symbolicate --store=crashes",
    "atos -fu": "atos -fullPath",
    "serve --listen a:1 --log-level w": "serve --listen a:1 --log-level warn",
    "run --guard faultline-ser": "run --guard faultline-server",
    "run true --gu": "run true --gu",
    "tokens create my": "tokens create my",
    "completion z": "completion zsh",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_completes(faultline, shell):
    flags, setup = SHELLS[shell]
    (faultline.home / "setup").write_text(setup)
    (faultline.home / "crashes").mkdir()
    (faultline.home / "crash.ips").touch()
    (faultline.home / "my report").touch()
    # Fish would otherwise read all the man pages, in a process that outlives it.
    (faultline.home / "data/fish/generated_completions").mkdir(parents=True)
    path = f"{faultline.path.parent}{os.pathsep}{os.environ['PATH']}"
    env = faultline.env | {"TERM": "dumb", "PATH": path}
    completed = {}
    with on_terminal([tool(shell), *flags], env, faultline.home) as terminal:
        terminal.type("source setup; printf '%s>END\\n' ready\n")
        terminal.read_until("ready>END")
        for typed in COMPLETED:
            terminal.type(f"faultline {typed}\t\x14")
            line = terminal.read_until(">END").rpartition("<faultline ")[2].partition(">END")[0]
            completed[typed] = line.rstrip(" /")
    assert completed == COMPLETED
