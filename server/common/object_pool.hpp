#pragma once

#include <memory>
#include <mutex>

namespace quadscope::common {

/// A pool that retains the most recently released object, so that a later tick reuses its buffers. An object may be
/// released on any thread.
template <class T>
class object_pool {
public:
    std::shared_ptr<T> acquire() {
        auto object = storage_->exchange(nullptr);
        if (!object) object = std::make_unique<T>();
        return {object.release(), [pool = storage_](T* released) { pool->exchange(std::unique_ptr<T>(released)); }};
    }

private:
    struct storage {
        std::unique_ptr<T> exchange(std::unique_ptr<T> object) {
            const std::scoped_lock lock(mutex);
            free_object.swap(object);
            return object;
        }

        std::mutex mutex;
        std::unique_ptr<T> free_object;
    };

    std::shared_ptr<storage> storage_ = std::make_shared<storage>();
};

}  // namespace quadscope::common
