#include "datasets/time_series.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace quadscope::datasets {

time_series::time_series(const dataset& rows) : has_dates_(rows.get_times()->holds_dates) {
    const auto& times = rows.get_times()->values;
    auto order = std::views::iota(0U, rows.size()) | std::ranges::to<std::vector>();
    if (!std::ranges::is_sorted(times)) {
        std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return times[row]; });
    }

    constexpr auto no_item = std::numeric_limits<std::uint32_t>::max();
    const auto keys = rows.get_ids().get_keys();
    std::vector<std::uint32_t> key_to_item(std::ranges::max(keys) + std::size_t{1}, no_item), item_to_key;
    rows_.holds_boxes = rows.get_geometry().holds_boxes;
    rows_.reserve(rows.size());
    for (const auto row : order) {
        auto& item = key_to_item[keys[row]];
        if (item == no_item) {
            item = item_count_++;
            item_to_key.push_back(keys[row]);
        }
        row_items_.push_back(item);
        times_.push_back(has_dates_ ? times[row] * 1000 : times[row]);
        rows_.push_back(rows.get_geometry()[row]);
    }
    initial_items_ = {
        {.holds_boxes = rows_.holds_boxes}, rows.get_ids().select_keys(std::move(item_to_key)), rows.is_geographic()};
}

double time_series::fraction_to_time(double fraction) const {
    return std::lerp(get_first_time(), get_last_time(), fraction);
}

double time_series::time_to_fraction(double time) const {
    const double half_span = get_last_time() / 2 - get_first_time() / 2;
    return half_span > 0 ? (time / 2 - get_first_time() / 2) / half_span : 0;
}

std::uint32_t time_series::count_rows_until(double time) const {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(times_, time) - times_.begin());
}

void time_series::apply_rows(geometry_column& items, std::uint32_t begin, std::uint32_t end) const {
    for (auto row = begin; row < end; ++row) items.set_bounds(row_items_[row], rows_[row]);
}

}  // namespace quadscope::datasets
