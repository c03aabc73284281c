#include "tuner/workload.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <limits>
#include <numbers>
#include <quadscope/box_tree.hpp>
#include <quadscope/globe.hpp>
#include <quadscope/point_tree.hpp>
#include <queue>
#include <random>
#include <set>
#include <stdexcept>

namespace quadscope::tuner {
namespace {

constexpr double max_double = std::numeric_limits<double>::max();
constexpr unsigned query_index_bits = 15;
constexpr std::size_t default_hits = 10, size_probe_count = 15;

/// Returns the indices of the items with the minimum x0 and y0, and the maximum x1 and y1.
std::array<std::size_t, 4> find_extreme_items(const geometry_column& items) {
    std::array<std::size_t, 4> extreme_items{};
    auto extent = items[0];
    for (std::size_t item = 1; item < items.size(); ++item) {
        const auto bounds = items[item];
        if (bounds.x0 < extent.x0) extreme_items[0] = item;
        if (bounds.y0 < extent.y0) extreme_items[1] = item;
        if (bounds.x1 > extent.x1) extreme_items[2] = item;
        if (bounds.y1 > extent.y1) extreme_items[3] = item;
        extent = hull(extent, bounds);
    }
    return extreme_items;
}

/// Selects one random item from each `run` consecutive items. `extreme_items` are kept too, since a single outlier can
/// degrade a grid.
geometry_column sample_items(const geometry_column& items, std::size_t run,
                             const std::array<std::size_t, 4>& extreme_items, std::mt19937_64& random) {
    geometry_column sampled{.holds_boxes = items.holds_boxes};
    for (std::size_t first = 0; first + run <= items.size(); first += run)
        sampled.push_back(items[first + random() % run]);
    for (const auto id : std::set(extreme_items.begin(), extreme_items.end())) sampled.push_back(items[id]);
    return sampled;
}

void scale_interval(double& low, double& high, double factor) {
    const double margin = (high / 2 - low / 2) * (factor - 1);
    low = std::max(low - margin, -max_double);
    high = std::min(high + margin, max_double);
}

/// Returns the side of the smallest square around `center` that contains `default_hits` other item centres, or all if
/// there are fewer; 0 if there is none.
double compute_query_side(const geometry_column& items, point<double> center) {
    std::priority_queue<double> nearest;
    for (std::size_t id = 0; id < items.size(); ++id) {
        const auto other = center_of(items[id]);
        const double distance = std::max(std::abs(other.x - center.x), std::abs(other.y - center.y));
        if (distance == 0 || (nearest.size() == default_hits && distance >= nearest.top())) continue;
        nearest.push(distance);
        if (nearest.size() > default_hits) nearest.pop();
    }
    return nearest.empty() ? 0 : 2 * nearest.top();
}

double round_to_two_digits(double value) {
    const auto text = std::format("{:.1e}", std::min(value, 1e308));
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

double compute_default_query_size(const workload& load, std::mt19937_64& random) {
    std::array<double, size_probe_count> sides{};
    for (auto& side : sides) side = compute_query_side(load.items, center_of(load.items[random() % load.items.size()]));
    std::ranges::sort(sides);
    const double median = std::ldexp(sides[size_probe_count / 2], -static_cast<int>(load.sampling_level));
    // A circle of this radius has the area of the square.
    const double size = load.kind == query_kind::box ? median : median * std::numbers::inv_sqrtpi;
    return size > 0 ? round_to_two_digits(size) : 1;
}

/// Returns centres of random items, ordered so that every subrange covers the data evenly. In clustered data a few
/// queries take most of the time, and a short random subrange would have too many or too few of them.
std::vector<point<double>> generate_query_centers(const geometry_column& items, std::mt19937_64& random) {
    constexpr std::uint32_t count = 1U << query_index_bits, shuffled_run = 32;
    std::vector<double> xs(count), ys(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        const auto center = center_of(items[random() % items.size()]);
        xs[i] = center.x;
        ys[i] = center.y;
    }
    point_tree<double> spatial_order;
    spatial_order.build(xs, ys);
    std::vector<point<double>> centers(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        std::uint32_t reversed = 0;
        for (unsigned bit = 0; bit < query_index_bits; ++bit) reversed = reversed << 1 | (i >> bit & 1);
        centers[i] = spatial_order.point_at(reversed);
    }
    // Shuffles locally, since the branch predictor would learn the regular order.
    for (auto run = centers.begin(); run != centers.end(); run += shuffled_run) {
        std::shuffle(run, run + shuffled_run, random);
    }
    return centers;
}

/// Rounds `bounds` outwards to values with short decimal forms, unless the size is extreme.
box<double> round_bounds(const box<double>& bounds) {
    const double side = std::max(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0);
    if (side < 1e-6 || side > 1e15) return bounds;
    const double step = std::ldexp(1.0, std::ilogb(side) - 6);
    const auto round_down = [=](double edge) { return std::abs(edge) < 1e18 ? std::floor(edge / step) * step : edge; };
    return {round_down(bounds.x0), round_down(bounds.y0), 0 - round_down(-bounds.x1), 0 - round_down(-bounds.y1)};
}

void check_float_range(const box<double>& bounds) {
    for (const double edge : {bounds.x0, bounds.y0, bounds.x1, bounds.y1}) {
        if (std::abs(edge) <= std::numeric_limits<float>::max()) continue;
        throw std::invalid_argument(std::format("float holds coordinates up to 3.4e+38, and the items reach {}", edge));
    }
}

/// Rounds `items` too, so that the queries are centred on what is measured.
datasets::basic_geometry_column<float> round_to_float(geometry_column& items) {
    constexpr double limit = std::numeric_limits<float>::max();
    const auto round = [=](double value) { return static_cast<float>(std::clamp(value, -limit, limit)); };
    datasets::basic_geometry_column<float> rounded{.holds_boxes = items.holds_boxes};
    rounded.reserve(items.size());
    for (std::uint32_t item = 0; item < items.size(); ++item) {
        const auto [x0, y0, x1, y1] = items[item];
        rounded.push_back({round(x0), round(y0), round(x1), round(y1)});
        items.set_bounds(item, to_double(rounded[item]));
    }
    return rounded;
}

/// Throws unless the pairs of `load` fit in a few tens of megabytes. The count stops at that limit.
void check_pair_count(const workload& load) {
    constexpr std::size_t max_pairs_per_item = 100, min_limit = 10'000;
    const auto& items = load.items;
    const std::size_t limit = std::max(max_pairs_per_item * items.size(), min_limit);
    std::size_t count = 0;
    if (items.holds_boxes) {
        box_tree<double> tree({load.world});
        for (std::uint32_t id = 0; id < items.size(); ++id) tree.insert(items[id], id);
        tree.visit_pairs([&](std::span<const id_pair> pairs) { return (count += pairs.size()) <= limit; });
    } else {
        point_tree<double> tree;
        tree.build(items.xs, items.ys);
        std::size_t neighbor_count = 0;
        for (std::uint32_t id = 0; id < items.size() && neighbor_count / 2 <= limit; ++id) {
            neighbor_count += tree.count(circle<double>{{items.xs[id], items.ys[id]}, load.measured_query_size}) - 1;
        }
        count = neighbor_count / 2;
    }
    if (count <= limit) return;
    throw std::invalid_argument(std::format(
        "the workload pairs is limited to {} pairs for each item, and {}", max_pairs_per_item,
        items.holds_boxes ? "these boxes have more" : std::format("the query size {} gives more", load.query_size)));
}

}  // namespace

query_kind parse_query_kind(std::string_view name) {
    return static_cast<query_kind>(std::ranges::find(query_kind_names, name) - query_kind_names.begin());
}

workload make_workload(geometry_column items, const request& requested, std::size_t max_items) {
    if (items.size() == 0) throw std::invalid_argument("there are no items to tune for");
    const bool is_pair_search = requested.kind == query_kind::pairs;
    const bool has_size = requested.kind != query_kind::nearest && (!is_pair_search || !items.holds_boxes);
    if (requested.query_size && !has_size)
        throw std::invalid_argument("a query size applies neither to the workload nearest nor to pairs of boxes");
    if (requested.k && requested.kind != query_kind::nearest)
        throw std::invalid_argument("k applies only to the workload nearest");
    for (auto& bounds : items.boxes) {
        if (globe::crosses_antimeridian(bounds)) bounds.x1 += 360;
    }
    const auto extreme_items = find_extreme_items(items);
    workload load{
        .total_item_count = items.size(),
        .kind = requested.kind,
        .k = requested.kind == query_kind::nearest ? requested.k.value_or(default_hits) : 0,
        .queries = requested.queries.value_or(is_pair_search ? 1 : std::max<std::uint64_t>(items.size() / 10, 1)),
        .world = {items[extreme_items[0]].x0, items[extreme_items[1]].y0, items[extreme_items[2]].x1,
                  items[extreme_items[3]].y1},
        .is_float = requested.is_float};
    if (load.is_float) check_float_range(load.world);
    load.world = round_bounds(load.world);

    std::mt19937_64 random(1);
    while (items.size() >> 2 * load.sampling_level > max_items) ++load.sampling_level;
    const double growth = 1U << load.sampling_level;
    if (load.sampling_level > 0) {
        items = sample_items(items, std::size_t{1} << 2 * load.sampling_level, extreme_items, random);
        for (auto& bounds : items.boxes) {
            scale_interval(bounds.x0, bounds.x1, growth);
            scale_interval(bounds.y0, bounds.y1, growth);
        }
    }
    if (load.is_float) load.float_items = round_to_float(items);
    load.items = std::move(items);

    if (has_size)
        load.query_size = requested.query_size ? *requested.query_size : compute_default_query_size(load, random);
    load.measured_query_size = std::min(load.query_size * growth, max_double);
    load.query_centers = generate_query_centers(load.items, random);
    if (is_pair_search) check_pair_count(load);
    return load;
}

}  // namespace quadscope::tuner
