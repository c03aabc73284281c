#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "datasets/item_id.hpp"
#include "datasets/string_list.hpp"

namespace quadscope::datasets {

/// Maps an item index to its id. Copies share blocks of ids, so a change of one id copies one block.
class id_column {
public:
    id_column() = default;
    explicit id_column(std::vector<item_id> ids);
    /// A file's ids, in compact form. Each of `keys` is an index into `names` or, if that is empty, the id itself.
    id_column(std::vector<std::uint32_t> keys, string_list names);

    id_view operator[](std::uint32_t item) const;

    /// Only for an unchanged column of a file. Two items have the same key if they have the same id.
    std::span<const std::uint32_t> get_keys() const { return *keys_; }
    /// Returns the column of the ids that have these `keys`.
    id_column select_keys(std::vector<std::uint32_t> keys) const;

    /// Returns the size of the ids that were loaded from a file.
    std::size_t get_file_bytes() const;
    /// Returns the size of all other ids.
    std::size_t get_block_bytes() const;
    /// Returns an upper bound on the heap memory of one `item_id` copy of each id.
    std::size_t get_max_text_bytes() const;

private:
    friend class id_column_editor;

    static constexpr std::uint32_t block_size = 256;
    using block = std::vector<item_id>;

    void store_block(std::size_t index, std::shared_ptr<const block> ids);

    std::shared_ptr<const std::vector<std::uint32_t>> keys_;  ///< Null without a file.
    std::shared_ptr<const string_list> names_;
    std::vector<std::shared_ptr<const block>> blocks_;  ///< Null or absent where the file's ids apply.
    std::size_t block_count_ = 0, block_text_bytes_ = 0;
};

/// Makes a changed copy of a column.
class id_column_editor {
public:
    explicit id_column_editor(id_column original) : column_(std::move(original)) {}

    id_view operator[](std::uint32_t item) const { return column_[item]; }
    void set_id(std::uint32_t item, item_id id);
    id_column finish() && { return std::move(column_); }

private:
    id_column column_;
    std::map<std::uint32_t, id_column::block*> copied_blocks_;
};

}  // namespace quadscope::datasets
