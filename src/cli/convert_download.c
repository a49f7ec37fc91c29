/* The server's way to fl_convert_here in a process of its own. It is not listed for users. */
#include "cli/commands.h"
#include "store/remote/conversion.h"

enum { STEP, INPUT, OUTPUT, ID, MAX_SIZE, COMPANION };

static int run(const fl_call *call) {
    char **words = call->operands;
    bool is_whole = call->operand_count == COMPANION || call->operand_count == COMPANION + 1;
    fl_conversion conversion = {0};
    uint64_t step = 0;
    fl_str id = fl_str_of(is_whole ? words[ID] : NULL);
    if (!fl_uuid_eat(&id, &conversion.id) || !fl_str_to_number(fl_str_of(words[STEP]), &step) ||
        step > FL_MAKE_INDEX ||
        !fl_str_to_number(fl_str_of(words[MAX_SIZE]), &conversion.max_size)) {
        return fl_wrong_usage(call->command, "only the server runs this command");
    }
    conversion.step = (fl_conversion_step)step;
    conversion.input = words[INPUT];
    conversion.output = words[OUTPUT];
    conversion.companion = words[COMPANION];
    fl_error error;
    fl_conversion_end end = fl_convert_here(NULL, &conversion, &error);
    if (end != FL_CONVERTED) {
        fl_note("%s", error.message);
    }
    return (int)end;
}

const fl_command fl_convert_download_command = {.name = FL_CONVERT_COMMAND,
                                                .usage =
                                                    "STEP INPUT OUTPUT ID MAX_SIZE [COMPANION]",
                                                .style = FL_OPTIONS_FIRST,
                                                .run = run};
