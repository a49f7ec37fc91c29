#include "report/read/minidump/reason.h"

#define ACCESS_VIOLATION 0xc0000005
#define IN_PAGE_ERROR 0xc0000006
#define FAST_FAIL 0xc0000409

static const fl_code_name exceptions[] = {{0x80000001, "EXCEPTION_GUARD_PAGE"},
                                          {0x80000002, "EXCEPTION_DATATYPE_MISALIGNMENT"},
                                          {0x80000003, "EXCEPTION_BREAKPOINT"},
                                          {0x80000004, "EXCEPTION_SINGLE_STEP"},
                                          {0xc0000005, "EXCEPTION_ACCESS_VIOLATION"},
                                          {0xc0000006, "EXCEPTION_IN_PAGE_ERROR"},
                                          {0xc0000008, "EXCEPTION_INVALID_HANDLE"},
                                          {0xc000001d, "EXCEPTION_ILLEGAL_INSTRUCTION"},
                                          {0xc0000025, "EXCEPTION_NONCONTINUABLE_EXCEPTION"},
                                          {0xc0000026, "EXCEPTION_INVALID_DISPOSITION"},
                                          {0xc000008c, "EXCEPTION_BOUNDS_EXCEEDED"},
                                          {0xc000008d, "EXCEPTION_FLT_DENORMAL_OPERAND"},
                                          {0xc000008e, "EXCEPTION_FLT_DIVIDE_BY_ZERO"},
                                          {0xc000008f, "EXCEPTION_FLT_INEXACT_RESULT"},
                                          {0xc0000090, "EXCEPTION_FLT_INVALID_OPERATION"},
                                          {0xc0000091, "EXCEPTION_FLT_OVERFLOW"},
                                          {0xc0000092, "EXCEPTION_FLT_STACK_CHECK"},
                                          {0xc0000093, "EXCEPTION_FLT_UNDERFLOW"},
                                          {0xc0000094, "EXCEPTION_INT_DIVIDE_BY_ZERO"},
                                          {0xc0000095, "EXCEPTION_INT_OVERFLOW"},
                                          {0xc0000096, "EXCEPTION_PRIV_INSTRUCTION"},
                                          {0xc00000fd, "EXCEPTION_STACK_OVERFLOW"},
                                          {0xc0000194, "EXCEPTION_POSSIBLE_DEADLOCK"},
                                          {0x0517a7ed, "Simulated Exception"},
                                          {0xc06d007e, "FACILITY_VISUALCPP / ERROR_MOD_NOT_FOUND"},
                                          {0xc06d007f, "FACILITY_VISUALCPP / ERROR_PROC_NOT_FOUND"},
                                          {0xe0000008, "Out of Memory"},
                                          {0xe0434352, "MANAGED_EXCEPTION_CODE_V4"},
                                          {0xe06d7363, "Unhandled C++ Exception"}};

static const fl_code_name statuses[] = {
#include "report/read/minidump/nt_statuses.inc"
};

static const fl_code_name accesses[] = {{0, "READ"}, {1, "WRITE"}, {8, "EXEC"}};

static const fl_code_name fast_failures[] = {{0, "FAST_FAIL_LEGACY_GS_VIOLATION"},
                                             {1, "FAST_FAIL_VTGUARD_CHECK_FAILURE"},
                                             {2, "FAST_FAIL_STACK_COOKIE_CHECK_FAILURE"},
                                             {3, "FAST_FAIL_CORRUPT_LIST_ENTRY"},
                                             {4, "FAST_FAIL_INCORRECT_STACK"},
                                             {5, "FAST_FAIL_INVALID_ARG"},
                                             {6, "FAST_FAIL_GS_COOKIE_INIT"},
                                             {7, "FAST_FAIL_FATAL_APP_EXIT"},
                                             {8, "FAST_FAIL_RANGE_CHECK_FAILURE"},
                                             {9, "FAST_FAIL_UNSAFE_REGISTRY_ACCESS"},
                                             {10, "FAST_FAIL_GUARD_ICALL_CHECK_FAILURE"},
                                             {11, "FAST_FAIL_GUARD_WRITE_CHECK_FAILURE"},
                                             {12, "FAST_FAIL_INVALID_FIBER_SWITCH"},
                                             {13, "FAST_FAIL_INVALID_SET_OF_CONTEXT"},
                                             {14, "FAST_FAIL_INVALID_REFERENCE_COUNT"},
                                             {18, "FAST_FAIL_INVALID_JUMP_BUFFER"},
                                             {19, "FAST_FAIL_MRDATA_MODIFIED"},
                                             {21, "FAST_FAIL_INVALID_EXCEPTION_CHAIN"},
                                             {24, "FAST_FAIL_INVALID_IMAGE_BASE"},
                                             {25, "FAST_FAIL_DLOAD_PROTECTION_FAILURE"},
                                             {28, "FAST_FAIL_INVALID_BUFFER_ACCESS"},
                                             {29, "FAST_FAIL_INVALID_BALANCED_TREE"},
                                             {35, "FAST_FAIL_UNEXPECTED_HEAP_EXCEPTION"},
                                             {36, "FAST_FAIL_INVALID_LOCK_STATE"},
                                             {50, "FAST_FAIL_HEAP_METADATA_CORRUPTION"},
                                             {57, "FAST_FAIL_CONTROL_INVALID_RETURN_ADDRESS"}};

/* Empty for a code that is no status. */
static fl_str status_name(fl_report *report, uint32_t code) {
    fl_str name = FL_CODE_NAME(statuses, code);
    return name.len ? fl_report_printf(report, "STATUS_%.*s", FL_STR_ARG(name)) : name;
}

/* The parameters are the kind of access, its address, and why a page could not be read. */
static fl_reason access_reason(fl_report *report, fl_exception_record *record, fl_str type) {
    const uint64_t *parameters = record->parameters;
    fl_str access = FL_CODE_NAME(accesses, parameters[0]);
    bool is_paging = record->code == IN_PAGE_ERROR;
    record->address = record->parameter_count >= 2 ? parameters[1] : record->address;
    if (!access.len || record->parameter_count < (is_paging ? 3 : 1)) {
        return (fl_reason){.type = type};
    }
    uint32_t status = (uint32_t)parameters[2];
    return (fl_reason){fl_report_printf(report, "%.*s_%.*s", FL_STR_ARG(type), FL_STR_ARG(access)),
                       is_paging ? fl_name_or_code(report, status_name(report, status), status)
                                 : FL_NO_STR};
}

fl_reason fl_windows_reason(fl_report *report, fl_exception_record *record) {
    fl_str type = FL_CODE_NAME(exceptions, record->code);
    type = type.len ? type : status_name(report, record->code);
    if (record->code == ACCESS_VIOLATION || record->code == IN_PAGE_ERROR) {
        return access_reason(report, record, type);
    }
    if (record->code == FAST_FAIL && record->parameter_count) {
        uint64_t cause = record->parameters[0];
        return (fl_reason){FL_STR("EXCEPTION_STACK_BUFFER_OVERRUN"),
                           fl_name_or_code(report, FL_CODE_NAME(fast_failures, cause), cause)};
    }
    return (fl_reason){.type = type.len ? type
                                        : fl_report_printf(report, "unknown 0x%08x", record->code)};
}
