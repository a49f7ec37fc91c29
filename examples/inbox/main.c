/* One visit to the shop. A crash is sent by the next visit. */
#include "shop.h"

#include <faultline/sdk.h>
#include <stdio.h>
#include <string.h>

static void buy(const char *name, long coupon_cents) {
    faultline_add_breadcrumb(FAULTLINE_LEVEL_INFO, "navigation", "Opened the cart");
    cart_item items[] = {{catalog_find("tea"), 2}, {catalog_find(name), 1}};
    checkout_pay(items, 2, coupon_cents);
}

static void browse_offers(void) {
    static category offers = {"Offers", NULL};
    static category gifts = {"Gifts", &offers};
    offers.parent = &gifts;
    faultline_add_breadcrumb(FAULTLINE_LEVEL_INFO, "navigation", "Opened Offers");
    category_depth(&gifts);
}

static void visit(const char *errand) {
    if (strcmp(errand, "discontinued") == 0) {
        buy("samovar", 0);
    } else if (strcmp(errand, "coupon") == 0) {
        buy("teapot", 5000);
    } else if (strcmp(errand, "offers") == 0) {
        browse_offers();
    } else if (strcmp(errand, "receipt") == 0) {
        receipt_title("receipt");
    } else if (strcmp(errand, "sync") == 0) {
        orders_sync();
    } else {
        buy("teapot", 0);
    }
}

int main(int argc, char **argv) {
    if (argc != 7) {
        fputs("usage: shop DSN FOLDER VERSION USER PLAN "
              "buy|discontinued|coupon|offers|receipt|sync\n",
              stderr);
        return 2;
    }
    faultline_sdk_error error;
    if (!faultline_sdk_start(FAULTLINE_SDK_OPTIONS(.dsn = argv[1], .folder = argv[2],
                                                   .app_name = "shop", .app_version = argv[3],
                                                   .environment = "production"),
                             &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    faultline_set_user(argv[4]);
    faultline_set_tag("plan", argv[5]);
    faultline_launch_succeeded();
    faultline_flush(5000);

    faultline_add_breadcrumb(FAULTLINE_LEVEL_INFO, "auth", "Signed in");
    visit(argv[6]);
    return faultline_flush(5000) ? 0 : 1;
}
