#include <boost/geometry/algorithms/covered_by.hpp>
#include <boost/geometry/algorithms/equals.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include "broad_phase.hpp"

namespace quadscope::bench {
namespace {

namespace bg = boost::geometry;
using corner = bg::model::point<float, 2, bg::cs::cartesian>;
using entry = std::pair<bg::model::box<corner>, std::uint32_t>;
using rtree = bg::index::rtree<entry, bg::index::linear<16>>;

entry make_entry(const support::moving_boxes& scene, std::uint32_t id) {
    const auto& b = scene.boxes[id];
    return {{{b.x0, b.y0}, {b.x1, b.y1}}, id};
}

/// Bulk-loads the tree on each frame.
class boost_broad_phase_index final : public broad_phase {
public:
    void insert_each(const support::moving_boxes& scene) override {
        entries_.resize(scene.boxes.size());
        for (std::uint32_t id = 0; id < entries_.size(); ++id) tree_.insert(entries_[id] = make_entry(scene, id));
    }

    void remove_each(const support::moving_boxes& /*scene*/) override {
        for (const auto& stored : entries_) tree_.remove(stored);
    }

    void run_frame(const support::moving_boxes& scene, std::vector<id_pair>& pairs) override {
        for (const auto id : scene.moving_ids) entries_[id] = make_entry(scene, id);
        tree_ = rtree(entries_);
        // Iterates in the tree's order, for cache locality.
        for (const entry& first : tree_) {
            query(first, [&](const entry& second) {
                if (first.second < second.second) pairs.emplace_back(first.second, second.second);
            });
        }
    }

    std::size_t update_and_query_each(const support::moving_boxes& scene) override {
        std::size_t hits = 0;
        for (const auto id : scene.moving_ids) {
            tree_.remove(entries_[id]);
            tree_.insert(entries_[id] = make_entry(scene, id));
            query(entries_[id], [&](const entry& /*hit*/) { ++hits; });
        }
        return hits;
    }

private:
    template <class Callback>
    void query(const entry& area, const Callback& callback) const {
        tree_.query(bg::index::intersects(area.first), boost::make_function_output_iterator(callback));
    }

    std::vector<entry> entries_;
    rtree tree_;
};

}  // namespace

std::unique_ptr<broad_phase> make_boost_broad_phase() {
    return std::make_unique<boost_broad_phase_index>();
}

}  // namespace quadscope::bench
