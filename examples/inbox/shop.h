/* A small shop with several bugs in it. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    long cents;
} product;

typedef struct {
    const product *product;
    long quantity;
} cart_item;

typedef struct category {
    const char *name;
    const struct category *parent;
} category;

const product *catalog_find(const char *name);
size_t category_depth(const category *leaf);
long cart_total(const cart_item *items, size_t count);
long checkout_pay(const cart_item *items, size_t count, long coupon_cents);
void receipt_title(char *title);
void orders_sync(void);
