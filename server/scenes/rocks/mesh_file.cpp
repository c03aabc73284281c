#include "scenes/rocks/mesh_file.hpp"

#include "protocol/frames/rice_coding.hpp"

namespace quadscope::scenes::rocks {
namespace {

using protocol::bit_writer;

/// Short enough that a phone can yield between two runs within its frame budget.
constexpr std::size_t run_length = 512;

/// Quantization steps per unit. The page derives normals from positions, so coarser steps would be visible on a smooth
/// large rock.
constexpr float large_precision = 4096, small_precision = 1024;

/// Applies delta coding `delta_order` times, then zigzag coding. Consecutive values belong to adjacent vertices, so the
/// deltas are small.
void write_delta_coded(bit_writer& out, std::vector<std::int32_t> values, int delta_order) {
    for (int round = 0; round < delta_order; ++round) {
        for (auto index = values.size() - 1; index > 0; --index) values[index] -= values[index - 1];
    }
    std::vector<std::uint32_t> zigzag_values(values.size());
    std::ranges::transform(values, zigzag_values.begin(), [](std::int32_t value) {
        return static_cast<std::uint32_t>(value) << 1 ^ static_cast<std::uint32_t>(value >> 31);
    });
    for (std::size_t first = 0; first < zigzag_values.size(); first += run_length) {
        protocol::write_rice_blocks(
            out, std::span(zigzag_values).subspan(first, std::min(run_length, zigzag_values.size() - first)));
    }
}

void write_vectors(bit_writer& out, const icosphere& sphere, const vectors& values, float precision, int delta_order) {
    // Makes every number positive, so that a cast rounds it.
    constexpr int bias = 1 << 14;
    for (const auto& axis : values) {
        std::vector<std::int32_t> quantized(sphere.vertex_count);
        for (std::size_t index = 0; index < quantized.size(); ++index) {
            quantized[index] = static_cast<std::int32_t>(axis[index] * precision + (bias + 0.5F)) - bias;
        }
        write_delta_coded(out, std::move(quantized), delta_order);
    }
}

void write_sphere(bit_writer& out, const icosphere& sphere, float precision) {
    out.write_varint(sphere.vertex_count);
    out.write_varint(sphere.triangles.size());
    out.write_fixed(precision);
    for (std::size_t corner = 0; corner < 3; ++corner) {
        std::vector<std::int32_t> indices;
        indices.reserve(sphere.triangles.size());
        for (const auto& triangle : sphere.triangles) indices.push_back(triangle[corner]);
        write_delta_coded(out, std::move(indices), 1);
    }
}

}  // namespace

std::string encode_meshes(const rock_layout& layout, std::uint32_t version) {
    protocol::bytes file;
    bit_writer out(file);
    out.write_fixed(version);
    out.write_varint(layout.rocks.size() - large_rock_count);
    write_sphere(out, get_large_sphere(), large_precision);
    write_sphere(out, get_small_sphere(), small_precision);
    for (const auto& [mesh, transform] : layout.rocks) {
        const float precision = mesh.sphere == &get_large_sphere() ? large_precision : small_precision;
        out.write_fixed(transform.position);
        out.write_fixed(transform.scale);
        out.write_fixed(transform.yaw);
        for (const auto& shape : mesh.stage_shapes) write_vectors(out, *mesh.sphere, shape, precision, 2);
        write_vectors(out, *mesh.sphere, mesh.shape, precision, 2);
        write_vectors(out, *mesh.sphere, mesh.colours, 255, 1);
    }
    return {file.begin(), file.end()};
}

}  // namespace quadscope::scenes::rocks
