/* A method's descriptor, such as "(La/b;[I)V", in the original names. */
#pragma once

#include "symbolicate/jvm/library.h"

/* Appends "(shop.Cart, int[])", with ": type" after it unless that is void, to `signature`, and
 * "shop.Cart,int[]" to `parameters`. False when it is no descriptor. */
bool fl_put_jvm_signature(const fl_jvm_library *library, fl_str descriptor, fl_buffer *signature,
                          fl_buffer *parameters);
