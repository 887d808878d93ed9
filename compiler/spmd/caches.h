// What a KV cache needs in order to lie on several chips.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler::spmd {

// Where the chips cannot share the KV heads evenly, each head is repeated until they can: in the caches, and as far
// back as the weights that make it. The caches' types change, so this is only for a graph whose caches are its own.
void repeat_kv_heads(FuncOp function, int chips);

// An op that reads a page table, and the blocks of its cache before the split.
struct PagedOp {
  Operation* op;
  int64_t blocks;
};
SmallVector<PagedOp> paged_ops(FuncOp function);
// A page table numbers the whole cache's blocks, and each user's must lie on that user's chips. After the split, this
// makes it number a chip's own.
void renumber_pages(ArrayRef<PagedOp> ops);

}  // namespace tensim::compiler::spmd
