// For the length of a call: nothing traps, rounding is to nearest, and the host's flags are not touched.
#pragma once

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace bsm::capi {

// Saving and setting the whole environment would take longer than the smallest calls do.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    fegetmode(&mode_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() {
    // A flag that is left up under one of the host's traps could spring it later.
    if (const int ours = std::fetestexcept(FE_ALL_EXCEPT) & (~flags_ | traps_)) {
      std::feclearexcept(ours);
      fesetexcept(ours & flags_);
    }
    fesetmode(&mode_);
#ifdef __x86_64__
    _mm_setcsr(status_);
#endif
  }

 private:
  int flags_ = std::fetestexcept(FE_ALL_EXCEPT);
  int traps_ = fegetexcept();
  femode_t mode_{};
#ifdef __x86_64__
  unsigned status_ = _mm_getcsr();  // has the flag for denormals, which <cfenv> hides and gfortran reports
#endif
};

}  // namespace bsm::capi
