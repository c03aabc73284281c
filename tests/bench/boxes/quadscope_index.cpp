#include <numeric>

#include <quadscope/box_tree.hpp>

#include "timed_index.hpp"

namespace quadscope::bench {
namespace {

template <class T>
class quadscope_box_index final : public timed_index<T> {
public:
    [[nodiscard]] std::string get_name() const override { return "box_tree"; }
    [[nodiscard]] bool supports_query(query_type /*type*/) const override { return true; }

    void load(std::span<const box<T>> boxes, bool has_categories) override {
        if (ids_.size() != boxes.size()) {
            ids_.resize(boxes.size());
            std::ranges::iota(ids_, 0U);
        }
        tree_ = {};
        tree_.insert_batch(boxes, ids_, handles_);
        if (!has_categories) return;
        for (const auto id : ids_) tree_.set_collision_filter(handles_[id], {.category = is_accepted_id(id) ? 1U : 2U});
    }

    void run_query(const query_spec& spec, const box_query& query, std::vector<std::uint32_t>& ids) override {
        switch (spec.filter) {
            case filter_type::none:
                return run_filtered_query(spec, query, ids);
            case filter_type::callback:
                return run_filtered_query(spec, query, ids, [](std::uint32_t id) { return is_accepted_id(id); });
            case filter_type::category:
                return run_filtered_query(spec, query, ids, category_mask{1});
        }
    }

private:
    template <class... Filter>
    void run_filtered_query(const query_spec& spec, const box_query& query, std::vector<std::uint32_t>& ids,
                            Filter... filter) const {
        switch (spec.type) {
            case query_type::box:
                return tree_.query(query.get_bounds<T>(), ids, filter...);
            case query_type::circle:
                return tree_.query(circle<float>{query.center, query.radius}, ids, filter...);
            case query_type::nearest:
                return tree_.nearest(query.center, spec.k, ids, std::numeric_limits<double>::infinity(), filter...);
            case query_type::ray:
                if (const auto hit = tree_.ray_cast(ray<float>{query.center, query.translation, 1}, filter...))
                    ids.push_back(hit->id);
        }
    }

    box_tree<T> tree_;
    std::vector<std::uint32_t> ids_;
    std::vector<box_handle> handles_;
};

}  // namespace

template <class T>
void add_quadscope_index(timed_indexes<T>& indexes) {
    indexes.push_back(std::make_unique<quadscope_box_index<T>>());
}

template void add_quadscope_index(timed_indexes<float>&);
template void add_quadscope_index(timed_indexes<double>&);

}  // namespace quadscope::bench
