/* The part of symbolic's C ABI that the drivers call. Its wheel ships no header. */
#ifndef BENCH_SYMBOLIC_ABI_H
#define BENCH_SYMBOLIC_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct symbolic_string {
    const char *data;
    size_t length;
    bool owned;
} symbolic_string;

typedef struct symbolic_location {
    uint64_t symbol_address;
    uint64_t instruction_address;
    uint32_t line;
    symbolic_string language;
    symbolic_string symbol;
    symbolic_string path;
} symbolic_location;

typedef struct symbolic_locations {
    symbolic_location *items;
    size_t count;
} symbolic_locations;

typedef struct symbolic_strings {
    symbolic_string *items;
    size_t count;
} symbolic_strings;

/* The line and the column count from 1. */
typedef struct symbolic_token {
    uint32_t line, column;
    symbolic_string path, name, function;
    symbolic_strings lines_before;
    symbolic_string source_line;
    symbolic_strings lines_after;
} symbolic_token;

typedef struct symbolic_java_frame {
    symbolic_string class_name, method, file;
    size_t line;
    symbolic_string parameters;
} symbolic_java_frame;

typedef struct symbolic_java_frames {
    symbolic_java_frame *items;
    size_t count;
} symbolic_java_frames;

typedef struct symbolic_abi {
    void (*init)(void);
    uint32_t (*err_get_last_code)(void);
    symbolic_string (*err_get_last_message)(void);
    void *(*archive_open)(const char *path);
    void *(*archive_get_object)(void *archive, size_t index);
    void *(*symcache_from_object)(void *object);
    const uint8_t *(*symcache_get_bytes)(void *cache);
    size_t (*symcache_get_size)(void *cache);
    void *(*symcache_open)(const char *path);
    symbolic_locations (*symcache_lookup)(void *cache, uint64_t offset);
    void (*lookup_result_free)(symbolic_locations *locations);
    void *(*sourcemap_open)(const char *script, size_t script_size, const char *map, size_t size);
    void (*sourcemap_free)(void *map);
    symbolic_token *(*sourcemap_lookup)(void *map, uint32_t line, uint32_t column,
                                        uint32_t context);
    void (*token_free)(symbolic_token *token);
    void *(*mapping_open)(const char *path, bool indexes_parameters);
    symbolic_java_frames (*mapping_retrace)(void *mapping, const symbolic_string *class_name,
                                            const symbolic_string *method, size_t line,
                                            const symbolic_string *parameters,
                                            bool uses_parameters);
    void (*java_frames_free)(symbolic_java_frames *frames);
} symbolic_abi;

/* Loads the wheel's library, which the driver's run path leads to. */
symbolic_abi symbolic_load(void);

/* Returns `handle`, or ends the driver with symbolic's message if the call that made it failed. */
void *symbolic_checked(const symbolic_abi *symbolic, void *handle);

#endif
