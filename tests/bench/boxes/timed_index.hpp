#pragma once

#include <memory>

#include "box_workload.hpp"

namespace quadscope::bench {

/// An index of boxes with coordinates of type T. A box's id is its index in the span that `load` gets.
template <class T>
class timed_index {
public:
    virtual ~timed_index() = default;

    [[nodiscard]] virtual std::string get_name() const = 0;
    [[nodiscard]] virtual bool supports_query(query_type type) const = 0;
    /// False if the index has no bulk loader, so that `load` is not worth timing.
    [[nodiscard]] virtual bool supports_bulk_load() const { return true; }

    /// Destroys the previous index and builds a new one. `boxes` outlives the queries.
    virtual void load(std::span<const box<T>> boxes, bool has_categories) = 0;
    /// Appends the ids of the result. A ray has at most one.
    virtual void run_query(const query_spec& spec, const box_query& query, std::vector<std::uint32_t>& ids) = 0;
};

template <class T>
using timed_indexes = std::vector<std::unique_ptr<timed_index<T>>>;

template <class T>
void add_quadscope_index(timed_indexes<T>& indexes);
template <class T>
void add_baselines(timed_indexes<T>& indexes);

}  // namespace quadscope::bench
