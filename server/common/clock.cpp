#include "common/clock.hpp"

namespace quadscope::common {
namespace {

std::atomic<const manual_clock*> installed_clock = nullptr;

}  // namespace

clock::time_point clock::now() {
    const auto* const manual = installed_clock.load();
    return manual == nullptr ? steady_clock::now() : manual->time_.load();
}

bool clock::is_manual() {
    return installed_clock != nullptr;
}

manual_clock::manual_clock() {
    installed_clock = this;
}

manual_clock::~manual_clock() {
    installed_clock = nullptr;
}

}  // namespace quadscope::common
