// The limits of the file readers. docs/data-reference.md has the same table.
#pragma once

#include <cstddef>

#include "datasets/item_id.hpp"

namespace quadscope::io {

inline constexpr std::size_t max_columns = 16'384;
using datasets::max_id_bytes;
inline constexpr std::size_t max_nesting = 32;
inline constexpr std::size_t max_rows_above_header = 100;
inline constexpr std::size_t max_header_end = std::size_t{1} << 20U;  ///< In bytes from the file's start.
/// Keeps row numbers within 32 bits. Uploads have lower limits.
inline constexpr std::size_t max_file_bytes = (std::size_t{1} << 32U) - 1;

// A room keeps its file's report and repeats it in each description. These keep it under 64 KiB for any file.
inline constexpr std::size_t max_reported_name_bytes = 256;
inline constexpr std::size_t max_reported_header_bytes = std::size_t{16} << 10U;  ///< As JSON text.
inline constexpr std::size_t max_reported_sample_bytes = std::size_t{16} << 10U;  ///< As JSON text.

}  // namespace quadscope::io
