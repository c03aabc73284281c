// Usage: terrain_bench SIZE POSE_COUNT
// Times the library at even steps along the camera path, and prints a JSON line for each. terrain.js makes the table.
#include <cstdio>
#include <string>

#include "../spatial/timing.hpp"
#include "scenes/terrain/heightmap.hpp"

namespace {

using namespace quadscope;

/// Returns the minimum microseconds for each view over three passes. A pass runs each view once, as the camera path
/// does, so that the branch predictor cannot specialize on one view.
template <class Work>
std::vector<double> measure_per_view(const std::vector<frustum>& views, const Work& work) {
    std::vector<double> best(views.size(), 1e300);
    for (int pass = 0; pass < 3; ++pass) {
        for (std::size_t index = 0; index < views.size(); ++index) {
            best[index] = std::min(best[index], 1e6 * bench::time_runs([&] { work(views[index]); }, 0, 1).front());
        }
    }
    return best;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        std::fputs("usage: terrain_bench SIZE POSE_COUNT\n", stderr);
        return 2;
    }
    const scenes::terrain::heightmap map({.size = static_cast<std::uint32_t>(std::stoul(argv[1])), .seed = 1}, 1);
    const auto& tree = map.get_tree();
    const scenes::terrain::camera_path path(tree, map.get_sea_level(), 1);
    const int pose_count = std::stoi(argv[2]);
    std::vector<frustum> views;
    views.reserve(pose_count);
    for (int index = 0; index < pose_count; ++index) {
        views.emplace_back(
            map.make_camera(path.get_pose(scenes::terrain::camera_path::period_seconds * index / pose_count), 60));
    }

    cull_result culled, scanned;
    const auto cull_us = measure_per_view(views, [&](const frustum& view) { tree.cull(view, culled); });
    const auto scan_us = measure_per_view(views, [&](const frustum& view) { tree.scan(view, scanned); });
    const auto walk_us = measure_per_view(views, [&](const frustum& /*view*/) { tree.walk(culled); });
    for (std::size_t index = 0; index < views.size(); ++index) {
        tree.cull(views[index], culled);
        tree.scan(views[index], scanned);
        std::printf(R"({"cull_us":%g,"scan_us":%g,"walk_us":%g,"kept":%s,"visible":%s,"tested":%s})"
                    "\n",
                    cull_us[index], scan_us[index], walk_us[index], std::to_string(culled.cells_kept).c_str(),
                    std::to_string(scanned.cells_kept).c_str(), std::to_string(culled.nodes_tested).c_str());
    }
}
