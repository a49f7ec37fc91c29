"""The symbols of Objective-C methods on GNU's runtime."""

NAMES = {
    "_i_Cart__total": "-[Cart total]",
    "_c_Cart__cartWithItems_count_": "+[Cart cartWithItems:count:]",
    "_i_NSString_Prices_priceIn_": "-[NSString(Prices) priceIn:]",
    "_i_Cart___private_": "-[Cart _private:]",
    "_i_Cart__add__": "-[Cart add::]",
    "_i_Cart__grand_total": "-[Cart grand_total]",
    "_i_Cart__add_.cold": "-[Cart add:].cold",
}
UNCLEAR = ["_i_My_Cart__total", "_i_My_Big_Cart__total", "_c_list_add_item", "_i_Cart__", "_i_"]


def test_methods_are_named_as_they_are_written(faultline):
    assert faultline("demangle", *NAMES).stdout.splitlines() == list(NAMES.values())


def test_unclear_names_come_back_unchanged(faultline):
    assert faultline("demangle", *UNCLEAR).stdout.splitlines() == UNCLEAR
