// Estimates the memory needed to load a file from a sample of its bytes.
#include <algorithm>

#include "io/import/png/height_image.hpp"
#include "scenes/registry.hpp"

namespace quadscope::scenes {
namespace {

/// Counts in evenly spaced windows, since a pass over a whole large file would slow its upload.
std::size_t estimate_character_count(std::string_view text, char character) {
    constexpr std::size_t window_count = 64, window_bytes = 4096;
    const auto stride = std::max(text.size() / window_count, window_bytes);
    std::size_t count = 0;
    for (std::size_t start = 0; start < text.size(); start += stride) {
        count += static_cast<std::size_t>(std::ranges::count(text.substr(start, window_bytes), character));
    }
    return count * stride / window_bytes;
}

std::size_t estimate_row_count(std::string_view text, io::file_format format) {
    if (format == io::file_format::csv) {
        return std::max(estimate_character_count(text, '\n'), estimate_character_count(text, '\r'));
    }
    // A feature is at least two objects.
    return estimate_character_count(text, '{') / (format == io::file_format::geojson ? 2 : 1);
}

}  // namespace

std::size_t estimate_load_bytes(const io::input_file& file, std::int64_t max_items) {
    const auto format = io::detect_format(file);
    if (format == io::file_format::png) {
        const auto header = io::read_image_header(file.bytes);
        return sizeof(std::uint16_t) * header.width * header.height;
    }
    // `bytes_per_row` covers the reader's table and the scene's items, including column growth. `bytes_per_id` covers a
    // string id.
    constexpr std::size_t bytes_per_row = 96, bytes_per_id = 64;
    const auto row_count = std::min(estimate_row_count(file.bytes, format), static_cast<std::size_t>(max_items));
    // Decoding gives at most three bytes of UTF-8 for each byte.
    const std::size_t decoded_bytes = file.options.encoding ? 3 * file.bytes.size() : 0;
    return bytes_per_row * row_count + std::min(file.bytes.size(), bytes_per_id * row_count) + decoded_bytes;
}

}  // namespace quadscope::scenes
