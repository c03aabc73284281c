// The calls that read a published snapshot.

#include <format>

#include "api/handlers.hpp"
#include "queries/explain.hpp"
#include "queries/shape_json.hpp"

namespace quadscope::api {
namespace {

using protocol::json_writer;
using protocol::param_reader;
using resources::memory_reservation;
using rooms::room_snapshot;

/// Peak bytes for each element of a reply: the element itself, its text, and the growth of the string.
constexpr std::size_t bytes_per_id = 48, bytes_per_neighbor = 192;
constexpr std::string_view reply_purpose = "the reply";

std::size_t check_id_limit(const client_context& client, std::string_view name, std::int64_t requested) {
    if (requested > client.get_limits().max_result_ids) {
        throw common::request_error(common::error_kind::result_too_large,
                                    std::format("{} is limited to {} without control, got {}", name,
                                                client.get_limits().max_result_ids, requested));
    }
    return static_cast<std::size_t>(requested);
}

std::size_t read_limit(const client_context& client, const param_reader& params) {
    return check_id_limit(client, "limit",
                          params.has("limit") ? params.get_integer("limit") : client.get_limits().max_result_ids);
}

/// Returns a writer with an open object that has `tick`.
json_writer begin_result(const room_snapshot& snapshot) {
    json_writer writer;
    writer.begin_object().write_member("tick", snapshot.status.tick);
    return writer;
}

/// Writes a point as [x, y], and a box as its four edges.
void write_positions(json_writer& writer, const datasets::geometry_column& geometry,
                     std::span<const std::uint32_t> items) {
    writer.begin_array();
    for (const auto item : items) {
        const auto edges = datasets::get_edges(geometry[item]);
        writer.write(std::span(edges).first(geometry.holds_boxes ? 4 : 2));
    }
    writer.end_array();
}

task<std::string> query_area(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    const auto area = queries::read_query_shape(params);
    return read_on_worker(
        client, [area, limit = read_limit(client, params)](const room_snapshot& snapshot, memory_reservation& memory) {
            const auto& items = snapshot.get_queryable("a query");
            // Hits are counted first only if a reply with all items would not fit.
            if (!memory.try_resize(bytes_per_id * std::min(limit, snapshot.state->summary.item_count))) {
                memory.resize(bytes_per_id * std::min(limit, items.run_query(area, 0).found), reply_purpose);
            }
            const auto result = items.run_query(area, limit);
            auto writer = begin_result(snapshot);
            writer.write_member("ids", items.view_ids(result.ids));
            writer.write_member("opened", result.opened).write_member("checked", result.checked);
            writer.write_member("found", result.found).write_member("truncated", result.ids.size() < result.found);
            return writer.end_object().take_text();
        });
}

task<std::string> query_nearest(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    const auto nearest = queries::read_query_shape(params);
    const auto limit = check_id_limit(client, "k", params.get_integer("k"));
    return read_on_worker(client, [nearest, limit](const room_snapshot& snapshot, memory_reservation& memory) {
        const auto& items = snapshot.get_queryable("a query");
        memory.resize(bytes_per_neighbor * std::min(limit, snapshot.state->summary.item_count), reply_purpose);
        const auto result = items.run_query(nearest, limit);
        auto writer = begin_result(snapshot);
        writer.write_member("ids", items.view_ids(result.ids)).write_member("distances", result.distances);
        if (const auto* dataset = items.get_dataset())
            write_positions(writer.write_key("places"), dataset->get_geometry(), result.ids);
        return writer.end_object().take_text();
    });
}

task<std::string> query_pairs(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    return read_on_worker(
        client, [limit = read_limit(client, params)](const room_snapshot& snapshot, memory_reservation& memory) {
            const auto& items = snapshot.get_queryable("query.pairs");
            memory.resize(bytes_per_id * std::min(limit, items.list_pairs(0).found), reply_purpose);
            const auto [pairs, found] = items.list_pairs(limit);
            const auto to_ordered_ids = [&](const auto& pair) {
                const auto first = items.get_item_id(pair.first), second = items.get_item_id(pair.second);
                return second < first ? std::array{second, first} : std::array{first, second};
            };
            auto writer = begin_result(snapshot);
            writer.write_member("found", found).write_member("truncated", found > limit);
            return writer.write_member("pairs", pairs | std::views::transform(to_ordered_ids)).end_object().take_text();
        });
}

task<std::string> query_explain(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    const auto shape = queries::read_query_shape(params);
    return read_on_worker(
        client, [shape, limit = read_limit(client, params)](const room_snapshot& snapshot, memory_reservation& memory) {
            memory.resize(estimate_export_bytes(snapshot, limit), reply_purpose);
            auto writer = begin_result(snapshot);
            write_explanation(writer, snapshot.get_queryable("query.explain").get_tree(), shape, limit);
            return writer.end_object().take_text();
        });
}

task<std::string> get_snapshot(client_context& client, protocol::request& /*call*/) {
    return read_on_worker(client, [&client](const room_snapshot& snapshot, memory_reservation& memory) {
        const auto item_count = snapshot.state->summary.item_count, max_items = client.server.limits.max_snapshot_items;
        if (item_count > max_items) {
            throw common::request_error(
                common::error_kind::result_too_large,
                std::format("a snapshot is limited to {} items, and the room has {}", max_items, item_count));
        }
        memory.resize(estimate_export_bytes(snapshot), reply_purpose);
        auto writer = begin_result(snapshot);
        snapshot.state->write_snapshot(writer.write_member("stats", client.local_room->get_statistics(snapshot)));
        return writer.end_object().take_text();
    });
}

task<std::string> get_stats(client_context& client, protocol::request& /*call*/) {
    co_return protocol::to_text(
        client.local_room->get_statistics(*client.local_room->get_readable_snapshot(client.get_level())));
}

}  // namespace

std::size_t estimate_export_bytes(const room_snapshot& snapshot, std::size_t max_records) {
    constexpr std::size_t bytes_per_record = 256, bytes_per_height = 8;
    const auto statistics = snapshot.state->get_statistics();
    const auto record_count = snapshot.state->summary.item_count + statistics.value("nodes", std::size_t{0});
    return bytes_per_record * std::min(record_count, max_records) +
           bytes_per_height * statistics.value("cells", std::size_t{0});
}

std::vector<method_handler> list_query_handlers() {
    const auto make_handler = [](std::string_view method, decltype(method_handler::handle) handle) {
        return method_handler{
            .method = method, .required_level = auth::access_level::watch, .handle = handle, .has_large_result = true};
    };
    return {
        {"stats.get", auth::access_level::watch, get_stats},
        make_handler("snapshot.get", get_snapshot),
        make_handler("query.box", query_area),
        make_handler("query.circle", query_area),
        make_handler("query.nearest", query_nearest),
        make_handler("query.pairs", query_pairs),
        make_handler("query.explain", query_explain),
    };
}

}  // namespace quadscope::api
