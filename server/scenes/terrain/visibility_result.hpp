#pragma once

#include "protocol/frames/terrain_frame.hpp"
#include "scenes/terrain/heightmap.hpp"

namespace quadscope::scenes::terrain {

struct visibility_inputs {
    std::shared_ptr<const heightmap> map;
    camera eye;
    protocol::culling_mode culling = protocol::culling_mode::frustum;
    double lod_error = 0;

    bool operator==(const visibility_inputs&) const = default;
};

/// The result of culling and level-of-detail selection for one camera.
struct visibility_result {
    /// For a heightmap of `size` x `size` samples, with any camera and culling mode.
    static std::size_t estimate_memory_bytes(std::size_t size);

    /// Reuses the buffers of the previous call.
    void compute(const visibility_inputs& requested);
    /// Sets every field except the room status. Each `lod_level` divides the verdict limit by 4.
    protocol::terrain_frame build_frame(unsigned lod_level) const;

    visibility_inputs inputs;
    cull_result culled;
    std::vector<patch> patches;
    std::uint64_t drawn_patches = 0, triangles = 0, cull_ns = 0, lod_ns = 0;
};

inline std::array<double, 3> to_array(const vector3& v) {
    return {v.x, v.y, v.z};
}

}  // namespace quadscope::scenes::terrain
