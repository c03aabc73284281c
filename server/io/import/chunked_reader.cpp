#include "io/import/chunked_reader.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "io/import/table_builder.hpp"

namespace quadscope::io {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{256} << 10U;
constexpr std::size_t max_threads = 8;  ///< More threads would parse faster than one thread can collect.
constexpr std::size_t slots_per_thread = 8;

/// Worker threads parse chunks in any order. One worker at a time passes the parsed chunks to the table_builder, in
/// file order.
class chunk_queue {
public:
    chunk_queue(std::span<const std::size_t> chunk_offsets, const column_mapping& mapping, table_builder& builder,
                std::size_t thread_count)
        : chunk_offsets_(chunk_offsets),
          chunk_count_(chunk_offsets.size() - 1),
          slots_(thread_count * slots_per_thread, slot{row_batch(mapping)}),
          builder_(builder) {}

    void run_worker(const std::function<chunk_reader()>& make_reader) noexcept {
        try {
            process_chunks(make_reader());
        } catch (...) {
            const std::lock_guard lock(mutex_);
            failure_ = std::current_exception();
            state_changed_.notify_all();
        }
    }

    void rethrow_failure() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    struct alignas(128) slot {
        row_batch batch;
        bool is_ready = false, is_complete = false;
        std::exception_ptr error;  ///< Ignored until the chunk is verified to start at a row boundary.
    };

    slot& get_slot(std::size_t chunk) { return slots_[chunk % slots_.size()]; }

    void process_chunks(const chunk_reader& read) {
        std::unique_lock lock(mutex_);
        while (!failure_ && verified_end_ < chunk_count_) {
            if (get_slot(next_to_collect_).is_ready) {
                const std::size_t chunk = next_to_collect_, verified_end = verified_end_;
                get_slot(chunk).is_ready = false;
                lock.unlock();
                const std::size_t end = chunk < verified_end ? verified_end : collect_chunk(chunk, read);
                lock.lock();
                verified_end_ = end;
                ++next_to_collect_;
                state_changed_.notify_all();
            } else if (next_to_read_ < std::min(chunk_count_, next_to_collect_ + slots_.size())) {
                const std::size_t chunk = next_to_read_++;
                const bool is_needed = chunk >= verified_end_;
                lock.unlock();
                if (is_needed) try_read_chunk(chunk, read);
                lock.lock();
                get_slot(chunk).is_ready = true;
            } else {
                state_changed_.wait(lock);
            }
        }
    }

    void try_read_chunk(std::size_t chunk, const chunk_reader& read) {
        slot& target = get_slot(chunk);
        target.error = nullptr;
        target.batch.clear();
        try {
            target.is_complete = read(chunk_offsets_[chunk], chunk_offsets_[chunk + 1], target.batch);
        } catch (...) {
            target.error = std::current_exception();
        }
    }

    /// Returns the index in `chunk_offsets_` up to which the file is now collected.
    std::size_t collect_chunk(std::size_t chunk, const chunk_reader& read) {
        slot& source = get_slot(chunk);
        if (source.error) std::rethrow_exception(source.error);
        const auto reread_range = [&](std::size_t begin, std::size_t end) {
            source.batch.clear();
            return end > chunk_offsets_[chunk + 1] && read(begin, end, source.batch);
        };
        const std::size_t last =
            source.is_complete ? chunk + 1 : read_complete_rows(chunk_offsets_, chunk, reread_range);
        const auto count_bytes_to = [&](std::size_t boundary_index) {
            return static_cast<double>(chunk_offsets_[boundary_index] - chunk_offsets_[chunk]);
        };
        builder_.add(source.batch, last == chunk_count_ ? 1 : count_bytes_to(last) / count_bytes_to(chunk_count_));
        return last;
    }

    std::span<const std::size_t> chunk_offsets_;
    std::size_t chunk_count_;
    std::vector<slot> slots_;  ///< A slot is owned by the thread that reads or collects its chunk.
    table_builder& builder_;

    std::mutex mutex_;  ///< Guards all members below, and `slot::is_ready`.
    std::condition_variable state_changed_;
    std::size_t next_to_read_ = 0, next_to_collect_ = 0;  ///< Chunk indices.
    std::size_t verified_end_ = 0;  ///< Index of a verified row boundary. Skips ahead when a chunk is extended.
    std::exception_ptr failure_;
};

}  // namespace

std::vector<std::size_t> compute_chunk_offsets(std::size_t start, std::size_t end,
                                               const std::function<std::size_t(std::size_t)>& guess_row_end) {
    std::vector<std::size_t> chunk_offsets{start};
    do {
        const std::size_t target = chunk_offsets.back() + chunk_bytes;
        chunk_offsets.push_back(target < end ? guess_row_end(target) : end);
    } while (chunk_offsets.back() < end);
    return chunk_offsets;
}

std::size_t read_complete_rows(std::span<const std::size_t> chunk_offsets, std::size_t first,
                               const std::function<bool(std::size_t, std::size_t)>& read) {
    for (std::size_t length = 1;; length *= 2) {
        const std::size_t last = std::min(first + length, chunk_offsets.size() - 1);
        if (read(chunk_offsets[first], chunk_offsets[last]) || last == chunk_offsets.size() - 1) return last;
    }
}

file_items read_chunks(const read_job& job, const column_mapping& mapping, file_format format,
                       std::span<const std::size_t> chunk_offsets, const std::function<chunk_reader()>& make_reader) {
    table_builder builder(mapping, format, job.max_items);
    const std::size_t thread_count =
        std::clamp<std::size_t>(job.threads, 1, std::min(max_threads, chunk_offsets.size() - 1));
    chunk_queue queue(chunk_offsets, mapping, builder, thread_count);
    {
        std::vector<std::jthread> workers;
        while (workers.size() + 1 < thread_count) workers.emplace_back([&] { queue.run_worker(make_reader); });
        queue.run_worker(make_reader);
    }
    queue.rethrow_failure();
    return builder.finish();
}

}  // namespace quadscope::io
