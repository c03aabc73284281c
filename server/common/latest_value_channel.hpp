#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "common/event_loop.hpp"

namespace quadscope::common {

/// Publishes immutable values to listeners on other threads. Only the latest value is kept, so there is no queue.
/// Publishing costs one post for each subscribed thread, independent of the number of listeners.
template <class T>
class latest_value_channel : public std::enable_shared_from_this<latest_value_channel<T>> {
public:
    using value = std::shared_ptr<const T>;
    using listener = std::function<void(const value&)>;

private:
    struct subscriber_slot {
        listener on_value;  ///< Empty in a free slot.
        clock::time_point suspended_until;
    };

    /// The subscribers of one event loop. Only that loop's thread accesses the slots.
    struct thread_subscribers {
        std::deque<subscriber_slot> slots;
        std::vector<subscriber_slot*> free_slots;
        std::size_t next_slot = 0;
        // Guarded by the channel's mutex.
        std::size_t visited_count = 0;  ///< Slots visited since the last `publish`.
        bool is_posted = false;
    };

public:
    /// Create and destroy it on its loop, and not from a listener of the same channel.
    class subscription {
    public:
        subscription(std::shared_ptr<latest_value_channel> channel, event_loop& loop, listener on_value)
            : channel_(std::move(channel)) {
            const std::scoped_lock lock(channel_->mutex_);
            subscribers_ = &channel_->subscribers_by_loop_[&loop];
            if (subscribers_->free_slots.empty()) {
                subscribers_->free_slots.push_back(&subscribers_->slots.emplace_back());
            }
            slot_ = subscribers_->free_slots.back();
            subscribers_->free_slots.pop_back();
            *slot_ = {std::move(on_value), {}};
        }
        subscription(const subscription&) = delete;
        subscription& operator=(const subscription&) = delete;
        ~subscription() {
            slot_->on_value = nullptr;
            subscribers_->free_slots.push_back(slot_);
        }

        /// Null before the first value.
        value get_latest_value() const {
            const std::scoped_lock lock(channel_->mutex_);
            return channel_->latest_;
        }

        /// Skips transient values until `resume_time`, without accessing the listener's memory.
        void suspend_until(clock::time_point resume_time) { slot_->suspended_until = resume_time; }

    private:
        std::shared_ptr<latest_value_channel> channel_;
        thread_subscribers* subscribers_;
        subscriber_slot* slot_;
    };

    void publish(value latest, bool is_transient = false) {
        const std::scoped_lock lock(mutex_);
        latest_.swap(latest);
        is_transient_ = is_transient;
        for (auto& [loop, subscribers] : subscribers_by_loop_) {
            subscribers.visited_count = 0;
            if (!std::exchange(subscribers.is_posted, true)) post_batch(*loop, subscribers);
        }
    }

private:
    /// Small batches let replies and acknowledgements run in between, and writes complete while their memory is still
    /// cached.
    static constexpr std::size_t max_batch_size = 32;

    void post_batch(event_loop& loop, thread_subscribers& subscribers) {
        loop.post(bind_weak(this->weak_from_this(), [&loop, &subscribers](latest_value_channel& self) {
            self.deliver_batch(loop, subscribers);
        }));
    }

    /// Notifies up to `max_batch_size` subscribers round-robin from `next_slot`, so dropped values are spread evenly.
    void deliver_batch(event_loop& loop, thread_subscribers& subscribers) {
        std::array<subscriber_slot*, max_batch_size> batch;
        std::size_t count = 0;
        std::unique_lock lock(mutex_);
        const value latest = latest_;
        const auto now = is_transient_ ? clock::now() : clock::time_point::max();
        for (; subscribers.visited_count < subscribers.slots.size() && count < batch.size();
             ++subscribers.visited_count) {
            auto& slot = subscribers.slots[subscribers.next_slot];
            if (++subscribers.next_slot == subscribers.slots.size()) subscribers.next_slot = 0;
            if (slot.on_value && slot.suspended_until <= now) batch[count++] = &slot;
        }
        const bool has_more = subscribers.is_posted = subscribers.visited_count < subscribers.slots.size();
        lock.unlock();
        for (std::size_t index = 0; index < count; ++index) batch[index]->on_value(latest);
        if (has_more) post_batch(loop, subscribers);
    }

    std::mutex mutex_;
    value latest_;
    bool is_transient_ = false;
    std::map<event_loop*, thread_subscribers> subscribers_by_loop_;
};

}  // namespace quadscope::common
