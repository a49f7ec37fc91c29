/* Every kind of unwind table, as a dump's walker and the SDK's read them. The parts are the
 * processor with the offsets to start from, an unwind file, and the sections of a loaded image. */
#include "base/cursor.h"
#include "cfi/step.h"
#include "stackwalk/readers.h"
#include "stackwalk/walker.h"
#include "store/unwind_file.h"
#include "support/field_mutator.h"
#include "support/parts.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

enum { IMAGE = 0x400000, IMAGE_SIZE = 1 << 20, STACK = 0x7000000, STACK_SIZE = 4096 };
enum { MAX_STARTS = 16, MAX_STEPS = 3 };

typedef struct {
    fl_unwind_tables tables;
    fl_cfi_tables loaded;
    fl_cfi_section code;
    fl_bytes stack;
} program;

static const fl_unwind_tables *tables_at(void *context, uint64_t address, uint64_t *image_start) {
    *image_start = IMAGE;
    return address - IMAGE < IMAGE_SIZE ? &((program *)context)->tables : NULL;
}

static bool may_have_function(void *context, uint64_t address) {
    return tables_at(context, address, &(uint64_t){0});
}

static bool find_loaded(void *context, uint64_t address, fl_cfi_tables *tables) {
    *tables = ((program *)context)->loaded;
    return may_have_function(context, address);
}

static bool read_memory(void *context, uint64_t address, void *out, size_t size) {
    const program *p = context;
    fl_cursor cursor = address >= STACK
                           ? fl_cursor_at(p->stack, address - STACK, false)
                           : fl_cursor_at(p->code.bytes, address - p->code.address, false);
    fl_read_into(&cursor, out, size);
    return !cursor.failed;
}

/* Any slot is a return address, and any register but the pc and the link points to the stack. */
static fl_registers stop_at(const fl_cpu *cpu, uint64_t pc, uint64_t caller) {
    fl_registers registers = {.arch = cpu->arch};
    for (unsigned i = 0; i < FL_REGISTER_LIMIT; i++) {
        fl_registers_set(&registers, i, STACK + (i == cpu->sp ? 0 : 64));
    }
    fl_registers_set(&registers, cpu->arch == FL_ARCH_ARM ? FL_ARM32_LR : FL_ARM_LR, caller);
    fl_registers_set(&registers, cpu->pc, pc);
    return registers;
}

static void walk_dump(program *p, const fl_cpu *cpu, fl_dump_os os, fl_registers registers) {
    for (size_t kind = 0; kind < FL_UNWIND_KIND_COUNT; kind++) {
        if (p->tables.of[kind].len && fl_table_readers[kind].covers) {
            fl_table_readers[kind].covers(p->tables.of[kind], registers.values[cpu->pc] - IMAGE);
        }
    }
    fl_process process = {cpu, os, UINT64_MAX << 47, tables_at, may_have_function, p};
    fl_walker walker = {&process, {STACK, p->stack}, registers, FL_TRUST_CONTEXT, 0};
    for (size_t i = 0; i < MAX_STEPS && fl_walker_advance(&walker); i++) {
    }
}

static void walk_live(program *p, fl_registers registers) {
    fl_unwinder unwinder = {
        .memory = {read_memory, p, 0}, .find_tables = find_loaded, .context = p};
    for (size_t i = 0; i < MAX_STEPS && fl_unwind_step(&unwinder, &registers); i++) {
    }
}

static fl_cfi_section next_section(fl_bytes *input, fl_arena *arena) {
    fl_cursor part = fl_cursor_of(fuzz_next_part(input, arena));
    fl_cfi_section section = {.address = IMAGE + (uint64_t)fl_read_u32(&part)};
    section.bytes = fl_read_bytes(&part, fl_cursor_left(&part));
    return section;
}

static fl_bytes stack_of(const fl_cpu *cpu, uint64_t word) {
    static uint64_t words[STACK_SIZE / sizeof(uint64_t)];
    for (size_t i = 0; i < FL_COUNT(words); i++) {
        words[i] = cpu->word_size == sizeof word ? word : word << 32 | word;
    }
    return (fl_bytes){(const uint8_t *)words, sizeof words};
}

void fuzz(fl_bytes input) {
    static const fl_arch archs[] = {FL_ARCH_X86, FL_ARCH_X86_64, FL_ARCH_ARM, FL_ARCH_ARM64};
    fl_arena arena = {0};
    fl_cursor starts = fl_cursor_of(fuzz_next_part(&input, &arena));
    const fl_cpu *cpu = fl_cpu_of(archs[fl_read_u8(&starts) % FL_COUNT(archs)]);
    fl_dump_os os = fl_read_u8(&starts) % (FL_DUMP_ANDROID + 1);
    uint64_t caller = IMAGE + fl_read_uleb(&starts);
    program p = {.loaded.image_start = IMAGE, .stack = stack_of(cpu, caller)};
    fl_unwind_file_read(fuzz_next_part(&input, &arena), &p.tables);
    p.code = next_section(&input, &arena);
    p.loaded.eh_frame = next_section(&input, &arena);
    p.loaded.eh_frame_hdr = next_section(&input, &arena);
    p.loaded.unwind_info = next_section(&input, &arena);
    for (size_t i = 0; i < MAX_STARTS && fl_cursor_left(&starts); i++) {
        fl_registers registers = stop_at(cpu, IMAGE + fl_read_uleb(&starts), caller);
        if (fl_has_unwind_tables(&p.tables)) {
            walk_dump(&p, cpu, os, registers);
        }
        if (p.code.bytes.len && cpu->word_size == sizeof(uint64_t)) {
            walk_live(&p, registers);
        }
    }
    fl_arena_free(&arena);
}
