#include "datasets/id_column.hpp"

#include <ranges>

namespace quadscope::datasets {
namespace {

std::size_t get_heap_bytes(const item_id& id) {
    constexpr std::size_t allocation_granularity = 16;
    const auto* const text = std::get_if<std::string>(&id);
    return text != nullptr && text->size() > std::string().capacity() ? text->size() + allocation_granularity : 0;
}

}  // namespace

id_column::id_column(std::vector<item_id> ids) {
    for (auto run : ids | std::views::chunk(block_size)) {
        store_block(blocks_.size(), std::make_shared<const block>(std::from_range, run | std::views::as_rvalue));
    }
}

id_column::id_column(std::vector<std::uint32_t> keys, string_list names)
    : keys_(std::make_shared<const std::vector<std::uint32_t>>(std::move(keys))),
      names_(std::make_shared<const string_list>(std::move(names))) {}

id_view id_column::operator[](std::uint32_t item) const {
    if (const auto index = item / block_size; index < blocks_.size() && blocks_[index]) {
        const auto& ids = *blocks_[index];
        return item % block_size < ids.size() ? to_id_view(ids[item % block_size]) : id_view();
    }
    if (!keys_ || item >= keys_->size()) return {};
    const auto key = (*keys_)[item];
    if (names_->empty()) return std::int64_t{key};
    return (*names_)[key];
}

id_column id_column::select_keys(std::vector<std::uint32_t> keys) const {
    auto selection = *this;
    selection.keys_ = std::make_shared<const std::vector<std::uint32_t>>(std::move(keys));
    return selection;
}

void id_column::store_block(std::size_t index, std::shared_ptr<const block> ids) {
    if (blocks_.size() <= index) blocks_.resize(index + 1);
    if (!blocks_[index]) {
        ++block_count_;
        for (const auto& id : *ids) block_text_bytes_ += get_heap_bytes(id);
    }
    blocks_[index] = std::move(ids);
}

std::size_t id_column::get_file_bytes() const {
    if (!keys_) return 0;
    return keys_->size() * sizeof(std::uint32_t) + names_->size() * sizeof(std::size_t) + names_->get_text_bytes();
}

std::size_t id_column::get_block_bytes() const {
    return block_count_ * block_size * sizeof(item_id) + block_text_bytes_;
}

std::size_t id_column::get_max_text_bytes() const {
    // The allocator's rounding at most doubles a string that is too long to be stored inline.
    return block_text_bytes_ + (names_ ? 2 * names_->get_text_bytes() : 0);
}

void id_column_editor::set_id(std::uint32_t item, item_id id) {
    constexpr auto block_size = id_column::block_size;
    const auto index = item / block_size;
    auto*& writable_block = copied_blocks_[index];
    if (writable_block == nullptr) {
        auto copy = std::make_shared<id_column::block>(block_size);
        for (std::uint32_t offset = 0; offset < block_size; ++offset) {
            (*copy)[offset] = to_item_id(column_[index * block_size + offset]);
        }
        writable_block = copy.get();
        column_.store_block(index, std::move(copy));
    }
    auto& stored_id = (*writable_block)[item % block_size];
    column_.block_text_bytes_ += get_heap_bytes(id) - get_heap_bytes(stored_id);
    stored_id = std::move(id);
}

}  // namespace quadscope::datasets
