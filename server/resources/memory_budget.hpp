// Admission control for memory: work reserves an estimate of its peak before it starts. Nothing here allocates it.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace quadscope::resources {

/// A limit on the sum of its reservations, which also count toward `parent`. Thread-safe.
class memory_budget {
public:
    /// `name` completes "... has N MiB free" in an error message.
    memory_budget(std::string name, std::size_t limit_bytes, std::shared_ptr<memory_budget> parent = nullptr)
        : name_(std::move(name)), limit_bytes_(limit_bytes), parent_(std::move(parent)) {}

    std::size_t get_limit_bytes() const { return limit_bytes_; }
    std::size_t get_reserved_bytes() const { return reserved_bytes_; }

private:
    friend class memory_reservation;

    /// Returns null on success. Otherwise adds nothing, and returns the budget whose limit `bytes` would exceed.
    const memory_budget* try_add(std::size_t bytes);

    const std::string name_;
    const std::size_t limit_bytes_;
    const std::shared_ptr<memory_budget> parent_;
    std::atomic<std::size_t> reserved_bytes_ = 0;
};

/// Bytes of a budget, held until this is destroyed. One thread at a time may change it, and any may read it.
class memory_reservation {
public:
    explicit memory_reservation(std::shared_ptr<memory_budget> budget) : budget_(std::move(budget)) {}
    memory_reservation(memory_reservation&& other) noexcept
        : budget_(std::move(other.budget_)), bytes_(other.bytes_.exchange(0)) {}
    memory_reservation& operator=(memory_reservation&&) = delete;
    ~memory_reservation() { set_bytes(0); }

    std::size_t get_bytes() const { return bytes_; }
    /// Shrinking always succeeds. Throws a request_error that names `purpose` if growing would exceed the budget.
    void resize(std::size_t bytes, std::string_view purpose);
    /// Like `resize`, but returns false instead of throwing.
    bool try_resize(std::size_t bytes) { return resize_or_find_limit(bytes) == nullptr; }
    /// Records memory that is in use already, also beyond the limit.
    void set_bytes(std::size_t bytes) noexcept;

private:
    const memory_budget* resize_or_find_limit(std::size_t bytes);

    std::shared_ptr<memory_budget> budget_;
    std::atomic<std::size_t> bytes_ = 0;
};

/// Returns a pointer to `text` that counts it toward `budget` for as long as a copy of the pointer exists.
std::shared_ptr<const std::string> count_toward_budget(std::shared_ptr<const std::string> text,
                                                       std::shared_ptr<memory_budget> budget);

}  // namespace quadscope::resources
