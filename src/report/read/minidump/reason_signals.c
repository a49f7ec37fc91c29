#include "report/read/minidump/reason.h"

static const fl_code_name signals[] = {
    {1, "SIGHUP"},   {2, "SIGINT"},     {3, "SIGQUIT"},  {4, "SIGILL"},
    {5, "SIGTRAP"},  {6, "SIGABRT"},    {7, "SIGBUS"},   {8, "SIGFPE"},
    {9, "SIGKILL"},  {10, "SIGUSR1"},   {11, "SIGSEGV"}, {12, "SIGUSR2"},
    {13, "SIGPIPE"}, {14, "SIGALRM"},   {15, "SIGTERM"}, {16, "SIGSTKFLT"},
    {17, "SIGCHLD"}, {18, "SIGCONT"},   {19, "SIGSTOP"}, {20, "SIGTSTP"},
    {21, "SIGTTIN"}, {22, "SIGTTOU"},   {23, "SIGURG"},  {24, "SIGXCPU"},
    {25, "SIGXFSZ"}, {26, "SIGVTALRM"}, {27, "SIGPROF"}, {28, "SIGWINCH"},
    {29, "SIGIO"},   {30, "SIGPWR"},    {31, "SIGSYS"},  {UINT32_MAX, "DUMP_REQUESTED"}};

#define CAUSE(signal, code) ((uint64_t)(code) << 8 | (signal))

static const fl_code_name causes[] = {
    {CAUSE(4, 1), "ILL_ILLOPC"},    {CAUSE(4, 2), "ILL_ILLOPN"},
    {CAUSE(4, 3), "ILL_ILLADR"},    {CAUSE(4, 4), "ILL_ILLTRP"},
    {CAUSE(4, 5), "ILL_PRVOPC"},    {CAUSE(4, 6), "ILL_PRVREG"},
    {CAUSE(4, 7), "ILL_COPROC"},    {CAUSE(4, 8), "ILL_BADSTK"},
    {CAUSE(4, 9), "ILL_BADIADDR"},  {CAUSE(5, 1), "TRAP_BRKPT"},
    {CAUSE(5, 2), "TRAP_TRACE"},    {CAUSE(5, 3), "TRAP_BRANCH"},
    {CAUSE(5, 4), "TRAP_HWBKPT"},   {CAUSE(5, 5), "TRAP_UNK"},
    {CAUSE(5, 6), "TRAP_PERF"},     {CAUSE(7, 1), "BUS_ADRALN"},
    {CAUSE(7, 2), "BUS_ADRERR"},    {CAUSE(7, 3), "BUS_OBJERR"},
    {CAUSE(7, 4), "BUS_MCEERR_AR"}, {CAUSE(7, 5), "BUS_MCEERR_AO"},
    {CAUSE(8, 1), "FPE_INTDIV"},    {CAUSE(8, 2), "FPE_INTOVF"},
    {CAUSE(8, 3), "FPE_FLTDIV"},    {CAUSE(8, 4), "FPE_FLTOVF"},
    {CAUSE(8, 5), "FPE_FLTUND"},    {CAUSE(8, 6), "FPE_FLTRES"},
    {CAUSE(8, 7), "FPE_FLTINV"},    {CAUSE(8, 8), "FPE_FLTSUB"},
    {CAUSE(11, 1), "SEGV_MAPERR"},  {CAUSE(11, 2), "SEGV_ACCERR"},
    {CAUSE(11, 3), "SEGV_BNDERR"},  {CAUSE(11, 4), "SEGV_PKUERR"},
    {CAUSE(11, 8), "SEGV_MTEAERR"}, {CAUSE(11, 9), "SEGV_MTESERR"},
    {CAUSE(31, 1), "SYS_SECCOMP"},  {CAUSE(31, 2), "SYS_USER_DISPATCH"}};

static const fl_code_name senders[] = {
    {0x80, "SI_KERNEL"}, {-1U, "SI_QUEUE"},    {-2U, "SI_TIMER"},
    {-3U, "SI_MESGQ"},   {-4U, "SI_ASYNCIO"},  {-5U, "SI_SIGIO"},
    {-6U, "SI_TKILL"},   {-7U, "SI_DETHREAD"}, {-60U, "SI_ASYNCNL"}};

/* The code is the signal, and the flags are its si_code, which older writers leave 0. */
fl_reason fl_linux_reason(fl_report *report, const fl_exception_record *record) {
    fl_str detail = fl_str_or(FL_CODE_NAME(causes, CAUSE(record->code, record->flags)),
                              FL_CODE_NAME(senders, record->flags));
    return (fl_reason){FL_CODE_NAME(signals, record->code),
                       record->flags ? fl_name_or_code(report, detail, record->flags) : FL_NO_STR};
}
