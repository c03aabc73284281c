#include "scenes/terrain/erosion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "scenes/seeded_random.hpp"

namespace quadscope::scenes::terrain {
namespace {

constexpr float max_slope = 1;

/// A drainage edge from a vertex above sea level to its downstream neighbor.
struct flow {
    std::uint32_t from, to;
    float length;  ///< In cells.
};

/// A monotone priority queue of vertices, lowest first, with heights quantized to `bucket_count` buckets.
class bucket_queue {
public:
    bucket_queue(std::size_t vertices, float max_height)
        : buckets_per_unit_((bucket_count - 1) / max_height), next_(vertices) {
        first_.fill(no_vertex);
    }

    /// A vertex below `current_bucket_`, as in a depression, is appended to `current_bucket_`.
    void push(std::uint32_t vertex, float height) {
        const auto bucket = std::max(current_bucket_, static_cast<std::size_t>(height * buckets_per_unit_));
        (first_[bucket] == no_vertex ? first_[bucket] : next_[last_[bucket]]) = vertex;
        last_[bucket] = vertex;
        next_[vertex] = no_vertex;
    }

    bool pop(std::uint32_t& vertex) {
        while (current_bucket_ < bucket_count && first_[current_bucket_] == no_vertex) ++current_bucket_;
        if (current_bucket_ == bucket_count) return false;
        vertex = first_[current_bucket_];
        first_[current_bucket_] = next_[vertex];
        return true;
    }

private:
    static constexpr std::size_t bucket_count = 4096;
    static constexpr auto no_vertex = std::numeric_limits<std::uint32_t>::max();

    float buckets_per_unit_;
    std::size_t current_bucket_ = 0;
    std::array<std::uint32_t, bucket_count> first_{}, last_{};
    std::vector<std::uint32_t> next_;
};

/// Priority-flood from sea level, so that depressions drain too. Each flow comes after its downstream flow.
std::vector<flow> find_flows(const height_grid& heights, std::uint32_t seed) {
    enum state : std::uint8_t { unvisited, queued, visited };
    const auto& height = heights.values;
    const int size = static_cast<int>(heights.size);
    const std::array offsets{-1, 1, -size, size, -size - 1, -size + 1, size - 1, size + 1};

    std::vector<state> states(height.size());
    std::ranges::transform(height, states.begin(), [](float value) { return value > 0 ? unvisited : visited; });
    bucket_queue queue(height.size(), std::ranges::max(height));
    const auto enqueue = [&](std::uint32_t vertex) {
        states[vertex] = queued;
        queue.push(vertex, height[vertex]);
    };
    for (std::uint32_t vertex = 0; vertex < height.size(); ++vertex) {
        const auto is_visited = [&](int offset) { return states[vertex + offset] == visited; };
        if (states[vertex] == unvisited && std::ranges::any_of(offsets, is_visited)) enqueue(vertex);
    }

    std::vector<flow> flows;
    for (std::uint32_t vertex = 0; queue.pop(vertex); states[vertex] = visited) {
        seeded_random random(seed, static_cast<std::uint32_t>(size), vertex);
        flow best{};
        float best_slope = std::numeric_limits<float>::lowest();
        for (std::size_t direction = 0; direction < offsets.size(); ++direction) {
            const std::uint32_t neighbor = vertex + offsets[direction];
            if (states[neighbor] == unvisited) enqueue(neighbor);
            if (states[neighbor] != visited) continue;
            const float length = direction < 4 ? 1 : std::numbers::sqrt2_v<float>;
            // Randomized, because pure steepest descent would align every valley with one of the eight grid directions.
            const float slope =
                (height[vertex] - height[neighbor]) / length * static_cast<float>(random.uniform(0.3, 1));
            if (slope <= best_slope) continue;
            best_slope = slope;
            best = {vertex, neighbor, length};
        }
        flows.push_back(best);
    }
    return flows;
}

}  // namespace

void erode(height_grid& heights, const height_grid& uplift, const erosion_settings& settings) {
    const auto flows = find_flows(heights, settings.seed);
    const float cell_size = 1 / static_cast<float>(heights.size - 1);
    std::vector<float> drainage_area(heights.values.size(), cell_size * cell_size);
    for (auto index = flows.size(); index-- > 0;) drainage_area[flows[index].to] += drainage_area[flows[index].from];

    for (const auto& [from, to, length] : flows) {
        const float slope = settings.steepness * uplift.values[from] / std::sqrt(drainage_area[from] * 1e4F);
        const float equilibrium_height =
            std::max(heights.values[to], 0.0F) + std::min(slope, max_slope) * length * cell_size;
        // The erosion rate increases with the drainage area.
        const float erosion_weight = settings.blend_factor * std::sqrt(drainage_area[from]) / cell_size;
        heights.values[from] +=
            (equilibrium_height - heights.values[from]) * erosion_weight / (erosion_weight + 1 - settings.blend_factor);
    }
}

}  // namespace quadscope::scenes::terrain
