// Linked into ksim's own programs, and not into the libraries: whoever uses those chooses the allocator.

#include <mimalloc.h>

#include <new>

namespace {

[[gnu::constructor]] void configure_mimalloc() {
  // A large cluster's heap is far beyond what the TLB covers with small pages.
  mi_option_enable(mi_option_large_os_pages);
  // Built as C, its `new` would abort.
  std::set_new_handler([] { throw std::bad_alloc(); });
}

}  // namespace
