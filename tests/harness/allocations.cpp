// Replaces the global operator new, so that a test can count allocations and make one fail.
#include <atomic>
#include <cstdlib>
#include <new>

#include "harness/expect.h"

namespace {

std::atomic<int64_t> count = 0;
std::atomic<int64_t> failing = -1;

void* try_allocate(std::size_t bytes, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) {
  void* memory = nullptr;
  return count++ != failing && posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) == 0 ? memory
                                                                                                        : nullptr;
}

void* required(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

void* operator new(std::size_t bytes) { return required(try_allocate(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return required(try_allocate(bytes, std::max(alignment, std::align_val_t{8})));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return try_allocate(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace harness {

int64_t allocations_during(const std::function<void()>& work) {
  const int64_t before = count;
  work();
  return count - before;
}

bool with_failing_allocation(int64_t successes, const std::function<void()>& work) {
  const int64_t doomed = failing = count + successes;
  work();
  failing = -1;
  return count > doomed;
}

}  // namespace harness
