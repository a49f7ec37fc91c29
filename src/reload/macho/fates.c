#include "reload/macho/fates.h"

#include "reload/objc/rules.h"
#include "reload/swift/swift.h"
#include "reload/swift/symbols.h"

static bool has_any(fl_str name, const char *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fl_str_find(name, parts[i]) != FL_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

/* The compiler numbers these, so a namesake in the app may be something else altogether. */
static bool is_compilers_function(fl_str name) {
    static const char *const marks[] = {"__cxx_global_", "_GLOBAL__",  "OUTLINED_FUNCTION",
                                        ".cold.",        "__tls_init", "__clang_call_terminate"};
    return has_any(name, marks, FL_COUNT(marks));
}

/* A lambda's type is a serial number too, and it is in the name of all that is made for it. */
static bool involves_lambda(fl_str name) {
    return fl_str_starts(name, "_Z") && fl_str_find(name, "$_") != FL_NOT_FOUND;
}

static bool is_cxx_identity(fl_str name) {
    static const char *const prefixes[] = {"_ZTI", "_ZTS", "_ZTV", "_ZTT", "_ZTC"};
    for (size_t i = 0; i < FL_COUNT(prefixes); i++) {
        if (fl_str_starts(name, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static bool is_constant(const fl_macho_section *section) {
    return fl_str_is(section->segment, "__TEXT") || fl_str_is(section->segment, "__DATA_CONST") ||
           fl_str_is(section->name, "__const");
}

bool fl_macho_is_variable(const fl_macho_unit *unit, size_t symbol) {
    const fl_macho_symbol *defined = &unit->object.symbols.items[symbol];
    const fl_macho_section *section = fl_macho_section_of(&unit->object, defined);
    if (!section) {
        return fl_macho_is_common(defined);
    }
    if (unit->is_swift &&
        fl_swift_role_of(fl_macho_plain_name(defined), false) != FL_SWIFT_SHARED) {
        return false;
    }
    /* A thread-local's descriptor stands for it; its first value is the loader's business. */
    return fl_str_starts(defined->name, "_") && !is_constant(section) &&
           !fl_macho_is_code(section) && !fl_str_starts(section->name, "__objc_") &&
           !fl_str_ends(defined->name, "$tlv$init") && !fl_str_starts(defined->name, "__OBJC_");
}

/* A constant's address is often a key, as for an associated object or an observation. */
static bool is_unchanged_constant(const fl_macho_unit *unit, size_t symbol) {
    const fl_macho_symbol *defined = &unit->object.symbols.items[symbol];
    const fl_macho_section *section = fl_macho_section_of(&unit->object, defined);
    uint64_t size = unit->sizes[symbol];
    if (!section || !size || !is_constant(section) || fl_macho_is_zero_filled(section)) {
        return false;
    }
    uint64_t offset = defined->value - section->address;
    for (size_t i = 0; i < section->relocations.count; i++) {
        const fl_macho_relocation *pointer = &section->relocations.items[i];
        if (pointer->offset - offset < size) {
            return size == sizeof(uint64_t) && pointer->is_external && pointer->target == symbol;
        }
    }
    const fl_app_symbol *live = unit->live[symbol];
    return fl_str_eq(fl_bytes_as_str(fl_app_image_bytes(live->image, live->address, size)),
                     (fl_str){section->contents.data + offset, size});
}

static fl_symbol_fate fate_by(const fl_symbol_rules *rules, const fl_macho_unit *unit,
                              size_t symbol) {
    const fl_macho_symbol *defined = &unit->object.symbols.items[symbol];
    const fl_macho_section *section = fl_macho_section_of(&unit->object, defined);
    fl_patch_symbol described = {.name = fl_macho_plain_name(defined),
                                 .section = section ? section->name : FL_NO_STR,
                                 .source = fl_str_of(unit->source),
                                 .kind = unit->live[symbol]->kind,
                                 .size = unit->sizes[symbol],
                                 .is_file_local = !(defined->type & FL_N_EXT),
                                 .live = unit->live[symbol]};
    return rules->fate(rules->context, &described);
}

fl_symbol_fate fl_macho_fate(const fl_macho_unit *unit, size_t symbol) {
    const fl_macho_symbol *defined = &unit->object.symbols.items[symbol];
    const fl_macho_section *section = fl_macho_section_of(&unit->object, defined);
    fl_str name = fl_macho_plain_name(defined);
    bool is_code = section && fl_macho_is_code(section);
    if (unit->is_from_library) {
        return FL_FATE_BIND;
    }
    if (fl_macho_is_variable(unit, symbol) && !unit->is_swift) {
        return FL_FATE_BIND;
    }
    if (unit->has_renumbered_lambdas && involves_lambda(name)) {
        return FL_FATE_KEEP;
    }
    /* Swift's classes are Objective-C's too, and C can have blocks. */
    fl_symbol_fate fate = fate_by(&fl_objc_symbol_rules, unit, symbol);
    if (fate != FL_FATE_USUAL && !(unit->is_swift && fl_str_starts(name, "$s"))) {
        return fate;
    }
    if (is_cxx_identity(name)) {
        return FL_FATE_BIND;
    }
    if (unit->is_swift) {
        return fate_by(&fl_swift_rules, unit, symbol);
    }
    if (is_code) {
        return is_compilers_function(name) ? FL_FATE_KEEP : FL_FATE_REDIRECT;
    }
    return is_unchanged_constant(unit, symbol) ? FL_FATE_BIND : FL_FATE_KEEP;
}
