#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <quadscope/geometry.hpp>

namespace quadscope {

struct neighbor {
    std::uint32_t id;
    double squared_distance;
    friend bool operator==(const neighbor&, const neighbor&) = default;
};

using id_pair = std::pair<std::uint32_t, std::uint32_t>;

/// A box or a circle, of any coordinate type.
template <class A>
concept query_area = requires(const A& area) { touches(area, box<double>{}); };

/// What `nearest` can list: ids, or ids with their distances.
template <class R>
concept nearest_result = std::is_same_v<R, std::uint32_t> || std::is_same_v<R, neighbor>;

}  // namespace quadscope
