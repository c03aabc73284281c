#pragma once

#include <cstdint>

namespace quadscope::scenes {

/// SplitMix64 with a separate stream for each (`seed`, `group`, `item`), so an item's values depend on neither the item
/// count nor the thread.
class seeded_random {
public:
    seeded_random(std::uint32_t seed, std::uint32_t group, std::uint64_t item)
        : state_(mix(mix(std::uint64_t{seed} << 32 | group) + item)) {}

    /// In [0, 1).
    double uniform() { return static_cast<double>(mix(state_ += 0x9e3779b97f4a7c15) >> 11) * 0x1p-53; }
    double uniform(double low, double high) { return low + (high - low) * uniform(); }

private:
    static std::uint64_t mix(std::uint64_t bits) {
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    std::uint64_t state_;
};

}  // namespace quadscope::scenes
