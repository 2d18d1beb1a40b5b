#include "support/error.h"

namespace bsm {

void throw_error(Status status, std::string_view reason, std::string_view node, fmt::string_view format,
                 fmt::format_args arguments) {
  throw Error(status, reason, node, fmt::vformat(format, arguments));
}

}  // namespace bsm
