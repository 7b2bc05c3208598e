// Linked into ksim's own programs, and not into the libraries: whoever uses those chooses the allocator.

#include <mimalloc.h>

#include <cstddef>
#include <new>

namespace {

// A large cluster's heap is far beyond what the TLB covers with small pages.
[[gnu::constructor]] void use_huge_pages() { mi_option_enable(mi_option_large_os_pages); }

}  // namespace

// The library's own `new` aborts when memory runs out. Its `delete` stays.
void* operator new(std::size_t size) {
  if (void* memory = mi_malloc(size)) return memory;
  throw std::bad_alloc();
}

void* operator new[](std::size_t size) { return operator new(size); }
