/* What a preprocessed source says of properties and ivars. Compiled code cannot tell: an ivar's
 * offset is often a plain number in it, and gcc records no properties. */
#pragma once

#include "base/map.h"
#include "reload/objc/tokens.h"

typedef struct {
    fl_str name;
    fl_str getter, setter; /* empty unless the declaration gives them; no colon */
} fl_objc_property;

/* A zeroed one is empty. Maps are keyed by a name's hash, or by a class and a member's name. */
typedef struct {
    fl_objc_tokens tokens;
    FL_VEC(fl_objc_property) properties;
    fl_map declared;     /* to one more than a position in `properties`; protocols have no name */
    fl_map synthesized;  /* from an ivar to the token of its property */
    fl_map superclasses; /* to a token */
    fl_map implemented, listed_ivars, written_methods;
    fl_map used_names; /* in a class's methods or its subclasses'; under no class after `->` */
} fl_objc_survey;

/* It borrows `text`. False when out of memory. */
bool fl_objc_survey_read(fl_objc_survey *survey, fl_str text);
void fl_objc_survey_free(fl_objc_survey *survey);

/* The class itself, not a category. */
bool fl_objc_implements(const fl_objc_survey *survey, fl_str owner);

/* Whether the source has an instance method whose selector begins with the word `name`. */
bool fl_objc_writes_method(const fl_objc_survey *survey, fl_str owner, fl_str name);

/* Any doubt, such as a local variable of the same name, counts as a use. */
bool fl_objc_may_use_ivar(const fl_objc_survey *survey, fl_str owner, fl_str ivar);

/* The property that the ivar backs, or NULL. */
const fl_objc_property *fl_objc_property_of(const fl_objc_survey *survey, fl_str owner,
                                            fl_str ivar);
