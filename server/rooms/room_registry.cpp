#include "rooms/room_registry.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "auth/tokens.hpp"
#include "common/request_error.hpp"

namespace quadscope::rooms {
namespace {

constexpr unsigned max_pool_threads = 8;
constexpr std::size_t room_id_bytes = 12;

}  // namespace

room_registry::room_registry(const simulation_factory& create_main_simulation, unsigned tick_threads,
                             const auth::access_policy& access, const resources::server_limits& limits,
                             resources::server_metrics& metrics,
                             std::shared_ptr<resources::memory_budget> server_budget,
                             std::shared_ptr<resources::memory_budget> guest_budget)
    : access_(access),
      limits_(limits),
      metrics_(metrics),
      server_budget_(std::move(server_budget)),
      // One eighth is left for watchers' queries when guest rooms have exhausted their budget.
      guest_rooms_budget_(std::make_shared<resources::memory_budget>(
          "the memory budget of all guest rooms", limits_.get_guest_memory_bytes() / 8 * 7, std::move(guest_budget))),
      tick_threads_(tick_threads),
      low_priority_encode_loop_("encode-low", limits_.low_priority_encode_cpu_share),
      guest_loop_("guest-rooms", limits_.guest_rooms_cpu_share) {
    for (unsigned index = 0; index < std::min(tick_threads, max_pool_threads); ++index) {
        tick_pool_.emplace_back("rooms");
    }
    const std::string id(main_room_id);
    const room_threads threads{main_tick_loop_, background_loop_, encode_loop_, low_priority_encode_loop_};
    rooms_[id] = {
        std::make_shared<local_room>(id, access_.get_main_credentials(), create_main_simulation(get_quota({})), threads,
                                     server_budget_, limits_, metrics_),
        id};
    metrics_.rooms.Set(1);
    guest_loop_.post_periodic(limits_.guest_room.idle_timeout / 100, [this] { end_unused_rooms(); });
}

std::shared_ptr<local_room> room_registry::find(std::string_view id) const {
    const std::scoped_lock lock(mutex_);
    const auto found = rooms_.find(id);
    return found == rooms_.end() ? nullptr : found->second.instance;
}

common::event_loop& room_registry::select_loop_for_new_room(bool is_guest) {
    return is_guest ? guest_loop_ : tick_pool_[next_pool_index_++ % tick_pool_.size()];
}

const resources::room_limits& room_registry::get_limits(const room_owner& owner) const {
    return owner.is_guest ? limits_.guest_room : limits_.full_room;
}

scenes::scene_quota room_registry::get_quota(const room_owner& owner) const {
    return {owner.is_guest ? 1 : tick_threads_, get_limits(owner).max_items, get_limits(owner).has_guest_limits};
}

std::shared_ptr<local_room> room_registry::create(const simulation_factory& create_simulation, std::string name,
                                                  room_owner owner, common::event_loop& loop) {
    std::unique_lock lock(mutex_);
    check_room_limits(owner);
    auto budget = get_budget(owner);
    lock.unlock();
    auto initial_simulation = create_simulation(get_quota(owner));
    const room_threads threads{loop, owner.is_guest ? loop : background_loop_, loop,
                               owner.is_guest ? loop : low_priority_encode_loop_};
    auto room = std::make_shared<local_room>(auth::generate_token(room_id_bytes), access_.create_room_credentials(),
                                             std::move(initial_simulation), threads, budget, limits_, metrics_);
    lock.lock();
    check_room_limits(owner);
    rooms_.emplace(room->get_id(), room_entry{room, std::move(name), std::move(owner), std::move(budget)});
    metrics_.rooms.Set(static_cast<double>(rooms_.size()));
    return room;
}

void room_registry::check_room_limits(const room_owner& owner) const {
    const auto& limits = get_limits(owner);
    std::size_t room_count = 0, count_for_address = 0;
    for (const auto& [id, entry] : rooms_) {
        if (id == main_room_id || entry.owner.is_guest != owner.is_guest) continue;
        ++room_count;
        if (entry.owner.client_address == owner.client_address) ++count_for_address;
    }
    const auto throw_limit_error = [&](std::string_view limit) {
        throw common::request_error(
            common::error_kind::too_many_rooms,
            std::format("{}; one ends {} minutes after its last use, or by room.delete", limit,
                        std::chrono::duration_cast<std::chrono::minutes>(limits.idle_timeout).count()));
    };
    if (owner.is_guest && limits.max_rooms == 0) {
        throw common::request_error(common::error_kind::too_many_rooms, "this server has guest rooms turned off");
    }
    if (room_count >= limits.max_rooms) {
        throw_limit_error(
            std::format("the server is at its limit of {} {}rooms", limits.max_rooms, owner.is_guest ? "guest " : ""));
    }
    if (const auto limit = limits_.get_guest_rooms_per_address(); owner.is_guest && count_for_address >= limit) {
        throw_limit_error(std::format("this client address is at its limit of {} guest rooms", limit));
    }
}

std::shared_ptr<resources::memory_budget> room_registry::get_budget(const room_owner& owner) const {
    if (!owner.is_guest) return server_budget_;
    for (const auto& entry : rooms_ | std::views::values) {
        if (entry.owner.is_guest && entry.owner.client_address == owner.client_address) return entry.budget;
    }
    return std::make_shared<resources::memory_budget>("the memory budget of this client address's guest rooms",
                                                      guest_rooms_budget_->get_limit_bytes() / 4 * 3,
                                                      guest_rooms_budget_);
}

bool room_registry::remove(std::string_view id) {
    return end_rooms_if([&](const room_entry& entry) { return entry.instance->get_id() == id; }) > 0;
}

std::vector<room_entry> room_registry::list_rooms() const {
    const std::scoped_lock lock(mutex_);
    return rooms_ | std::views::values | std::ranges::to<std::vector>();
}

void room_registry::end_unused_rooms() {
    end_rooms_if([&, now = common::clock::now()](const room_entry& entry) {
        return entry.instance->is_unused_since(now - get_limits(entry.owner).idle_timeout);
    });
}

std::size_t room_registry::end_rooms_if(const std::function<bool(const room_entry&)>& predicate) {
    // Destroyed after the mutex is unlocked, since every new connection needs it.
    std::vector<std::shared_ptr<local_room>> ended;
    const std::scoped_lock lock(mutex_);
    std::erase_if(rooms_, [&](const auto& id_and_entry) {
        const auto& [id, entry] = id_and_entry;
        if (id == main_room_id || !predicate(entry)) return false;
        ended.emplace_back(entry.instance)->mark_ended();
        return true;
    });
    metrics_.rooms.Set(static_cast<double>(rooms_.size()));
    return ended.size();
}

void room_registry::stop() {
    for (auto* loop : {&main_tick_loop_, &background_loop_, &encode_loop_, &low_priority_encode_loop_, &guest_loop_}) {
        loop->stop();
    }
    for (auto& loop : tick_pool_) loop.stop();
}

}  // namespace quadscope::rooms
