#include "scenes/view_key.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <numbers>
#include <tuple>

#include "protocol/frames/points_frame.hpp"

namespace quadscope::scenes {
namespace {

constexpr double max_tiles_across = 16;
// The point levels of a whole-world view on screens from a small phone to 5K.
constexpr unsigned min_common_level = 11, max_common_level = 13;

unsigned clamp_level(double level, unsigned min_level, unsigned max_level) {
    return static_cast<unsigned>(std::clamp<double>(level, min_level, max_level));
}

/// The first tile and the number of tiles that cover [from, to], given as fractions of the world.
std::pair<std::uint64_t, std::uint64_t> compute_tile_span(double from, double to, unsigned level) {
    const double tile_count = std::ldexp(1.0, static_cast<int>(level));
    const double first = std::clamp(std::floor(from * tile_count), 0.0, tile_count - 1);
    const double last = std::clamp(std::floor(to * tile_count), first, tile_count - 1);
    return {static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(last - first) + 1};
}

std::size_t compute_hash(const box<double>& area) {
    return boost::hash_value(std::tie(area.x0, area.y0, area.x1, area.y1));
}
std::size_t compute_hash(const circle<double>& circle_shape) {
    return boost::hash_value(std::tie(circle_shape.center.x, circle_shape.center.y, circle_shape.radius));
}
std::size_t compute_hash(const nearest_query& nearest) {
    return boost::hash_value(std::tie(nearest.target.x, nearest.target.y, nearest.k));
}

}  // namespace

bool view_key::is_common() const {
    return area.is_whole_world() && point_level <= max_common_level && !own_query;
}

std::size_t view_key_hash::operator()(const view_key& key) const {
    auto hash =
        boost::hash_value(std::tie(key.area.tile_level, key.area.x, key.area.y, key.point_level, key.lod_level));
    if (key.own_query) {
        boost::hash_combine(hash, std::visit([](const auto& shape) { return compute_hash(shape); }, *key.own_query));
    }
    return hash;
}

view_key make_view_key(const viewport& requested, const box<double>& world, unsigned lod_level) {
    const auto view = requested.view.value_or(world);
    // Coordinates are halved, because a side length may overflow. A fraction may still be infinite; the clamps handle
    // that.
    const double half_side = world.x1 / 2 - world.x0 / 2;
    const auto to_world_fraction = [&](double from, double to) { return (to / 2 - from / 2) / half_side; };
    const double width = to_world_fraction(view.x0, view.x1), height = to_world_fraction(view.y0, view.y1);

    view_key key{.lod_level = lod_level, .own_query = requested.own_query};
    auto& area = key.area;
    const double longer_side = std::min(1.0, std::max(width, height));
    area.tile_level = clamp_level(std::floor(std::log2(max_tiles_across / longer_side)), 0,
                                  protocol::max_level - protocol::max_levels_within_tile);
    std::tie(area.x, area.columns) =
        compute_tile_span(to_world_fraction(world.x0, view.x0), to_world_fraction(world.x0, view.x1), area.tile_level);
    std::tie(area.y, area.rows) =
        compute_tile_span(to_world_fraction(world.y0, view.y0), to_world_fraction(world.y0, view.y1), area.tile_level);

    const double pixels_across_world = std::min(requested.width / width, requested.height / height);
    key.point_level = clamp_level(std::ceil(std::log2(pixels_across_world * std::numbers::sqrt2)),
                                  area.is_whole_world() ? min_common_level : area.tile_level + 4,
                                  area.tile_level + protocol::max_levels_within_tile);
    return key;
}

}  // namespace quadscope::scenes
