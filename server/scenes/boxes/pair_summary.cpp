#include "scenes/boxes/pair_summary.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <quadscope/detail/append_pairs.hpp>

#include "common/stopwatch.hpp"
#include "queries/region.hpp"
#include "scenes/memory_estimate.hpp"

namespace quadscope::scenes::boxes {
namespace {

/// Returns a visitor that passes on to `consume` only the pairs whose `exact_boxes` touch, or all if that is empty.
template <class Consume>
auto filter_pairs(std::span<const box<double>> exact_boxes, Consume consume) {
    return [exact_boxes, consume](std::span<const id_pair> batch) {
        if (exact_boxes.empty()) return consume(batch);
        const auto is_false_positive = [&](const id_pair& pair) {
            return !globe::intersects_wrapped(exact_boxes[pair.first], exact_boxes[pair.second]);
        };
        while (!batch.empty()) {
            const auto run_size =
                static_cast<std::size_t>(std::ranges::find_if(batch, is_false_positive) - batch.begin());
            if (run_size > 0 && !consume(batch.first(run_size))) return false;
            batch = batch.subspan(std::min(run_size + 1, batch.size()));
        }
        return true;
    };
}

/// Appends pairs of `batch` until `pairs` has `max_size`, and reserves no more than that. Returns the remaining ones.
std::span<const id_pair> append_within_limit(std::vector<id_pair>& pairs, std::span<const id_pair> batch,
                                             std::size_t max_size) {
    const auto appended = batch.first(std::min(batch.size(), max_size - pairs.size()));
    pairs.reserve(std::min(std::bit_ceil(pairs.size() + appended.size()), max_size));
    detail::append_pairs(pairs, appended);
    return batch.subspan(appended.size());
}

}  // namespace

template <class T>
void pair_summary::search_tree(box_tree<T>& tree, std::span<const box<double>> exact_boxes) {
    exact_boxes_ = exact_boxes;
    stored_pairs_.clear();
    collision_flags_.assign(tree.size(), 0);
    common::stopwatch stopwatch;
    std::size_t count = 0;
    const auto add_batch = [&, max_size = get_max_stored_pairs(tree.size())](std::span<const id_pair> batch) {
        count += batch.size();
        set_collision_flags(append_within_limit(stored_pairs_, batch, max_size));
        return true;
    };
    const bool is_complete = tree.visit_pairs(filter_pairs(exact_boxes, add_batch), max_pair_work);
    search_ns_ = stopwatch.take_elapsed_ns();
    if (is_complete) {
        count_ = count;
        set_collision_flags(stored_pairs_);
    } else {
        count_.reset();
        std::ranges::fill(collision_flags_, 0);
    }
}

void pair_summary::set_collision_flags(std::span<const id_pair> pairs) {
    auto* const flags = collision_flags_.data();
    for (const auto& [first, second] : pairs) flags[first] = flags[second] = 1;
}

template <class T>
queries::pair_list pair_summary::list_pairs(const box_index<T>& index, std::size_t limit,
                                            std::string_view parameter_names) const {
    if (!count_) {
        throw common::request_error(
            common::error_kind::result_too_large,
            std::format("the pair search exceeded its work budget of {} tests, a pair counting as "
                        "16; lower {}, or raise max_depth",
                        max_pair_work, parameter_names));
    }
    queries::pair_list result{.found = *count_};
    const std::size_t result_size = std::min(limit, *count_);
    result.pairs.reserve(result_size);
    const auto add_batch = [&](std::span<const id_pair> batch) {
        append_within_limit(result.pairs, batch, result_size);
        return result.pairs.size() < result_size;
    };
    if (result_size <= stored_pairs_.size()) {
        add_batch(stored_pairs_);
    } else {
        // It needs no budget: the same pairs were found within one.
        index.visit_pairs(filter_pairs(exact_boxes_, add_batch));
    }
    return result;
}

template void pair_summary::search_tree(box_tree<float>&, std::span<const box<double>>);
template void pair_summary::search_tree(box_tree<double>&, std::span<const box<double>>);
template queries::pair_list pair_summary::list_pairs(const box_index<float>&, std::size_t, std::string_view) const;
template queries::pair_list pair_summary::list_pairs(const box_index<double>&, std::size_t, std::string_view) const;

}  // namespace quadscope::scenes::boxes
