#include "symbolicate/unlisted_images.h"

#include "base/path.h"
#include "symbolicate/load_address.h"
#include "symbolicate/name_match.h"

enum { MAX_UNLISTED_IMAGES = 1024, MAX_ADDRESS_SEARCHES = 8, MAX_NAME_SIZE = 1024 };

/* Where the first image of unknown address is put. The others follow at multiples of it. */
#define NOMINAL_BASE (UINT64_C(1) << 32)

/* What a map holds for a key that was tried in vain. */
#define NONE UINT64_MAX

typedef struct {
    fl_report *report;
    fl_provider *provider;
    fl_str process_name;
    size_t listed_count, search_count;
    fl_map by_name;         /* to image numbers; the newest of a name wins */
    fl_map seen;            /* a name and an address to a number, or to NONE */
    fl_map symbols_by_name; /* or to NONE */
} inference;

static fl_str process_name(const fl_report *report) {
    fl_str process = report->fields[FL_FIELD_PROCESS];
    fl_str name = fl_str_or(fl_str_take(process, fl_str_find(process, " [")),
                            fl_path_basename(report->fields[FL_FIELD_PATH]));
    return fl_str_take(name, MAX_NAME_SIZE);
}

/* macOS calls an app's frames by its bundle identifier. */
static fl_str file_name_of(const inference *in, const fl_frame *frame) {
    bool is_app = fl_str_eq(frame->image_name, in->report->fields[FL_FIELD_IDENTIFIER]);
    fl_str name = fl_str_or(is_app ? in->process_name : FL_NO_STR, frame->image_name);
    return fl_is_real_name(name) ? fl_path_basename(name) : FL_NO_STR;
}

static void remember(inference *in, fl_map *map, uint64_t key, uint64_t value) {
    fl_report_stored(in->report, fl_map_put(map, key, value));
}

/* Most reports list every image, and never need this. */
static uint32_t image_named(inference *in, fl_str name) {
    for (size_t i = in->by_name.count ? in->listed_count : 0; i < in->listed_count; i++) {
        const fl_image *image = &in->report->images.items[i];
        remember(in, &in->by_name, fl_str_hash(image->name), i + 1);
        remember(in, &in->by_name, fl_str_hash(fl_path_basename(image->path)), i + 1);
    }
    return name.len ? (uint32_t)fl_map_get(&in->by_name, fl_str_hash(name)) : 0;
}

static bool is_listed_address(const inference *in, uint64_t address) {
    for (size_t i = 0; i < in->listed_count; i++) {
        if (in->report->images.items[i].address == address) {
            return true;
        }
    }
    return false;
}

static fl_name_match match_name(const inference *in, fl_str name) {
    return fl_match_by_name(in->provider, name, in->report->arch, false);
}

/* A UUID that the report gives for this name anywhere is the image's. */
static fl_uuid id_of(inference *in, const fl_frame *frame, fl_str name) {
    const fl_report *report = in->report;
    uint32_t namesake = image_named(in, name);
    if (fl_uuid_is_set(frame->stated_id)) {
        return frame->stated_id;
    }
    if (namesake) {
        return report->images.items[namesake - 1].id;
    }
    return fl_str_eq(name, in->process_name) ? report->process_id : (fl_uuid){{0}};
}

/* Gives the image's number, or 0 when it is not worth adding. */
static uint32_t image_at(inference *in, const fl_frame *frame, fl_str name, uint64_t base) {
    uint64_t key = fl_str_hash(name) + base;
    uint64_t number = fl_map_get(&in->seen, key);
    if (number || in->seen.count == MAX_UNLISTED_IMAGES) {
        return number == NONE ? 0 : (uint32_t)number;
    }
    if (is_listed_address(in, base)) {
        remember(in, &in->seen, key, NONE);
        return 0;
    }
    fl_image image = {.address = base, .name = name, .id = id_of(in, frame, name)};
    bool is_wanted = fl_uuid_is_set(image.id) ||
                     (name.len && (!in->listed_count || match_name(in, name).namesake_count));
    if (is_wanted) {
        fl_report_add_image(in->report, &image);
        number = in->report->failure ? 0 : in->report->images.count;
    }
    if (number) {
        remember(in, &in->by_name, fl_str_hash(name), number);
    }
    remember(in, &in->seen, key, number ? number : NONE);
    return (uint32_t)number;
}

static void tie(inference *in, fl_frame *frame, uint32_t image_number) {
    frame->image_number = image_number;
    if (image_number > in->listed_count) {
        fl_image *image = fl_frame_image(in->report, frame);
        /* The second serves for an address that is signed. */
        fl_image_cover(image, frame->address - image->address);
        fl_image_cover(image, frame->place_count ? 0 : frame->symbol_offset);
    }
}

static void place_by_base(inference *in, fl_frame *frame) {
    if (frame->stated_base <= frame->address) {
        tie(in, frame, image_at(in, frame, file_name_of(in, frame), frame->stated_base));
    }
}

static void place_by_offset(inference *in, fl_frame *frame) {
    fl_str name = file_name_of(in, frame);
    uint32_t number = image_named(in, name);
    number = number ? number : image_at(in, frame, name, NOMINAL_BASE * (in->seen.count + 1));
    frame->is_relative = true;
    if (number) {
        frame->address += in->report->images.items[number - 1].address;
        tie(in, frame, number);
    }
}

static fl_symbols *symbols_for(inference *in, const fl_frame *frame, fl_str name) {
    uint64_t key = fl_str_hash(name);
    if (!fl_map_get(&in->symbols_by_name, key)) {
        fl_image_query query = {.id = id_of(in, frame, name), .name = name};
        fl_remote_image remote = {.type = FL_MODULE_MACHO, .id = query.id, .code_file = name};
        fl_symbols *symbols = fl_uuid_is_set(query.id)
                                  ? in->provider->find(in->provider, &query, &remote).symbols
                                  : match_name(in, name).symbols;
        remember(in, &in->symbols_by_name, key, symbols ? (uintptr_t)symbols : NONE);
    }
    return fl_map_get(&in->symbols_by_name, key) == NONE
               ? NULL
               : fl_map_get_pointer(&in->symbols_by_name, key);
}

/* One paste may hold stacks from several launches, so each frame has to fit the image's address. */
static void place_by_function(inference *in, fl_frame *frame) {
    fl_str name = file_name_of(in, frame);
    frame->is_relative = true;
    bool can_gain = name.len && frame->has_symbol_offset && !frame->places[0].line &&
                    frame->symbol_offset < frame->address;
    fl_symbols *symbols = can_gain ? symbols_for(in, frame, name) : NULL;
    if (!symbols) {
        return;
    }
    uint32_t number = image_named(in, name);
    if (!number ||
        !fl_frame_fits_base(frame, symbols, in->report->images.items[number - 1].address)) {
        uint64_t base =
            in->search_count++ < MAX_ADDRESS_SEARCHES ? fl_find_load_address(frame, symbols) : 0;
        number = base ? image_at(in, frame, name, base) : 0;
    }
    tie(in, frame, number);
}

void fl_add_unlisted_images(fl_report *report, fl_provider *provider) {
    inference in = {.report = report,
                    .provider = provider,
                    .process_name = process_name(report),
                    .listed_count = report->images.count};
    bool has_others = false;
    for (size_t i = 0; i < report->frames.count; i++) {
        fl_frame *frame = &report->frames.items[i];
        has_others |= frame->is_offset_only || !in.listed_count;
        if (frame->stated_base && !frame->is_offset_only) {
            place_by_base(&in, frame);
        }
    }
    for (size_t i = 0; has_others && i < report->frames.count; i++) {
        fl_frame *frame = &report->frames.items[i];
        if (frame->is_offset_only) {
            place_by_offset(&in, frame);
        } else if (!in.listed_count && !frame->image_number && frame->place_count &&
                   !frame->lacks_address) {
            place_by_function(&in, frame);
        }
    }
    fl_map_free(&in.by_name);
    fl_map_free(&in.seen);
    fl_map_free(&in.symbols_by_name);
}
