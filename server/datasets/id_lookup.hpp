#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>

#include "datasets/dataset.hpp"
#include "datasets/id_hash.hpp"

namespace quadscope::datasets {

struct item_id_hash {
    std::size_t operator()(const item_id& id) const {
        const auto* const number = std::get_if<std::int64_t>(&id);
        return id_hash(number ? std::string_view(reinterpret_cast<const char*>(number), sizeof *number)
                              : std::string_view(std::get<std::string>(id)));
    }
};

/// Maps an id to its item index.
using id_lookup = boost::unordered_flat_map<item_id, std::uint32_t, item_id_hash>;

/// Throws request_error if an id is repeated.
id_lookup build_id_lookup(const dataset& items);

/// A file's ids have no JSON type, so 7 and "7" address the same item. Replaces each of `ids` that `lookup` has only
/// in the other type, and returns whether there was one.
bool match_id_types(std::span<item_id> ids, const id_lookup& lookup);

}  // namespace quadscope::datasets
