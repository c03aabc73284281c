#include "io/import/png/height_image.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstring>
#include <format>
#include <span>

#include "io/import/parse_error.hpp"

namespace quadscope::io {
namespace {

/// Image editors dither and convert each channel separately, so the channels of a grey pixel may differ by this much.
constexpr int grey_tolerance = 3 * 257;

class png_reader {
public:
    explicit png_reader(std::string_view bytes) : remaining_(bytes) {
        if (bytes.empty()) throw_parse_error("the file is empty; heights need a greyscale PNG");
        if (png_sig_cmp(reinterpret_cast<png_const_bytep>(bytes.data()), 0, bytes.size()) != 0) {
            throw_parse_error("the file is not a PNG: it does not start with the PNG signature");
        }
        png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
        info_ = png_create_info_struct(png_);
        if (info_ != nullptr) return;
        png_destroy_read_struct(&png_, nullptr, nullptr);
        throw std::bad_alloc();
    }
    png_reader(const png_reader&) = delete;
    png_reader& operator=(const png_reader&) = delete;
    ~png_reader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    image_header read_header() {
        call_with_error_handler([&] {
            png_set_read_fn(png_, this, on_read);
            png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // So that the error below names the size.
            // Skips gamma, profile and text chunks, so they neither change the heights nor decompress to gigabytes.
            png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
            png_read_info(png_, info_);
        });
        const bool has_palette = png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
        const image_header header{png_get_image_width(png_, info_), png_get_image_height(png_, info_),
                                  has_palette ? 8U : png_get_bit_depth(png_, info_)};
        if (std::max(header.width, header.height) > max_image_side) {
            throw_parse_error(std::format("the PNG is too large: it has {} x {} pixels, and the limit is {} x {}",
                                          header.width, header.height, max_image_side, max_image_side));
        }
        return header;
    }

    height_image read_image() {
        height_image image{read_header()};
        const auto [width, height, bits] = image.header;
        call_with_error_handler([&] {
            png_set_expand_16(png_);
            png_set_swap(png_);
            png_read_update_info(png_, info_);
        });
        const std::size_t channels = png_get_channels(png_, info_);
        std::vector<std::uint16_t> line(width * channels);
        image.samples.resize(std::size_t{width} * height);

        // An interlaced file has seven passes. Reading them one by one avoids a buffer for the whole color image.
        for (const auto& pass : list_passes()) {
            if (pass.first_x >= width) continue;
            for (auto y = pass.first_y; y < height; y += pass.y_step) {
                call_with_error_handler([&] { png_read_row(png_, reinterpret_cast<png_bytep>(line.data()), nullptr); });
                const auto* pixel = line.data();
                for (auto x = pass.first_x; x < width; x += pass.x_step, pixel += channels) {
                    image.samples[std::size_t{y} * width + x] = to_greyscale({pixel, channels}, x, y);
                }
            }
        }
        return image;
    }

private:
    struct interlace_pass {
        std::uint32_t first_x, first_y, x_step, y_step;
    };

    std::vector<interlace_pass> list_passes() const {
        if (png_get_interlace_type(png_, info_) == PNG_INTERLACE_NONE) return {{0, 0, 1, 1}};
        std::vector<interlace_pass> passes;
        passes.reserve(PNG_INTERLACE_ADAM7_PASSES);
        for (unsigned number = 0; number < PNG_INTERLACE_ADAM7_PASSES; ++number) {
            passes.push_back({PNG_PASS_START_COL(number), PNG_PASS_START_ROW(number), 1U << PNG_PASS_COL_SHIFT(number),
                              1U << PNG_PASS_ROW_SHIFT(number)});
        }
        return passes;
    }

    static std::uint16_t to_greyscale(std::span<const std::uint16_t> pixel, std::uint32_t x, std::uint32_t y) {
        if (pixel.size() < 3) return pixel[0];
        const auto [min_channel, max_channel] = std::minmax({pixel[0], pixel[1], pixel[2]});
        if (max_channel - min_channel <= grey_tolerance) return pixel[1];
        // Some tools mark no-data pixels with a transparent key color.
        if (pixel.size() == 4 && pixel[3] == 0) return 0;
        throw_parse_error(
            std::format("the PNG is in color: pixel ({}, {}) is #{:02x}{:02x}{:02x}; save it as greyscale, "
                        "with black for low and white for high",
                        x, y, pixel[0] >> 8, pixel[1] >> 8, pixel[2] >> 8));
    }

    /// libpng reports errors with longjmp, so `call` must own no object with a destructor.
    template <class Call>
    void call_with_error_handler(const Call& call) {
        if (setjmp(png_jmpbuf(png_)) != 0)
            throw_parse_error(std::format("the PNG is damaged: {}", error_message_.data()));
        call();
    }

    static void on_error(png_structp png, png_const_charp message) {
        auto& error_message = static_cast<png_reader*>(png_get_error_ptr(png))->error_message_;
        std::strncpy(error_message.data(), message, error_message.size() - 1);
        png_longjmp(png, 1);
    }

    static void on_read(png_structp png, png_bytep out, std::size_t count) {
        auto& remaining = static_cast<png_reader*>(png_get_io_ptr(png))->remaining_;
        if (count > remaining.size()) png_error(png, "the file ends early");
        std::memcpy(out, remaining.data(), count);
        remaining.remove_prefix(count);
    }

    std::string_view remaining_;
    std::array<char, 256> error_message_{};
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
};

/// A position between two adjacent pixels along one axis.
struct interpolation_weight {
    std::size_t before, after;
    float fraction;  ///< The weight of `after`.

    float interpolate(float before_value, float after_value) const {
        return before_value + fraction * (after_value - before_value);
    }
};

std::vector<interpolation_weight> compute_weights(std::size_t pixels, std::size_t size) {
    std::vector<interpolation_weight> weights(size);
    for (std::size_t index = 0; index < size; ++index) {
        const auto scaled_position = index * (pixels - 1), before = scaled_position / (size - 1);
        weights[index] = {before, std::min(before + 1, pixels - 1),
                          static_cast<float>(scaled_position % (size - 1)) / static_cast<float>(size - 1)};
    }
    return weights;
}

}  // namespace

image_header read_image_header(std::string_view png) {
    return png_reader(png).read_header();
}

height_image read_height_image(std::string_view png) {
    return png_reader(png).read_image();
}

std::vector<std::uint16_t> resample(const height_image& image, std::size_t size) {
    const std::size_t width = image.header.width;
    const auto columns = compute_weights(width, size);
    std::vector<std::uint16_t> samples(size * size);
    std::vector<float> line(width);
    auto out = samples.begin();
    for (const auto& row : compute_weights(image.header.height, size)) {
        const auto *above = &image.samples[row.before * width], *below = &image.samples[row.after * width];
        // Adds 0.5, so that the conversion to an integer below rounds.
        for (std::size_t x = 0; x < width; ++x) line[x] = row.interpolate(above[x], below[x]) + 0.5F;
        for (const auto& col : columns)
            *out++ = static_cast<std::uint16_t>(col.interpolate(line[col.before], line[col.after]));
    }
    return samples;
}

}  // namespace quadscope::io
