#include "store/scripts/shelf.h"

#include "base/file.h"
#include "base/map.h"
#include "remap/sourcemap/links.h"
#include "store/scripts/url.h"

void fl_script_shelf_free(fl_script_shelf *shelf) {
    for (size_t i = 0; i < shelf->scripts.count; i++) {
        fl_script_close(shelf->scripts.items[i]);
    }
    for (size_t i = 0; i < shelf->mappings.count; i++) {
        fl_file_unmap(&shelf->mappings.items[i]);
    }
    fl_vec_free(&shelf->unpaired);
    fl_vec_free(&shelf->scripts);
    fl_vec_free(&shelf->mappings);
    fl_arena_free(&shelf->arena);
}

static fl_str keep(fl_script_shelf *shelf, fl_str text) {
    fl_str copy = fl_arena_str(&shelf->arena, text);
    shelf->out_of_memory |= !copy.ptr;
    return copy.ptr ? copy : FL_NO_STR;
}

void fl_script_shelf_add(fl_script_shelf *shelf, fl_artifact artifact) {
    artifact.url = keep(shelf, artifact.url);
    artifact.link = keep(shelf, artifact.link);
    fl_artifact *copy = fl_arena_copy(&shelf->arena, &artifact, 1, sizeof artifact);
    shelf->out_of_memory |= !copy || !fl_vec_push(&shelf->unpaired, copy);
}

/* A string member of a map, found without parsing all of it: quotes inside strings are escaped. */
static fl_str peek_at(fl_str json, const char *quoted_key) {
    for (size_t at = 0; (at = fl_str_find(json, quoted_key)) != FL_NOT_FOUND;) {
        json = fl_str_trim_start(fl_str_drop(json, at + strlen(quoted_key)));
        if (fl_str_eat(&json, ":")) {
            json = fl_str_trim_start(json);
            return fl_str_eat(&json, "\"") ? fl_str_next_part(&json, '"') : FL_NO_STR;
        }
    }
    return FL_NO_STR;
}

/* A bundle's manifest has said most of this. A file that cannot be read fails when it is needed. */
static void inspect(fl_script_shelf *shelf, fl_artifact *artifact, fl_zip_bookmark *bookmark) {
    bool is_bundled = artifact->member.name.len;
    if (is_bundled && (artifact->is_map || artifact->link.len)) {
        return;
    }
    fl_buffer contents = {0};
    fl_artifact_read(artifact, bookmark, &contents, NULL);
    fl_str text = fl_buffer_str(&contents);
    if (artifact->is_map) {
        fl_str id = fl_str_or(peek_at(text, "\"debugId\""), peek_at(text, "\"debug_id\""));
        fl_uuid_eat(&id, &artifact->file.id);
        artifact->link = keep(shelf, peek_at(text, "\"file\""));
    } else {
        fl_str link = fl_script_map_url(text);
        artifact->holds_map = fl_str_starts(link, "data:");
        artifact->link = artifact->holds_map ? FL_NO_STR : keep(shelf, link);
        artifact->file.id =
            fl_uuid_is_set(artifact->file.id) ? artifact->file.id : fl_script_debug_id(text);
    }
    fl_buffer_free(&contents);
}

typedef struct {
    fl_script_shelf *shelf;
    fl_script_label label;
    fl_map maps; /* by URL, and by debug id */
    fl_map used;
    fl_buffer url;
} pairing;

static uint64_t url_key(pairing *p, fl_str base, fl_str link) {
    p->url.len = 0;
    fl_put_joined_url(&p->url, base, link);
    fl_str joined = fl_buffer_str(&p->url);
    return fl_str_hash(fl_str_next_part(&joined, '?'));
}

/* A map that was given may be met again beside the report. */
static void note(pairing *p, fl_map *table, uint64_t key, const fl_artifact *map) {
    if (!map->is_incidental || !fl_map_get(table, key)) {
        p->shelf->out_of_memory |= !fl_map_put(table, key, (uintptr_t)map);
    }
}

static fl_str script_name_of(const fl_artifact *map) {
    fl_str name = fl_url_file_name(map->url);
    name = fl_str_drop_last(name, fl_str_iends(name, ".json") ? strlen(".json") : 0);
    return fl_str_drop_last(name, fl_str_iends(name, ".map") ? strlen(".map") : 0);
}

static void note_map(pairing *p, const fl_artifact *map) {
    note(p, &p->maps, url_key(p, map->url, fl_url_file_name(map->url)), map);
    note(p, &p->maps, url_key(p, map->url, script_name_of(map)), map);
    if (fl_uuid_is_set(map->file.id)) {
        note(p, &p->maps, fl_uuid_hash(map->file.id), map);
    }
}

static const fl_artifact *map_of(pairing *p, const fl_artifact *code) {
    const fl_artifact *map = fl_map_get_pointer(&p->maps, fl_uuid_hash(code->file.id));
    if (!map && code->link.len) {
        map = fl_map_get_pointer(&p->maps, url_key(p, code->url, code->link));
    }
    return map ? map
               : fl_map_get_pointer(&p->maps, url_key(p, code->url, fl_url_file_name(code->url)));
}

/* `app.js.map` is for `app.js`, whatever it says; `app.map` is for the file that it names. */
static fl_str url_of_absent_code(pairing *p, const fl_artifact *map) {
    fl_str name = script_name_of(map);
    bool has_suffix = fl_str_ends(name, "js") || fl_str_ends(name, "bundle");
    url_key(p, map->url, has_suffix ? name : fl_str_or(fl_url_file_name(map->link), name));
    return keep(p->shelf, fl_buffer_str(&p->url));
}

static void add_script(pairing *p, const fl_artifact *code, const fl_artifact *map) {
    fl_script script = {.label = p->label, .code = code, .map_file = map};
    script.label.url = code ? code->url : url_of_absent_code(p, map);
    script.label.id = (code && (!map || fl_uuid_is_set(code->file.id)) ? code : map)->file.id;
    fl_script *copy = fl_arena_copy(&p->shelf->arena, &script, 1, sizeof script);
    p->shelf->out_of_memory |= !copy || !fl_vec_push(&p->shelf->scripts, copy);
    if (map) {
        note(p, &p->used, (uintptr_t)map, map);
    }
}

void fl_script_shelf_pair(fl_script_shelf *shelf, fl_script_label build) {
    pairing p = {shelf,
                 {.release = keep(shelf, build.release),
                  .dist = keep(shelf, build.dist),
                  .project = keep(shelf, build.project)},
                 .url = {0}};
    fl_artifact **files = shelf->unpaired.items;
    fl_zip_bookmark bookmark = {0};
    for (size_t i = 0; i < shelf->unpaired.count; i++) {
        inspect(shelf, files[i], &bookmark);
        if (files[i]->is_map) {
            note_map(&p, files[i]);
        }
    }
    for (size_t i = 0; i < shelf->unpaired.count; i++) {
        const fl_artifact *map =
            files[i]->is_map || files[i]->holds_map ? NULL : map_of(&p, files[i]);
        if (map || files[i]->holds_map) {
            add_script(&p, files[i], map);
        }
    }
    for (size_t i = 0; i < shelf->unpaired.count; i++) {
        if (files[i]->is_map && !fl_map_get(&p.used, (uintptr_t)files[i])) {
            add_script(&p, NULL, files[i]);
        }
    }
    shelf->unpaired.count = 0;
    shelf->out_of_memory |= p.url.failed;
    fl_zip_bookmark_close(&bookmark);
    fl_map_free(&p.maps);
    fl_map_free(&p.used);
    fl_buffer_free(&p.url);
}

static bool is_incidental(const fl_script *script) {
    return fl_script_map_holder(script)->is_incidental;
}

fl_script *fl_script_shelf_best(const fl_script_shelf *shelf, const fl_script_label *wanted,
                                const fl_script **rival) {
    fl_script *best = NULL;
    size_t best_fit = 0;
    *rival = NULL;
    for (size_t i = 0; i < shelf->scripts.count && best_fit != SIZE_MAX; i++) {
        fl_script *script = shelf->scripts.items[i];
        fl_script_label offered = script->label;
        size_t fit = fl_script_fit(wanted, &offered);
        fit += fit && fit != SIZE_MAX && !is_incidental(script) ? (size_t)1 << 31 : 0;
        if (fit > best_fit) {
            best = script;
            best_fit = fit;
            *rival = NULL;
        } else if (fit && fit == best_fit && !fl_str_eq(offered.url, best->label.url)) {
            *rival = script;
        }
    }
    return best;
}

/* What was given counts before what lies beside a report. */
static fl_script *sole_script(const fl_script_shelf *shelf) {
    fl_script *last[2] = {0};
    size_t counts[2] = {0};
    for (size_t i = 0; i < shelf->scripts.count; i++) {
        bool group = is_incidental(shelf->scripts.items[i]);
        last[group] = shelf->scripts.items[i];
        counts[group]++;
    }
    bool group = !counts[false];
    return counts[group] == 1 ? last[group] : NULL;
}

/* Where the stack names a script, only a map that was picked out and names none may stand in. */
static fl_script *only_script(const fl_script_shelf *shelf, const fl_script_label *wanted) {
    fl_script *only = sole_script(shelf);
    if (!only || (fl_uuid_is_set(wanted->id) && fl_uuid_is_set(only->label.id))) {
        return NULL;
    }
    const fl_artifact *map = fl_script_map_holder(only);
    bool allows_name =
        !map->link.len || fl_str_eq(fl_url_file_name(map->link), fl_url_file_name(wanted->url));
    return !wanted->url.len || (map->was_named && !map->is_incidental && allows_name) ? only : NULL;
}

fl_script_finding fl_script_shelf_find(fl_script_shelf *shelf, const fl_script_query *query) {
    fl_script_finding finding = {0};
    fl_script *script = fl_script_shelf_best(shelf, &query->label, &finding.rival);
    script = script || !query->takes_any ? script : only_script(shelf, &query->label);
    if (script && !finding.rival) {
        fl_script_open(script, &shelf->arena);
        finding.script = script;
        finding.match = fl_script_match_of(&query->label, &script->label);
    }
    return finding;
}
