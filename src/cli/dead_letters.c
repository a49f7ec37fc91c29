#include "cli/commands.h"
#include "cli/server_program.h"

static const fl_option *const options[] = {&fl_config_option, NULL};

static int run(const fl_call *call) {
    /* The action's word takes the place of argv[0], which is before the operands. */
    char **arguments = call->operands - 1;
    arguments[0] = (char *)fl_last_word_of(call->command);
    return fl_become_server(fl_dead_letters_command.name, call->operand_count + 1, arguments);
}

#define ACTION(word, what_it_does)                                                                 \
    {.name = "dead-letters " word,                                                                 \
     .summary = (what_it_does),                                                                    \
     .usage = "[-c FILE] [OPTION]...",                                                             \
     .about = "It takes the same flags and FAULTLINE_* variables as `faultline serve`.",           \
     .examples = FL_LIST(char, "faultline dead-letters " word " -c cluster.yml"),                  \
     .options = options,                                                                           \
     .style = FL_OPTIONS_OF_SERVER,                                                                \
     .run = run}

static const fl_command list =
    ACTION("list", "Print each one's time, project, event id and reason");
static const fl_command replay = ACTION("replay", "Queue them again");
static const fl_command discard = ACTION("discard", "Leave them out of later lists and replays");

const fl_command fl_dead_letters_command = {
    .name = "dead-letters",
    .summary = "Deal with the messages that a cluster's workers set aside",
    .usage = "list|replay|discard [-c FILE] [OPTION]...",
    .examples = FL_LIST(char, "faultline dead-letters list -c cluster.yml"),
    .actions = FL_LIST(fl_command, &list, &replay, &discard)};
