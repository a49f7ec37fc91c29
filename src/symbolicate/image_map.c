#include "symbolicate/image_map.h"

#include "base/path.h"
#include "symbolicate/unlisted_images.h"

/* How many images below an address are considered. */
enum { MAX_CANDIDATES = 16 };

/* Apple lists an image at 0 with no id, which stands for all unknown memory. */
static bool is_real(const fl_image *image) {
    return image->address || fl_uuid_is_set(image->id);
}

bool fl_image_map_init(fl_image_map *map, fl_report *report, fl_provider *provider) {
    *map = (fl_image_map){.report = report, .provider = provider};
    if (!report->is_request) {
        fl_add_unlisted_images(report, provider);
    }
    map->states = fl_arena_zeroed(&report->arena, report->images.count, sizeof *map->states);
    fl_ranges *ranges = &map->by_address;
    if (!map->states || !fl_vec_reserve(ranges, report->images.count)) {
        return false;
    }
    for (size_t i = 0; i < report->images.count; i++) {
        const fl_image *image = &report->images.items[i];
        if (is_real(image) || report->is_request) {
            uint64_t last = image->address + fl_min(image->size, UINT64_MAX - image->address);
            ranges->items[ranges->count++] = (fl_range){image->address, last, i + 1};
        }
    }
    if (!fl_vec_sort(ranges)) {
        return false;
    }
    /* An image with no size reaches to the next one. */
    for (size_t i = 0; i < ranges->count; i++) {
        fl_range *range = &ranges->items[i];
        if (range->end == range->start) {
            range->end = i + 1 < ranges->count ? range[1].start : UINT64_MAX;
        }
    }
    return true;
}

void fl_image_map_free(fl_image_map *map) {
    fl_vec_free(&map->by_address);
}

static fl_module_type module_type_of(const fl_image *image) {
    if (image->type == FL_IMAGE_ELF || image->type == FL_IMAGE_PE) {
        return image->type == FL_IMAGE_ELF ? FL_MODULE_ELF : FL_MODULE_PE;
    }
    bool is_macho = !image->type_name.len || fl_str_is(image->type_name, "macho") ||
                    fl_str_is(image->type_name, "apple");
    return is_macho ? FL_MODULE_MACHO : FL_MODULE_UNKNOWN;
}

static fl_remote_image remote_image_of(const fl_image *image) {
    return (fl_remote_image){.type = module_type_of(image),
                             .id = image->id,
                             .age = image->age,
                             .code_id = image->code_id,
                             .code_file = fl_str_or(image->path, image->name),
                             .debug_file = fl_str_or(image->debug_file, image->path),
                             .has_checksum = image->has_checksum};
}

static fl_image_query query_of(const fl_image *image) {
    return (fl_image_query){.id = image->id,
                            .age = image->age,
                            .code_id = image->code_id,
                            .name = fl_str_or(fl_path_basename(image->path), image->name),
                            .path = image->path,
                            .is_elf = image->type == FL_IMAGE_ELF};
}

static void seek(fl_image_map *map, fl_image *image, fl_image_state *state, bool may_fetch) {
    fl_image_query query = query_of(image);
    bool is_readable = image->type != FL_IMAGE_OTHER;
    bool has_id = fl_uuid_is_set(image->id) || image->code_id.len;
    if (!has_id && is_readable && !map->report->is_request) {
        bool has_arch = image->arch != FL_ARCH_UNKNOWN;
        state->by_name = fl_match_by_name(map->provider, query.name,
                                          has_arch ? image->arch : map->report->arch, has_arch);
        image->is_unverified = state->by_name.symbols;
    }
    fl_remote_image remote = remote_image_of(image);
    if (image == map->report->images.items) {
        remote.debug_file = fl_str_or(map->report->dump.first_debug_file, remote.debug_file);
    }
    state->finding = state->by_name.namesake_count
                         ? (fl_finding){.symbols = state->by_name.symbols}
                         : map->provider->find(map->provider, &query,
                                               may_fetch && has_id && is_readable ? &remote : NULL);
    state->was_sought_locally = true;
    state->was_sought = may_fetch || !map->provider->has_sources;
}

fl_image_state *fl_image_map_state(fl_image_map *map, uint32_t image_number) {
    fl_image_state *state = &map->states[image_number - 1];
    if (!state->was_sought) {
        seek(map, &map->report->images.items[image_number - 1], state, true);
    }
    return state;
}

fl_unwind_finding fl_image_map_find_unwind(fl_image_map *map, const fl_image *image) {
    if (!fl_uuid_is_set(image->id)) {
        return (fl_unwind_finding){0};
    }
    fl_image_query query = query_of(image);
    fl_remote_image remote = remote_image_of(image);
    return map->provider->find_unwind(map->provider, &query, &remote);
}

/* Nothing is downloaded for an image that only lies near an address. */
static bool is_code_of(fl_image_map *map, const fl_range *image, uint64_t address, bool is_likely) {
    fl_image_state *state = &map->states[image->value - 1];
    if (!(is_likely ? state->was_sought : state->was_sought_locally)) {
        seek(map, &map->report->images.items[image->value - 1], state, is_likely);
    }
    const fl_symbols *symbols = state->finding.symbols;
    return symbols && fl_ranges_find(&symbols->executable, address - image->start);
}

/* Stated sizes can be too large, so that images overlap, or too small, where code was moved out of
 * __TEXT. So the segments of a debug file outrank them. */
static uint32_t image_holding(fl_image_map *map, uint64_t address) {
    size_t count = fl_vec_count_up_to(&map->by_address, address);
    if (map->report->is_request) {
        const fl_range *image = count ? &map->by_address.items[count - 1] : NULL;
        return image && address <= image->end ? (uint32_t)image->value : 0;
    }
    uint32_t nearest_stated = 0;
    for (size_t i = count; i > 0 && count - i < MAX_CANDIDATES; i--) {
        const fl_range *image = &map->by_address.items[i - 1];
        bool is_stated = address <= image->end;
        bool is_likely = is_stated && !nearest_stated && address - image->start <= UINT32_MAX;
        if ((is_stated || !nearest_stated) && is_code_of(map, image, address, is_likely)) {
            return (uint32_t)image->value;
        }
        nearest_stated = is_stated && !nearest_stated ? (uint32_t)image->value : nearest_stated;
    }
    return nearest_stated;
}

static bool may_be_signed(fl_arch arch) {
    fl_arch family = fl_arch_traits_of(arch)->family;
    return family == FL_ARCH_ARM64 || family == FL_ARCH_UNKNOWN;
}

static bool may_sign(fl_image_map *map, uint32_t image_number) {
    const fl_symbols *symbols = fl_image_map_state(map, image_number)->finding.symbols;
    return !symbols || may_be_signed(symbols->identity.arch);
}

/* Whether the address lies in that image by more than the image's lack of a size. */
static bool is_surely_in(fl_image_map *map, uint32_t image_number, uint64_t address) {
    const fl_image *image = image_number ? &map->report->images.items[image_number - 1] : NULL;
    return image && is_real(image) &&
           address - image->address <= (image->size ? image->size : UINT32_MAX);
}

void fl_image_map_place(fl_image_map *map, fl_frame *frame) {
    /* The widths of an address on Linux, macOS, and the generations of iOS. */
    static const unsigned widths[] = {48, 47, 40, 39, 36};
    frame->clean_address = frame->address;
    if (frame->is_relative || frame->lacks_address ||
        is_surely_in(map, frame->image_number, frame->address)) {
        return;
    }
    frame->image_number = image_holding(map, frame->address);
    bool is_placed = is_surely_in(map, frame->image_number, frame->address);
    for (size_t i = 0; !is_placed && i < FL_COUNT(widths) && may_be_signed(map->report->arch);
         i++) {
        uint64_t stripped = frame->address & ((UINT64_C(1) << widths[i]) - 1);
        uint32_t number = stripped != frame->address ? image_holding(map, stripped) : 0;
        is_placed = number &&
                    stripped - map->report->images.items[number - 1].address <= UINT32_MAX &&
                    may_sign(map, number);
        if (is_placed) {
            frame->image_number = number;
            frame->clean_address = stripped;
        }
    }
}
