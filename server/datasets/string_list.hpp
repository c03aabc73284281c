#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quadscope::datasets {

/// Stores many short strings contiguously in one buffer.
class string_list {
public:
    std::size_t size() const { return ends_.size(); }
    bool empty() const { return ends_.empty(); }
    std::size_t get_text_bytes() const { return text_.size(); }

    std::string_view operator[](std::size_t index) const {
        const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
        return {text_.data() + begin, ends_[index] - begin};
    }

    void push_back(std::string_view text) {
        text_.append(text);
        ends_.push_back(text_.size());
    }

    void reserve(std::size_t strings, std::size_t bytes) {
        ends_.reserve(strings);
        text_.reserve(bytes);
    }

    void clear() {
        text_.clear();
        ends_.clear();
    }

private:
    std::string text_;
    std::vector<std::size_t> ends_;
};

}  // namespace quadscope::datasets
