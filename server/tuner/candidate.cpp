#include "tuner/candidate.hpp"

#include <array>
#include <format>
#include <quadscope/box_tree.hpp>
#include <quadscope/point_options.hpp>

#include "protocol/rpc/text_format.hpp"

namespace quadscope::tuner {
namespace {

constexpr unsigned grid_depth = 12;

/// Always includes a point or an exponent, since a long integer is not a valid literal.
std::string format_literal(double value, bool is_float) {
    auto text = is_float ? protocol::format_number(static_cast<float>(value)) : protocol::format_number(value);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return is_float ? text + 'F' : text;
}

}  // namespace

candidate get_default_candidate(bool holds_boxes) {
    static_assert(point_options<double>{}.max_depth == unlimited_depth &&
                  box_options<double>{}.max_depth == unlimited_depth);
    return {index_kind::quadtree, holds_boxes ? box_options<double>{}.capacity : point_options<double>{}.capacity,
            unlimited_depth};
}

std::vector<candidate> list_candidates(const workload& load) {
    const auto default_candidate = get_default_candidate(load.items.holds_boxes);
    std::vector<candidate> candidates{default_candidate, {index_kind::scan, 0, 0}};
    // A grid of corners can't rank boxes by distance.
    const bool has_grid = !load.items.holds_boxes || load.kind != query_kind::nearest;
    // Multiplying the capacity by 4 removes one grid level. A grid of a single cell would equal the scan.
    for (const std::uint32_t capacity : {16, 4, 1, 64, 256, 1024, 4096}) {
        if (has_grid && (capacity == 1 || capacity < load.items.size()))
            candidates.push_back({index_kind::grid, capacity, grid_depth});
    }
    for (const std::uint32_t capacity : {4096, 2048, 1024, 512, 256, 128, 64, 32, 16, 8, 4}) {
        if (capacity != default_candidate.capacity)
            candidates.push_back({index_kind::quadtree, capacity, unlimited_depth});
    }
    for (const std::uint32_t capacity : {256, 16}) {
        for (const unsigned depth : {2, 3, 4, 5, 6, 7, 8, 10, 12}) {
            candidates.push_back({index_kind::quadtree, capacity, depth + load.sampling_level});
        }
    }
    return candidates;
}

std::string_view get_index_name(index_kind index) {
    constexpr std::array names{"quadtree", "grid", "scan"};
    return names.at(static_cast<std::size_t>(index));
}

std::string describe_candidate(const candidate& config) {
    if (config.index == index_kind::scan) return "a scan";
    return std::format("a {} of capacity {}{}", get_index_name(config.index), config.capacity,
                       config.limits_depth() ? std::format(" and depth {}", config.max_depth) : "");
}

std::string generate_declaration(const candidate& config, const workload& load) {
    const auto* type = load.is_float ? "float" : "double";
    const bool holds_boxes = load.items.holds_boxes;
    if (config.index == index_kind::scan) {
        if (!holds_boxes) return std::format("quadscope::point_grid<{}> points({{.max_depth = 0}});", type);
        return std::format("std::vector<quadscope::box<{}>> boxes;  // Test each with quadscope::touches.", type);
    }
    const auto options = std::format(".capacity = {}, .max_depth = {}", config.capacity, config.max_depth);
    if (!holds_boxes) {
        return std::format("quadscope::point_{}<{}> points({{{}}});",
                           config.index == index_kind::grid ? "grid" : "tree", type, options);
    }
    if (config.index == index_kind::grid) {
        return std::format(
            "quadscope::point_grid<{}> corners({{{}}});  // Of each box's (x0, y0). Lower a query's x0 and y0 by the "
            "greatest width and height, then test the hits with quadscope::touches.",
            type, options);
    }
    const auto format_edge = [&](double value) { return format_literal(value, load.is_float); };
    return std::format("quadscope::box_tree<{0}> boxes({{.world = quadscope::box<{0}>{{{1}, {2}, {3}, {4}}}, {5}}});",
                       type, format_edge(load.world.x0), format_edge(load.world.y0), format_edge(load.world.x1),
                       format_edge(load.world.y1), options);
}

std::string_view get_header_name(const candidate& config, bool holds_boxes) {
    if (config.index == index_kind::quadtree)
        return holds_boxes ? "quadscope/box_tree.hpp" : "quadscope/point_tree.hpp";
    return holds_boxes && config.index == index_kind::scan ? "quadscope/geometry.hpp" : "quadscope/point_grid.hpp";
}

}  // namespace quadscope::tuner
