#pragma once

#include <memory>

#include "datasets/geometry_column.hpp"
#include "datasets/id_column.hpp"

namespace quadscope::datasets {

/// The time of each row of a file, in the file's order.
struct time_column {
    std::vector<double> values;
    bool holds_dates = false;  ///< Seconds since 1970 UTC, rather than the user's own numbers.
};

/// A user's items, as an immutable value. Copies and later versions share the columns that they have in common. Every
/// number is finite. An id repeats only if there is a time column.
class dataset {
public:
    dataset() : dataset(geometry_column(), id_column()) {}
    dataset(geometry_column geometry, id_column ids, bool is_geographic = false)
        : geometry_(std::make_shared<const geometry_column>(std::move(geometry))),
          ids_(std::make_shared<const id_column>(std::move(ids))),
          is_geographic_(is_geographic) {}

    std::uint32_t size() const { return geometry_->size(); }
    const geometry_column& get_geometry() const { return *geometry_; }
    const id_column& get_ids() const { return *ids_; }
    /// Null unless a file was loaded with the option `time`.
    const time_column* get_times() const { return times_.get(); }
    /// Whether x is a longitude within ±180, and y a latitude within ±90.
    bool is_geographic() const { return is_geographic_; }

    // Each returns a version with one part replaced.
    dataset with_geometry(std::shared_ptr<const geometry_column> geometry) const {
        return replace_member(&dataset::geometry_, std::move(geometry));
    }
    dataset with_ids(id_column ids) const {
        return replace_member(&dataset::ids_, std::make_shared<const id_column>(std::move(ids)));
    }
    dataset with_times(time_column times) const {
        return replace_member(&dataset::times_, std::make_shared<const time_column>(std::move(times)));
    }
    dataset with_geographic(bool is_geographic) const {
        return replace_member(&dataset::is_geographic_, is_geographic);
    }

    /// Compares the identity of the columns, not their values.
    bool operator==(const dataset&) const = default;

private:
    template <class Member>
    dataset replace_member(Member dataset::* member, Member value) const {
        auto version = *this;
        version.*member = std::move(value);
        return version;
    }

    std::shared_ptr<const geometry_column> geometry_;
    std::shared_ptr<const id_column> ids_;
    std::shared_ptr<const time_column> times_;
    bool is_geographic_ = false;
};

}  // namespace quadscope::datasets
