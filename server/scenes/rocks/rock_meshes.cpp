#include "scenes/rocks/rock_meshes.hpp"

#include <format>

#include "common/stopwatch.hpp"
#include "common/weak_cache.hpp"
#include "scenes/rocks/glb_file.hpp"
#include "scenes/rocks/mesh_file.hpp"

namespace quadscope::scenes::rocks {
namespace {

std::size_t compute_hash(std::string_view bytes) {
    return std::hash<std::string_view>()(bytes);
}

std::string compute_etag(std::string_view bytes) {
    return std::format("\"{:x}\"", compute_hash(bytes));
}

}  // namespace

std::size_t rock_meshes::estimate_memory_bytes(std::uint32_t seed) {
    // A large rock has 5,762 vertices of 19 floats, and a small one 1,692 of 10. The file adds up to half of that.
    constexpr std::size_t large_rock_bytes = 440'000, small_rock_bytes = 69'000, scratch_bytes = 700'000;
    return (large_rock_count * large_rock_bytes + get_small_rock_count(seed) * small_rock_bytes) * 3 / 2 +
           scratch_bytes;
}

rock_meshes::rock_meshes(const rock_parameters& parameters)
    : parameters_(parameters),
      version_(static_cast<std::uint32_t>(compute_hash(
          std::format("{} {} {} {}", parameters.seed, parameters.cuts, parameters.noise, parameters.moss)))) {
    common::stopwatch stopwatch;
    layout_ = bake_layout(parameters);
    bake_ns_ = stopwatch.take_elapsed_ns();
}

served_file rock_meshes::get_mesh_file() const {
    std::call_once(meshes_encoded_, [&] {
        auto bytes = std::make_shared<const std::string>(encode_meshes(layout_, version_));
        mesh_file_ = {"application/octet-stream", compute_etag(*bytes), std::move(bytes)};
    });
    return mesh_file_;
}

served_file rock_meshes::get_glb_file() const {
    static common::weak_cache<rock_parameters, std::string> cache;
    auto bytes = cache.get_or_create(parameters_, [&] { return std::make_shared<std::string>(encode_glb(layout_)); });
    std::call_once(glb_hashed_, [&] { glb_etag_ = compute_etag(*bytes); });
    return {"model/gltf-binary", glb_etag_, std::move(bytes)};
}

}  // namespace quadscope::scenes::rocks
