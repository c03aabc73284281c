// The index configurations that the tuner measures, with their descriptions and C++ declarations.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/workload.hpp"

namespace quadscope::tuner {

enum class index_kind : std::uint8_t { quadtree, grid, scan };

/// The library's default `max_depth`. In practice, the capacity limits the depth first.
inline constexpr unsigned unlimited_depth = 48;

/// An index configuration. The settings apply to the full dataset, even if a sample is measured.
struct candidate {
    index_kind index = index_kind::scan;
    std::uint32_t capacity = 0;  ///< 0 for a scan.
    unsigned max_depth = 0;

    bool limits_depth() const { return index == index_kind::quadtree && max_depth < unlimited_depth; }
    bool operator==(const candidate&) const = default;
};

/// Returns the quadtree with the library's default options.
candidate get_default_candidate(bool holds_boxes);

/// The default, the scan and a grid come first, and trees that limit their depth come last.
std::vector<candidate> list_candidates(const workload& load);

std::string_view get_index_name(index_kind index);

/// Returns a text such as "a quadtree of capacity 64".
std::string describe_candidate(const candidate& config);

/// Returns one line of C++ that declares the index.
std::string generate_declaration(const candidate& config, const workload& load);

/// Returns the header that the declaration needs, without angle brackets.
std::string_view get_header_name(const candidate& config, bool holds_boxes);

}  // namespace quadscope::tuner
