#include <optional>

#include <box2d/b2_dynamic_tree.h>
#include <boost/geometry/algorithms/comparable_distance.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include "timed_index.hpp"

namespace quadscope::bench {
namespace {

namespace bg = boost::geometry;

template <class T>
class boost_packed_index final : public timed_index<T> {
public:
    [[nodiscard]] std::string get_name() const override { return "Boost"; }
    /// The R-tree has no search for the first hit of a ray.
    [[nodiscard]] bool supports_query(query_type type) const override { return type != query_type::ray; }

    void load(std::span<const box<T>> boxes, bool /*has_categories*/) override {
        // The conversion is done once, so that it is not part of the minimum time.
        for (auto id = static_cast<std::uint32_t>(entries_.size()); id < boxes.size(); ++id)
            entries_.emplace_back(to_boost_box(boxes[id]), id);
        tree_.emplace(entries_);
    }

    void run_query(const query_spec& spec, const box_query& query, std::vector<std::uint32_t>& ids) override {
        const auto append_id = [&](const entry& hit) { ids.push_back(hit.second); };
        const auto is_accepted = [&](const entry& hit) {
            return spec.filter == filter_type::none || is_accepted_id(hit.second);
        };
        if (spec.type == query_type::nearest) {
            const auto nearest = bg::index::nearest(corner(query.center.x, query.center.y), spec.k);
            tree_->query(nearest && bg::index::satisfies(is_accepted), boost::make_function_output_iterator(append_id));
            return;
        }
        const auto test_hit = [&](const entry& hit) {
            const corner &low = hit.first.min_corner(), &high = hit.first.max_corner();
            const box<T> bounds{bg::get<0>(low), bg::get<1>(low), bg::get<0>(high), bg::get<1>(high)};
            if (is_accepted(hit) &&
                (spec.type == query_type::box || touches(circle<float>{query.center, query.radius}, bounds)))
                append_id(hit);
        };
        tree_->query(bg::index::intersects(to_boost_box(query.get_bounds<T>())),
                     boost::make_function_output_iterator(test_hit));
    }

private:
    using corner = bg::model::point<T, 2, bg::cs::cartesian>;
    using entry = std::pair<bg::model::box<corner>, std::uint32_t>;

    static bg::model::box<corner> to_boost_box(const box<T>& b) { return {{b.x0, b.y0}, {b.x1, b.y1}}; }

    std::vector<entry> entries_;
    std::optional<bg::index::rtree<entry, bg::index::linear<16>>> tree_;
};

/// Box2D has only float coordinates, which it also uses in the comparisons with double.
template <class T>
class box2d_index final : public timed_index<T> {
public:
    [[nodiscard]] std::string get_name() const override { return "Box2D"; }
    [[nodiscard]] bool supports_query(query_type type) const override { return type != query_type::nearest; }
    [[nodiscard]] bool supports_bulk_load() const override { return false; }

    void load(std::span<const box<T>> boxes, bool /*has_categories*/) override {
        tree_.emplace();
        boxes_.clear();
        for (const auto& [x0, y0, x1, y1] : boxes) boxes_.emplace_back(x0, y0, x1, y1);
        for (box<float>& bounds : boxes_) tree_->CreateProxy(to_aabb(bounds), &bounds);
    }

    void run_query(const query_spec& spec, const box_query& query, std::vector<std::uint32_t>& ids) override {
        query_callback callback{*this, spec, query, ids};
        if (spec.type != query_type::ray) return tree_->Query(&callback, to_aabb(query.get_bounds<float>()));
        const b2Vec2 origin(query.center.x, query.center.y), translation(query.translation.x, query.translation.y);
        tree_->RayCast(&callback, {scale * origin, scale * (origin + translation), 1});
    }

private:
    /// Makes Box2D's fixed padding negligible. It is a power of two, so it adds no rounding error.
    static constexpr float scale = 0x1p20F;

    static b2AABB to_aabb(const box<float>& b) { return {{b.x0 * scale, b.y0 * scale}, {b.x1 * scale, b.y1 * scale}}; }

    struct query_callback {
        const box2d_index& owner;
        const query_spec& spec;
        const box_query& query;
        std::vector<std::uint32_t>& ids;

        [[nodiscard]] std::optional<std::uint32_t> get_accepted_id(int32 proxy) const {
            const auto id = static_cast<const box<float>*>(owner.tree_->GetUserData(proxy)) - owner.boxes_.data();
            if (spec.filter != filter_type::none && !is_accepted_id(id)) return std::nullopt;
            return id;
        }

        bool QueryCallback(int32 proxy) {
            const auto id = get_accepted_id(proxy);
            if (id &&
                (spec.type == query_type::box || touches(circle<float>{query.center, query.radius}, owner.boxes_[*id])))
                ids.push_back(*id);
            return true;
        }

        float RayCastCallback(const b2RayCastInput& input, int32 proxy) {
            const auto id = get_accepted_id(proxy);
            const float fraction = id ? compute_entry_fraction(query, owner.boxes_[*id]) : 2;
            if (fraction > input.maxFraction) return -1;
            ids.assign(1, *id);
            return fraction;
        }
    };

    std::vector<box<float>> boxes_;
    std::optional<b2DynamicTree> tree_;
};

}  // namespace

template <class T>
void add_baselines(timed_indexes<T>& indexes) {
    indexes.push_back(std::make_unique<boost_packed_index<T>>());
    indexes.push_back(std::make_unique<box2d_index<T>>());
}

template void add_baselines(timed_indexes<float>&);
template void add_baselines(timed_indexes<double>&);

}  // namespace quadscope::bench
