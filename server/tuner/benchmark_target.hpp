#pragma once

#include <memory>
#include <quadscope/cell.hpp>

#include "tuner/candidate.hpp"

namespace quadscope::tuner {

/// The index under test: one candidate over a workload's items, used as in its generated C++ declaration.
class benchmark_target {
public:
    virtual ~benchmark_target() = default;

    /// Rebuilds the whole index, and reuses the memory of the previous build.
    virtual void build() = 0;
    /// Runs the workload's kind of query around `center`, and appends its hits. A pair search ignores `center`, and
    /// appends one hash for each pair.
    virtual void query(const point<double>& center, std::vector<std::uint32_t>& ids) = 0;
    virtual std::size_t get_memory_bytes() const = 0;
    virtual tree_shape shape() const = 0;
};

/// Returns an unbuilt index, which keeps a reference to `load`.
std::unique_ptr<benchmark_target> make_benchmark_target(const candidate& config, const workload& load);

}  // namespace quadscope::tuner
