/* The one model of a report: every reader fills it, symbolication completes it, and every writer
 * prints it. Its text is borrowed from the input, the report's own storage or the symbols. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/uuid.h"
#include "base/vec.h"
#include "index/language.h"
#include "io/json.h"
#include "object/arch.h"
#include "object/origin.h"
#include "report/diagnosis.h"
#include "report/dump.h"
#include "report/fields.h"
#include "report/surroundings.h"
#include "store/fetch_result.h"

enum { FL_MAX_REPORT_SIZE = 256 << 20, FL_MAX_FRAMES = 1 << 21, FL_MAX_IMAGES = 1 << 17 };

typedef enum { FL_IMAGE_MACHO, FL_IMAGE_ELF, FL_IMAGE_PE, FL_IMAGE_OTHER } fl_image_type;
typedef enum {
    FL_DEBUG_UNUSED,
    FL_DEBUG_FOUND,
    FL_DEBUG_MISSING,
    FL_DEBUG_MALFORMED,
    FL_DEBUG_FETCHING_FAILED,
    FL_DEBUG_TIMEOUT
} fl_debug_status;

typedef struct {
    uint64_t address;
    uint64_t size; /* 0 when not stated */
    fl_uuid id;
    uint32_t age; /* of a PDB, which its id is not complete without */
    fl_str name, path;
    fl_str code_id, debug_file, type_name; /* where the input has them */
    fl_image_type type;
    bool has_checksum;
    bool is_said_system; /* by the report, whatever its path */
    fl_arch arch;

    fl_debug_status status;
    fl_debug_status unwind_status; /* unused unless a stack was walked through it */
    unsigned features;             /* of the debug file, as is the next */
    fl_arch debug_arch;
    bool is_unverified; /* its debug file was matched by name, for want of an id */
    bool has_sources, is_from_source;
    const fl_fetch_result *fetched;    /* NULL unless sources were asked */
    const fl_candidate *unwind_source; /* the file that a source gave for walking, or NULL */
} fl_image;

/* What symbolication adds to the few levels that need it. */
typedef struct {
    /* For generated code and line 0: the nearest line that someone wrote. */
    fl_str near_path;
    uint32_t near_line;
    bool is_guess;

    const fl_str *other_functions; /* that the linker folded into this one */
    uint32_t other_function_count;

    fl_str source_before, source_line, source_after; /* whole lines; the first two may be empty */
    bool has_source;

    fl_str module;   /* in code with no addresses: the class or module that holds the function */
    bool is_library; /* likewise: its map says that it is not the app's own */
} fl_place_notes;

/* One level of a frame's inline chain. */
typedef struct {
    fl_str function; /* for people */
    fl_str symbol;   /* as the linker has it, when known */
    fl_str path;
    uint32_t line, column;       /* both count from 1; only JavaScript has the second */
    const fl_place_notes *notes; /* or NULL */
} fl_place;

/* What ran a frame. All but the first give no addresses, and symbolicate/remap.h resolves them. */
typedef enum { FL_RUNTIME_NATIVE, FL_RUNTIME_JAVASCRIPT, FL_RUNTIME_JVM } fl_runtime;

typedef enum {
    FL_STEP_BY_POSITION, /* a return address, unless the frame is a thread's first */
    FL_STEP_BACK,
    FL_STEP_NONE
} fl_step;

typedef enum {
    FL_FRAME_UNKNOWN_IMAGE,
    FL_FRAME_MISSING,
    FL_FRAME_MALFORMED,
    FL_FRAME_MISSING_SYMBOL,
    FL_FRAME_SYMBOLICATED
} fl_frame_status;

typedef struct {
    uint64_t address;       /* as the report gives it */
    uint64_t symbol_offset; /* of the address in its function or, with no name, its image */
    fl_str image_name;
    fl_place *places; /* innermost first; the last is the function that holds the address */
    uint32_t place_count;
    uint32_t image_number; /* from 1; 0 when not known */
    fl_step step;
    bool lacks_address, has_symbol_offset;
    bool is_relative;       /* tied to its image whatever the address */
    bool is_marked_inlined; /* the input says so of its innermost level */

    /* What the frame itself says of its image, for when no list has that. */
    bool is_offset_only;  /* `address` counts from the image's start, which is not known */
    uint64_t stated_base; /* or 0 */
    fl_uuid stated_id;

    /* In text input: all of the frame's lines, and the first up to the end of its address. */
    fl_str source, source_head;
    fl_json sent; /* in Sentry's formats, the frame's own object */

    fl_frame_status status;
    fl_language language;
    uint8_t runtime; /* an fl_runtime */
    bool is_changed;
    uint8_t trust;       /* an fl_trust */
    bool is_named_by_us; /* rather than by the report; `origin` then says from what */
    fl_origin origin;
    uint64_t clean_address;  /* without pointer authentication */
    uint64_t lookup_address; /* and adjusted, when symbolicated */
} fl_frame;

typedef struct {
    fl_str name;
    uint64_t value;
} fl_register;

typedef enum { FL_STACK_THREAD, FL_STACK_EXCEPTION, FL_STACK_LOOSE } fl_stack_kind;

/* Frames that were left out of the middle of a deep stack. */
typedef struct {
    uint64_t position; /* of the frame after them */
    uint64_t frame_count;
    uint64_t cycle_length; /* the frames in one turn of the recursion there, or 0 */
} fl_stack_gap;

typedef struct {
    fl_stack_kind kind;
    uint64_t thread_id;
    bool has_thread_id, is_crashed;
    bool is_subject; /* of a hang or a notice, in which no thread crashed */
    bool is_related; /* an earlier stack that explains the event, under `name`: "Freed by" */
    bool starts_with_return_address;
    fl_stack_gap gap;
    fl_str name, queue;
    fl_str exception_type, exception_message; /* of its own, where exceptions are chained */
    uint64_t sample_count;                    /* for a path through a tree of samples; else 0 */
    size_t first_frame, frame_count;
    size_t first_register, register_count;
    fl_memory_region memory; /* in a dump: the stack itself */
    fl_str address_list;     /* in text input, "(0x... 0x...)" when the frames are given so */
} fl_stack;

/* A call in a tree of samples. Each path through the tree is also a stack. */
typedef struct {
    size_t frame_number; /* from 1 */
    uint64_t sample_count, thread_id;
    uint32_t depth;
    bool is_total; /* a line of a table, which has no room for inlined calls */
    /* In text input: all of its lines, and the parts to keep around the frame's description. */
    fl_str source, head, image_part, tail;
} fl_tree_row;

/* A part of the report's `source`, and what is written in its place. */
typedef struct {
    fl_str old, text;
} fl_edit;

typedef struct {
    fl_str name, version, build;
} fl_os;

typedef struct {
    fl_str source; /* the input, when that is text whose other lines are to be kept */
    fl_str fields[FL_FIELD_COUNT];
    fl_os os; /* where the input gives it in parts */
    fl_arch arch;
    bool is_crash, is_cut_short;
    /* Symbolicator's clients expect their images to be taken as stated, and no frame added. A
     * minidump is treated likewise. */
    bool is_request;
    bool is_unreal; /* from its archive, whose context and log are the `surroundings` */
    /* For what is not a plain crash report: a word such as "hang" or "jetsam", and what it says. */
    fl_str kind, summary;
    fl_diagnosis diagnosis;
    fl_surroundings surroundings;
    fl_dump dump;
    unsigned signal; /* 0 unless the input gives its number */
    FL_VEC(fl_stack) stacks;
    FL_VEC(fl_frame) frames;
    FL_VEC(fl_image) images;
    FL_VEC(fl_register) registers;
    FL_VEC(fl_tree_row) rows; /* callers first, in the input's order */
    fl_uuid process_id;       /* of the main executable, where a header gives it */
    fl_json sentry_event;     /* the whole of it, when the input is one */

    unsigned runtimes;     /* 1 << fl_runtime, for each but the native one that has a frame */
    FL_VEC(fl_edit) edits; /* in the order of `source`; only text with `runtimes` has them */

    fl_map image_by_id; /* filled when first asked */
    fl_arena arena;
    fl_json_document *document;
    /* Set when something could not be stored, so that a reader checks once, at its end. */
    const char *failure;
} fl_report;

void fl_report_free(fl_report *report);

/* Frames go to the newest stack. */
void fl_report_add_stack(fl_report *report, fl_stack stack);
void fl_report_add_image(fl_report *report, const fl_image *image);
void fl_report_add_register(fl_report *report, fl_stack *stack, fl_str name, uint64_t value);

/* Adds a frame that has `place`, unless that is empty. An inline chain that the input spells as
 * several frames, innermost first, becomes one: the result is the frame that was added or joined.
 * `follows_inlined` says that the input marks the previous one so. NULL on failure. */
fl_frame *fl_report_add_frame(fl_report *report, const fl_frame *frame, fl_place place,
                              bool follows_inlined);

/* Makes an image whose size is not stated reach at least to `offset`. */
static inline void fl_image_cover(fl_image *image, uint64_t offset) {
    image->size = offset < UINT32_MAX ? fl_max(image->size, offset + 1) : image->size;
}

/* The number of an image with this id, from 1, or 0. All images must have been added. */
uint32_t fl_report_image_with_id(fl_report *report, fl_uuid id);

/* These give empty text on failure. */
fl_str fl_report_hexadecimal(fl_report *report, fl_bytes bytes);
fl_str fl_report_keep(fl_report *report, fl_str text);
#define fl_report_printf(report, ...)                                                              \
    fl_report_checked(report, fl_arena_printf(&(report)->arena, __VA_ARGS__))
fl_str fl_report_checked(fl_report *report, fl_str allocated);

void fl_report_set_date(fl_report *report, uint64_t unix_seconds);

/* "first (second)", or whichever is there. */
fl_str fl_report_with_aside(fl_report *report, fl_str first, fl_str second);

/* Records a lack of memory unless `ok`. False after any failure. */
bool fl_report_stored(fl_report *report, bool ok);

static inline fl_frame *fl_stack_frames(const fl_report *report, const fl_stack *stack) {
    return stack->frame_count ? &report->frames.items[stack->first_frame] : NULL;
}

static inline fl_image *fl_frame_image(const fl_report *report, const fl_frame *frame) {
    return frame->image_number ? &report->images.items[frame->image_number - 1] : NULL;
}

/* The level that holds the address, or an empty one. */
static inline fl_place fl_frame_outermost(const fl_frame *frame) {
    return frame->place_count ? frame->places[frame->place_count - 1] : (fl_place){0};
}

/* The value of a stack's program counter, where its registers are given. */
bool fl_stack_pc(const fl_report *report, const fl_stack *stack, uint64_t *pc);

/* Whether the image belongs to the operating system rather than the app. */
bool fl_image_is_system(const fl_image *image);

/* The words that stand where a name is missing, such as "<redacted>". */
bool fl_is_placeholder(fl_str name);

static inline bool fl_is_real_name(fl_str name) {
    return name.len && ((name.ptr[0] != '?' && name.ptr[0] != '<' && name.ptr[0] != '(') ||
                        !fl_is_placeholder(name));
}
