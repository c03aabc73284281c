#include "rooms/local_room.hpp"

#include <format>

#include "common/emergency_reserve.hpp"
#include "common/internal_error.hpp"
#include "common/stopwatch.hpp"
#include "queries/shape_json.hpp"
#include "scenes/registry.hpp"

namespace quadscope::rooms {
namespace {

/// For the room's own objects, its description and its newest frames.
constexpr std::size_t room_overhead_bytes = 128 * resources::kibibyte;
constexpr auto failed_tick_retry_interval = std::chrono::seconds(1);

}  // namespace

local_room::local_room(std::string id, auth::room_credentials credentials, simulation initial_simulation,
                       const room_threads& threads, std::shared_ptr<resources::memory_budget> budget,
                       const resources::server_limits& limits, resources::server_metrics& metrics)
    : id_(std::move(id)),
      credentials_(std::move(credentials)),
      quota_(initial_simulation.get_quota()),
      snapshot_count_(&threads.low_priority_encode == &threads.ticks ? 2 : 3),
      limits_(limits),
      metrics_(metrics),
      loop_(threads.ticks),
      background_loop_(threads.background),
      shared_encoder_(std::make_shared<frame_encoder>(threads.encode, metrics, encode_ns_)),
      low_priority_encoder_(std::make_shared<frame_encoder>(threads.low_priority_encode, metrics, encode_ns_)),
      memory_(std::move(budget)),
      simulation_(std::move(initial_simulation)) {
    commit_snapshot(compute_snapshot_within_budget());
}

std::shared_ptr<const room_snapshot> local_room::get_snapshot() const {
    const std::scoped_lock lock(mutex_);
    return snapshot_;
}

std::shared_ptr<const room_snapshot> local_room::get_readable_snapshot(auth::access_level level) const {
    auto snapshot = get_snapshot();
    common::throw_if_error(auth::check_read_access(level, snapshot->state->summary.shows_user_data));
    return snapshot;
}

int local_room::count_viewers() const {
    const std::scoped_lock lock(mutex_);
    return get_usage_count(usage_type::stream);
}

json local_room::describe(const room_snapshot& snapshot, bool can_control) const {
    json result{{"room", id_},
                {"scene", snapshot.get_descriptor().name},
                {"scenes", scenes::list_scene_names()},
                {"tick", snapshot.status.tick},
                {"paused", snapshot.status.paused},
                {"viewers", count_viewers()},
                {"can_control", can_control},
                {"holds_user_data", snapshot.state->summary.holds_user_data},
                {"world", queries::shape_to_json(snapshot.state->summary.world)},
                {"touring", snapshot.state->summary.is_touring},
                {"params", snapshot.settings->params},
                {"schema", snapshot.get_descriptor().parameters.build_schema(quota_)}};
    result.update(snapshot.state->get_description(can_control));
    return result;
}

json local_room::get_statistics(const room_snapshot& snapshot) const {
    auto result = snapshot.state->get_statistics();
    result["tick"] = snapshot.status.tick;
    result["tick_rate"] = has_tick_failed_ ? 0 : std::round(snapshot.status.tick_rate * 10) / 10;
    result["encode_us"] = common::to_microseconds(*encode_ns_);
    return result;
}

common::task<std::string> local_room::apply(command change, common::event_loop& worker,
                                            resources::memory_reservation& memory, result_builder make_result) {
    std::optional<prepared_command> prepared;
    const auto prepare_change = [&] { prepared.emplace(prepare(std::move(change), memory)); };
    if (const auto thread = select_preparation_thread(change, *get_snapshot()); thread != preparation_thread::room) {
        co_await common::run_on(thread == preparation_thread::worker ? worker : background_loop_, prepare_change);
    }
    co_return co_await common::run_on(loop_, [&] {
        if (!prepared) prepare_change();
        // From here the room's own reservation covers this memory.
        memory.set_bytes(0);
        return commit(std::move(*prepared), make_result);
    });
}

prepared_command local_room::prepare(command change, resources::memory_reservation& memory) const {
    return prepare_command(std::move(change), {*get_snapshot(), quota_, snapshot_count_, get_memory_bytes(), memory});
}

std::string local_room::commit(prepared_command change, result_builder make_result) {
    const auto reserved_bytes = memory_.get_bytes();
    const auto release_count = common::get_reserve_release_count();
    std::shared_ptr<const room_snapshot> snapshot;
    std::string result;
    try {
        auto members = simulation_.apply(change, get_snapshot()->state->summary);
        snapshot = compute_snapshot_within_budget();
        result = protocol::to_text(make_result(*snapshot, std::move(members)));
        // Committing would retain memory of the emergency reserve, which error replies need.
        if (common::get_reserve_release_count() != release_count) throw std::bad_alloc();
    } catch (const common::request_error&) {
        if (simulation_.is_modified()) roll_back(reserved_bytes);
        throw;
    } catch (...) {
        roll_back(reserved_bytes);
        throw;
    }
    commit_snapshot(snapshot);
    const std::scoped_lock lock(mutex_);
    schedule_notification(std::chrono::milliseconds(100));
    resume_ticking();
    return result;
}

std::shared_ptr<common::latest_value_channel<encoded_frame>> local_room::get_frame_channel(const scenes::view_key& key,
                                                                                           bool is_controller) {
    return (is_controller || key.is_common() ? shared_encoder_ : low_priority_encoder_)->get_frame_channel(key);
}

void local_room::record_activity() {
    const std::scoped_lock lock(mutex_);
    last_use_time_ = common::clock::now();
    suspend_time_ = last_use_time_ + limits_.suspend_delay;
    resume_ticking();
}

void local_room::add_usage(usage_type type, int delta) {
    const std::scoped_lock lock(mutex_);
    usage_counts_[static_cast<std::size_t>(type)] += delta;
    last_use_time_ = common::clock::now();
    if (type != usage_type::connection && delta > 0) resume_ticking();
    if (type != usage_type::stream) return;
    metrics_.viewers.Increment(delta);
    // Throttle `room.changed` to one per (1 s + 2 ms x connection count): one broadcast per join is O(n^2).
    schedule_notification(std::chrono::seconds(1) +
                          std::chrono::milliseconds(2) * get_usage_count(usage_type::connection));
}

bool local_room::is_unused_since(common::clock::time_point time) const {
    const std::scoped_lock lock(mutex_);
    return get_usage_count(usage_type::connection) == 0 && last_use_time_ <= time;
}

world_info local_room::get_world_info() const {
    const auto snapshot = get_snapshot();
    const auto& summary = snapshot->state->summary;
    return {summary.world, summary.is_geographic, summary.shows_user_data,
            credentials_.get_link_token(summary.shows_user_data)};
}

std::optional<std::string> local_room::get_health_error() const {
    if (compute_start_time_.load() < common::clock::now() - limits_.stall_timeout) {
        return std::format("the simulation has stalled for more than {}", limits_.stall_timeout);
    }
    if (has_tick_failed_) return "the simulation's last tick failed; the log has the cause";
    return std::nullopt;
}

std::shared_ptr<const stats_update> local_room::get_stats_update() const {
    const auto snapshot = get_snapshot();
    return std::make_shared<const stats_update>(
        protocol::format_notification("stats", protocol::to_text(get_statistics(*snapshot))),
        snapshot->state->summary.shows_user_data);
}

void local_room::resume_ticking() {
    if (snapshot_->status.paused || std::exchange(is_ticking_, true)) return;
    loop_.post(common::bind_weak(weak_from_this(), [](local_room& self) {
        self.schedule_.restart(common::clock::now());
        self.schedule_tick();
    }));
}

void local_room::schedule_tick() {
    loop_.post_at(schedule_.get_due_time(), common::bind_weak(weak_from_this(), &local_room::run_tick));
}

void local_room::run_tick() {
    const auto start = common::clock::now();
    {
        const std::scoped_lock lock(mutex_);
        const bool is_active = get_usage_count(usage_type::stream) + get_usage_count(usage_type::subscription) > 0 ||
                               start < suspend_time_;
        is_ticking_ = is_active && !simulation_.is_paused() && !has_ended_;
        if (!is_ticking_) return;
    }
    schedule_.count_tick(start);
    try {
        simulation_.advance(1);
        commit_snapshot(compute_snapshot());
        // The index of a time series can grow during playback.
        memory_.set_bytes(estimate_memory_bytes());
    } catch (const std::exception& error) {
        roll_back(memory_.get_bytes());
        has_tick_failed_ = true;
        common::report_internal_error("a tick", error);
        schedule_.restart(common::clock::now() + failed_tick_retry_interval);
    }
    schedule_tick();
    metrics_.tick_seconds.Observe(common::to_seconds(common::clock::now() - start));
}

std::size_t local_room::estimate_memory_bytes() {
    return room_overhead_bytes + simulation_.estimate_memory_bytes(snapshot_count_);
}

std::shared_ptr<const room_snapshot> local_room::compute_snapshot_within_budget() {
    constexpr std::string_view purpose = "the room";
    // The current snapshot stays alive until the new one is published.
    memory_.resize(std::max(memory_.get_bytes(), estimate_memory_bytes()), purpose);
    auto snapshot = compute_snapshot();
    // The size of a tree on user data is known only after the build.
    memory_.resize(estimate_memory_bytes(), purpose);
    return snapshot;
}

std::shared_ptr<const room_snapshot> local_room::compute_snapshot() {
    compute_start_time_ = common::clock::now();
    auto snapshot = simulation_.compute_snapshot(schedule_.get_tick_rate());
    compute_start_time_ = common::clock::time_point::max();
    return snapshot;
}

void local_room::commit_snapshot(const std::shared_ptr<const room_snapshot>& snapshot) {
    simulation_.mark_committed();
    has_tick_failed_ = false;
    auto previous = snapshot;
    {
        const std::scoped_lock lock(mutex_);
        snapshot_.swap(previous);
        shows_user_data_ = snapshot_->state->summary.shows_user_data;
    }
    shared_encoder_->set_snapshot(snapshot);
    low_priority_encoder_->set_snapshot(snapshot);
}

void local_room::roll_back(std::size_t reserved_bytes) noexcept {
    simulation_.roll_back(*get_snapshot());
    memory_.set_bytes(reserved_bytes);
    compute_start_time_ = common::clock::time_point::max();
}

void local_room::schedule_notification(common::clock::duration min_interval) {
    const auto due_time = last_notification_time_ + min_interval;
    if (due_time >= next_notification_time_) return;
    next_notification_time_ = due_time;
    loop_.post_at(due_time, common::bind_weak(weak_from_this(),
                                              [due_time](local_room& self) { self.publish_notification(due_time); }));
}

void local_room::publish_notification(common::clock::time_point due_time) {
    {
        const std::scoped_lock lock(mutex_);
        if (due_time != next_notification_time_) return;
        next_notification_time_ = common::clock::time_point::max();
        last_notification_time_ = common::clock::now();
    }
    get_notification_channel()->publish(create_notification());
}

std::shared_ptr<const room_notification> local_room::create_notification() const {
    const auto snapshot = get_snapshot();
    const auto serialize = [&](bool can_control) {
        return protocol::format_notification("room.changed", protocol::to_text(describe(*snapshot, can_control)));
    };
    return std::make_shared<const room_notification>(serialize(false), serialize(true),
                                                     snapshot->state->summary.shows_user_data);
}

}  // namespace quadscope::rooms
