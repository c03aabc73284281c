#include "datasets/id_lookup.hpp"

#include <charconv>
#include <format>

#include "datasets/item_json.hpp"

namespace quadscope::datasets {
namespace {

/// The string of an integer, or the integer of a string that is its canonical decimal form: "7", but not "07".
std::optional<item_id> convert_id_type(const item_id& id) {
    if (const auto* number = std::get_if<std::int64_t>(&id)) return std::to_string(*number);
    const auto& text = std::get<std::string>(id);
    std::int64_t number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    if (parsed.ec != std::errc() || std::to_string(number) != text) return std::nullopt;
    return number;
}

}  // namespace

id_lookup build_id_lookup(const dataset& items) {
    id_lookup lookup(items.size());
    for (std::uint32_t item = 0; item < items.size(); ++item) {
        const auto [entry, is_new] = lookup.emplace(to_item_id(items.get_ids()[item]), item);
        if (is_new) continue;
        throw common::request_error(common::error_kind::invalid_argument,
                                    std::format("items[{}].id must be other than that of items[{}], got {}", item,
                                                entry->second, protocol::quote(id_to_json(items.get_ids()[item]))));
    }
    return lookup;
}

bool match_id_types(std::span<item_id> ids, const id_lookup& lookup) {
    bool has_replaced = false;
    for (auto& id : ids) {
        if (lookup.contains(id)) continue;
        auto converted = convert_id_type(id);
        if (!converted || !lookup.contains(*converted)) continue;
        id = std::move(*converted);
        has_replaced = true;
    }
    return has_replaced;
}

}  // namespace quadscope::datasets
