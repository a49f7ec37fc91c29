/* The loaded images, and their ids from CodeView records. */
#include "base/path.h"
#include "base/sort.h"
#include "report/read/minidump/streams.h"

enum {
    MODULE_SIZE = 108,
    VERSION_INFO_SIZE = 52,
    MAX_BUILD_ID_SIZE = 256,
    CODEVIEW_PDB_70 = 0x53445352, /* "RSDS" */
    CODEVIEW_PDB_20 = 0x3031424e, /* "NB10" */
    CODEVIEW_ELF = 0x4270454c     /* "LEpB" */
};

_Static_assert(offsetof(fl_image, address) == 0, "images are sorted by their first field");

static fl_image_type type_on(fl_dump_os os) {
    if (os == FL_DUMP_WINDOWS) {
        return FL_IMAGE_PE;
    }
    return os == FL_DUMP_MACOS || os == FL_DUMP_IOS ? FL_IMAGE_MACHO : FL_IMAGE_ELF;
}

/* A mapped font or archive has one of zeros. */
static void read_build_id(fl_report *report, fl_cursor *record, fl_image *image) {
    fl_bytes build_id = fl_read_bytes(record, fl_min(fl_cursor_left(record), MAX_BUILD_ID_SIZE));
    image->id = fl_uuid_from_build_id(build_id, false);
    if (fl_uuid_is_set(image->id)) {
        image->code_id = fl_report_hexadecimal(report, build_id);
    }
}

static void read_codeview(fl_minidump *dump, fl_cursor record, fl_image *image) {
    uint32_t signature = fl_read_u32(&record);
    if (signature == CODEVIEW_ELF) {
        read_build_id(dump->report, &record, image);
        return;
    }
    if (signature == CODEVIEW_PDB_70) {
        image->id = fl_minidump_guid(&record);
    } else if (signature == CODEVIEW_PDB_20) {
        fl_skip(&record, sizeof(uint32_t));
        image->id = fl_uuid_from_build_id(fl_read_bytes(&record, sizeof(uint32_t)), false);
    } else {
        return;
    }
    image->age = fl_read_u32(&record);
    image->debug_file = fl_minidump_utf8(dump, fl_read_bytes(&record, fl_cursor_left(&record)));
}

static bool is_system_path(fl_dump_os os, fl_str path) {
    if (os == FL_DUMP_WINDOWS) {
        return fl_str_istarts(fl_str_drop(path, strlen("C")), ":\\Windows\\");
    }
    return fl_str_starts(path, "/system/") || fl_str_starts(path, "/vendor/") ||
           fl_str_starts(path, "linux-gate.so") || fl_str_starts(path, "linux-vdso.so") ||
           fl_str_is(path, "[vdso]");
}

static fl_image read_module(fl_minidump *dump, fl_cursor *entry) {
    fl_report *report = dump->report;
    fl_image image = {.type = type_on(report->dump.os), .arch = report->arch};
    image.address = fl_read_u64(entry);
    image.size = fl_read_u32(entry);
    fl_skip(entry, sizeof(uint32_t));
    uint32_t link_time = fl_read_u32(entry);
    image.path = fl_minidump_utf16_at(dump, fl_read_u32(entry));
    image.name = fl_path_basename(image.path);
    image.is_said_system = is_system_path(report->dump.os, image.path);
    fl_skip(entry, VERSION_INFO_SIZE);
    read_codeview(dump, fl_cursor_of(fl_minidump_location(dump, entry)), &image);
    if (image.type == FL_IMAGE_PE) {
        image.code_id = fl_report_printf(report, "%08x%x", link_time, (unsigned)image.size);
    }
    return image;
}

/* Linux's writers list some mappings twice. As in Symbolicator, the lowest keeps its place. */
static void drop_overlapping(fl_report *report) {
    fl_image *images = report->images.items;
    size_t kept = 0;
    for (size_t i = 0; i < report->images.count; i++) {
        if (!kept || images[i].address - images[kept - 1].address >= images[kept - 1].size) {
            images[kept++] = images[i];
        }
    }
    report->images.count = kept;
}

void fl_minidump_read_modules(fl_minidump *dump) {
    fl_report *report = dump->report;
    fl_minidump_list list =
        fl_minidump_list_of(fl_minidump_stream(dump, FL_STREAM_MODULES), MODULE_SIZE);
    for (fl_cursor entry; !report->failure && fl_minidump_next(&list, &entry);) {
        fl_image image = read_module(dump, &entry);
        if (image.size && image.size <= UINT64_MAX - image.address) {
            fl_report_add_image(report, &image);
        }
    }
    /* The program is listed first. */
    if (report->images.count) {
        report->fields[FL_FIELD_PATH] = report->images.items->path;
        report->process_id = report->images.items->id;
    }
    if (fl_report_stored(report, fl_vec_sort(&report->images))) {
        drop_overlapping(report);
    }
}
