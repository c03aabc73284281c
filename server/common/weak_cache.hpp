#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace quadscope::common {

/// Caches weak pointers to expensive values, so that rooms with the same parameters share one. Thread-safe. Concurrent
/// misses on one key each create the value, and neither blocks.
template <class Key, class Value>
class weak_cache {
public:
    /// `create` returns a shared_ptr to the value.
    template <class Factory>
    std::shared_ptr<const Value> get_or_create(const Key& key, const Factory& create) {
        std::unique_lock lock(mutex_);
        if (const auto entry = entries_.find(key); entry != entries_.end()) {
            if (auto value = entry->second.lock()) return value;
        }
        lock.unlock();
        std::shared_ptr<const Value> value = create();
        lock.lock();
        std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
        entries_[key] = value;
        return value;
    }

private:
    std::mutex mutex_;
    std::map<Key, std::weak_ptr<const Value>> entries_;
};

}  // namespace quadscope::common
