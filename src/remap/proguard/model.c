#include "remap/proguard/model.h"

static fl_mapped_class *class_in(const fl_mapping *mapping, const fl_map *numbers, fl_str name) {
    uint64_t number = fl_map_get(numbers, fl_str_hash(name));
    return number ? &mapping->classes.items[number - 1] : NULL;
}

fl_mapped_class *fl_class_by_obfuscated(const fl_mapping *mapping, fl_str name) {
    fl_mapped_class *mapped = class_in(mapping, &mapping->by_obfuscated, name);
    return mapped && fl_str_eq(mapped->obfuscated, name) ? mapped : NULL;
}

fl_mapped_class *fl_class_by_original(const fl_mapping *mapping, fl_str name) {
    fl_mapped_class *mapped = class_in(mapping, &mapping->by_original, name);
    return mapped && fl_str_eq(mapped->original, name) ? mapped : NULL;
}
