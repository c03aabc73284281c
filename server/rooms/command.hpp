// Every change of a room, as data. The same commands on the same state give the same state.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "scenes/scene.hpp"

namespace quadscope::rooms {

using protocol::json;

/// The serialized form of each command is the call that makes it. `read` takes parameters that match the call schema,
/// and throws request_error.
namespace commands {

struct set_scene {
    static constexpr std::string_view method = "scene.set";
    static set_scene read(const protocol::param_reader& params);
    json to_params() const;

    const scenes::scene_descriptor* descriptor;
    json changes = json::object();  ///< To the scene's default parameters.
    bool may_discard = false;
};

struct set_params {
    static constexpr std::string_view method = "params.set";
    static set_params read(const protocol::param_reader& params) { return {params.get_params()}; }
    json to_params() const { return changes; }

    json changes;
};

struct pause {
    static constexpr std::string_view method = "sim.pause";
    static pause read(const protocol::param_reader& /*params*/) { return {}; }
    static json to_params() { return json::object(); }
};

struct resume {
    static constexpr std::string_view method = "sim.resume";
    static resume read(const protocol::param_reader& /*params*/) { return {}; }
    static json to_params() { return json::object(); }
};

struct reset {
    static constexpr std::string_view method = "sim.reset";
    static reset read(const protocol::param_reader& /*params*/) { return {}; }
    static json to_params() { return json::object(); }
};

struct step {
    static constexpr std::string_view method = "sim.step";
    static step read(const protocol::param_reader& params);
    json to_params() const { return {{"ticks", tick_count}}; }

    std::uint64_t tick_count = 1;
};

struct set_query {
    static constexpr std::string_view method = "query.set";
    static set_query read(const protocol::param_reader& params);
    json to_params() const;

    std::optional<queries::query_shape> shape;  ///< Empty for the scene's default query.
};

struct set_items {
    static constexpr std::string_view method = "items.set";
    static set_items read(const protocol::param_reader& params);
    json to_params() const;

    datasets::dataset items;
    std::optional<bool> is_geographic;  ///< By default, as the room is.
    bool may_discard = false;
};

struct update_items {
    static constexpr std::string_view method = "items.update";
    static update_items read(const protocol::param_reader& params);
    json to_params() const;

    datasets::dataset items;
};

struct remove_items {
    static constexpr std::string_view method = "items.remove";
    static remove_items read(const protocol::param_reader& params);
    json to_params() const;

    std::vector<datasets::item_id> ids;
};

/// An upload, which has no call. Its serialized `bytes` are a binary value, which needs a format such as CBOR.
struct load_file {
    static constexpr std::string_view method = "PUT /data";
    static load_file read(const protocol::param_reader& params);
    json to_params() const;

    std::string bytes, content_type;
    scenes::query_parameters options;  ///< The reader's, `name` and `discard`.
};

/// One of the `methods` of a scene's descriptor.
struct call_scene {
    json to_params() const { return params; }

    std::string method;
    json params;
};

}  // namespace commands

using command = std::variant<commands::set_scene, commands::set_params, commands::pause, commands::resume,
                             commands::reset, commands::step, commands::set_query, commands::set_items,
                             commands::update_items, commands::remove_items, commands::load_file, commands::call_scene>;

/// Returns the command that a call makes. Any other `method` is taken for a scene's own. Throws request_error.
command read_command(std::string_view method, const json& params);
/// Returns an object with the arguments of `read_command`, as `method` and `params`.
json serialize_command(const command& change);

}  // namespace quadscope::rooms
