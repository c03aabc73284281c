#include "tuner/benchmark_target.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <quadscope/box_tree.hpp>
#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <ranges>

namespace quadscope::tuner {
namespace {

using id_list = std::vector<std::uint32_t>;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Indexes boxes by their (x0, y0) corners in a point grid. Each query is widened by the largest box size.
template <class T>
class corner_grid {
public:
    corner_grid(const std::vector<box<T>>& boxes, const point_options<T>& options) : boxes_(boxes), grid_(options) {
        corners_.reserve(boxes_.size());
        for (const auto& bounds : boxes_) corners_.push_back(bounds);
    }

    void build() {
        grid_.build(corners_.xs, corners_.ys);
        double width = 0, height = 0;
        for (const auto& item : boxes_) {
            width = std::max(width, static_cast<double>(item.x1) - item.x0);
            height = std::max(height, static_cast<double>(item.y1) - item.y0);
        }
        // The differences may have been rounded down.
        margin_ = {std::nextafter(width, infinity), std::nextafter(height, infinity)};
    }

    void query(const auto& area, id_list& ids) {
        const auto bounds = get_bounding_box(area);
        candidate_ids_.clear();
        grid_.query(box<double>{bounds.x0 - margin_.x, bounds.y0 - margin_.y, bounds.x1, bounds.y1}, candidate_ids_);
        for (const auto id : candidate_ids_) {
            if (touches(area, boxes_[id])) ids.push_back(id);
        }
    }

    void find_pairs(std::vector<id_pair>& pairs) {
        id_list hits;
        for (std::uint32_t id = 0; id < boxes_.size(); ++id, hits.clear()) {
            query(to_double(boxes_[id]), hits);
            for (const auto other : hits) {
                if (id < other) pairs.emplace_back(id, other);
            }
        }
    }

    std::size_t memory_bytes() const { return grid_.memory_bytes() + boxes_.size() * sizeof(box<T>); }
    tree_shape shape() const { return grid_.shape(); }

private:
    static box<double> get_bounding_box(const box<double>& area) { return area; }
    static box<double> get_bounding_box(const circle<double>& area) {
        // The test of a circle rounds, and so do these sums.
        const double radius = area.radius * (1 + 1e-15);
        const auto [x, y] = area.center;
        return {std::nextafter(x - radius, -infinity), std::nextafter(y - radius, -infinity),
                std::nextafter(x + radius, infinity), std::nextafter(y + radius, infinity)};
    }

    const std::vector<box<T>>& boxes_;
    datasets::basic_geometry_column<T> corners_;
    point_grid<T> grid_;
    point<double> margin_{};
    id_list candidate_ids_;
};

template <class T>
class box_scan {
public:
    explicit box_scan(const std::vector<box<T>>& source) : source_(source) {}

    void build() { boxes_ = source_; }

    void query(const auto& area, id_list& ids) const {
        for (std::uint32_t id = 0; id < boxes_.size(); ++id) {
            if (touches(area, boxes_[id])) ids.push_back(id);
        }
    }

    void nearest(const point<double>& target, std::size_t k, id_list& ids) {
        const auto to_ranked_item = [&](std::uint32_t id) {
            return std::pair(wide_squared_distance(target, find_nearest_point(target, boxes_[id])), id);
        };
        ranked_.resize(std::min(k, boxes_.size()));
        std::ranges::partial_sort_copy(
            std::views::iota(0U, static_cast<std::uint32_t>(boxes_.size())) | std::views::transform(to_ranked_item),
            ranked_);
        ids.append_range(ranked_ | std::views::values);
    }

    void find_pairs(std::vector<id_pair>& pairs) const {
        for (std::uint32_t first = 0; first < boxes_.size(); ++first) {
            for (auto second = first + 1; second < boxes_.size(); ++second) {
                if (touches(boxes_[first], boxes_[second])) pairs.emplace_back(first, second);
            }
        }
    }

    std::size_t memory_bytes() const { return boxes_.size() * sizeof(box<T>); }
    static tree_shape shape() { return {}; }

private:
    const std::vector<box<T>>& source_;
    std::vector<box<T>> boxes_;
    std::vector<std::pair<long double, std::uint32_t>> ranked_;
};

/// A library index over `items`, with the members that `index_target` calls.
template <class Index, class T>
struct rebuilt_points : Index {
    rebuilt_points(const datasets::basic_geometry_column<T>& source, const point_options<T>& new_options,
                   double distance)
        : Index(new_options), items(source), pair_distance(distance) {}

    void build() { Index::build(items.xs, items.ys); }
    void find_pairs(std::vector<id_pair>& pairs) const { this->find_pairs_within(pair_distance, pairs); }

    const datasets::basic_geometry_column<T>& items;
    double pair_distance;
};

template <class T>
struct rebuilt_boxes : box_tree<T> {
    rebuilt_boxes(const std::vector<box<T>>& source, const box_options<T>& new_options)
        : box_tree<T>(new_options),
          boxes(source),
          ids(std::from_range, std::views::iota(0U, static_cast<std::uint32_t>(source.size()))) {}

    void build() {
        this->clear();
        this->insert_batch(boxes, ids, handles);
    }
    /// A search after no change would only repeat the cached pairs.
    void find_pairs(std::vector<id_pair>& found) const {
        box_index<T>::visit_pairs([&](std::span<const id_pair> batch) { found.append_range(batch); });
    }

    const std::vector<box<T>>& boxes;
    id_list ids;
    std::vector<box_handle> handles;
};

template <class Index>
class index_target final : public benchmark_target {
public:
    explicit index_target(const workload& load, const auto&... arguments) : load_(load), index_(arguments...) {}

    void build() override { index_.build(); }

    void query(const point<double>& center, id_list& ids) override {
        const double size = load_.measured_query_size;
        switch (load_.kind) {
            case query_kind::box:
                return index_.query(
                    box<double>{center.x - size / 2, center.y - size / 2, center.x + size / 2, center.y + size / 2},
                    ids);
            case query_kind::radius:
                return index_.query(circle<double>{center, size}, ids);
            case query_kind::nearest:
                // A `corner_grid` has no nearest search, and is no candidate for it.
                if constexpr (requires { index_.nearest(center, load_.k, ids); }) index_.nearest(center, load_.k, ids);
                return;
            case query_kind::pairs:
                pairs_.clear();
                index_.find_pairs(pairs_);
                for (const auto& [first, second] : pairs_) ids.push_back(first * 0x9e3779b1U + second);
        }
    }

    std::size_t get_memory_bytes() const override { return index_.memory_bytes(); }
    tree_shape shape() const override { return index_.shape(); }

private:
    const workload& load_;
    Index index_;
    std::vector<id_pair> pairs_;
};

template <class T>
std::unique_ptr<benchmark_target> make_typed_target(const candidate& config, const workload& load,
                                                    const datasets::basic_geometry_column<T>& items) {
    const point_options<T> options{.capacity = std::max(config.capacity, 1U),
                                   .max_depth = config.max_depth - std::min(config.max_depth, load.sampling_level)};
    if (!items.holds_boxes) {
        if (config.index == index_kind::quadtree)
            return std::make_unique<index_target<rebuilt_points<point_tree<T>, T>>>(load, items, options,
                                                                                    load.measured_query_size);
        return std::make_unique<index_target<rebuilt_points<point_grid<T>, T>>>(load, items, options,
                                                                                load.measured_query_size);
    }
    if (config.index == index_kind::scan) return std::make_unique<index_target<box_scan<T>>>(load, items.boxes);
    if (config.index == index_kind::grid)
        return std::make_unique<index_target<corner_grid<T>>>(load, items.boxes, options);
    const auto [x0, y0, x1, y1] = load.world;
    const box<T> world{static_cast<T>(x0), static_cast<T>(y0), static_cast<T>(x1), static_cast<T>(y1)};
    return std::make_unique<index_target<rebuilt_boxes<T>>>(load, items.boxes,
                                                            box_options<T>{world, options.capacity, options.max_depth});
}

}  // namespace

std::unique_ptr<benchmark_target> make_benchmark_target(const candidate& config, const workload& load) {
    return load.is_float ? make_typed_target(config, load, load.float_items)
                         : make_typed_target(config, load, load.items);
}

}  // namespace quadscope::tuner
