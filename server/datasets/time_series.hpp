#pragma once

#include "datasets/dataset.hpp"

namespace quadscope::datasets {

/// The rows of a file with a time column, sorted by time. Items are numbered in order of first appearance.
class time_series {
public:
    static constexpr double loop_seconds = 30;

    /// `rows` has a time column.
    explicit time_series(const dataset& rows);

    /// Dates are in milliseconds since 1970.
    double get_first_time() const { return times_.front(); }
    double get_last_time() const { return times_.back(); }
    bool has_dates() const { return has_dates_; }
    /// Interpolates between the first and the last time, for a `fraction` from 0 to 1.
    double fraction_to_time(double fraction) const;
    double time_to_fraction(double time) const;

    const geometry_column& get_rows() const { return rows_; }
    std::uint32_t get_item_count() const { return item_count_; }
    std::uint32_t count_rows_until(double time) const;

    /// Returns a dataset without items, whose id column already has the ids of all items.
    const dataset& get_initial_items() const { return initial_items_; }
    /// Applies the rows in [`begin`, `end`) to `items`, to which all earlier rows have been applied.
    void apply_rows(geometry_column& items, std::uint32_t begin, std::uint32_t end) const;

private:
    geometry_column rows_;
    std::vector<double> times_;
    std::vector<std::uint32_t> row_items_;
    dataset initial_items_;
    std::uint32_t item_count_ = 0;
    bool has_dates_;
};

}  // namespace quadscope::datasets
