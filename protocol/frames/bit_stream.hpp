// Bytes, varints and bit strings, as README.md defines them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <vector>

namespace quadscope::protocol {

static_assert(std::endian::native == std::endian::little, "numbers are copied to the wire as they lie in memory");

using bytes = std::vector<std::uint8_t>;

struct bad_frame : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* error_message) {
    if (!condition) throw bad_frame(error_message);
}

class bit_writer {
public:
    explicit bit_writer(bytes& out) : out_(out) {}

    template <class T>
    void write_fixed(T value) {
        out_.resize(out_.size() + sizeof value);
        std::memcpy(out_.data() + out_.size() - sizeof value, &value, sizeof value);
    }

    void write_varint(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<std::uint8_t>(value | 0x80));
        out_.push_back(static_cast<std::uint8_t>(value));
    }

    void append(std::span<const std::uint8_t> data) { out_.insert(out_.end(), data.begin(), data.end()); }

    /// Adds to a bit string. `value` fits in `width` bits, and `width` is at most 32.
    void write_bits(std::uint32_t value, unsigned width) {
        buffer_ |= std::uint64_t{value} << buffered_bit_count_;
        buffered_bit_count_ += width;
        if (buffered_bit_count_ < 32) return;
        write_fixed(static_cast<std::uint32_t>(buffer_));
        buffer_ >>= 32;
        buffered_bit_count_ -= 32;
    }

    void write_unary(std::uint32_t zeros) {
        for (; zeros >= 32; zeros -= 32) write_bits(0, 32);
        write_bits(1U << zeros, zeros + 1);
    }

    void align_to_byte() {
        for (unsigned shift = 0; shift < buffered_bit_count_; shift += 8) {
            out_.push_back(static_cast<std::uint8_t>(buffer_ >> shift));
        }
        buffer_ = buffered_bit_count_ = 0;
    }

private:
    bytes& out_;
    std::uint64_t buffer_ = 0;
    unsigned buffered_bit_count_ = 0;
};

/// Throws bad_frame instead of reading past the end.
class bit_reader {
public:
    explicit bit_reader(std::span<const std::uint8_t> in) : in_(in) {}

    std::size_t get_remaining_bits() const { return in_.size() * 8 - position_; }

    template <class T>
    T read_fixed() {
        T value;
        std::memcpy(&value, in_.data() + skip_bits(sizeof value * 8) / 8, sizeof value);
        return value;
    }

    std::uint64_t read_varint() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 56; shift += 7) {
            const auto byte = read_fixed<std::uint8_t>();
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80 && value >> 53 == 0) return value;
        }
        throw bad_frame("a varint is 2^53 or more");
    }

    std::uint32_t read_bits(unsigned width) {
        const auto value = peek_bits() & ((std::uint64_t{1} << width) - 1);
        skip_bits(width);
        return static_cast<std::uint32_t>(value);
    }

    std::uint64_t read_unary() {
        for (std::uint64_t zeros = 0;; zeros += 32) {
            const auto run = static_cast<unsigned>(std::countr_zero(static_cast<std::uint32_t>(peek_bits())));
            skip_bits(std::min(run + 1, 32U));
            if (run < 32) return zeros + run;
        }
    }

    void align_to_byte() { position_ = (position_ + 7) / 8 * 8; }

    std::span<const std::uint8_t> get_remaining_bytes() const { return in_.subspan(position_ / 8); }
    void require_end() const { require(get_remaining_bits() == 0, "the frame has trailing bytes"); }

private:
    /// The next 32 bits at least, with zeros past the end.
    std::uint64_t peek_bits() const {
        const auto unread = get_remaining_bytes();
        std::uint64_t word = 0;
        if (unread.size() >= sizeof word) {
            std::memcpy(&word, unread.data(), sizeof word);
        } else if (!unread.empty()) {
            std::memcpy(&word, unread.data(), unread.size());
        }
        return word >> position_ % 8;
    }

    std::size_t skip_bits(std::size_t width) {
        if (width > get_remaining_bits()) throw bad_frame("the frame is truncated");
        position_ += width;
        return position_ - width;
    }

    std::span<const std::uint8_t> in_;
    std::size_t position_ = 0;  ///< In bits.
};

}  // namespace quadscope::protocol
