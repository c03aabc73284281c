#include "scenes/terrain/heightmap.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <mdspan>
#include <tuple>

#include "common/clock.hpp"
#include "common/weak_cache.hpp"
#include "scenes/terrain/heightmap_generator.hpp"

namespace quadscope::scenes::terrain {
namespace {

/// Small terrains need small patches to have levels at all, and at most 128 across keep every frame small.
std::uint32_t choose_patch_cells(std::uint32_t side) {
    if (side <= 32) return 4;
    return side <= 128 ? 8 : std::max(16U, side / 128);
}

height_tree build_height_tree(const heightmap_source& source, unsigned threads) {
    const auto side = source.size - 1;
    const double max_height = side * height_limit;
    if (!source.image)
        return {generate_heightmap(source.seed, source.size, threads), max_height / 65536, choose_patch_cells(side)};
    // Scaled by the maximum sample: elevation models often store metres, and would be almost flat on the full 16-bit
    // range.
    const double max_sample = std::ranges::max(source.image->pixels.samples);
    return {io::resample(source.image->pixels, source.size),
            static_cast<float>(max_height / std::max(max_sample + 1, 256.0)), choose_patch_cells(side)};
}

std::uint64_t compute_hash(const height_tree& tree) {
    const auto samples = tree.samples();
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(samples.data()), samples.size_bytes()}) ^
           std::hash<double>{}(tree.height_scale());
}

template <class Work>
std::uint64_t measure_min_cpu_ns(int run_count, const Work& work) {
    auto minimum = std::numeric_limits<std::uint64_t>::max();
    for (; run_count > 0; --run_count) {
        const double start = common::get_thread_cpu_seconds();
        work();
        minimum = std::min(minimum, static_cast<std::uint64_t>((common::get_thread_cpu_seconds() - start) * 1e9));
    }
    return minimum;
}

struct file_header {
    std::uint32_t heights_id, terrain_size, size;
    float height_scale;
};
static_assert(sizeof(file_header) == 16);

}  // namespace

std::shared_ptr<const heightmap> heightmap::get_or_create(const heightmap_source& source, unsigned threads) {
    // The key must not keep an image alive. The image's address is unique while the heightmap that owns it exists.
    static common::weak_cache<std::tuple<std::uint32_t, std::uint32_t, const named_image*>, heightmap> cache;
    return cache.get_or_create({source.size, source.seed, source.image.get()},
                               [&] { return std::make_shared<const heightmap>(source, threads); });
}

std::size_t heightmap::estimate_memory_bytes(std::size_t size) {
    // The tree's ranges and errors add less than a tenth.
    return size * size * sizeof(std::uint16_t) * 11 / 10;
}

std::size_t heightmap::estimate_build_bytes(std::size_t size) {
    return estimate_memory_bytes(size) + estimate_generator_scratch_bytes(size);
}

heightmap::heightmap(const heightmap_source& source, unsigned threads)
    : source_(source), tree_(build_height_tree(source, threads)), hash_(compute_hash(tree_)) {
    const frustum view(make_camera(camera_path(tree_, get_sea_level(), source.seed).get_pose(0), camera{}.fov));
    cull_result result;
    walk_ns_ = measure_min_cpu_ns(2, [&] { tree_.walk(result); });
    scan_ns_ = measure_min_cpu_ns(source.size <= 1025 ? 2 : 1, [&] { tree_.scan(view, result); });
}

double heightmap::get_sea_level() const {
    return source_.image ? 0 : sea_sample * tree_.height_scale();
}

camera heightmap::make_camera(const pose& camera_pose, double fov) const {
    const auto [x, y, z] = camera_pose.position;
    const double far_distance = std::hypot(x - get_side() / 2, y, z - get_side() / 2) + 0.75 * get_side();
    return {.position = camera_pose.position,
            .target = camera_pose.target,
            .fov = fov,
            .near_distance = far_distance / 4096,
            .far_distance = far_distance};
}

std::shared_ptr<const std::string> heightmap::encode_file(std::uint32_t size) const {
    // Concurrent downloads share one copy.
    static common::weak_cache<std::pair<std::uint64_t, std::uint32_t>, std::string> cache;
    return cache.get_or_create({hash_, size}, [&] {
        const file_header header{get_id(), tree_.size(), size, static_cast<float>(tree_.height_scale())};
        auto bytes = std::make_shared<std::string>(sizeof header + sizeof(std::uint16_t) * size * size, '\0');
        std::memcpy(bytes->data(), &header, sizeof header);
        char* out = bytes->data() + sizeof header;
        const std::size_t full_size = tree_.size(), stride = (full_size - 1) / (size - 1);
        const std::mdspan samples(tree_.samples().data(), full_size, full_size);
        for (std::size_t row = 0; row < full_size; row += stride) {
            for (std::size_t col = 0; col < full_size; col += stride, out += sizeof(std::uint16_t)) {
                std::memcpy(out, &samples[row, col], sizeof(std::uint16_t));
            }
        }
        return bytes;
    });
}

}  // namespace quadscope::scenes::terrain
