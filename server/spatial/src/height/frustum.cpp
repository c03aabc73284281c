#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>

#include <quadscope/frustum.hpp>

namespace quadscope {
namespace {

vector3 operator+(const vector3& a, const vector3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
vector3 operator*(double factor, const vector3& v) {
    return {factor * v.x, factor * v.y, factor * v.z};
}
vector3 operator-(const vector3& a, const vector3& b) {
    return a + -1 * b;
}
double dot(const vector3& a, const vector3& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
vector3 cross(const vector3& a, const vector3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
bool is_finite(const vector3& v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}
double get_max_abs_component(const vector3& v) {
    return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
}

/// Scales first, so that the squares neither overflow nor underflow.
vector3 normalize(const vector3& v) {
    const double max_component = get_max_abs_component(v);
    const vector3 scaled{v.x / max_component, v.y / max_component, v.z / max_component};
    return 1 / std::sqrt(dot(scaled, scaled)) * scaled;
}

struct camera_basis {
    vector3 forward, right, up;
};

camera_basis compute_basis(const camera& view_camera) {
    const vector3 view_direction = view_camera.target - view_camera.position;
    if (!is_finite(view_direction) || get_max_abs_component(view_direction) == 0) {
        throw std::invalid_argument("a camera's position and target must be finite and differ");
    }
    const vector3 forward = normalize(view_direction);
    const vector3 right = view_direction.x == 0 && view_direction.z == 0
                              ? vector3{1, 0, 0}
                              : normalize({-view_direction.z, 0, view_direction.x});
    return {forward, right, cross(right, forward)};
}

double compute_half_angle_tangent(double degrees) {
    if (!(degrees > 0 && degrees < 180)) {
        throw std::invalid_argument("fov must be above 0 and below 180, got " + std::to_string(degrees));
    }
    return std::tan(degrees * std::numbers::pi / 360);
}

std::array<half_space, 6> compute_planes(const camera& view_camera) {
    if (!(view_camera.aspect > 0))
        throw std::invalid_argument("aspect must be above 0, got " + std::to_string(view_camera.aspect));
    if (!(view_camera.near_distance >= 0 && view_camera.near_distance < view_camera.far_distance)) {
        throw std::invalid_argument("near_distance must be at least 0 and below far_distance, got " +
                                    std::to_string(view_camera.near_distance) + " and " +
                                    std::to_string(view_camera.far_distance));
    }
    const auto [forward, right, up] = compute_basis(view_camera);
    const double half_height = compute_half_angle_tangent(view_camera.fov),
                 half_width = half_height * view_camera.aspect;
    const double margin = 1e-9 * (get_max_abs_component(view_camera.position) + view_camera.far_distance);
    const auto make_plane = [&](const vector3& inward, double distance = 0) {
        const vector3 normal = normalize(inward);
        return half_space{normal, margin - distance - dot(normal, view_camera.position)};
    };
    // The side planes come first, because they cull the most nodes.
    return {make_plane(half_width * forward + right),       make_plane(half_width * forward - right),
            make_plane(half_height * forward + up),         make_plane(half_height * forward - up),
            make_plane(forward, view_camera.near_distance), make_plane(-1 * forward, -view_camera.far_distance)};
}

}  // namespace

vector3 camera::up() const {
    return compute_basis(*this).up;
}

double camera::focal_length(double viewport_height) const {
    return viewport_height / (2 * compute_half_angle_tangent(fov));
}

frustum::frustum(const camera& view_camera) : frustum(compute_planes(view_camera)) {}

frustum::frustum(const std::array<half_space, 6>& planes) : planes_(planes) {
    for (const auto& [normal, offset] : planes) {
        if (!is_finite(normal) || !std::isfinite(offset))
            throw std::invalid_argument("the normal and offset of each frustum plane must be finite");
    }
}

}  // namespace quadscope
