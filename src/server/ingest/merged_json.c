#include "server/ingest/merged_json.h"

#include "base/json_writer.h"
#include "io/json_mending.h"
#include "io/json_values.h"

static fl_str keep(fl_merged_json *merged, fl_str text) {
    fl_str kept = fl_arena_str(&merged->arena, text);
    merged->failed |= !kept.ptr;
    return kept.ptr ? kept : FL_NO_STR;
}

/* Makes `parent` an object, if it was not. Without memory, gives the root to write on in vain. */
static fl_merged_member *member_of(fl_merged_json *merged, fl_merged_member *parent, fl_str key) {
    uint64_t hash = fl_str_hash(key) * 31 + (uintptr_t)parent;
    fl_merged_member *member = fl_map_get_pointer(&merged->members, hash);
    parent->json = FL_NO_STR;
    if (member) {
        return member;
    }
    member = fl_arena_zeroed(&merged->arena, 1, sizeof *member);
    if (!member || !fl_map_put(&merged->members, hash, (uintptr_t)member)) {
        merged->failed = true;
        return &merged->root;
    }
    member->key = keep(merged, key);
    *(parent->last ? &parent->last->next : &parent->first) = member;
    parent->last = member;
    return member;
}

typedef struct {
    fl_merged_json *merged;
    fl_merged_member *member;
} target;

static void take_printed(void *context, const char *text, size_t size) {
    const target *to = context;
    to->member->json = keep(to->merged, (fl_str){text, size});
}

static void merge(target to, fl_json value, unsigned depth) {
    if (fl_json_type_of(value) != FL_JSON_OBJECT || depth == FL_MAX_MERGED_DEPTH) {
        fl_json_print(value, take_printed, &to);
        return;
    }
    FL_JSON_EACH (entry, value) {
        if (fl_json_exists(entry.value)) {
            merge((target){to.merged, member_of(to.merged, to.member, fl_json_key(&entry))},
                  entry.value, depth + 1);
        }
    }
}

void fl_merge_object(fl_merged_json *merged, fl_str json) {
    const char *cause = NULL;
    fl_json root = {{0}};
    fl_json_document *document = json.len ? fl_json_parse_leniently(json, &root, &cause) : NULL;
    if (document && fl_json_type_of(root) == FL_JSON_OBJECT) {
        merge((target){merged, &merged->root}, root, 0);
    }
    fl_json_destroy(document);
}

void fl_merge_value(fl_merged_json *merged, const fl_str *keys, size_t key_count, fl_str json) {
    fl_merged_member *member = &merged->root;
    for (size_t i = 0; i < key_count; i++) {
        member = member_of(merged, member, keys[i]);
    }
    member->json = keep(merged, json);
}

static void put_member(fl_buffer *out, const fl_merged_member *member) {
    if (member->json.len) {
        fl_put_str(out, member->json);
        fl_put_char(out, ',');
        return;
    }
    fl_json_open(out, NULL, '{');
    for (const fl_merged_member *each = member->first; each; each = each->next) {
        fl_put_json_string(out, each->key);
        fl_put_char(out, ':');
        put_member(out, each);
    }
    fl_json_close(out, '}');
}

void fl_merged_json_finish(fl_merged_json *merged, fl_buffer *out) {
    out->failed |= merged->failed;
    if (!out->failed) {
        put_member(out, &merged->root);
        fl_json_end_line(out);
    }
    fl_map_free(&merged->members);
    fl_arena_free(&merged->arena);
}
