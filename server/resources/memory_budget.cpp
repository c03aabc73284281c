#include "resources/memory_budget.hpp"

#include <algorithm>
#include <format>

#include "common/request_error.hpp"
#include "resources/server_limits.hpp"

namespace quadscope::resources {
namespace {

std::string format_mebibytes(std::size_t bytes) {
    return std::format("{:.1f} MiB", static_cast<double>(bytes) / mebibyte);
}

}  // namespace

const memory_budget* memory_budget::try_add(std::size_t bytes) {
    auto reserved = reserved_bytes_.load();
    do {
        if (reserved > limit_bytes_ || bytes > limit_bytes_ - reserved) return this;
    } while (!reserved_bytes_.compare_exchange_weak(reserved, reserved + bytes));
    const auto* exhausted = parent_ ? parent_->try_add(bytes) : nullptr;
    if (exhausted != nullptr) reserved_bytes_ -= bytes;
    return exhausted;
}

const memory_budget* memory_reservation::resize_or_find_limit(std::size_t bytes) {
    if (bytes <= bytes_) {
        set_bytes(bytes);
        return nullptr;
    }
    const auto* exhausted = budget_->try_add(bytes - bytes_);
    if (exhausted == nullptr) bytes_ = bytes;
    return exhausted;
}

void memory_reservation::resize(std::size_t bytes, std::string_view purpose) {
    const auto* exhausted = resize_or_find_limit(bytes);
    if (exhausted == nullptr) return;
    const auto limit = exhausted->limit_bytes_, free_bytes = limit - std::min(limit, exhausted->get_reserved_bytes());
    throw common::request_error(
        common::error_kind::memory_budget_exceeded,
        std::format("not enough memory: {} needs about {} more, and {} has {} free of its limit of {}", purpose,
                    format_mebibytes(bytes - bytes_), exhausted->name_, format_mebibytes(free_bytes),
                    format_mebibytes(limit)));
}

void memory_reservation::set_bytes(std::size_t bytes) noexcept {
    // Unsigned arithmetic wraps, so this also subtracts.
    const auto difference = bytes - bytes_.exchange(bytes);
    if (difference == 0) return;
    for (auto* budget = budget_.get(); budget != nullptr; budget = budget->parent_.get()) {
        budget->reserved_bytes_ += difference;
    }
}

std::shared_ptr<const std::string> count_toward_budget(std::shared_ptr<const std::string> text,
                                                       std::shared_ptr<memory_budget> budget) {
    const auto holder = std::make_shared<std::pair<std::shared_ptr<const std::string>, memory_reservation>>(
        std::move(text), memory_reservation(std::move(budget)));
    holder->second.set_bytes(holder->first->size());
    return {holder, holder->first.get()};
}

}  // namespace quadscope::resources
