#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <quadscope/geometry.hpp>

namespace quadscope::bench {

enum class query_type : std::uint8_t { box, circle, nearest, ray };

/// Both `callback` and `category` accept the ids for which `is_accepted_id` is true.
enum class filter_type : std::uint8_t { none, callback, category };

inline bool is_accepted_id(std::size_t id) {
    return id % 4 == 0;
}

struct query_spec {
    query_type type;
    float size;     ///< The side, diameter or length, as a multiple of the side of the boxes near the query.
    std::size_t k;  ///< For `query_type::nearest`.
    filter_type filter = filter_type::none;
};

/// All values are floats, so that indexes of either coordinate type have the same answers.
struct box_query {
    point<float> center;
    float radius;
    point<float> translation;  ///< A ray goes from `center` to `center + translation`.

    template <class T>
    [[nodiscard]] box<T> get_bounds() const {
        return {center.x - radius, center.y - radius, center.x + radius, center.y + radius};
    }
};

/// Boxes of side 10, one for each 100 units of area.
std::vector<box<float>> make_uniform_boxes(std::uint32_t count);
/// 300 Gaussian clusters of widely different sizes, plus 5 % uniform. A box's side is about the spacing in its cluster.
std::vector<box<float>> make_clustered_boxes(std::uint32_t count);
/// Reads one box on each line, as `x0,y0,x1,y1`.
std::vector<box<float>> read_boxes(const std::string& path);

/// Returns queries in random order: each near a random box, or uniform over 1.5 times the extent of all boxes.
std::vector<box_query> make_box_queries(std::span<const box<float>> boxes, float size, bool is_on_data);

/// Returns the t from 0 to 1 at which the query's ray enters `target`, or 2 for a miss.
inline float compute_entry_fraction(const box_query& query, const box<float>& target) {
    const auto [x, y] = query.center;
    const float x0 = (target.x0 - x) / query.translation.x, x1 = (target.x1 - x) / query.translation.x;
    const float y0 = (target.y0 - y) / query.translation.y, y1 = (target.y1 - y) / query.translation.y;
    const float entry = std::max({0.0F, std::min(x0, x1), std::min(y0, y1)});
    return entry <= std::min({1.0F, std::max(x0, x1), std::max(y0, y1)}) ? entry : 2;
}

}  // namespace quadscope::bench
