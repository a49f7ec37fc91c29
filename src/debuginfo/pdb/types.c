#include "debuginfo/pdb/types.h"

enum { IS_DECLARATION = 0x80, HAS_UNIQUE_NAME = 0x200 };
enum { MAX_WRAPPERS = 8 };

static const struct {
    const char *name;
    uint8_t size;
} builtins[UINT8_MAX + 1] = {
    [0x00] = {"<NoType>", 0},
    [0x03] = {"void", 0},
    [0x08] = {"HRESULT", 4},
    [0x10] = {"signed char", 1},
    [0x11] = {"short", 2},
    [0x12] = {"long", 4},
    [0x13] = {"long long", 8},
    [0x14] = {"int128_t", 16},
    [0x20] = {"unsigned char", 1},
    [0x21] = {"unsigned short", 2},
    [0x22] = {"unsigned long", 4},
    [0x23] = {"unsigned long long", 8},
    [0x24] = {"uint128_t", 16},
    [0x30] = {"bool", 1},
    [0x31] = {"bool16_t", 2},
    [0x32] = {"bool32_t", 4},
    [0x33] = {"bool64_t", 8},
    [0x40] = {"float", 4},
    [0x41] = {"double", 8},
    [0x42] = {"long double", 10},
    [0x43] = {"long double", 16},
    [0x44] = {"float48_t", 6},
    [0x45] = {"float", 4},
    [0x46] = {"float16_t", 2},
    [0x50] = {"complex<float>", 8},
    [0x51] = {"complex<double>", 16},
    [0x52] = {"complex<long double>", 20},
    [0x53] = {"complex<long double>", 32},
    [0x68] = {"int8_t", 1},
    [0x69] = {"uint8_t", 1},
    [0x70] = {"char", 1},
    [0x71] = {"wchar_t", 2},
    [0x72] = {"int16_t", 2},
    [0x73] = {"uint16_t", 2},
    [0x74] = {"int", 4},
    [0x75] = {"unsigned int", 4},
    [0x76] = {"int64_t", 8},
    [0x77] = {"uint64_t", 8},
    [0x78] = {"int128_t", 16},
    [0x79] = {"uint128_t", 16},
    [0x7a] = {"char16_t", 2},
    [0x7b] = {"char32_t", 4},
    [0x7c] = {"char8_t", 1},
};

const char *fl_pdb_builtin_name(uint32_t type) {
    return builtins[(uint8_t)type].name;
}

/* A small number stands for itself; otherwise it tells the width of what follows. */
static uint64_t read_number(fl_cursor *cursor) {
    static const uint8_t widths[] = {1, 2, 2, 4, 4, 0, 0, 0, 0, 8, 8};
    uint32_t first = fl_read_u16(cursor);
    if (first < 0x8000) {
        return first;
    }
    return fl_read_sized(cursor, first - 0x8000 < FL_COUNT(widths) ? widths[first - 0x8000] : 0);
}

bool fl_pdb_read_tag(fl_cv_record record, fl_pdb_tag *tag) {
    fl_cursor body = record.body;
    switch (record.kind) {
    case LF_CLASS:
    case LF_STRUCTURE:
    case LF_INTERFACE:
    case LF_UNION:
    case LF_ENUM:
        fl_skip(&body, 2); /* the count of members */
        tag->properties = fl_read_u16(&body);
        fl_skip(&body, record.kind == LF_UNION ? 4 : record.kind == LF_ENUM ? 8 : 12);
        break;
    case LF_CLASS2:
    case LF_STRUCTURE2:
    case LF_INTERFACE2:
    case LF_UNION2:
        tag->properties = fl_read_u32(&body);
        fl_skip(&body, record.kind == LF_UNION2 ? 4 : 12);
        read_number(&body); /* the count of members */
        break;
    default:
        return false;
    }
    tag->size = record.kind == LF_ENUM ? 0 : read_number(&body);
    tag->name = fl_read_cstring(&body);
    tag->after_name = body;
    return true;
}

fl_pdb_array fl_pdb_read_array(fl_cursor body) {
    fl_pdb_array array = {.element = fl_read_u32(&body)};
    fl_skip(&body, 4); /* the type of its index */
    array.size = read_number(&body);
    return array;
}

static uint64_t key_of(fl_pdb_tag tag) {
    return fl_str_hash(tag.properties & HAS_UNIQUE_NAME ? fl_read_cstring(&tag.after_name)
                                                        : tag.name);
}

static uint64_t record_size(const fl_pdb_types *types, fl_cv_record record) {
    fl_pdb_tag tag;
    if (fl_pdb_read_tag(record, &tag)) {
        return tag.properties & IS_DECLARATION ? fl_map_get(&types->sizes, key_of(tag)) : tag.size;
    }
    if (record.kind == LF_POINTER) {
        fl_skip(&record.body, 4);
        uint32_t stated = fl_read_u32(&record.body) >> 13 & 0x3f;
        return stated ? stated : types->pointer_size;
    }
    return record.kind == LF_ARRAY ? fl_pdb_read_array(record.body).size : 0;
}

uint64_t fl_pdb_type_size(const fl_pdb_types *types, uint32_t type) {
    for (int i = 0; i < MAX_WRAPPERS; i++) {
        if (type < FL_PDB_FIRST_TYPE) {
            return fl_pdb_is_builtin_pointer(type) ? types->pointer_size : builtins[type].size;
        }
        fl_cv_record record = fl_pdb_record(&types->types, type);
        if (record.kind != LF_MODIFIER && record.kind != LF_ENUM) {
            return record_size(types, record);
        }
        fl_skip(&record.body, record.kind == LF_ENUM ? 4 : 0);
        type = fl_read_u32(&record.body);
    }
    return 0;
}

static bool note_size(fl_pdb_types *types, fl_cv_record record) {
    fl_pdb_tag tag;
    return !fl_pdb_read_tag(record, &tag) || !tag.size ||
           fl_map_put(&types->sizes, key_of(tag), tag.size);
}

static bool read_list(fl_pdb_types *types, fl_pdb_list *list, fl_bytes stream) {
    fl_cursor cursor = fl_cursor_at(stream, 4, false); /* past the version */
    uint32_t header_size = fl_read_u32(&cursor);
    list->first_number = fl_read_u32(&cursor);
    cursor = fl_cursor_at(stream, header_size, false);
    list->records = fl_cv_rest(&cursor);
    bool ok = true;
    while (ok && fl_cursor_left(&cursor)) {
        ok = fl_vec_push(&list->offsets, (uint32_t)(cursor.at - list->records.ptr)) &&
             note_size(types, fl_cv_read_record(&cursor));
    }
    return ok;
}

bool fl_pdb_types_read(fl_pdb_types *types, const fl_pdb_headers *headers, fl_arena *arena) {
    fl_bytes stream;
    *types = (fl_pdb_types){.pointer_size = fl_arch_traits_of(headers->arch)->pointer_size};
    return fl_msf_read(&headers->msf, FL_PDB_TYPE_STREAM, arena, &stream) &&
           read_list(types, &types->types, stream) &&
           fl_msf_read(&headers->msf, FL_PDB_ID_STREAM, arena, &stream) &&
           read_list(types, &types->ids, stream);
}

void fl_pdb_types_free(fl_pdb_types *types) {
    fl_vec_free(&types->types.offsets);
    fl_vec_free(&types->ids.offsets);
    fl_map_free(&types->sizes);
}
