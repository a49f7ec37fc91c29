#include "cli/commands.h"

static const char bash_script[] = {
#include "completion_bash.inc"
};
static const char zsh_script[] = {
#include "completion_zsh.inc"
};
static const char fish_script[] = {
#include "completion_fish.inc"
};

static int run(const fl_call *call) {
    static const struct {
        const char *shell;
        fl_str script;
    } scripts[] = {{"bash", {bash_script, sizeof bash_script}},
                   {"zsh", {zsh_script, sizeof zsh_script}},
                   {"fish", {fish_script, sizeof fish_script}}};
    for (size_t i = 0; call->operand_count == 1 && i < FL_COUNT(scripts); i++) {
        if (strcmp(call->operands[0], scripts[i].shell) == 0) {
            fl_buffer out = {0};
            fl_put_str(&out, scripts[i].script);
            return fl_finish_with(&out);
        }
    }
    return fl_wrong_usage(call->command, "name one shell: bash, zsh or fish");
}

const fl_command fl_completion_command = {
    .name = "completion",
    .summary = "Print the script that completes commands in a shell",
    .usage = "bash|zsh|fish",
    .about = "An installation has these scripts where the shells look. If yours does not find "
             "them, put its line from below in its start-up file.",
    .examples = FL_LIST(char, "eval \"$(faultline completion bash)\"",
                        "eval \"$(faultline completion zsh)\"   # after compinit",
                        "faultline completion fish | source"),
    .operand = "bash|zsh|fish",
    .run = run};
