// Deduplicates ids. A general hash set has a cache miss for each id, which takes as long as the rest of the import.
// Here the hashes are computed in advance, so the slots can be prefetched.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "datasets/string_list.hpp"

namespace quadscope::io {

class string_interner {
public:
    /// `names` must be empty, and grow only through `intern`.
    explicit string_interner(datasets::string_list& names) : names_(names) { reserve(16); }

    void reserve(std::size_t count);
    void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[get_initial_slot(hash)], 1); }
    /// Returns the index of `name` in the list, and appends it if it is new. `hash` is its id_hash.
    std::uint32_t intern(std::string_view name, std::uint32_t hash);

private:
    struct slot {
        std::uint32_t hash;
        std::uint32_t index_plus_one;  ///< Into `names_`, or 0 if the slot is free.
    };

    std::size_t get_initial_slot(std::uint32_t hash) const { return hash * slots_.size() >> 32U; }
    std::size_t get_next_slot(std::size_t index) const { return index + 1 == slots_.size() ? 0 : index + 1; }

    datasets::string_list& names_;
    std::vector<slot> slots_;
};

}  // namespace quadscope::io
