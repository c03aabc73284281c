#pragma once

#include <functional>
#include <map>
#include <vector>

#include "api/file_transfer.hpp"
#include "common/clock.hpp"

namespace quadscope::relay {

/// Coalesces and caches an edge's downloads, so that the origin sends a file once for many viewers. Each reply is
/// validated by an origin request that started after the viewer's request. Not thread-safe.
class download_cache {
public:
    using reply_callback = std::function<void(api::transfer_reply)>;
    /// Requests the file from the origin. `etag` is that of the cached file.
    using fetch_function = std::function<void(const std::string& etag, reply_callback)>;

    /// Requests with the same `key` must be entitled to the same file.
    void get_file(const std::string& key, fetch_function fetch, std::string if_none_match, reply_callback on_done);
    void evict_unused_since(common::clock::time_point cutoff_time);

private:
    struct waiter {
        std::string if_none_match;
        reply_callback on_done;
    };

    struct entry {
        scenes::served_file cached_file;  ///< Its ETag is empty if nothing is cached.
        bool is_fetching = false;
        fetch_function fetch;
        std::vector<waiter> waiters;
        common::clock::time_point last_use;
    };

    void fetch_for_waiters(entry& cache_entry);
    void store_file(entry& cache_entry, scenes::served_file file);

    std::map<std::string, entry> entries_;
    std::size_t cached_bytes_ = 0;
};

}  // namespace quadscope::relay
