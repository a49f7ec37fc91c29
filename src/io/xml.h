/* Reading XML, through expat, which is loaded at first use. */
#pragma once

#include "base/error.h"

enum { FL_MAX_XML_SIZE = 16 << 20 };

/* The text lasts only for the call. */
typedef void fl_xml_visitor(void *context, fl_str section, fl_str name, fl_str text);

/* Visits each `<root><section><name>text</name>` that holds no other element. A document type is
 * refused, and with it all entities but XML's own. What stands before a fault is visited. */
bool fl_xml_visit_settings(fl_str xml, fl_xml_visitor *visit, void *context, fl_error *error);
