#include "triage/grouping/detail_stacks.h"

#include "base/path.h"
#include "io/json_values.h"
#include "report/write/json_parts.h"
#include "symbolicate/nearest_line.h"

enum {
    TOP_FRAMES = 200,
    BOTTOM_FRAMES = 56,
    MAX_STACKS = 256,
    MAX_SIZE = 2 << 20, /* past which no further frame is written */
    MAX_TEXT = 1024,
    MAX_CONTEXT_LINES = 10,
    MAX_REGISTERS = 128
};

typedef struct {
    fl_buffer *out;
    const fl_report *report;
    const fl_key *key;
    bool shows_source;
} writer;

FL_INLINE void put_text(fl_buffer *out, const char *key, fl_str text) {
    fl_json_put_text(out, key, fl_str_take(text, MAX_TEXT));
}

FL_INLINE void put_flag(fl_buffer *out, const char *key, bool is_set) {
    if (is_set) {
        fl_json_put_bool(out, key, true);
    }
}

void fl_put_detail_place(fl_buffer *out, fl_place place) {
    if (place.notes && place.notes->near_line && !fl_is_real_location(place.path, place.line)) {
        place.path = place.notes->near_path;
        place.line = place.notes->near_line;
        put_flag(out, "is_line_nearby", true);
    }
    put_text(out, "function", fl_is_real_name(place.function) ? place.function : FL_NO_STR);
    if (place.path.len) {
        put_text(out, "path", place.path);
        put_text(out, "file", fl_path_basename(place.path));
    }
    if (place.line) {
        fl_json_put_number(out, "line", place.line);
    }
    if (place.column) {
        fl_json_put_number(out, "column", place.column);
    }
}

static void put_sent_lines(fl_buffer *out, fl_json frame, const char *key, bool is_before) {
    fl_json lines = fl_json_get(frame, key);
    size_t surplus = fl_json_count(lines) - fl_min(fl_json_count(lines), MAX_CONTEXT_LINES);
    size_t first = is_before ? surplus : 0;
    size_t at = 0;
    fl_json_open(out, key, '[');
    FL_JSON_EACH (line, lines) {
        if (at >= first && at < first + MAX_CONTEXT_LINES) {
            fl_put_json_item(out, fl_str_take(fl_json_text(line.value), MAX_TEXT));
        }
        at++;
    }
    fl_json_close(out, ']');
}

static void put_source(fl_buffer *out, fl_call call) {
    const fl_place_notes *notes = fl_call_place(call).notes;
    fl_json sent = call.frame->sent;
    if (notes && notes->has_source) {
        fl_json_put_source_context(out, notes, false);
    } else if (!call.level && !call.frame->is_named_by_us &&
               !(call.frame->runtime && call.frame->is_changed) &&
               fl_json_text_at(sent, "context_line").len) {
        put_sent_lines(out, sent, "pre_context", true);
        put_text(out, "context_line", fl_json_text_at(sent, "context_line"));
        put_sent_lines(out, sent, "post_context", false);
    }
}

static bool is_same_call(fl_call a, fl_call b) {
    return a.frame == b.frame && a.level == b.level;
}

static void put_call(const writer *w, fl_call call) {
    fl_buffer *out = w->out;
    const fl_frame *frame = call.frame;
    uint64_t offset = 0;
    if (!frame->lacks_address) {
        fl_json_put_hex(out, "address", frame->clean_address);
    }
    /* A Java frame's image is only its mapping, and its class says more. */
    const fl_place_notes *notes =
        frame->runtime == FL_RUNTIME_JVM ? fl_call_place(call).notes : NULL;
    put_text(out, "image", notes ? notes->module : fl_frame_image_name(w->report, frame));
    if (!fl_call_is_named(call) && !frame->lacks_address) {
        put_flag(out, "lacks_symbols", true);
        if (fl_frame_offset(w->report, frame, &offset)) {
            fl_json_put_hex(out, "offset", offset);
        }
    }
    fl_put_detail_place(out, fl_call_place(call));
    put_flag(out, "in_app", fl_call_is_own(w->report, call));
    put_text(out, "trust", fl_str_of(fl_trust_name(frame->trust)));
    put_flag(out, "is_inlined", call.level + 1 < frame->place_count);
    put_flag(out, "is_culprit", is_same_call(call, w->key->culprit));
    for (size_t i = 0; i < w->key->call_count; i++) {
        put_flag(out, "is_grouped", is_same_call(call, w->key->calls[i]));
    }
    if (w->shows_source) {
        put_source(out, call);
    }
}

static void put_frames(const writer *w, const fl_stack *stack) {
    fl_buffer *out = w->out;
    fl_json_open(out, "frames", '[');
    for (size_t i = 0; i < stack->frame_count && out->len < MAX_SIZE; i++) {
        size_t left = stack->frame_count - i;
        uint64_t omitted = i == TOP_FRAMES ? left - fl_min(left, BOTTOM_FRAMES) : 0;
        size_t resumed = i + omitted;
        omitted +=
            stack->gap.position >= i && stack->gap.position <= resumed ? stack->gap.frame_count : 0;
        i = resumed;
        const fl_frame *frame = &fl_stack_frames(w->report, stack)[i];
        for (uint32_t level = 0; level < fl_level_count(frame) && out->len < MAX_SIZE; level++) {
            fl_json_open(out, NULL, '{');
            fl_json_put_number(out, "index",
                               i + (i >= stack->gap.position ? stack->gap.frame_count : 0));
            if (omitted && !level) {
                fl_json_put_number(out, "omitted_before", omitted);
            }
            put_call(w, (fl_call){frame, level});
            fl_json_close(out, '}');
        }
    }
    fl_json_close(out, ']');
}

static void put_title(const writer *w, const fl_stack *stack, bool is_blamed) {
    if (stack->kind == FL_STACK_EXCEPTION) {
        fl_json_put_word(w->out, "title", is_blamed ? "Exception" : "Earlier exception");
    } else if (stack->is_related) {
        put_text(w->out, "title", stack->name);
    } else if (stack->has_thread_id) {
        fl_put(w->out, "\"title\":\"Thread ");
        fl_put_decimal(w->out, stack->thread_id);
        fl_put(w->out, "\",");
    } else {
        fl_json_put_word(w->out, "title", "Stack");
    }
    put_text(w->out, "name",
             stack->is_related
                 ? FL_NO_STR
                 : fl_str_or(fl_str_or(stack->name, stack->queue), stack->exception_type));
}

static void put_stack(writer *w, const fl_stack *stack, bool is_blamed) {
    fl_buffer *out = w->out;
    w->shows_source = is_blamed || stack->is_related || stack->kind == FL_STACK_EXCEPTION;
    fl_json_open(out, NULL, '{');
    put_title(w, stack, is_blamed);
    put_flag(out, "is_crashed", stack->is_crashed && w->report->is_crash);
    put_flag(out, "is_blamed", is_blamed);
    if (stack->sample_count) {
        fl_json_put_number(out, "sample_count", stack->sample_count);
    }
    if ((is_blamed || stack->is_crashed) && stack->register_count <= MAX_REGISTERS) {
        fl_json_put_registers(out, w->report, stack);
    }
    put_frames(w, stack);
    fl_json_close(out, '}');
}

void fl_put_detail_stacks(fl_buffer *out, const fl_report *report, const fl_stack *blamed,
                          const fl_key *key) {
    writer w = {out, report, key, false};
    const fl_stack *first = blamed;
    for (size_t i = 0; !first && i < report->stacks.count; i++) {
        first = report->stacks.items[i].is_crashed ? &report->stacks.items[i] : NULL;
    }
    fl_json_open(out, "stacks", '[');
    if (first) {
        put_stack(&w, first, true);
    }
    size_t at = 0;
    for (; at < fl_min(report->stacks.count, MAX_STACKS) && out->len < MAX_SIZE; at++) {
        if (&report->stacks.items[at] != first) {
            put_stack(&w, &report->stacks.items[at], false);
        }
    }
    fl_json_close(out, ']');
    put_flag(out, "is_cut_short",
             report->is_cut_short || at < report->stacks.count || out->len >= MAX_SIZE);
}
