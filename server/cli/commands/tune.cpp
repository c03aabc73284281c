#include <format>
#include <print>

#include "cli/option_parsing.hpp"
#include "cli/terminal.hpp"
#include "common/clock.hpp"
#include "common/process_limits.hpp"
#include "io/report_json.hpp"
#include "resources/server_limits.hpp"
#include "tuner/index_tuner.hpp"
#include "tuner/result_json.hpp"
#include "tuner/text_report.hpp"

namespace quadscope::cli {
namespace {

void print_import_warnings(const io::read_report& report) {
    for (const auto& note : report.notes) print_notice(note);
    if (report.rejected == 0) return;
    print_notice(std::format("rejected {} of {} rows", report.rejected, report.loaded + report.rejected));
    for (const auto& [row, reason] : report.rejections) std::println(stderr, "  row {}: {}", row, to_printable(reason));
    if (const auto unlisted = report.rejected - report.rejections.size(); unlisted > 0) {
        std::println(stderr, "  and {} more", unlisted);
    }
}

}  // namespace

void run_tune(const tune_options& options) {
    const auto reader = convert_to_usage_error([&] { return io::parse_read_options(options.reader); });
    auto [items, report] = io::read_items(io::read_from_disk(options.path, reader), resources::no_count_limit,
                                          common::count_usable_cores());
    print_import_warnings(report);
    tuner::index_tuner run(
        items.get_geometry(),
        {options.query_size, options.queries, options.is_float, tuner::parse_query_kind(options.workload), options.k},
        tuner::full_budget, {common::get_thread_cpu_seconds});
    while (run.run_step()) {
    }
    const auto measured = run.finish();
    if (!options.is_json) return print_line(tuner::format_text_report(measured, report.geographic ? " degrees" : ""));
    auto out = tuner::serialize_result(measured);
    out["geographic"] = report.geographic;
    out["file"] = io::serialize_report(report);
    print_line(out.dump(-1, ' ', /*ensure_ascii=*/true, protocol::json::error_handler_t::replace));
}

}  // namespace quadscope::cli
