#include "rooms/prepared_command.hpp"

#include "datasets/item_json.hpp"
#include "scenes/registry.hpp"

namespace quadscope::rooms {
namespace {

void prepare_within_budget(scenes::scene& target, const preparation_context& context) {
    // Reserve only the growth beyond the room's reservation, so that a room can still change when the budget is
    // exhausted.
    const auto bytes = target.estimate_memory_bytes(0);
    context.memory.resize(bytes - std::min(bytes, context.room_memory_bytes), "the scene");
    target.prepare();
}

bool extract_discard_flag(scenes::query_parameters& options) {
    const auto entry = options.extract("discard");
    if (!entry || entry.mapped() == "false") return false;
    if (entry.mapped() == "true") return true;
    throw protocol::make_parameter_error("discard", "true or false", protocol::quote(entry.mapped()));
}

prepared_command prepare_alternative(auto& change, const preparation_context& /*context*/) {
    return std::move(change);
}

prepared_command prepare_alternative(commands::set_scene& change, const preparation_context& context) {
    auto setup = create_scene(*change.descriptor, change.changes, context.quota);
    if (change.descriptor->is_slow_to_prepare) prepare_within_budget(*setup.instance, context);
    return prepared_scene{std::move(setup), change.may_discard};
}

prepared_command prepare_alternative(commands::set_params& change, const preparation_context& context) {
    const auto& current = context.current;
    if (!current.get_descriptor().is_slow_to_prepare) return prepared_params{std::move(change.changes)};
    scene_setup fork(current.settings->apply_user_changes(change.changes, context.quota),
                     current.state->fork(context.quota, /*is_for_watcher=*/false));
    prepare_within_budget(*fork.instance, context);
    return prepared_params{std::move(change.changes), std::move(fork.instance)};
}

prepared_command prepare_alternative(commands::set_items& change, const preparation_context& context) {
    context.quota.check_item_count(change.items.size());
    auto lookup = build_id_lookup(change.items);
    const bool is_geographic = change.is_geographic.value_or(context.current.state->summary.is_geographic);
    return prepared_items{normalize_items(change.items, is_geographic), std::move(lookup), !change.is_geographic,
                          change.may_discard};
}

prepared_command prepare_alternative(commands::update_items& change, const preparation_context& /*context*/) {
    build_id_lookup(change.items);  // Throws for a repeated id.
    return std::move(change);
}

/// Builds the first state too, so that the room's thread only adopts the scene.
prepared_command prepare_alternative(commands::load_file& change, const preparation_context& context) {
    constexpr std::string_view purpose = "the file";
    const bool may_discard = extract_discard_flag(change.options);
    const auto name = change.options.extract("name");
    io::input_file file{std::move(change.bytes), name ? name.mapped() : "", change.content_type,
                        io::parse_read_options(change.options)};
    context.memory.resize(file.bytes.size() + scenes::estimate_load_bytes(file, context.quota.max_items), purpose);
    const auto& descriptor = scenes::find_scene_for_file(file);
    auto loaded = descriptor.load_file(std::move(file), context.quota);

    const auto& current = *context.current.settings;
    auto setup = configure_loaded_scene(
        loaded, current.descriptor == &descriptor ? current : get_default_settings(descriptor), context.quota);
    context.memory.resize(setup.instance->estimate_memory_bytes(context.snapshot_count), purpose);
    setup.instance->compute();
    return prepared_scene{std::move(setup), may_discard, /*is_upload=*/true, std::move(loaded.report)};
}

}  // namespace

preparation_thread select_preparation_thread(const command& change, const room_snapshot& current) {
    if (std::holds_alternative<commands::set_items>(change) || std::holds_alternative<commands::update_items>(change) ||
        std::holds_alternative<commands::load_file>(change)) {
        return preparation_thread::worker;
    }
    const auto* const scene_change = std::get_if<commands::set_scene>(&change);
    const bool is_slow = scene_change != nullptr ? scene_change->descriptor->is_slow_to_prepare
                                                 : std::holds_alternative<commands::set_params>(change) &&
                                                       current.get_descriptor().is_slow_to_prepare;
    return is_slow ? preparation_thread::background : preparation_thread::room;
}

prepared_command prepare_command(command change, const preparation_context& context) {
    return std::visit([&](auto& value) { return prepare_alternative(value, context); }, change);
}

}  // namespace quadscope::rooms
