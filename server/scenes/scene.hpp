// The interface between a room and a scene.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"
#include "protocol/frames/bit_stream.hpp"
#include "protocol/frames/frame_header.hpp"
#include "protocol/rpc/json_writer.hpp"
#include "scenes/capabilities.hpp"
#include "scenes/parameters.hpp"
#include "scenes/view_key.hpp"

namespace quadscope::scenes {

inline constexpr int ticks_per_second = 60;

/// The frame fields that the room supplies.
struct room_status {
    std::uint64_t tick = 0;
    bool paused = false;
    double tick_rate = 0;

    std::uint64_t get_tick_rate_tenths() const { return static_cast<std::uint64_t>(std::llround(tick_rate * 10)); }
};

struct state_summary {
    box<double> world;
    std::size_t item_count = 0;
    bool is_geographic = false;  ///< x and y are longitude and latitude.
    bool is_touring = false;
    bool holds_user_data = false;  ///< Replacing the scene would delete a user's items or image.
    /// Something derives from a user's data, as the world does after the last item is removed.
    bool shows_user_data = false;
};

class scene;

/// The immutable result of one tick. Any thread may read it.
class scene_state {
public:
    explicit scene_state(const state_summary& values) : summary(values) {}
    virtual ~scene_state() = default;

    const state_summary summary;

    /// The members that the scene adds to `room.describe`. A file's name and report are for controllers only.
    virtual json get_description(bool /*is_controller*/) const { return json::object(); }
    /// The scene's statistics and the times of its step, build and query.
    virtual json get_statistics() const = 0;
    /// Writes the members of `snapshot.get` after `tick` and `stats`.
    virtual void write_snapshot(protocol::json_writer& writer) const = 0;
    virtual protocol::bytes encode_frame(const view_key& key, const room_status& status) const = 0;
    /// Creates a scene that continues from this state; the caller must `configure` it. A watcher's fork omits the file
    /// name and the import report. Throws request_error if the user's data exceeds `quota`.
    virtual std::unique_ptr<scene> fork(const scene_quota& quota, bool is_for_watcher) const = 0;

    virtual const queries::queryable* get_queryable() const { return nullptr; }
    virtual const exportable* get_exportable() const { return nullptr; }
};

/// A running simulation, used by one thread at a time. Mutators are cheap: they defer their work to `compute`.
class scene {
public:
    virtual ~scene() = default;

    /// `params` holds a valid value for each parameter.
    virtual void configure(const json& params) = 0;
    virtual void reset() = 0;
    virtual void advance(std::uint64_t ticks) = 0;
    /// An upper estimate of the peak bytes that the scene holds while `snapshot_count` of its states are alive. It does
    /// not allocate, and is valid after `configure` or an edit, before `compute`. The size of a tree over a user's
    /// items is known only once it is built, so the result may rise after `compute`.
    virtual std::size_t estimate_memory_bytes(unsigned snapshot_count) const = 0;
    /// Does the slow part of the next `compute`. Its result is shared with every scene that has the same parameters.
    virtual void prepare() {}
    virtual std::shared_ptr<const scene_state> compute() = 0;

    /// The parameter values that the scene's present items call for. The room applies those that no user has set.
    virtual json suggest_parameters() const { return json::object(); }

    virtual query_control* get_query_control() { return nullptr; }
    virtual item_editor* get_item_editor() { return nullptr; }
    virtual call_receiver* get_call_receiver() { return nullptr; }
};

/// A scene made from a user's file, and not yet configured.
struct loaded_file {
    std::unique_ptr<scene> instance;
    json params = json::object();  ///< Parameter values that the file determines.
    json report;                   ///< The reply to the upload.
};

/// All that the rest of the server knows about a scene.
struct scene_descriptor {
    std::string_view name;
    protocol::scene_id id;  ///< The format of its frames.
    parameter_table parameters;
    std::unique_ptr<scene> (*make)(const scene_quota& quota);
    /// Whether `prepare` can take longer than a tick. It then runs on another thread, while the room keeps ticking.
    bool is_slow_to_prepare = false;
    std::vector<std::string_view> methods;      ///< The calls that only this scene has.
    std::vector<std::string_view> file_names;   ///< The files that it serves.
    std::vector<io::file_format> file_formats;  ///< The uploads that it takes.
    /// Null without `file_formats`. May be slow. Throws request_error.
    loaded_file (*load_file)(io::input_file file, const scene_quota& quota) = nullptr;
};

}  // namespace quadscope::scenes
