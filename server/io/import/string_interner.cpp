#include "io/import/string_interner.hpp"

#include <utility>

namespace quadscope::io {

void string_interner::reserve(std::size_t count) {
    if (2 * count <= slots_.size()) return;
    const std::vector<slot> old_slots = std::exchange(slots_, std::vector<slot>(2 * count));
    for (const slot& old_slot : old_slots) {
        if (old_slot.index_plus_one == 0) continue;
        std::size_t index = get_initial_slot(old_slot.hash);
        while (slots_[index].index_plus_one != 0) index = get_next_slot(index);
        slots_[index] = old_slot;
    }
}

std::uint32_t string_interner::intern(std::string_view name, std::uint32_t hash) {
    if (4 * names_.size() >= 3 * slots_.size()) reserve(slots_.size());
    for (std::size_t index = get_initial_slot(hash);; index = get_next_slot(index)) {
        slot& current = slots_[index];
        if (current.index_plus_one == 0) {
            names_.push_back(name);
            current = {hash, static_cast<std::uint32_t>(names_.size())};
        } else if (current.hash != hash || names_[current.index_plus_one - 1] != name) {
            continue;
        }
        return current.index_plus_one - 1;
    }
}

}  // namespace quadscope::io
