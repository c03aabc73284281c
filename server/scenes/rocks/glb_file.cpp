#include "scenes/rocks/glb_file.hpp"

#include <tiny_gltf.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

namespace quadscope::scenes::rocks {
namespace {

/// The linear colour of a rock before its last stage.
constexpr float uncoloured_albedo = 0.36F;

/// A file has at most 4.2 MB. The rest of the reservation is never written, and lets the buffer use whole huge pages.
constexpr std::size_t reserved_bytes = 8 << 20, max_json_bytes = 1 << 16;

class glb_builder {
public:
    explicit glb_builder(const rock_layout& layout) {
        model_.asset.version = "2.0";
        model_.asset.generator = "quadscope";
        auto& material = model_.materials.emplace_back();
        material.name = "mossy stone";
        material.pbrMetallicRoughness.metallicFactor = 0;
        material.pbrMetallicRoughness.roughnessFactor = 0.9;
        model_.buffers.emplace_back().data.reserve(reserved_bytes);

        for (std::size_t rock_index = 0; rock_index < layout.rocks.size(); ++rock_index) {
            add_rock(layout.rocks[rock_index], rock_index < large_rock_count
                                                   ? "large rock " + std::to_string(rock_index + 1)
                                                   : "small rock " + std::to_string(rock_index + 1 - large_rock_count));
        }
        // The large rocks have the same position, so each gets a separate glTF scene.
        for (unsigned large = 0; large < large_rock_count; ++large) {
            auto& scene = model_.scenes.emplace_back();
            scene.name = "diorama " + std::to_string(large + 1);
            scene.nodes.push_back(static_cast<int>(large));
            for (int small = large_rock_count; small < std::ssize(layout.rocks); ++small) scene.nodes.push_back(small);
        }
        model_.defaultScene = 0;
    }

    std::string serialize() const {
        // Writes into a presized string, because growing it to megabytes would copy it many times.
        std::string buffer;
        buffer.reserve(reserved_bytes);
        buffer.resize(model_.buffers[0].data.size() + max_json_bytes);
        std::ostringstream out(std::move(buffer));
        tinygltf::TinyGLTF().WriteGltfSceneToStream(&model_, out, false, true);
        const auto size = static_cast<std::size_t>(out.tellp());
        auto written = std::move(out).str();
        written.resize(size);
        return written;
    }

private:
    void add_rock(const placed_rock& placed, const std::string& name) {
        const auto& [geometry, transform] = placed;
        auto& node = model_.nodes.emplace_back();
        node.mesh = static_cast<int>(model_.meshes.size());
        node.translation.assign(transform.position.begin(), transform.position.end());
        node.rotation = {0, std::sin(transform.yaw / 2.0), 0, std::cos(transform.yaw / 2.0)};
        node.scale.assign(3, transform.scale);

        auto& mesh = model_.meshes.emplace_back();
        mesh.name = node.name = name;
        auto& primitive = mesh.primitives.emplace_back();
        primitive.mode = TINYGLTF_MODE_TRIANGLES;
        primitive.material = 0;
        primitive.indices = get_index_accessor(*geometry.sphere);
        primitive.attributes = {
            {"POSITION", set_accessor_bounds(
                             add_rows(geometry, [&](auto axis, auto index) { return geometry.shape[axis][index]; }))},
            {"NORMAL", add_rows(geometry, [&](auto axis, auto index) { return geometry.normals[axis][index]; })},
            {"COLOR_0", add_rows(geometry, [&](auto channel, auto index) {
                 return to_linear(geometry.colours[channel][index]);
             })}};
        if (!geometry.stage_shapes.empty()) add_stages(geometry, mesh);
    }

    /// The base mesh is the final stage, and each morph target is the difference to an earlier stage.
    void add_stages(const rock& geometry, tinygltf::Mesh& mesh) {
        const int uncoloured_accessor = add_rows(geometry, [&](auto channel, auto index) {
            return uncoloured_albedo - to_linear(geometry.colours[channel][index]);
        });
        tinygltf::Value::Array names;
        for (std::size_t stage = 0; stage + 1 < stage_names.size(); ++stage) {
            const auto& shape = stage < geometry.stage_shapes.size() ? geometry.stage_shapes[stage] : geometry.shape;
            const auto normals = compute_normals(*geometry.sphere, shape);
            mesh.primitives[0].targets.push_back(
                {{"POSITION", set_accessor_bounds(add_difference(geometry, shape, geometry.shape))},
                 {"NORMAL", add_difference(geometry, normals, geometry.normals)},
                 {"COLOR_0", uncoloured_accessor}});
            mesh.weights.push_back(0);
            names.emplace_back(std::string(stage_names[stage]));
        }
        mesh.extras = tinygltf::Value(tinygltf::Value::Object{{"targetNames", tinygltf::Value(names)}});
    }

    static float to_linear(float root) { return root * root; }

    int add_difference(const rock& geometry, const vectors& to, const vectors& from) {
        return add_rows(geometry, [&](auto axis, auto index) { return to[axis][index] - from[axis][index]; });
    }

    template <class Value>
    int add_rows(const rock& geometry, const Value& value) {
        rows_.resize(geometry.sphere->vertex_count);
        for (std::size_t index = 0; index < rows_.size(); ++index)
            rows_[index] = {value(0, index), value(1, index), value(2, index)};
        return add_accessor(std::as_bytes(std::span(rows_)), rows_.size(), TINYGLTF_TYPE_VEC3,
                            TINYGLTF_COMPONENT_TYPE_FLOAT, TINYGLTF_TARGET_ARRAY_BUFFER);
    }

    /// For the accessor that was added last.
    int set_accessor_bounds(int accessor) {
        vector3 minimum = rows_[0], maximum = rows_[0];
        for (const auto& row : rows_) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                minimum[axis] = std::min(minimum[axis], row[axis]);
                maximum[axis] = std::max(maximum[axis], row[axis]);
            }
        }
        model_.accessors.back().minValues.assign(minimum.begin(), minimum.end());
        model_.accessors.back().maxValues.assign(maximum.begin(), maximum.end());
        return accessor;
    }

    int get_index_accessor(const icosphere& sphere) {
        const auto [entry, is_new] = indices_.try_emplace(&sphere);
        if (is_new) {
            entry->second = add_accessor(std::as_bytes(std::span(sphere.triangles)), 3 * sphere.triangles.size(),
                                         TINYGLTF_TYPE_SCALAR, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT,
                                         TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER);
        }
        return entry->second;
    }

    int add_accessor(std::span<const std::byte> content, std::size_t count, int type, int component, int target) {
        auto& data = model_.buffers[0].data;
        auto& view = model_.bufferViews.emplace_back();
        view.buffer = 0;
        view.byteOffset = data.size();
        view.byteLength = content.size();
        view.target = target;
        const auto* first = reinterpret_cast<const unsigned char*>(content.data());
        data.insert(data.end(), first, first + content.size());

        auto& accessor = model_.accessors.emplace_back();
        accessor.count = count;
        accessor.type = type;
        accessor.componentType = component;
        return accessor.bufferView = static_cast<int>(model_.bufferViews.size()) - 1;
    }

    tinygltf::Model model_;  ///< Accessors and buffer views go in pairs, with the same index.
    std::map<const icosphere*, int> indices_;
    std::vector<vector3> rows_;
};

}  // namespace

std::string encode_glb(const rock_layout& layout) {
    return glb_builder(layout).serialize();
}

}  // namespace quadscope::scenes::rocks
