#include "shop.h"

#include <assert.h>
#include <faultline/sdk.h>
#include <string.h>

static const product catalog[] = {{"tea", 450}, {"teapot", 2900}};

const product *catalog_find(const char *name) {
    for (size_t i = 0; i < sizeof catalog / sizeof *catalog; i++) {
        if (strcmp(catalog[i].name, name) == 0) {
            return &catalog[i];
        }
    }
    return NULL;
}

/* Bug: categories may form a ring. */
size_t category_depth(const category *leaf) {
    return leaf->parent ? 1 + category_depth(leaf->parent) : 0;
}

/* Bug: a product that has left the catalog is NULL. */
static inline __attribute__((always_inline)) long subtotal(const cart_item *item) {
    return item->quantity * item->product->cents;
}

long cart_total(const cart_item *items, size_t count) {
    long cents = 0;
    for (size_t i = 0; i < count; i++) {
        cents += subtotal(&items[i]);
    }
    return cents;
}

/* Bug: a coupon may be worth more than the cart. */
long checkout_pay(const cart_item *items, size_t count, long coupon_cents) {
    faultline_add_breadcrumb(FAULTLINE_LEVEL_INFO, "ui", "Tapped Pay");
    long due = cart_total(items, count) - coupon_cents;
    assert(due >= 0);
    return due;
}

/* Bug: its caller passes a literal. */
void receipt_title(char *title) {
    title[0] = 'R';
}

void orders_sync(void) {
    faultline_add_breadcrumb(FAULTLINE_LEVEL_WARNING, "http", "PUT /orders: 409");
    faultline_report_event("SyncFailed", "the server's copy of the order is newer");
}
