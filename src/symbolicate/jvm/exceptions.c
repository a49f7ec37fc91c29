#include "symbolicate/jvm/exceptions.h"

#include "io/json_values.h"
#include "report/read/java.h"
#include "report/read/sentry.h"

/* A message often has a cause's class, or the two of a failed cast. Only names with a package are
 * taken for classes: "a" is a word too. */
static fl_str remap_message(fl_report *report, const fl_jvm_library *library, fl_str message) {
    fl_buffer out = {0};
    bool is_changed = false;
    for (fl_str rest = message; rest.len;) {
        size_t length = 0;
        while (length < rest.len && fl_is_java_name_char(rest.ptr[length])) {
            length++;
        }
        fl_str word = fl_str_take(rest, fl_max(length, 1));
        word = fl_str_drop_last(word, word.len > 1 && fl_str_ends(word, "."));
        fl_str original = fl_jvm_package(word).len ? fl_jvm_class(library, word) : FL_NO_STR;
        is_changed |= original.len > 0;
        fl_put_str(&out, fl_str_or(original, word));
        rest = fl_str_drop(rest, word.len);
    }
    fl_report_stored(report, !out.failed);
    message = is_changed ? fl_report_keep(report, fl_buffer_str(&out)) : message;
    fl_buffer_free(&out);
    return message;
}

static void replace(fl_report *report, fl_str *text, fl_str replacement) {
    if (report->source.len && !fl_str_eq(*text, replacement)) {
        fl_report_stored(report, fl_vec_push(&report->edits, (fl_edit){*text, replacement}));
    }
    *text = replacement;
}

/* An event has an exception's package apart from its type. They are kept by the type's address. */
static void note_packages(fl_report *report, fl_map *packages) {
    FL_JSON_EACH (entry, fl_sentry_exceptions(report->sentry_event)) {
        fl_str package = fl_json_text_at(entry.value, "module");
        const fl_str *kept = fl_arena_copy(&report->arena, &package, 1, sizeof package);
        uintptr_t key = (uintptr_t)fl_json_text_at(entry.value, "type").ptr;
        fl_report_stored(report, kept && fl_map_put(packages, key, (uintptr_t)kept));
    }
}

typedef struct {
    fl_report *report;
    fl_jvm_library *library;
    fl_map packages;
} remapper;

/* Gives the type's whole original name. */
static fl_str remap_exception(remapper *r, fl_str *type, fl_str *message) {
    const fl_str *stated = fl_map_get_pointer(&r->packages, (uintptr_t)type->ptr);
    fl_str package = stated ? *stated : FL_NO_STR;
    fl_str original = fl_jvm_class_in(r->library, package, *type);
    if (original.len) {
        replace(r->report, type, stated ? fl_jvm_simple_name(original) : original);
    }
    replace(r->report, message, remap_message(r->report, r->library, *message));
    return original.len || !package.len
               ? fl_str_or(original, *type)
               : fl_report_printf(r->report, "%.*s.%.*s", FL_STR_ARG(package), FL_STR_ARG(*type));
}

const fl_str *fl_remap_exceptions(fl_report *report, fl_jvm_library *library) {
    remapper r = {.report = report, .library = library};
    fl_str *thrown = fl_arena_zeroed(&report->arena, report->stacks.count + 1, sizeof *thrown);
    if (fl_report_stored(report, thrown) && library->mapping_count) {
        note_packages(report, &r.packages);
        for (size_t i = 0; i < report->stacks.count; i++) {
            fl_stack *stack = &report->stacks.items[i];
            thrown[i] = remap_exception(&r, &stack->exception_type, &stack->exception_message);
        }
        /* These repeat a stack's text, which is edited already. */
        size_t edit_count = report->edits.count;
        remap_exception(&r, &report->fields[FL_FIELD_EXCEPTION_TYPE],
                        &report->fields[FL_FIELD_APPLICATION_INFO]);
        report->edits.count = edit_count;
    }
    fl_map_free(&r.packages);
    return thrown;
}
