#include "triage/grouping/key.h"

#include "base/path.h"
#include "io/digest.h"
#include "io/json_values.h"
#include "triage/grouping/blame.h"
#include "triage/grouping/names.h"
#include "triage/grouping/sent_values.h"
#include "triage/grouping/words.h"

enum {
    OWN_FUNCTIONS = 2,
    OWN_ADDRESSES = 3,
    SYSTEM_FUNCTIONS = 5,
    MAX_SEARCHED_FRAMES = 512,
    RECURSION_WINDOW = 96, /* calls; every SDK keeps more of a deep stack's top */
    MIN_TURNS = 3,
    MAX_PART = 512
};

typedef struct {
    fl_report *report;
    const fl_cause *cause;
    const fl_frame *frames;
    size_t frame_count;
    fl_key *key;
} keying;

static void add_part(fl_key *key, fl_str part) {
    if (part.len && key->part_count < FL_MAX_KEY_PARTS) {
        key->parts[key->part_count++] = fl_str_take(part, MAX_PART);
    }
}

static bool has_sound_name(const fl_report *report, const fl_key *key, fl_call call) {
    return fl_call_is_named(call) && !(key->doubts_names && fl_call_may_be_misnamed(report, call));
}

static bool is_address(const fl_report *report, const fl_key *key, fl_call call) {
    return !call.frame->lacks_address && !has_sound_name(report, key, call);
}

/* Scripts' functions are not qualified, and many are called `get` or `run`. */
static fl_str module_of(fl_call call) {
    const fl_frame *frame = call.frame;
    fl_place place = fl_call_place(call);
    if (!frame->runtime && !(frame->lacks_address && fl_json_exists(frame->sent))) {
        return FL_NO_STR;
    }
    fl_str sent =
        frame->runtime && frame->is_changed ? FL_NO_STR : fl_json_text_at(frame->sent, "module");
    return fl_str_or(place.notes ? place.notes->module : FL_NO_STR,
                     fl_str_or(sent, fl_path_basename(place.path)));
}

static fl_str part_for(const keying *k, fl_call call) {
    fl_report *report = k->report;
    if (!has_sound_name(report, k->key, call)) {
        return fl_call_site(report, call);
    }
    fl_place place = fl_call_place(call);
    fl_str name = fl_stable_function(report, place.function);
    fl_str module = module_of(call);
    return module.len ? fl_report_printf(report, "%.*s in %.*s", FL_STR_ARG(name),
                                         FL_STR_ARG(fl_str_take(module, MAX_PART)))
                      : name;
}

/* False for one that is there already, so that the depth of a recursion does not count. */
static bool add_call(fl_key *key, fl_call call, fl_str part) {
    part = fl_str_take(part, MAX_PART);
    for (size_t i = key->part_count - key->call_count; i < key->part_count; i++) {
        if (fl_str_eq(key->parts[i], part)) {
            return false;
        }
    }
    if (!part.len || key->call_count == FL_MAX_KEY_CALLS) {
        return false;
    }
    add_part(key, part);
    key->calls[key->call_count++] = call;
    return true;
}

/* Moves on to the caller. Start with a zeroed call. */
static bool next_call(const keying *k, fl_call *call) {
    if (!call->frame) {
        call->frame = k->frames;
    } else if (++call->level == fl_level_count(call->frame)) {
        *call = (fl_call){call->frame + 1, 0};
    }
    return k->frame_count && call->frame < k->frames + k->frame_count;
}

static bool is_failure_helper(fl_str function) {
    return fl_is_named_with(function, FL_WORDS("assert", "assertion", "abort", "fatal", "panic",
                                               "die", "precondition", "unreachable"));
}

/* These may as well be where the mistake is. */
static bool may_be_failure_helper(fl_str function) {
    return is_failure_helper(function) ||
           fl_is_named_with(function, FL_WORDS("fail", "failed", "failure", "throw", "raise",
                                               "check", "require", "ensure"));
}

/* Unreal Engine is linked into the game, and every failed check goes through these. */
static bool is_unreal_reporting(fl_str function) {
    static const char *const parts[] = {"FDebug::",     "FOutputDevice::Log", "ErrorOutputDevice::",
                                        "FMsg::Logf",   "UE::Logging::",      "ReportAssert",
                                        "ReportEnsure", "CheckVerify",        "::RaiseException"};
    for (size_t i = 0; i < FL_COUNT(parts); i++) {
        if (fl_str_find(function, parts[i]) != FL_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

static void add_own_calls(const keying *k) {
    size_t counted = 0;
    size_t wanted = OWN_FUNCTIONS;
    for (fl_call call = {0}; counted < wanted && next_call(k, &call);) {
        if (!fl_call_is_own(k->report, call) ||
            (k->report->is_unreal && is_unreal_reporting(fl_call_place(call).function))) {
            continue;
        }
        fl_str part = part_for(k, call);
        /* Whether a call from `main` leaves a frame depends on optimisation. */
        if (k->key->culprit.frame && fl_str_is(part, "main")) {
            break;
        }
        wanted = is_address(k->report, k->key, call) ? OWN_ADDRESSES : wanted;
        if (!add_call(k->key, call, part)) {
            continue;
        }
        fl_str function = has_sound_name(k->report, k->key, call)
                              ? fl_stable_function(k->report, fl_call_place(call).function)
                              : FL_NO_STR;
        bool may_be_helper = k->cause->is_deliberate && may_be_failure_helper(function);
        counted += !may_be_helper;
        if (!k->key->culprit.frame && !(may_be_helper && is_failure_helper(function))) {
            k->key->culprit = call;
        }
    }
}

typedef struct {
    fl_str part;
    fl_call call;
    size_t position;
} turn;

static int compare_turns(const void *first, const void *second) {
    const turn *a = first;
    const turn *b = second;
    int order = memcmp(a->part.ptr, b->part.ptr, fl_min(a->part.len, b->part.len));
    order = order ? order : (a->part.len > b->part.len) - (a->part.len < b->part.len);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* The stack may run out anywhere in the cycle or in what it calls, so the order is the names'. */
static void add_recursion(const keying *k) {
    turn turns[RECURSION_WINDOW];
    size_t count = 0;
    for (fl_call call = {0}; count < RECURSION_WINDOW && next_call(k, &call);) {
        fl_str part = fl_call_is_own(k->report, call) ? part_for(k, call) : FL_NO_STR;
        if (part.len) {
            turns[count] = (turn){part, call, count};
            count++;
        }
    }
    qsort(turns, count, sizeof *turns, compare_turns);
    for (size_t i = 0; i + MIN_TURNS <= count; i++) {
        if (fl_str_eq(turns[i].part, turns[i + MIN_TURNS - 1].part)) {
            add_call(k->key, turns[i].call, turns[i].part);
        }
    }
}

static void add_system_calls(const keying *k, fl_code_owner owner) {
    for (fl_call call = {0}; k->key->call_count < SYSTEM_FUNCTIONS && next_call(k, &call);) {
        if (fl_call_owner(k->report, call) == owner) {
            add_call(k->key, call, part_for(k, call));
        }
    }
}

static fl_key_method add_stack(const keying *k) {
    if (k->cause->is_stack_overflow) {
        add_recursion(k);
        if (k->key->call_count) {
            return FL_BY_RECURSION;
        }
    }
    add_own_calls(k);
    if (k->key->call_count) {
        return FL_BY_OWN_FRAMES;
    }
    add_system_calls(k, FL_CODE_LIBRARY);
    if (!k->key->call_count) {
        add_system_calls(k, FL_CODE_PLUMBING);
    }
    return k->key->call_count ? FL_BY_SYSTEM_FRAMES : FL_BY_MESSAGE;
}

static void name_culprit(fl_report *report, fl_key *key) {
    key->culprit = key->culprit.frame ? key->culprit : key->calls[0];
    if (key->culprit.frame) {
        key->culprit_label = has_sound_name(report, key, key->culprit)
                                 ? fl_call_place(key->culprit).function
                                 : fl_call_site(report, key->culprit);
    }
}

static void add_default_parts(fl_report *report, const fl_cause *cause, fl_key *key) {
    keying k = {.report = report, .cause = cause, .key = key};
    bool is_message = fl_str_is(cause->kind, "message");
    if (cause->stack && !is_message) {
        size_t end = fl_frames_above_entry(report, cause->stack);
        size_t start = fl_min(fl_chance_frames(report, cause->stack), end);
        k.frames = fl_stack_frames(report, cause->stack) + start;
        key->doubts_names = !cause->has_exact_names && fl_stack_is_stripped(report, cause->stack);
        k.frame_count = fl_min(end - start, MAX_SEARCHED_FRAMES);
    }
    add_part(key, cause->family);
    add_part(key, is_message ? fl_stable_message(report, cause->particular) : cause->particular);
    key->method = add_stack(&k);
    /* Every exception that the event loop throws again has the same stack. */
    bool needs_words =
        key->method == FL_BY_SYSTEM_FRAMES && cause->reason.len && !cause->particular.len;
    if (needs_words || (key->method == FL_BY_MESSAGE && !is_message)) {
        add_part(key, fl_stable_message(report, fl_str_or(cause->reason, cause->message)));
    }
    name_culprit(report, key);
    for (size_t i = 0; i < key->call_count; i++) {
        if (key->method != FL_BY_SYSTEM_FRAMES && is_address(report, key, key->calls[i])) {
            key->method = FL_BY_ADDRESSES;
        }
        key->is_provisional |= fl_frame_awaits_symbols(report, key->calls[i].frame);
    }
}

static bool stands_for_default(fl_str part) {
    return fl_is_any(part, FL_WORDS("{{ default }}", "{{default}}"));
}

static void add_fingerprint(fl_report *report, fl_key *key) {
    fl_json fingerprint = fl_json_get(report->sentry_event, "fingerprint");
    bool keeps_default = false;
    bool has_own_part = false;
    FL_JSON_EACH (entry, fingerprint) {
        bool is_default = stands_for_default(fl_json_text(entry.value));
        keeps_default |= is_default;
        has_own_part |= !is_default && fl_scalar_text(report, entry.value).len;
    }
    if (!has_own_part) {
        return;
    }
    if (!keeps_default) {
        *key = (fl_key){.culprit = key->culprit, .culprit_label = key->culprit_label};
    }
    key->method = FL_BY_FINGERPRINT;
    FL_JSON_EACH (entry, fingerprint) {
        fl_str part = fl_scalar_text(report, entry.value);
        add_part(key, stands_for_default(part) ? FL_NO_STR : part);
    }
}

static bool digest_key(const fl_report *report, fl_key *key, fl_error *error) {
    fl_hasher hasher;
    if (!fl_hasher_start(&hasher, FL_SHA256, error)) {
        return false;
    }
    for (size_t i = 0; i < key->part_count; i++) {
        fl_hasher_add(&hasher, key->parts[i]);
        fl_hasher_add(&hasher, FL_STR("\0"));
    }
    /* An offset means something else in another build. */
    for (size_t i = 0; i < key->call_count; i++) {
        const fl_image *image = fl_frame_image(report, key->calls[i].frame);
        if (image && is_address(report, key, key->calls[i])) {
            fl_hasher_add(&hasher, (fl_str){(const char *)image->id.bytes, sizeof image->id});
        }
    }
    fl_digest digest = fl_hasher_finish(&hasher);
    fl_str digits = {digest.text, 2 * sizeof key->group};
    fl_str_eat_hex_digits(&digits, &key->group);
    key->group = fl_max(key->group >> 1, 1);
    return true;
}

bool fl_make_key(fl_report *report, const fl_cause *cause, fl_key *key, fl_error *error) {
    *key = (fl_key){0};
    add_default_parts(report, cause, key);
    add_fingerprint(report, key);
    return digest_key(report, key, error);
}
