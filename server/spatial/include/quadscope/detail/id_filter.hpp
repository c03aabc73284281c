#pragma once

#include <cstddef>
#include <cstdint>

#include <quadscope/detail/callback_ref.hpp>

namespace quadscope::detail {

/// A non-owning reference to a predicate on ids, or null. It can test many ids in one indirect call, with the predicate
/// inlined.
class id_filter {
public:
    id_filter() = default;

    template <class Predicate>
    static id_filter make_reference(Predicate& predicate) {
        static constexpr functions table{&id_callback::call<Predicate>, &test_all<Predicate>};
        id_filter filter;
        filter.predicate_ = static_cast<void*>(&predicate);
        filter.functions_ = &table;
        return filter;
    }

    explicit operator bool() const { return functions_ != nullptr; }
    bool operator()(std::uint32_t id) const { return functions_->test_id(predicate_, id); }

    /// Writes the indices i for which `ids[slots[i]]` passes to `passed_indices`, and returns their number.
    std::size_t select_slots(const std::uint32_t* ids, id_span slots, std::uint32_t* passed_indices) const {
        return functions_->select_slots(predicate_, ids, slots, passed_indices);
    }

private:
    struct functions {
        bool (*test_id)(void*, std::uint32_t);
        std::size_t (*select_slots)(void*, const std::uint32_t*, id_span, std::uint32_t*);
    };

    template <class Predicate>
    static std::size_t test_all(void* predicate, const std::uint32_t* ids, id_span slots,
                                std::uint32_t* passed_indices) {
        std::size_t passed_count = 0;
        for (std::size_t i = 0; i < slots.size(); ++i) {
            passed_indices[passed_count] = static_cast<std::uint32_t>(i);
            passed_count += static_cast<std::size_t>(id_callback::call<Predicate>(predicate, ids[slots[i]]));
        }
        return passed_count;
    }

    void* predicate_ = nullptr;
    const functions* functions_ = nullptr;
};

}  // namespace quadscope::detail
