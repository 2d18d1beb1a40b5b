// A logger of our own, outside spdlog's registry, that writes to the host's callback. Silent until it has one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace spdlog {
class logger;
}

namespace bsm {

// The values are spdlog's and the C ABI's.
enum class LogLevel : int32_t { kDebug = 1, kInfo = 2, kWarning = 3 };

class Logger {
 public:
  using Receiver = std::function<void(LogLevel, const char*)>;

  Logger() = default;
  Logger(Receiver receiver, LogLevel lowest);

  bool is_on() const { return logger_ != nullptr; }
  void write(LogLevel level, std::string_view line) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace bsm
