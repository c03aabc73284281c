#include "scenes/rocks/icosphere.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <numbers>

namespace quadscope::scenes::rocks {
namespace {

constexpr unsigned sectors = 5;

/// An icosahedron with a vertex at each pole has five congruent sectors, and its subdivided vertices lie in 3 n + 1
/// rings. A vertex is identified by (ring, sector, step), so adjacent faces share it without a welding pass.
class ring_layout {
public:
    explicit ring_layout(unsigned subdivisions) : subdivisions_(subdivisions) {
        for (unsigned ring = 0; ring < get_ring_count(); ++ring)
            starts_.push_back(starts_.back() + get_ring_size(ring));
    }

    unsigned get_ring_count() const { return 3 * subdivisions_ + 1; }
    unsigned get_step_count(unsigned ring) const { return std::min({ring, subdivisions_, 3 * subdivisions_ - ring}); }
    unsigned get_ring_size(unsigned ring) const { return std::max(1U, sectors * get_step_count(ring)); }

    std::uint16_t get_vertex_index(unsigned ring, unsigned sector, unsigned step) const {
        return static_cast<std::uint16_t>(starts_[ring] + (sector * get_step_count(ring) + step) % get_ring_size(ring));
    }

    /// Returns the unnormalized barycentric combination of the face's corners.
    glm::dvec3 compute_direction(unsigned ring, unsigned sector, unsigned step) const {
        const auto upper = get_corner(2 * sector), lower = get_corner(2 * sector + 1);
        const auto next_upper = get_corner(2 * sector + 2), next_lower = get_corner(2 * sector + 3);
        const double n = subdivisions_, along = step, remaining_steps = get_step_count(ring) - along, down = ring - n;
        if (down <= 0) return glm::dvec3(0, -down, 0) + remaining_steps * upper + along * next_upper;
        if (down >= n) return glm::dvec3(0, n - down, 0) + remaining_steps * lower + along * next_lower;
        if (remaining_steps >= down) return (remaining_steps - down) * upper + along * next_upper + down * lower;
        return (n - down) * next_upper + remaining_steps * lower + (down - remaining_steps) * next_lower;
    }

private:
    /// The ten corners between the poles zigzag around the y axis.
    static glm::dvec3 get_corner(unsigned index) {
        const double angle = index * std::numbers::pi / sectors;
        return glm::normalize(glm::dvec3(std::sin(angle), index % 2 == 0 ? 0.5 : -0.5, std::cos(angle)));
    }

    unsigned subdivisions_;
    std::vector<unsigned> starts_{0};
};

void add_band(icosphere& sphere, const ring_layout& layout, unsigned ring, unsigned sector) {
    const unsigned upper_steps = layout.get_step_count(ring), lower_steps = layout.get_step_count(ring + 1);
    unsigned upper = 0, lower = 0;
    for (bool along_lower = lower_steps > upper_steps; upper + lower < upper_steps + lower_steps;
         along_lower = !along_lower) {
        const auto first = layout.get_vertex_index(ring, sector, upper),
                   second = layout.get_vertex_index(ring + 1, sector, lower);
        const auto third = along_lower ? layout.get_vertex_index(ring + 1, sector, ++lower)
                                       : layout.get_vertex_index(ring, sector, ++upper);
        sphere.triangles.push_back({first, second, third});
    }
}

void link_neighbours(icosphere& sphere) {
    struct opposite_edge {
        std::uint16_t from, to;
    };
    std::vector<std::vector<opposite_edge>> fans(sphere.vertex_count);
    for (const auto [a, b, c] : sphere.triangles) {
        fans[a].push_back({b, c});
        fans[b].push_back({c, a});
        fans[c].push_back({a, b});
    }
    for (const auto& fan : fans) {
        auto next = fan.front().from;
        for (auto& neighbour : sphere.neighbours.emplace_back()) {
            neighbour = next;
            next = std::ranges::find(fan, next, &opposite_edge::from)->to;
        }
    }
}

}  // namespace

icosphere::icosphere(unsigned subdivisions) : vertex_count(10 * subdivisions * subdivisions + 2) {
    const ring_layout layout(subdivisions);
    for (unsigned ring = 0; ring < layout.get_ring_count(); ++ring) {
        const unsigned steps = std::max(1U, layout.get_step_count(ring));
        for (unsigned index = 0; index < layout.get_ring_size(ring); ++index) {
            const glm::vec3 direction = glm::normalize(layout.compute_direction(ring, index / steps, index % steps));
            for (int axis = 0; axis < 3; ++axis) directions[axis].push_back(direction[axis]);
        }
    }
    for (unsigned ring = 0; ring + 1 < layout.get_ring_count(); ++ring) {
        for (unsigned sector = 0; sector < sectors; ++sector) add_band(*this, layout, ring, sector);
    }
    link_neighbours(*this);

    const std::size_t length = (vertex_count + column_alignment - 1) / column_alignment * column_alignment;
    for (auto& axis : directions) axis.resize(length, axis.back());
    neighbours.resize(length, neighbours.back());
}

const icosphere& get_small_sphere() {
    static const icosphere sphere(13);
    return sphere;
}

const icosphere& get_large_sphere() {
    static const icosphere sphere(24);
    return sphere;
}

}  // namespace quadscope::scenes::rocks
