#include <array>
#include <optional>
#include <vector>

#include <nanoflann.hpp>

#include "timed_index.hpp"

namespace quadscope::bench {
namespace {

/// Interleaved, since nanoflann reads both coordinates of one point at a time.
template <class T>
struct point_cloud {
    std::vector<std::array<T, 2>> positions;

    [[nodiscard]] std::size_t kdtree_get_point_count() const { return positions.size(); }
    [[nodiscard]] T kdtree_get_pt(std::size_t id, std::size_t axis) const { return positions[id][axis]; }
    template <class Box>
    bool kdtree_get_bbox(Box& /*bounds*/) const {
        return false;
    }
};

/// Appends ids, without the distances and the sort of nanoflann's radius search.
template <class T>
struct radius_result_set {
    using DistanceType = T;
    T squared_radius;
    id_list& ids;

    [[nodiscard]] T worstDist() const { return squared_radius; }
    [[nodiscard]] bool full() const { return true; }
    void sort() const {}
    bool addPoint(T /*distance*/, std::uint32_t id) {
        ids.push_back(id);
        return true;
    }
};

template <class T, class Filter>
struct filtered_result_set : nanoflann::KNNResultSet<T, std::uint32_t> {
    Filter filter;

    bool addPoint(T distance, std::uint32_t id) {
        return !filter(id) || nanoflann::KNNResultSet<T, std::uint32_t>::addPoint(distance, id);
    }
};

template <class T>
class kd_tree {
public:
    explicit kd_tree(std::size_t leaf_size) : leaf_size_(leaf_size) {}

    void build(const support::point_set<T>& input_points) {
        cloud_.positions.resize(input_points.size());
        for (std::uint32_t id = 0; id < input_points.size(); ++id)
            cloud_.positions[id] = {input_points.xs[id], input_points.ys[id]};
        tree_.emplace(2, cloud_, nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size_));  // The constructor builds.
    }

    /// nanoflann has no box query. Traversing its nodes is faster than filtering a radius search.
    void query(const box<T>& area, id_list& ids) const {
        query_subtree(get_root(), {area.x0, area.y0}, {area.x1, area.y1}, ids);
    }

    void query(const circle<T>& area, id_list& ids) const {
        radius_result_set<T> results{area.radius * area.radius, ids};
        tree_->findNeighbors(results, position{area.center.x, area.center.y}.data(), {});
    }

    template <class Filter>
    void nearest(point<T> target, std::size_t k, Filter filter, id_list& ids) {
        found_.resize(k), distances_.resize(k);
        filtered_result_set<T, Filter> results{nanoflann::KNNResultSet<T, std::uint32_t>(k), filter};
        results.init(found_.data(), distances_.data());
        tree_->findNeighbors(results, position{target.x, target.y}.data(), {});
        ids.insert(ids.end(), found_.begin(), found_.begin() + results.size());
    }

private:
    using position = std::array<T, 2>;
    using tree =
        nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<T, point_cloud<T>>, point_cloud<T>, 2>;

#if NANOFLANN_VERSION >= 0x150
    [[nodiscard]] const tree::Node& get_root() const { return *tree_->root_node_; }
    [[nodiscard]] std::uint32_t get_id(std::size_t slot) const { return tree_->vAcc_[slot]; }
#else
    [[nodiscard]] const tree::Node& get_root() const { return *tree_->root_node; }
    [[nodiscard]] std::uint32_t get_id(std::size_t slot) const { return tree_->vAcc[slot]; }
#endif

    void query_subtree(const tree::Node& node, const position& low, const position& high, id_list& ids) const {
        if (node.child1 != nullptr) {
            const auto& split = node.node_type.sub;
            if (low[split.divfeat] <= split.divlow) query_subtree(*node.child1, low, high, ids);
            if (high[split.divfeat] >= split.divhigh) query_subtree(*node.child2, low, high, ids);
            return;
        }
        for (auto slot = node.node_type.lr.left; slot < node.node_type.lr.right; ++slot) {
            const std::uint32_t id = get_id(slot);
            const auto [x, y] = cloud_.positions[id];
            if ((low[0] <= x) & (x <= high[0]) & (low[1] <= y) & (y <= high[1])) ids.push_back(id);
        }
    }

    std::size_t leaf_size_;
    point_cloud<T> cloud_;
    std::optional<tree> tree_;
    id_list found_;
    std::vector<T> distances_;
};

template <class T>
using timed_kd_tree = query_loop<T, kd_tree<T>>;

result run_with_leaf_size(std::size_t leaf_size, const workload& work) {
    kd_tree<float> index(leaf_size);
    return run_workload("nanoflann", index, work);
}

}  // namespace

result run_nanoflann(const workload& work) {
    return merge_best_results(run_with_leaf_size(16, work), run_with_leaf_size(32, work));
}

void add_nanoflann_peers(peer_lists& peers) {
    for (const std::size_t leaf_size : {12, 32}) peers.add<timed_kd_tree>("nanoflann", leaf_size);
}

}  // namespace quadscope::bench
