#include "rooms/simulation.hpp"

#include <format>

#include "scenes/registry.hpp"

namespace quadscope::rooms {

using common::error_kind;
using common::request_error;

/// Each operator throws request_error only before it has changed anything, or after it has set `is_modified_`.
struct simulation::command_visitor {
    simulation& target;
    const scenes::state_summary& committed;
    json result = json::object();

    void operator()(prepared_scene& change) {
        // An upload replaces the data of its own scene without `discard`.
        if (!change.is_upload || change.setup.settings->descriptor != target.settings_->descriptor)
            check_discard(change.may_discard);
        target.adopt_scene(std::move(change.setup));
        result = std::move(change.report);
    }

    void operator()(const prepared_params& change) const {
        target.apply_settings(target.settings_->apply_user_changes(change.changes, target.quota_));
    }

    void operator()(commands::pause /*change*/) const { target.status_.paused = true; }
    void operator()(commands::resume /*change*/) const { target.status_.paused = false; }

    void operator()(commands::reset /*change*/) const {
        target.get_scene().reset();
        target.status_.tick = 0;
    }

    void operator()(const commands::step& change) const {
        target.status_.paused = true;
        target.advance(change.tick_count);
    }

    void operator()(const commands::set_query& change) const {
        auto* const control = target.get_scene().get_query_control();
        if (control == nullptr)
            throw request_error(error_kind::unsupported, "query.set needs a scene with points or boxes");
        control->set_query(change.shape);
    }

    void operator()(prepared_items& change) const {
        // The items were normalized on a worker, and another client's change may have taken effect since.
        if (change.follows_room_geographic && committed.is_geographic != change.items.is_geographic()) {
            throw request_error(error_kind::invalid_argument,
                                std::format("the room changed to geographic={} during items.set; pass geographic",
                                            committed.is_geographic));
        }
        if (target.get_scene().get_item_editor() == nullptr) {
            check_discard(change.may_discard);
            target.adopt_scene(create_scene(scenes::get_item_scene(), json::object(), target.quota_));
        }
        get_item_editor(commands::set_items::method).replace_items(change.items, std::move(change.lookup));
        apply_suggestions();
    }

    void operator()(const commands::update_items& change) const {
        get_item_editor(commands::update_items::method).update_items(change.items);
        apply_suggestions();
    }

    void operator()(commands::remove_items& change) {
        result["removed"] = get_item_editor(commands::remove_items::method).remove_items(std::move(change.ids));
        apply_suggestions();
    }

    void operator()(const commands::call_scene& change) {
        const auto* const owner = scenes::find_scene_with_method(change.method);
        if (owner == nullptr)
            throw request_error(error_kind::unsupported, "no scene has the call " + protocol::quote(change.method));
        if (owner != target.settings_->descriptor) {
            throw request_error(error_kind::unsupported,
                                std::format("{} needs the scene {}", change.method, owner->name));
        }
        result =
            target.get_scene().get_call_receiver()->apply_call(change.method, protocol::param_reader(change.params));
    }

    void check_discard(bool may_discard) const {
        if (may_discard || !committed.holds_user_data) return;
        throw request_error(
            error_kind::invalid_argument,
            "the call would delete the room's loaded items or image; set discard to true to allow that");
    }

    scenes::item_editor& get_item_editor(std::string_view method) const {
        if (auto* const editor = target.get_scene().get_item_editor()) return *editor;
        throw request_error(error_kind::unsupported,
                            std::format("{} needs the scene {}, which items.set or an upload switches to", method,
                                        scenes::get_item_scene().name));
    }

    void apply_suggestions() const {
        target.is_modified_ = true;
        target.apply_settings(target.settings_->apply_suggestions(target.get_scene(), target.quota_));
    }
};

json simulation::apply(prepared_command& change, const scenes::state_summary& committed) {
    command_visitor visitor{*this, committed};
    std::visit(visitor, change);
    is_modified_ = true;
    return std::move(visitor.result);
}

void simulation::adopt_scene(scene_setup setup) {
    is_modified_ = true;
    scene_ = std::move(setup.instance);
    settings_ = std::move(setup.settings);
    state_to_fork_.reset();
    status_.tick = 0;
}

void simulation::apply_settings(scene_settings settings) {
    auto& scene = get_scene();
    is_modified_ = true;
    settings_ = std::make_shared<const scene_settings>(std::move(settings));
    scene.configure(settings_->params);
}

void simulation::advance(std::uint64_t ticks) {
    is_modified_ = true;
    get_scene().advance(ticks);
    status_.tick += ticks;
}

void simulation::roll_back(const room_snapshot& committed) noexcept {
    scene_.reset();
    state_to_fork_ = committed.state;
    settings_ = committed.settings;
    status_ = committed.status;
    is_modified_ = false;
}

scenes::scene& simulation::get_scene() {
    if (scene_) return *scene_;
    auto forked = state_to_fork_->fork(quota_, /*is_for_watcher=*/false);
    forked->configure(settings_->params);
    scene_ = std::move(forked);
    state_to_fork_.reset();
    return *scene_;
}

std::shared_ptr<const room_snapshot> simulation::compute_snapshot(double tick_rate) {
    is_modified_ = true;
    status_.tick_rate = status_.paused ? 0 : tick_rate;
    auto state = get_scene().compute();
    return std::make_shared<const room_snapshot>(
        room_snapshot{settings_, std::move(state), status_, protocol::get_wall_clock_ms()});
}

}  // namespace quadscope::rooms
