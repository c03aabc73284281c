#pragma once

#include <memory>
#include <quadscope/height_tree.hpp>
#include <string>

#include "io/import/png/height_image.hpp"
#include "scenes/terrain/camera_path.hpp"

namespace quadscope::scenes::terrain {

struct named_image {
    std::string name;
    io::height_image pixels;
};

/// Every input of a heightmap.
struct heightmap_source {
    std::uint32_t size = 0;
    std::uint32_t seed = 0;                    ///< 0 with an image.
    std::shared_ptr<const named_image> image;  ///< Null for noise.

    bool operator==(const heightmap_source&) const = default;
};

/// Height samples and their tree, shared by all rooms that have the same source.
class heightmap {
public:
    /// Slow, unless a heightmap of `source` is still referenced.
    static std::shared_ptr<const heightmap> get_or_create(const heightmap_source& source, unsigned threads);

    /// The size of a built heightmap of `size` x `size` samples, without its image.
    static std::size_t estimate_memory_bytes(std::size_t size);
    /// The peak memory during construction.
    static std::size_t estimate_build_bytes(std::size_t size);

    heightmap(const heightmap_source& source, unsigned threads);

    const heightmap_source& get_source() const { return source_; }
    const height_tree& get_tree() const { return tree_; }
    double get_side() const { return tree_.root().width; }
    double get_sea_level() const;
    std::uint64_t get_hash() const { return hash_; }
    std::uint32_t get_id() const { return static_cast<std::uint32_t>(hash_); }
    std::uint64_t get_walk_ns() const { return walk_ns_; }
    std::uint64_t get_scan_ns() const { return scan_ns_; }

    /// Returns a camera whose far plane is beyond the whole terrain.
    camera make_camera(const pose& camera_pose, double fov) const;

    /// Returns the body of `/heights.bin`. `size` is 2^n + 1, and at most the heightmap's size.
    std::shared_ptr<const std::string> encode_file(std::uint32_t size) const;

private:
    heightmap_source source_;
    height_tree tree_;
    std::uint64_t hash_, walk_ns_ = 0, scan_ns_ = 0;
};

}  // namespace quadscope::scenes::terrain
