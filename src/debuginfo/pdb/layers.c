#include "debuginfo/pdb/layers.h"

void fl_pdb_layers_start(fl_pdb_layers *layers, fl_unit_info *info, size_t limit) {
    layers->info = info;
    layers->limit = limit;
    layers->pieces.count = layers->marks.count = 0;
}

void fl_pdb_layers_free(fl_pdb_layers *layers) {
    fl_vec_free(&layers->pieces);
    fl_vec_free(&layers->marks);
    fl_vec_free(&layers->visible);
}

static bool has_room(fl_pdb_layers *layers) {
    layers->info->is_damaged |= layers->pieces.count >= layers->limit;
    return layers->pieces.count < layers->limit;
}

static bool add_piece(fl_pdb_layers *layers, uint64_t start, uint64_t end, uint32_t scope,
                      uint64_t position) {
    fl_pdb_mark mark = {scope, (uint32_t)(position >> 32), (uint32_t)position};
    return start >= end ||
           (fl_vec_push(&layers->pieces, (fl_range){start, end, layers->marks.count}) &&
            fl_vec_push(&layers->marks, mark));
}

/* The position of the first of the ranges that ends after `address`. */
static size_t first_after(const fl_range *ranges, size_t count, uint64_t address) {
    size_t at = fl_count_up_to(ranges, count, sizeof *ranges, address);
    return at - (at && ranges[at - 1].end > address);
}

static bool lay_code(fl_pdb_layers *layers, uint32_t scope, fl_range code, const fl_ranges *lines) {
    uint64_t at = code.start;
    bool ok = true;
    for (size_t i = first_after(lines->items, lines->count, at);
         ok && i < lines->count && lines->items[i].start < code.end && has_room(layers); i++) {
        fl_range line = lines->items[i];
        uint64_t end = fl_min(line.end, code.end);
        ok = add_piece(layers, at, line.start, scope, 0) &&
             add_piece(layers, fl_max(at, line.start), end, scope, line.value);
        at = end;
    }
    return ok && add_piece(layers, at, code.end, scope, 0);
}

bool fl_pdb_lay_procedure(fl_pdb_layers *layers, uint32_t name, const fl_ranges *code,
                          const fl_ranges *lines, fl_pdb_layer *layer) {
    uint32_t scope = (uint32_t)layers->info->scopes.count;
    bool ok = fl_vec_push(&layers->info->scopes,
                          (fl_scope){.name = name, .parent = FL_NO_SCOPE, .function = scope});
    layer->first = layers->pieces.count;
    for (size_t i = 0; ok && i < code->count; i++) {
        ok = lay_code(layers, scope, code->items[i], lines);
    }
    layer->end = layers->pieces.count;
    return ok;
}

/* Makes the unit's last scope that of a call from `beneath`. */
static bool have_call(fl_unit_info *info, uint32_t name, fl_pdb_mark beneath) {
    fl_scope call = {name, beneath.scope, info->scopes.items[beneath.scope].function, beneath.file,
                     beneath.line};
    return memcmp(fl_vec_last(&info->scopes), &call, sizeof call) == 0 ||
           fl_vec_push(&info->scopes, call);
}

static bool lay_line(fl_pdb_layers *layers, uint32_t name, fl_pdb_layer caller, fl_range line) {
    size_t at = caller.first + first_after(layers->pieces.items + caller.first,
                                           caller.end - caller.first, line.start);
    bool ok = true;
    for (; ok && at < caller.end && layers->pieces.items[at].start < line.end && has_room(layers);
         at++) {
        fl_range beneath = layers->pieces.items[at];
        ok = have_call(layers->info, name, layers->marks.items[at]) &&
             add_piece(layers, fl_max(line.start, beneath.start), fl_min(line.end, beneath.end),
                       (uint32_t)layers->info->scopes.count - 1, line.value);
    }
    return ok;
}

bool fl_pdb_lay_site(fl_pdb_layers *layers, uint32_t name, fl_pdb_layer caller,
                     const fl_ranges *lines, fl_pdb_layer *layer) {
    bool ok = true;
    layer->first = layers->pieces.count;
    for (size_t i = 0; ok && caller.first < caller.end && i < lines->count; i++) {
        ok = lay_line(layers, name, caller, lines->items[i]);
    }
    layer->end = layers->pieces.count;
    return ok;
}

static bool add_visible(fl_unit_info *info, fl_range piece, fl_pdb_mark mark) {
    bool touches = info->spans.count && fl_vec_last(&info->spans)->end == piece.start;
    info->rows.count -= touches; /* the row that ended the piece before */
    if (touches && fl_vec_last(&info->spans)->value == mark.scope) {
        fl_vec_last(&info->spans)->end = piece.end;
    } else if (!fl_vec_push(&info->spans, (fl_range){piece.start, piece.end, mark.scope})) {
        return false;
    }
    bool repeats = touches && fl_vec_last(&info->rows)->file == mark.file &&
                   fl_vec_last(&info->rows)->line == mark.line;
    return (repeats ||
            fl_vec_push(&info->rows, (fl_line_row){piece.start, mark.file, mark.line})) &&
           fl_vec_push(&info->rows, (fl_line_row){.address = piece.end});
}

bool fl_pdb_layers_finish(fl_pdb_layers *layers, const fl_pdb_addresses *addresses) {
    fl_ranges *visible = &layers->visible;
    bool ok = fl_ranges_flatten(&layers->pieces, visible);
    if (ok && addresses->moves.count) {
        ok = fl_pdb_place(addresses, visible) && fl_ranges_flatten(visible, &layers->pieces);
        visible = &layers->pieces;
    }
    for (size_t i = 0; ok && i < visible->count; i++) {
        fl_range piece = visible->items[i];
        ok = add_visible(layers->info, piece, layers->marks.items[piece.value]);
    }
    return ok;
}
