#include "support/logger.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/sink.h>

#include "support/text.h"

namespace bsm {
namespace {

constexpr size_t kLongestLine = 2000;

class HostSink final : public spdlog::sinks::sink {
 public:
  explicit HostSink(Logger::Receiver receiver) : receiver_(std::move(receiver)) {}

  void log(const spdlog::details::log_msg& entry) override {
    receiver_(static_cast<LogLevel>(entry.level),
              printable({entry.payload.data(), entry.payload.size()}, kLongestLine).c_str());
  }
  // The host does its own formatting and flushing.
  void flush() override {}
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

 private:
  Logger::Receiver receiver_;
};

}  // namespace

Logger::Logger(Receiver receiver, LogLevel lowest)
    : logger_(std::make_shared<spdlog::logger>("bayesmith", std::make_shared<HostSink>(std::move(receiver)))) {
  logger_->set_level(static_cast<spdlog::level::level_enum>(lowest));
  logger_->set_error_handler([](const std::string&) {});  // the default one prints
}

void Logger::write(LogLevel level, std::string_view line) const {
  if (logger_)
    logger_->log(static_cast<spdlog::level::level_enum>(level), spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace bsm
