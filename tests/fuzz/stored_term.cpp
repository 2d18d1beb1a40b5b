// libFuzzer: any bytes are refused, or give a term that can be used and saved.
#include <zlib.h>

#include <cstdlib>
#include <cstring>

#include "harness/api.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* given, size_t size) {
  const harness::Api api;
  api.call(bsm_context_set_option, "max_bytes", 1e6);
  std::vector<uint8_t> bytes(given, given + size);
  // The second time with the length and the checksum mended, or nothing would get past them.
  for (const bool mend : {false, size >= 32}) {
    if (mend) {
      std::memcpy(&bytes[16], &size, sizeof size);
      const uint64_t checksum = crc32_z(0, bytes.data(), size - 8);
      std::memcpy(&bytes[size - 8], &checksum, sizeof checksum);
    }
    try {
      const harness::Term term = api.make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_load, bytes.data(), std::ssize(bytes));
      api.get<int64_t>(bsm_sqrtinfo_save, term, nullptr, 0);
      api.marginalise(api.combine(term, term), api.text(bsm_sqrtinfo_names, term));
    } catch (const harness::Refusal& refusal) {
      if (refusal.status == BSM_INTERNAL_ERROR) std::abort();
    }
  }
  return 0;
}
