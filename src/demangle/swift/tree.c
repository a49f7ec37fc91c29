#include "demangle/swift/tree.h"

/* Every step of parsing allocates, so the limit on memory also bounds the work. */
enum { MAX_TREE_SIZE = 4 << 20, MIN_TEXT_CAPACITY = 96 };

#ifdef FL_ARENA_SEPARATE_BLOCKS
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 32 << 10 };
#endif

void sw_tree_init(sw_tree *tree) {
    tree->free = tree->first_block;
    tree->limit = tree->first_block + fl_min(sizeof tree->first_block, BLOCK_SIZE);
    tree->overflow = (fl_arena){0};
    tree->refusal = NULL;
}

void sw_tree_free(sw_tree *tree) {
    if (tree->overflow.total) {
        fl_arena_free(&tree->overflow);
    }
}

_Noreturn void sw_refuse(sw_tree *tree) {
    siglongjmp(*tree->refusal, 1);
}

void sw_tree_grow(sw_tree *tree, size_t size) {
    size = fl_max(size, BLOCK_SIZE);
    bool fits = size < MAX_TREE_SIZE && tree->overflow.total < MAX_TREE_SIZE;
    char *block = fits ? fl_arena_alloc(&tree->overflow, size, 1) : NULL;
    if (!block) {
        sw_refuse(tree);
    }
    tree->free = block;
    tree->limit = block + size;
}

sw_node *sw_new_number(sw_tree *tree, uint64_t number) {
    sw_node *node = sw_new(tree, SW_PHRASE, "%n", 0);
    node->number = number;
    return node;
}

sw_node *sw_copy(sw_tree *tree, const sw_node *node, size_t capacity) {
    sw_node *copy = sw_new(tree, node->kind, node->layout, capacity);
    memcpy(copy, node, sizeof *node + node->count * sizeof(sw_node *));
    return copy;
}

void sw_append(sw_tree *tree, sw_node **list, const sw_node *item) {
    size_t count = (*list)->count;
    bool is_full = (count & (count - 1)) == 0;
    if (is_full) {
        *list = sw_copy(tree, *list, fl_max(2 * count, 1));
    }
    sw_add(*list, item);
}

void sw_reverse(sw_node *list) {
    for (size_t low = 0, high = list->count; low + 1 < high; low++, high--) {
        const sw_node *item = list->child[low];
        list->child[low] = list->child[high - 1];
        list->child[high - 1] = item;
    }
}

void sw_text_add(sw_tree *tree, sw_text *text, fl_str piece) {
    if (!text->data || piece.len > text->capacity - text->len) {
        text->capacity = fl_max(2 * (text->len + piece.len), MIN_TEXT_CAPACITY);
        char *larger = sw_allocate(tree, text->capacity);
        text->data = text->data ? memcpy(larger, text->data, text->len) : larger;
    }
    if (piece.len) {
        memcpy(text->data + text->len, piece.ptr, piece.len);
        text->len += piece.len;
    }
}
