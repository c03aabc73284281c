// What the data scene holds, which it shares with its states and forks.
#pragma once

#include "datasets/time_series.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::scenes::data {

/// The values of `data.source` in `room.describe`.
namespace source_kind {
inline constexpr std::string_view none = "none", file = "file", live = "live";
}

/// Where the items came from.
struct data_source {
    std::string_view kind = source_kind::none;
    std::uint64_t edition = 0;
    protocol::json name, report;
    std::optional<box<double>> trimmed_extent;            ///< Of a file's items, for the initial view.
    std::shared_ptr<const datasets::time_series> series;  ///< Null unless the file is a time series.
};

/// The target `time` of a seek, and the scene clock's `seconds` when it was requested.
struct seek_position {
    double time, seconds;
};

/// All state of the scene except its parameters and playback state. A copy shares the items.
struct data_contents {
    std::shared_ptr<const data_source> source = std::make_shared<data_source>();
    datasets::dataset items;
    std::optional<box<double>> extent;
    box<double> world{0, 0, 1, 1}, default_query{0.375, 0.4, 0.625, 0.6};
    /// Half the longer side of the largest extent since the world was last fitted to the items.
    double peak_half_side = 0;
    // Used only for a time series.
    std::optional<double> time;
    std::uint32_t applied_row_count = 0;
    std::optional<seek_position> last_seek;

    /// Returns every position that an item can have: all rows of a time series, or else the items.
    const datasets::geometry_column& get_all_positions() const {
        return source->series ? source->series->get_rows() : items.get_geometry();
    }
    /// Returns the number of items at the end of a time series, or else at present.
    std::size_t get_max_item_count() const { return source->series ? source->series->get_item_count() : items.size(); }
};

/// Fits the world and the default query to the items, and assigns `source` a new edition.
data_contents make_data_contents(data_source source, const datasets::dataset& items);

/// Sets the extent after the items have changed. Grows the world if they have left it, and refits the world and the
/// default query if they have contracted to a small part of it. There is at least one item.
void update_extent(data_contents& contents, const box<double>& extent);

}  // namespace quadscope::scenes::data
