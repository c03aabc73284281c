// Heights from a greyscale PNG.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace quadscope::io {

inline constexpr std::uint32_t max_image_side = 4097;

struct image_header {
    std::uint32_t width = 0, height = 0;
    unsigned bits = 0;  ///< The bit depth of a sample in the file.
};

struct height_image {
    image_header header;
    std::vector<std::uint16_t> samples;  ///< Row by row from the top. White is 65,535 at any depth.
};

/// Decodes no pixels. Throws request_error, also for a side above `max_image_side`.
image_header read_image_header(std::string_view png);

/// Returns the stored sample values: gamma, profiles and alpha are ignored. Throws request_error, also for a color
/// image.
height_image read_height_image(std::string_view png);

/// Resamples `image` bilinearly to `size` x `size` samples, with the corners aligned.
std::vector<std::uint16_t> resample(const height_image& image, std::size_t size);

}  // namespace quadscope::io
