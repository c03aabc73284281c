#include "relay/edge/download_cache.hpp"

#include "resources/server_limits.hpp"

namespace quadscope::relay {
namespace {

constexpr std::size_t max_cached_bytes = 128 * resources::mebibyte, max_entry_count = 1'024;

std::size_t get_file_size(const scenes::served_file& file) {
    return file.bytes ? file.bytes->size() : 0;
}

}  // namespace

void download_cache::get_file(const std::string& key, fetch_function fetch, std::string if_none_match,
                              reply_callback on_done) {
    // Watchers choose the keys, so the number of distinct keys is unbounded.
    if (entries_.size() >= max_entry_count) evict_unused_since(common::clock::now());
    auto& cache_entry = entries_[key];
    cache_entry.fetch = std::move(fetch);
    cache_entry.last_use = common::clock::now();
    cache_entry.waiters.push_back({std::move(if_none_match), std::move(on_done)});
    if (!cache_entry.is_fetching) fetch_for_waiters(cache_entry);
}

void download_cache::fetch_for_waiters(entry& cache_entry) {
    cache_entry.is_fetching = !cache_entry.waiters.empty();
    if (!cache_entry.is_fetching) return;
    const auto on_reply = [this, &cache_entry,
                           current_waiters = std::exchange(cache_entry.waiters, {})](api::transfer_reply reply) {
        if (reply.status == 304 && cache_entry.cached_file.bytes) reply = {200, cache_entry.cached_file};
        store_file(cache_entry, reply.status == 200 ? reply.file : scenes::served_file());
        for (const auto& [client_etag, on_done] : current_waiters)
            on_done(reply.status == 200 ? api::make_file_reply(reply.file, client_etag) : reply);
        fetch_for_waiters(cache_entry);
    };
    std::exchange(cache_entry.fetch, nullptr)(cache_entry.cached_file.etag, on_reply);
}

void download_cache::store_file(entry& cache_entry, scenes::served_file file) {
    cached_bytes_ -= get_file_size(std::exchange(cache_entry.cached_file, {}));
    if (file.etag.empty() || cached_bytes_ + get_file_size(file) > max_cached_bytes) return;
    cached_bytes_ += get_file_size(file);
    cache_entry.cached_file = std::move(file);
}

void download_cache::evict_unused_since(common::clock::time_point cutoff_time) {
    std::erase_if(entries_, [&](const auto& keyed_entry) {
        const bool is_unused = !keyed_entry.second.is_fetching && keyed_entry.second.last_use <= cutoff_time;
        if (is_unused) cached_bytes_ -= get_file_size(keyed_entry.second.cached_file);
        return is_unused;
    });
}

}  // namespace quadscope::relay
