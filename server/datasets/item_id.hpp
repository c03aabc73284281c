// A scene identifies an item by a zero-based index. These types are the external ids that clients use.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace quadscope::datasets {

inline constexpr std::size_t max_id_bytes = 256;

using item_id = std::variant<std::int64_t, std::string>;
/// Ordered as the protocol says: numbers before strings.
using id_view = std::variant<std::int64_t, std::string_view>;

inline id_view to_id_view(const item_id& id) {
    return std::visit([](const auto& value) { return id_view(value); }, id);
}

inline item_id to_item_id(const id_view& id) {
    if (const auto* text = std::get_if<std::string_view>(&id)) return std::string(*text);
    return std::get<std::int64_t>(id);
}

}  // namespace quadscope::datasets
