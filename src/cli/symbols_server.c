#include "cli/symbols_server.h"

#include "base/json_writer.h"
#include "index/debug_id.h"

/* The server is silent while it indexes. */
enum { CONNECT_SECONDS = 30, SILENCE_SECONDS = 30 * 60, RETRIES = 5 };

static fl_server_call post_of(const char *route, fl_str body) {
    return (fl_server_call){.route = route,
                            .answer_key = "symbols",
                            .retries = RETRIES,
                            .transfer = {.body = body,
                                         .connect_seconds = CONNECT_SECONDS,
                                         .silence_seconds = SILENCE_SECONDS}};
}

bool fl_symbol_server_send(const fl_server_access *server, const fl_outgoing_file *file,
                           fl_server_reply *reply, fl_error *error) {
    fl_server_call call = post_of("/api/v1/symbols?name=", file->contents);
    call.argument = file->name;
    call.is_body_binary = true;
    call.transfer.show_progress = file->show_progress;
    call.transfer.context = file->context;
    return fl_call_server(server, &call, reply, error);
}

static bool query_batch(const fl_server_access *server, fl_holding *holdings, size_t count,
                        fl_error *error) {
    fl_buffer body = {0};
    fl_json_open(&body, NULL, '{');
    fl_json_open(&body, "debug_ids", '[');
    for (size_t i = 0; i < count; i++) {
        fl_json_put_word(&body, NULL, fl_uuid_format(holdings[i].id, FL_UUID_DASHED).text);
    }
    fl_json_close(&body, ']');
    fl_json_close(&body, '}');
    fl_json_end_line(&body);
    fl_server_reply reply;
    fl_server_call call = post_of("/api/v1/symbols/query", fl_buffer_str(&body));
    bool ok = fl_call_server(server, &call, &reply, error);
    /* They come in the order in which they were asked for, without those that are missing. */
    size_t next = 0;
    FL_JSON_EACH (item, fl_json_get(reply.root, "symbols")) {
        fl_holding held = fl_holding_from_json(item.value);
        while (next < count && !fl_uuid_eq(holdings[next].id, held.id)) {
            next++;
        }
        if (next < count) {
            holdings[next++] = held;
        }
    }
    fl_json_destroy(reply.document);
    fl_buffer_free(&body);
    return ok;
}

bool fl_symbol_server_query(const fl_server_access *server, fl_holding *holdings, size_t count,
                            fl_error *error) {
    bool ok = true;
    for (size_t at = 0; ok && at < count; at += FL_MAX_HOLDINGS_AT_ONCE) {
        ok = query_batch(server, holdings + at, fl_min(count - at, FL_MAX_HOLDINGS_AT_ONCE), error);
    }
    return ok;
}

static void judge(fl_listing *listing, size_t index, const fl_holding *held) {
    fl_listing_row *row = &listing->rows.items[index];
    bool is_present = row->is_attachment ? held->original_sizes[row->kind] != 0
                                         : fl_holding_covers(held, row->quality.contents);
    is_present &= fl_ages_agree(held->age, row->age);
    row->outcome = is_present ? FL_PRESENT : FL_MISSING;
    if (!is_present) {
        const char *part = row->is_attachment ? "sources" : fl_contents_word(row->quality.contents);
        fl_error problem;
        fl_error_set(
            &problem, "%s: the server lacks the %s of %s", row->path,
            held->has_any_file && (row->is_attachment || row->quality.contents) ? part : "symbols",
            fl_debug_id_format(row->id, row->age, FL_UUID_APPLE).text);
        fl_listing_add(listing, (fl_listing_row){.path = row->path, .problem = problem.message});
    }
}

bool fl_symbol_server_check(const fl_server_access *server, fl_listing *listing, fl_error *error) {
    size_t count = listing->rows.count;
    fl_holding *held = calloc(count + 1, sizeof *held);
    if (!held) {
        return fl_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        held[i].id = listing->rows.items[i].id;
    }
    bool ok = fl_symbol_server_query(server, held, count, error);
    for (size_t i = 0; ok && i < count; i++) {
        if (!listing->rows.items[i].problem) {
            judge(listing, i, &held[i]);
        }
    }
    free(held);
    return ok;
}
