// Usage: rocks_bench SEED
// Prints JSON for ../rocks.js: the time of a bake on each SIMD target, best first, and what the JavaScript version
// starts from, which is the two icospheres and each rock's plan.
#include <hwy/targets.h>

#include <algorithm>
#include <format>
#include <print>
#include <string>

#include "common/stopwatch.hpp"
#include "protocol/rpc/text_format.hpp"
#include "scenes/rocks/rock_layout.hpp"

namespace {

using namespace quadscope;
using namespace quadscope::scenes;
using namespace quadscope::scenes::rocks;

double measure_median_bake_ms(const rock_parameters& parameters) {
    std::vector<double> samples(21);
    // As in a room, the previous layout stays allocated until the new one is complete.
    rock_layout layout;
    for (auto& sample : samples) {
        common::stopwatch stopwatch;
        layout = bake_layout(parameters);
        sample = common::to_microseconds(stopwatch.take_elapsed_ns()) / 1000;
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

std::string to_json(const icosphere& sphere) {
    return std::format(R"({{"count":{},"directions":{},"triangles":{},"neighbours":{}}})", sphere.vertex_count,
                       sphere.directions, sphere.triangles, sphere.neighbours);
}

std::string to_json(const rock_plan& plan) {
    std::vector<std::string> cuts;
    cuts.reserve(plan.cuts.size());
    for (const auto& [normal, extent_fraction] : plan.cuts) {
        cuts.push_back(std::format(R"({{"normal":{},"share":{}}})", normal, extent_fraction));
    }
    return std::format(R"({{"rotation":{},"scale":{},"cuts":[{}],"stone":{},"strata":{},"noiseSeed":{}}})",
                       plan.rotation, plan.scale, quadscope::protocol::join_values(cuts, ","), plan.palette.stone,
                       plan.palette.strata, plan.noise_seed);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::print(stderr, "usage: rocks_bench SEED\n");
        return 2;
    }
    const rock_parameters parameters{.seed = static_cast<std::uint32_t>(std::stoul(argv[1]))};
    std::vector<std::string> times, plans;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        times.push_back(
            std::format(R"({{"target":"{}","ms":{}}})", hwy::TargetName(target), measure_median_bake_ms(parameters)));
    }
    for (unsigned number = 0; number < large_rock_count + get_small_rock_count(parameters.seed); ++number) {
        plans.push_back(to_json(plan_rock(parameters.seed, number)));
    }
    std::print(R"({{"times":[{}],"plans":[{}],"large":{},"small":{}}})", quadscope::protocol::join_values(times, ","),
               quadscope::protocol::join_values(plans, ","), to_json(get_large_sphere()), to_json(get_small_sphere()));
}
