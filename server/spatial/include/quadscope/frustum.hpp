#pragma once

#include <array>

namespace quadscope {

/// Right-handed, with +y up.
struct vector3 {
    double x, y, z;
    friend bool operator==(const vector3&, const vector3&) = default;
};

/// A perspective camera that does not roll. One that looks straight down or up has +x to its right.
struct camera {
    vector3 position, target;
    double fov = 60;  ///< Vertical, in degrees.
    double aspect = 16.0 / 9;
    double near_distance = 0.1, far_distance = 10'000;  ///< Along the line of sight.

    /// Returns the unit vector toward the top of the image.
    vector3 up() const;
    /// Returns the size in pixels of a length of 1 at a distance of 1. `viewport_height` is in pixels.
    double focal_length(double viewport_height) const;

    friend bool operator==(const camera&, const camera&) = default;
};

/// The points p with normal · p + offset >= 0.
struct half_space {
    vector3 normal;
    double offset;
};

class frustum {
public:
    /// Moves the planes outward by 1e-9 * (`far_distance` + the largest absolute coordinate of `position`), so that the
    /// frustum contains any other double-precision result. Throws std::invalid_argument for a degenerate camera.
    explicit frustum(const camera& view_camera);
    /// Throws std::invalid_argument if a number is not finite.
    explicit frustum(const std::array<half_space, 6>& planes);

    const std::array<half_space, 6>& planes() const { return planes_; }

private:
    std::array<half_space, 6> planes_;
};

}  // namespace quadscope
