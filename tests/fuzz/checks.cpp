#include "checks.hpp"

#include <cstdlib>
#include <iostream>

#include "protocol/frames/any_frame.hpp"
#include "support/scene_state.hpp"

namespace quadscope::fuzz {
namespace {

using protocol::json;

void expect_json(std::string_view text) {
    expect(json::accept(text), "the text must be JSON", text);
}

/// A scene may reject a request; for example, terrain rejects searches.
template <class Read>
void ignore_rejection(const Read& read) {
    try {
        read();
    } catch (const common::request_error& error) {
        expect(error.kind != common::error_kind::internal, "no error may be internal", error.what());
    }
}

void check_frames(const scenes::scene_descriptor& descriptor, const scenes::scene_state& state) {
    const scenes::view_key whole_world_key =
        scenes::make_view_key({.width = 800, .height = 600}, state.summary.world, 0);
    const scenes::view_key corner_key{
        .area = {.tile_level = 6, .columns = 32, .rows = 32}, .point_level = 12, .lod_level = 2};
    for (const auto& key : {whole_world_key, corner_key})
        protocol::decode_body(descriptor.id, state.encode_frame(key, {}));
}

}  // namespace

void expect(bool condition, std::string_view invariant, std::string_view details) {
    if (condition) return;
    std::cerr << "FAILED: " << invariant << '\n' << details << '\n';
    std::abort();
}

void check_reply(std::string_view text) {
    const auto parsed = json::parse(text, nullptr, /*allow_exceptions=*/false);
    expect(parsed.is_structured(), "a reply must be JSON", text);
    for (const auto& reply : parsed.is_array() ? parsed : json::array({parsed})) {
        expect(reply.value("jsonrpc", "") == "2.0", "a reply must be JSON-RPC", text);
        if (!reply.contains("error")) continue;
        expect(reply["error"].at("code") != protocol::error_code::internal, "no error may be internal", text);
    }
}

void check_state(const scenes::scene_descriptor& descriptor, const scenes::scene_state& state) {
    const auto [x0, y0, x1, y1] = state.summary.world;
    expect(x0 < x1 && y0 < y1 && std::isfinite(x0) && std::isfinite(y0) && std::isfinite(x1) && std::isfinite(y1),
           "a world must be finite and have an area");
    check_frames(descriptor, state);
    const bool is_small = state.get_description(true).value(json::json_pointer("/terrain/size"), 0) <= 33;
    if (is_small) ignore_rejection([&] { expect_json(support::serialize_snapshot(state)); });
    const auto export_file = [&](std::string_view name, const scenes::query_parameters& params) {
        if (!std::ranges::contains(descriptor.file_names, name)) return;
        ignore_rejection([&] {
            const auto file = state.get_exportable()->export_file(name, params);
            if (name.ends_with("json")) expect_json(*file.bytes);
        });
    };
    export_file("hits.csv", {{"query", R"({"point":[1,1],"k":3})"}});
    export_file("heights.bin", {{"size", "17"}});
    export_file("leaves.geojson", {});
}

}  // namespace quadscope::fuzz
