#pragma once

#include <optional>
#include <type_traits>

#include <quadscope/box_globe.hpp>
#include <quadscope/box_types.hpp>
#include <quadscope/detail/callback_ref.hpp>

namespace quadscope::detail {

template <class Filter>
concept is_category_mask = std::is_same_v<Filter, category_mask>;

template <class Filter>
concept is_id_predicate = std::is_invocable_v<Filter&, std::uint32_t>;

/// The filter arguments of a query on the globe: at most one of each kind, in any order.
template <class... Filters>
concept globe_filters =
    sizeof...(Filters) == int{(is_category_mask<Filters> || ...)} + int{(is_id_predicate<Filters> || ...)} +
                              int{(std::is_same_v<Filters, globe::exact_boxes> || ...)};

/// The filter arguments of a query on the plane.
template <class... Filters>
concept box_filters = globe_filters<Filters...> && !(std::is_same_v<Filters, globe::exact_boxes> || ...);

/// A type-erased reference to a query's filter arguments.
struct box_filter {
    std::optional<std::uint32_t> mask;
    std::span<const box<double>> exact_boxes;
    void* predicate = nullptr;
    bool (*call_predicate)(void*, std::uint32_t) = nullptr;
    neighbor* (*filter_neighbors)(void*, std::span<neighbor>) = nullptr;  ///< Inlines the predicate.

    void add(category_mask categories) { mask = categories.bits; }
    void add(globe::exact_boxes boxes) { exact_boxes = boxes.by_id; }
    template <is_id_predicate Predicate>
    void add(Predicate& callable) {
        predicate = static_cast<void*>(&callable);
        call_predicate = &id_callback::call<Predicate>;
        filter_neighbors = [](void* erased, std::span<neighbor> neighbors) {
            neighbor* end = neighbors.data();
            for (const neighbor candidate : neighbors) {
                *end = candidate;
                end += id_callback::call<Predicate>(erased, candidate.id) ? 1 : 0;
            }
            return end;
        };
    }

    [[nodiscard]] bool accepts_category(std::uint32_t category) const { return !mask || (*mask & category) != 0; }
    [[nodiscard]] bool accepts_id(std::uint32_t id) const {
        return predicate == nullptr || call_predicate(predicate, id);
    }
    /// Moves the neighbors that the predicate accepts to the front, and returns their end.
    [[nodiscard]] neighbor* erase_rejected_neighbors(std::span<neighbor> neighbors) const {
        return predicate == nullptr ? neighbors.data() + neighbors.size() : filter_neighbors(predicate, neighbors);
    }
};

template <class... Filters>
box_filter make_box_filter(Filters&... filters) {
    box_filter result;
    (result.add(filters), ...);
    return result;
}

}  // namespace quadscope::detail
