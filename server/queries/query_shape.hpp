#pragma once

#include <cstddef>
#include <quadscope/geometry.hpp>
#include <variant>

namespace quadscope::queries {

struct nearest_query {
    point<double> target;
    std::size_t k;

    bool operator==(const nearest_query&) const = default;
};

/// A query as the client sent it, without normalization.
using query_shape = std::variant<box<double>, circle<double>, nearest_query>;

}  // namespace quadscope::queries
