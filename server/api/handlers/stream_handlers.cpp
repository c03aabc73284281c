// The calls that control the frames and notifications pushed to a WebSocket.
#include "api/handlers.hpp"
#include "queries/shape_json.hpp"

namespace quadscope::api {
namespace {

using protocol::param_reader;

constexpr const char* empty_result = "{}";

std::optional<box<double>> read_view(const param_reader& params) {
    if (params["view"].is_null()) return std::nullopt;
    const auto view = queries::read_box(params, "view");
    if (view.x0 == view.x1 || view.y0 == view.y1) params.reject("view", "a box with a width and a height");
    return view;
}

std::string start_stream(client_context& client, const param_reader& params) {
    const scenes::viewport viewport{params["width"].get<unsigned>(), params["height"].get<unsigned>(),
                                    read_view(params), client.get_viewport().own_query};
    streaming::stream_settings settings;
    if (params.has("fps")) settings.fps = params["fps"];
    if (params.has("ack")) settings.uses_acks = params.get_boolean("ack");
    client.start_stream(viewport, settings);
    return empty_result;
}

std::string set_view(client_context& client, const param_reader& params) {
    auto viewport = client.get_viewport();
    if (params.has("width")) viewport.width = params["width"].get<unsigned>();
    if (params.has("height")) viewport.height = params["height"].get<unsigned>();
    if (params.has("view")) viewport.view = read_view(params);
    if (!params["query"].is_null()) {
        viewport.own_query = queries::read_query_shape(params, "query");
        queries::check_shape(*viewport.own_query, client.is_geographic(), "query");
    } else if (params.has("query")) {
        viewport.own_query.reset();
    }
    client.set_viewport(viewport);
    return empty_result;
}

std::string acknowledge_frame(client_context& client, const param_reader& params) {
    client.acknowledge_frame(params["frame"]);
    return empty_result;
}

std::string stop_stream(client_context& client, const param_reader& /*params*/) {
    client.stop_stream();
    return empty_result;
}

std::string subscribe_to_stats(client_context& client, const param_reader& params) {
    const double hz = params.has("hz") ? params["hz"].get<double>() : 1;
    client.subscribe_to_stats(hz);
    return protocol::to_text({{"hz", hz}});
}

std::string unsubscribe_from_stats(client_context& client, const param_reader& /*params*/) {
    client.unsubscribe_from_stats();
    return empty_result;
}

}  // namespace

std::vector<method_handler> list_stream_handlers() {
    const auto make_handler = [](std::string_view method, decltype(method_handler::handle_on_socket) handle,
                                 bool is_out_of_band = false) {
        return method_handler{.method = method,
                              .required_level = auth::access_level::watch,
                              .handle_on_socket = handle,
                              .is_out_of_band = is_out_of_band};
    };
    return {
        make_handler("stats.subscribe", subscribe_to_stats),
        make_handler("stats.unsubscribe", unsubscribe_from_stats),
        make_handler("stream.start", start_stream),
        make_handler("stream.stop", stop_stream),
        make_handler("stream.ack", acknowledge_frame, /*is_out_of_band=*/true),
        make_handler("view.set", set_view, /*is_out_of_band=*/true),
    };
}

}  // namespace quadscope::api
