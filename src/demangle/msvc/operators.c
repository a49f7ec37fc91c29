#include "demangle/msvc/grammar.h"

#define CODES "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Each table has an entry for every code, which ends with ";". An empty one has no fixed name. */
static const char operators[] =
    ";; new; delete;=;>>;<<;!;==;!=;[];;->;*;++;--;-;+;&;->*;/;%;<;<=;>;"
    ">=;,;();~;^;|;&&;||;*=;+=;-=;";

static const char after_underscore[] =
    "/=;%=;>>=;<<=;&=;|=;^=;`vftable';`vbtable';`vcall';`typeof';`local static guard';;"
    "`vbase dtor';`vector deleting dtor';`default ctor closure';`scalar deleting dtor';"
    "`vector ctor iterator';`vector dtor iterator';`vector vbase ctor iterator';"
    "`virtual displacement map';`eh vector ctor iterator';`eh vector dtor iterator';"
    "`eh vector vbase ctor iterator';`copy ctor closure';;;;`local vftable';"
    "`local vftable ctor closure'; new[]; delete[];;`placement delete closure';"
    "`placement delete[] closure';;";

static const char after_two_underscores[] =
    ";;;;;;;;;;`managed vector ctor iterator';`managed vector dtor iterator';"
    "`EH vector copy ctor iterator';`EH vector vbase copy ctor iterator';;;"
    "`vector copy ctor iterator';`vector vbase copy constructor iterator';"
    "`managed vector vbase copy constructor iterator';`local static thread guard';; co_await;<=>;";

/* Sentry writes "ctor" and "dtor" in full. */
static fl_str spell_out(fl_msvc *p, fl_str name) {
    size_t at = fl_min(fl_str_find(name, " ctor"), fl_str_find(name, " dtor"));
    if (at == FL_NOT_FOUND) {
        return name;
    }
    return fl_msvc_text(p, name.ptr[at + 1] == 'c' ? "% constructor%" : "% destructor%",
                        fl_str_take(name, at), fl_str_drop(name, at + strlen(" ctor")));
}

static fl_str read_type_information(fl_msvc *p) {
    static const char *const names[] = {
        "`RTTI Base Class Descriptor at (%)'", "`RTTI Base Class Array'",
        "`RTTI Class Hierarchy Descriptor'", "`RTTI Complete Object Locator'"};
    size_t kind = fl_msvc_choose(p, "1234");
    return fl_msvc_text(p, names[kind], fl_msvc_offsets(p, kind ? 0 : 4));
}

fl_str fl_msvc_read_operator(fl_msvc *p) {
    if (fl_msvc_eat(p, "__K")) {
        return fl_msvc_text(p, "operator \"\"%", fl_str_next_part(&p->rest, '@'));
    }
    if (fl_msvc_eat(p, "_R")) {
        return read_type_information(p);
    }
    fl_str table = fl_str_of(fl_msvc_eat(p, "__")  ? after_two_underscores
                             : fl_msvc_eat(p, "_") ? after_underscore
                                                   : operators);
    for (size_t skipped = fl_msvc_choose(p, CODES); skipped; skipped--) {
        fl_str_next_part(&table, ';');
    }
    fl_str name = fl_str_next_part(&table, ';');
    if (!fl_str_starts(name, "`")) {
        return name.len ? fl_msvc_text(p, "operator%", name) : fl_msvc_fail(p);
    }
    return p->is_concise ? spell_out(p, name) : name;
}
