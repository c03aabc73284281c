#pragma once

#include <ranges>

#include "datasets/dataset.hpp"
#include "queries/evaluated_query.hpp"
#include "queries/index_statistics.hpp"

namespace quadscope::queries {

struct query_result {
    std::vector<std::uint32_t> ids;  ///< Item indices.
    std::vector<double> distances;   ///< Empty except for a nearest query.
    std::size_t opened = 0, checked = 0, found = 0;
};

struct pair_list {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    std::size_t found = 0;  ///< All pairs, including those beyond the limit.
};

/// Indexed points or boxes, and the room's query on them. Immutable.
class queryable {
public:
    /// The derived object keeps `tree` alive.
    queryable(const index_view& tree, const index_statistics& statistics) : tree_(tree), statistics_(statistics) {}

    const index_view& get_tree() const { return tree_; }
    const index_statistics& get_index_statistics() const { return statistics_; }
    /// Empty if the room's query is switched off.
    const std::optional<evaluated_query>& get_query() const { return query_; }
    /// Null for simulated items.
    const datasets::dataset* get_dataset() const { return dataset_; }

    datasets::id_view get_item_id(std::uint32_t item) const {
        return dataset_ == nullptr ? std::int64_t{item} : dataset_->get_ids()[item];
    }
    /// Returns a view of the ids of a range of item indices.
    auto view_ids(const auto& items) const {
        return items | std::views::transform([this](std::uint32_t item) { return get_item_id(item); });
    }
    datasets::geometry_column copy_geometry() const;

    /// Lists at most `limit` items. Throws request_error for a shape that `check_shape` rejects.
    query_result run_query(const query_shape& shape, std::size_t limit) const;
    /// Lists at most `limit` intersecting pairs. May repeat the pair search. Throws request_error if the items are not
    /// boxes or the search exceeded its work budget.
    virtual pair_list list_pairs(std::size_t limit) const;

protected:
    ~queryable() = default;

    const index_view& tree_;
    index_statistics statistics_;
    std::optional<evaluated_query> query_;
    const datasets::dataset* dataset_ = nullptr;
};

}  // namespace quadscope::queries
