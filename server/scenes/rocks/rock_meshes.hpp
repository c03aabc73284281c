#pragma once

#include <mutex>

#include "scenes/rocks/rock_layout.hpp"
#include "scenes/scene.hpp"

namespace quadscope::scenes::rocks {

/// The meshes and files for one set of parameters, shared by all rooms that use it. Thread-safe.
class rock_meshes {
public:
    /// The peak bytes of the meshes, the bake's scratch buffers and the mesh file.
    static std::size_t estimate_memory_bytes(std::uint32_t seed);

    explicit rock_meshes(const rock_parameters& parameters);

    const rock_parameters& get_parameters() const { return parameters_; }
    const rock_layout& get_layout() const { return layout_; }
    std::uint32_t get_version() const { return version_; }
    std::uint64_t get_bake_ns() const { return bake_ns_; }

    /// Encoded once and cached, because every viewer fetches it after each parameter change.
    served_file get_mesh_file() const;
    /// Cached only during downloads, because it is twice the size of the meshes and rarely requested.
    served_file get_glb_file() const;

private:
    rock_parameters parameters_;
    std::uint32_t version_;
    rock_layout layout_;
    std::uint64_t bake_ns_;
    mutable std::once_flag meshes_encoded_, glb_hashed_;
    mutable served_file mesh_file_;
    mutable std::string glb_etag_;
};

}  // namespace quadscope::scenes::rocks
