#include "symbolicate/jvm/library.h"

void fl_jvm_library_free(fl_jvm_library *library) {
    fl_map_free(&library->source_files);
    fl_buffer_free(&library->name);
}

fl_mapping_finding fl_jvm_add_mapping(fl_jvm_library *library, fl_uuid id) {
    if (library->mapping_count == FL_MAX_JVM_MODULES) {
        return (fl_mapping_finding){0};
    }
    fl_mapping_finding finding = library->provider->find_mapping(library->provider, id);
    if (finding.mapping) {
        library->mappings[library->mapping_count++] = finding.mapping;
    }
    return finding;
}

void fl_jvm_add_sources(fl_jvm_library *library, fl_uuid id) {
    if (library->bundle_count < FL_MAX_JVM_MODULES) {
        fl_remote_image remote = {.type = FL_MODULE_JVM_SOURCES, .id = id};
        fl_source_bundle *bundle =
            library->provider->find(library->provider, &(fl_image_query){.id = id}, &remote).bundle;
        library->bundles[library->bundle_count] = bundle;
        library->bundle_count += bundle != NULL;
    }
}

fl_str fl_jvm_class(const fl_jvm_library *library, fl_str obfuscated) {
    fl_str original = FL_NO_STR;
    for (size_t i = 0; i < library->mapping_count && !original.len; i++) {
        original = fl_mapping_class(library->mappings[i], obfuscated);
    }
    return original;
}

fl_str fl_jvm_class_in(fl_jvm_library *library, fl_str package, fl_str obfuscated) {
    library->name.len = 0;
    fl_put_str(&library->name, package);
    fl_put(&library->name, package.len ? "." : "");
    fl_put_str(&library->name, obfuscated);
    library->out_of_memory |= library->name.failed;
    return fl_jvm_class(library, fl_buffer_str(&library->name));
}

size_t fl_jvm_retrace(fl_jvm_library *library, const fl_jvm_frame *frame,
                      fl_retrace_context *context, fl_retraced *result) {
    result->extent = FL_RETRACED_NOTHING;
    result->count = 0;
    for (size_t i = 0; i < library->mapping_count; i++) {
        library->out_of_memory |= !fl_retrace(library->mappings[i], frame, context, result);
        if (result->extent) {
            return i;
        }
    }
    *context = (fl_retrace_context){0};
    return 0;
}

/* "~/com/shop/Cart.jvm", whatever the file's language. */
static void put_source_name(fl_buffer *out, fl_str class_name, fl_str file_name) {
    fl_put(out, "~/");
    for (fl_str package = fl_jvm_package(class_name); package.len;) {
        fl_put_str(out, fl_str_next_part(&package, '.'));
        fl_put_char(out, '/');
    }
    size_t dot = fl_str_find_last_char(file_name, '.');
    bool is_real = dot != FL_NOT_FOUND && fl_str_find_char(file_name, '$') == FL_NOT_FOUND;
    fl_put_str(out, is_real ? fl_str_take(file_name, dot) : fl_outer_class_name(class_name));
    fl_put(out, ".jvm");
}

static const fl_source_file *read_source(fl_jvm_library *library, fl_str name) {
    fl_str text = FL_NO_STR;
    for (size_t i = 0; i < library->bundle_count && !text.len; i++) {
        text = fl_source_bundle_text(library->bundles[i], name, library->arena);
    }
    const fl_source_file *file = text.len ? fl_source_file_split(library->arena, text) : NULL;
    library->out_of_memory |= text.len && !(file && fl_map_put(&library->source_files,
                                                               fl_str_hash(name), (uintptr_t)file));
    return file;
}

const fl_source_file *fl_jvm_source(fl_jvm_library *library, fl_str class_name, fl_str file_name,
                                    uint32_t line) {
    if (!library->bundle_count || !line) {
        return NULL;
    }
    library->name.len = 0;
    put_source_name(&library->name, class_name, file_name);
    fl_str name = fl_buffer_str(&library->name);
    const fl_source_file *file = fl_map_get_pointer(&library->source_files, fl_str_hash(name));
    file = file ? file : read_source(library, name);
    return file && line <= file->line_count ? file : NULL;
}
