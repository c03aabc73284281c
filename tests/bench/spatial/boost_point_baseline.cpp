#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/geometry/algorithms/comparable_distance.hpp>
#include <boost/geometry/algorithms/intersects.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include "timed_index.hpp"

namespace quadscope::bench {
namespace {

namespace geometry = boost::geometry;

template <class T, std::size_t NodeSize>
class packed_rtree {
public:
    void build(const support::point_set<T>& input_points) {
        values_.resize(input_points.size());
        for (std::uint32_t id = 0; id < input_points.size(); ++id)
            values_[id] = {{input_points.xs[id], input_points.ys[id]}, id};
        tree_ = tree(values_.begin(), values_.end());  // This constructor packs.
    }

    void query(const box<T>& area, id_list& ids) const {
        const geometry::model::box<position> window{{area.x0, area.y0}, {area.x1, area.y1}};
        tree_.query(geometry::index::intersects(window), make_appender(ids));
    }

    void query(const circle<T>& area, id_list& ids) const {
        const T x = area.center.x, y = area.center.y, radius = area.radius;
        const geometry::model::box<position> window{{x - radius, y - radius}, {x + radius, y + radius}};
        const auto append_if_inside = [&](const value& hit) {
            const T dx = geometry::get<0>(hit.first) - x, dy = geometry::get<1>(hit.first) - y;
            if (dx * dx + dy * dy <= radius * radius) ids.push_back(hit.second);
        };
        tree_.query(geometry::index::intersects(window), boost::make_function_output_iterator(append_if_inside));
    }

    /// Boost returns the neighbors unordered, so they are sorted here, as those of the other indexes are.
    template <class Filter>
    void nearest(point<T> target, std::size_t k, Filter filter, id_list& ids) {
        neighbors_.clear();
        const auto append_neighbor = boost::make_function_output_iterator([&](const value& hit) {
            const T dx = geometry::get<0>(hit.first) - target.x, dy = geometry::get<1>(hit.first) - target.y;
            neighbors_.emplace_back(dx * dx + dy * dy, hit.second);
        });
        const auto is_near = geometry::index::nearest(position{target.x, target.y}, k);
        if constexpr (std::is_same_v<Filter, accept_all>) {
            tree_.query(is_near, append_neighbor);
        } else {
            const auto is_accepted = geometry::index::satisfies([=](const value& hit) { return filter(hit.second); });
            tree_.query(is_near && is_accepted, append_neighbor);
        }
        std::ranges::sort(neighbors_, {}, &std::pair<T, std::uint32_t>::first);
        for (const auto& [distance, id] : neighbors_) ids.push_back(id);
    }

private:
    using position = geometry::model::point<T, 2, geometry::cs::cartesian>;
    using value = std::pair<position, std::uint32_t>;
    using tree = geometry::index::rtree<value, geometry::index::linear<NodeSize>>;

    static auto make_appender(id_list& ids) {
        return boost::make_function_output_iterator([&ids](const value& hit) { ids.push_back(hit.second); });
    }

    std::vector<value> values_;
    tree tree_;
    std::vector<std::pair<T, std::uint32_t>> neighbors_;
};

template <std::size_t NodeSize>
result run_with_node_size(const workload& work) {
    packed_rtree<float, NodeSize> index;
    return run_workload("Boost.Geometry R-tree, packed", index, work);
}

template <class T>
using small_node_rtree = query_loop<T, packed_rtree<T, 16>>;
template <class T>
using large_node_rtree = query_loop<T, packed_rtree<T, 32>>;

}  // namespace

result run_boost(const workload& work) {
    return merge_best_results(run_with_node_size<16>(work), run_with_node_size<32>(work));
}

void add_boost_peers(peer_lists& peers) {
    peers.add<small_node_rtree>("Boost");
    peers.add<large_node_rtree>("Boost");
}

}  // namespace quadscope::bench
