#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <unistd.h>

#include "workload.hpp"

namespace quadscope::bench {
namespace {

/// A count of floats, then the floats.
template <class Floats>
void write_array(std::FILE* stream, const std::vector<Floats>& values) {
    const auto count = static_cast<std::uint32_t>(values.size() * sizeof(Floats) / 4);
    std::fwrite(&count, sizeof count, 1, stream);
    std::fwrite(values.data(), sizeof(Floats), values.size(), stream);
}

}  // namespace

std::vector<result> run_javascript(const std::string& script, const workload& work) {
    const auto results_path = std::filesystem::temp_directory_path() / ("spatial_bench." + std::to_string(getpid()));
    // Through the environment, so that no path needs quoting for the shell.
    setenv("BASELINES_SCRIPT", script.c_str(), 1);
    setenv("BASELINES_RESULTS", results_path.c_str(), 1);
    // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant.
    std::FILE* node = popen(R"(node "$BASELINES_SCRIPT" > "$BASELINES_RESULTS")", "w");
    if (node == nullptr) throw std::runtime_error("can't start node");
    write_array(node, work.large_boxes);
    write_array(node, work.small_boxes);
    write_array(node, work.targets);
    for (const points& frame : work.frames) {
        write_array(node, frame.xs);
        write_array(node, frame.ys);
    }
    const int status = pclose(node);

    std::vector<result> results;
    std::ifstream lines(results_path);
    for (result baseline; std::getline(lines >> std::ws, baseline.name, '\t'); results.push_back(baseline)) {
        for (std::size_t i = 0; i < task_count; ++i) lines >> baseline.seconds[i] >> baseline.digests[i];
    }
    std::filesystem::remove(results_path);
    if (status != 0) throw std::runtime_error(script + " failed; it needs Node and `npm ci`");
    return results;
}

}  // namespace quadscope::bench
