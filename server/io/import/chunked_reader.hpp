// Reads a file in chunks that fit the CPU cache and can be parsed in parallel. A chunk offset is only a guess at a row
// boundary, since an earlier quote or bracket may still be open. A chunk that starts at a row boundary and parses to
// its end verifies the next offset. Any other chunk is read again at twice the length.
#pragma once

#include <functional>
#include <span>

#include "io/import/row_batch.hpp"

namespace quadscope::io {

struct read_job {
    std::string_view text;
    const read_options& options;
    std::int64_t max_items;
    unsigned threads;
};

/// Returns offsets from `start` to `end`, both included. `guess_row_end` returns a likely row boundary at or after its
/// argument.
std::vector<std::size_t> compute_chunk_offsets(std::size_t start, std::size_t end,
                                               const std::function<std::size_t(std::size_t)>& guess_row_end);

/// Calls `read` with ranges of doubling length from `chunk_offsets[first]` until it returns true. Returns the index of
/// the offset at which that range ends.
std::size_t read_complete_rows(std::span<const std::size_t> chunk_offsets, std::size_t first,
                               const std::function<bool(std::size_t begin, std::size_t end)>& read);

/// Returns false if `end` is not a row boundary. At the end of the file it must throw instead.
using chunk_reader = std::function<bool(std::size_t begin, std::size_t end, row_batch& batch)>;

/// Each thread calls `make_reader` once.
file_items read_chunks(const read_job& job, const column_mapping& mapping, file_format format,
                       std::span<const std::size_t> chunk_offsets, const std::function<chunk_reader()>& make_reader);

}  // namespace quadscope::io
