#include "store/remote/conversion.h"

#include "base/file.h"
#include "indexer/writer.h"
#include "io/unpack.h"
#include "object/elf.h"
#include "store/debug_file.h"
#include "store/source_bundle.h"
#include "store/unwind_file.h"

enum { MAX_BUILD_ID_SIZE = 64 };

typedef fl_conversion_end step(fl_bytes input, const fl_conversion *conversion, fl_error *error);

static fl_conversion_end unpack(fl_bytes input, const fl_conversion *conversion, fl_error *error) {
    fl_output_file output;
    if (!fl_output_file_open(&output, conversion->output, error)) {
        return FL_CONVERSION_FAILED;
    }
    if (!fl_unpack(input, conversion->max_size, &output, error)) {
        fl_output_file_abandon(&output);
        return FL_CONVERSION_MALFORMED;
    }
    return fl_output_file_commit(&output, error) ? FL_CONVERTED : FL_CONVERSION_FAILED;
}

/* Close the file whatever the result. */
static bool open_image(fl_debug_file *file, fl_bytes input, fl_uuid id, fl_error *error) {
    fl_slices slices = {0};
    if (!fl_debug_file_has_magic(input) || fl_index_has_magic(input)) {
        return fl_fail(error, "not a Mach-O, ELF, PE, PDB or Breakpad file");
    }
    if (!fl_object_slices(input, &slices, error)) {
        return false;
    }
    for (size_t i = 0; i < slices.count; i++) {
        fl_debug_file_close(file);
        if (!fl_debug_file_open(file, slices.items[i], FL_NO_STR, error)) {
            continue;
        }
        if (!file->is_index && fl_uuid_eq(file->identity.id, id)) {
            return fl_debug_file_check(file, error);
        }
        fl_error_set(error, "the file of another image, %s",
                     fl_uuid_format(file->identity.id, FL_UUID_DASHED).text);
    }
    return false;
}

static fl_conversion_end write_text(const char *path, fl_str text, fl_error *error) {
    fl_output_file output;
    if (!fl_output_file_open(&output, path, error)) {
        return FL_CONVERSION_FAILED;
    }
    fl_output_file_write(&output, text);
    return fl_output_file_commit(&output, error) ? FL_CONVERTED : FL_CONVERSION_FAILED;
}

static fl_conversion_end check_bundle(fl_bytes input, const fl_conversion *conversion,
                                      fl_error *error) {
    fl_source_bundle *bundle = fl_source_bundle_open_bytes(input, error);
    if (!bundle) {
        return FL_CONVERSION_MALFORMED;
    }
    fl_source_bundle_close(bundle);
    return write_text(conversion->output, FL_NO_STR, error);
}

/* Empty when there is none. */
static fl_bytes supplement_id(const fl_object *object) {
    fl_bytes id = {0};
    if (object->format == FL_OBJECT_ELF) {
        fl_elf_supplement_link(object, &(fl_str){0}, &id);
    }
    return id.len <= MAX_BUILD_ID_SIZE ? id : (fl_bytes){0};
}

static fl_conversion_end name_supplement(fl_bytes input, const fl_conversion *conversion,
                                         fl_error *error) {
    fl_debug_file file = {0};
    fl_conversion_end end = FL_CONVERSION_MALFORMED;
    if (open_image(&file, input, conversion->id, error)) {
        fl_bytes id = supplement_id(&file.object);
        fl_buffer text = {0};
        for (size_t i = 0; i < id.len; i++) {
            fl_printf(&text, "%02x", id.ptr[i]);
        }
        end = write_text(conversion->output, fl_buffer_str(&text), error);
        fl_buffer_free(&text);
    }
    fl_debug_file_close(&file);
    return end;
}

/* Lines are worth having without the names in a supplement, so a wrong one is only left out. */
static void add_companion(fl_plan_inputs *inputs, fl_bytes companion, fl_debug_file *supplement) {
    fl_bytes id = supplement_id(inputs->debug);
    if (!id.len) {
        inputs->symbol_map = fl_bytes_as_str(companion);
    } else if (open_image(supplement, companion,
                          fl_uuid_from_build_id(id, inputs->debug->big_endian), &(fl_error){0})) {
        inputs->supplement = &supplement->object;
    }
}

static fl_conversion_end write_index(fl_bytes input, const fl_conversion *conversion,
                                     fl_error *error) {
    fl_bytes companion = {0};
    if (conversion->companion && !fl_file_map(conversion->companion, &companion, error)) {
        return FL_CONVERSION_FAILED;
    }
    fl_debug_file file = {0};
    fl_debug_file supplement = {0};
    fl_plan plan = {0};
    fl_plan_inputs inputs = {
        .debug = &file.object, .path = conversion->input, .ignores_debug_map = true};
    fl_conversion_end end = FL_CONVERSION_MALFORMED;
    bool ok = open_image(&file, input, conversion->id, error);
    if (ok && conversion->companion) {
        add_companion(&inputs, companion, &supplement);
    }
    if (ok && fl_plan_open(&plan, &inputs, error)) {
        bool is_written =
            fl_index_write(&plan, conversion->output, 0, &(fl_index_summary){0}, error);
        end = is_written ? FL_CONVERTED : FL_CONVERSION_FAILED;
    }
    fl_plan_close(&plan);
    fl_debug_file_close(&supplement);
    fl_debug_file_close(&file);
    fl_file_unmap(&companion);
    return end;
}

static fl_conversion_end write_unwind_file(fl_bytes input, const fl_conversion *conversion,
                                           fl_error *error) {
    fl_debug_file file = {0};
    fl_made_tables made = {0};
    fl_conversion_end end = FL_CONVERSION_MALFORMED;
    if (open_image(&file, input, conversion->id, error)) {
        bool is_written = fl_tables_make(&made, &file, error) &&
                          fl_unwind_file_write(conversion->output, &made.tables, error);
        end = is_written ? FL_CONVERTED : FL_CONVERSION_FAILED;
    }
    fl_made_tables_free(&made);
    fl_debug_file_close(&file);
    return end;
}

fl_conversion_end fl_convert_here(void *context, const fl_conversion *conversion, fl_error *error) {
    (void)context;
    static step *const steps[] = {[FL_UNPACK] = unpack,
                                  [FL_CHECK_BUNDLE] = check_bundle,
                                  [FL_NAME_SUPPLEMENT] = name_supplement,
                                  [FL_MAKE_UNWIND_FILE] = write_unwind_file,
                                  [FL_MAKE_INDEX] = write_index};
    fl_bytes input = {0};
    fl_conversion_end end = fl_file_map(conversion->input, &input, error)
                                ? steps[conversion->step](input, conversion, error)
                                : FL_CONVERSION_FAILED;
    fl_file_unmap(&input);
    return end;
}
