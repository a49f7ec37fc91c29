#include "io/xml.h"

#include "base/buffer.h"

#include <dlfcn.h>
#include <expat.h>
#include <pthread.h>

#define EXPAT_FUNCTIONS(X)                                                                         \
    X(ParserCreate)                                                                                \
    X(ParserFree)                                                                                  \
    X(SetUserData)                                                                                 \
    X(SetElementHandler)                                                                           \
    X(SetCharacterDataHandler)                                                                     \
    X(SetStartDoctypeDeclHandler)                                                                  \
    X(Parse)                                                                                       \
    X(StopParser)                                                                                  \
    X(GetErrorCode)                                                                                \
    X(ErrorString)                                                                                 \
    X(GetCurrentLineNumber)

enum { SECTION_DEPTH = 2, SETTING_DEPTH = 3, MAX_DEPTH = 256 };

static struct {
#define DECLARE(name) __typeof__(XML_##name) *name; // NOLINT(bugprone-macro-parentheses)
    EXPAT_FUNCTIONS(DECLARE)
    bool is_loaded;
} expat;

static void load_expat(void) {
    void *library = dlopen(FL_EXPAT_NAME, RTLD_LAZY | RTLD_LOCAL);
#define BIND(name) &&(*(void **)&expat.name = dlsym(library, "XML_" #name))
    expat.is_loaded = library EXPAT_FUNCTIONS(BIND);
}

typedef struct {
    XML_Parser parser;
    fl_xml_visitor *visit;
    void *context;
    unsigned depth;
    bool is_in_setting;
    fl_buffer section, text;
    const char *refusal;
} reader;

static void refuse(reader *r, const char *cause) {
    r->refusal = cause;
    expat.StopParser(r->parser, XML_FALSE);
}

static void start_element(void *context, const char *name, const char **attributes) {
    (void)attributes;
    reader *r = context;
    r->is_in_setting = ++r->depth == SETTING_DEPTH;
    r->text.len = 0;
    if (r->depth == SECTION_DEPTH) {
        r->section.len = 0;
        fl_put(&r->section, name);
    } else if (r->depth > MAX_DEPTH) {
        refuse(r, "elements are nested too deeply");
    }
}

static void end_element(void *context, const char *name) {
    reader *r = context;
    if (r->is_in_setting) {
        r->visit(r->context, fl_buffer_str(&r->section), fl_str_of(name), fl_buffer_str(&r->text));
    }
    r->is_in_setting = false;
    r->depth--;
}

static void add_text(void *context, const char *text, int size) {
    reader *r = context;
    fl_put_raw(&r->text, text, (size_t)size);
}

static void start_doctype(void *context, const char *name, const char *system_id,
                          const char *public_id, int has_subset) {
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    refuse(context, "a document type is not allowed");
}

static bool parse(reader *r, fl_str xml, fl_error *error) {
    expat.SetUserData(r->parser, r);
    expat.SetElementHandler(r->parser, start_element, end_element);
    expat.SetCharacterDataHandler(r->parser, add_text);
    expat.SetStartDoctypeDeclHandler(r->parser, start_doctype);
    if (expat.Parse(r->parser, xml.ptr, (int)xml.len, XML_TRUE) != XML_STATUS_OK) {
        return fl_fail(error, "not valid XML at line %lu: %s",
                       (unsigned long)expat.GetCurrentLineNumber(r->parser),
                       r->refusal ? r->refusal : expat.ErrorString(expat.GetErrorCode(r->parser)));
    }
    return (!r->section.failed && !r->text.failed) || fl_fail_memory(error);
}

bool fl_xml_visit_settings(fl_str xml, fl_xml_visitor *visit, void *context, fl_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_expat);
    if (!expat.is_loaded) {
        return fl_fail(error, "reading XML needs %s, which could not be loaded", FL_EXPAT_NAME);
    }
    if (xml.len > FL_MAX_XML_SIZE) {
        return fl_fail(error, "larger than the limit of %d MiB", FL_MAX_XML_SIZE >> 20);
    }
    reader r = {.parser = expat.ParserCreate("UTF-8"), .visit = visit, .context = context};
    if (!r.parser) {
        return fl_fail_memory(error);
    }
    bool ok = parse(&r, xml, error);
    expat.ParserFree(r.parser);
    fl_buffer_free(&r.section);
    fl_buffer_free(&r.text);
    return ok;
}
