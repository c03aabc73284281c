#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "timed_index.hpp"

namespace quadscope::bench {
namespace {

/// Finds all pairs within a radius as a particle simulation does: a counting sort into rows of square cells, a half
/// stencil of two contiguous ranges, and an inner loop without branches. It reuses all its buffers.
template <class T>
class cell_list : public timed_index<T> {
public:
    explicit cell_list(double max_cells_per_point)
        : timed_index<T>("cell list"), max_cells_per_point_(max_cells_per_point) {}

    [[nodiscard]] bool supports(const operation& timed) const override { return timed.kind == operation_kind::pairs; }
    void build(const support::point_set<T>& /*points*/) override {}

    void run(const matrix_job<T>& job) override {
        sort_points(job.points, job.queries.pair_radius);
        find_pairs(static_cast<T>(job.queries.pair_radius * job.queries.pair_radius));
        if (job.digest != nullptr) job.add_to_digest(pairs_);
    }

private:
    void sort_points(const support::point_set<T>& input, double radius) {
        const std::uint32_t count = input.size();
        T x0 = input.xs[0], y0 = input.ys[0], x1 = x0, y1 = y0;
        for (std::uint32_t id = 0; id < count; ++id) {
            x0 = std::min(x0, input.xs[id]), x1 = std::max(x1, input.xs[id]);
            y0 = std::min(y0, input.ys[id]), y1 = std::max(y1, input.ys[id]);
        }
        const auto scale = static_cast<T>(
            1 / std::max(radius * 1.001, std::sqrt((x1 - x0) * (y1 - y0) / max_cells_per_point_ / count)));
        // Empty cells to the left, to the right and below make range checks unnecessary.
        column_count_ = static_cast<std::uint32_t>((x1 - x0) * scale) + 3;
        starts_.assign(std::size_t{column_count_} * (static_cast<std::uint32_t>((y1 - y0) * scale) + 2) + 2, 0);
        keys_.resize(count), sorted_keys_.resize(count), xs_.resize(count), ys_.resize(count), ids_.resize(count);
        for (std::uint32_t id = 0, stride = column_count_; id < count; ++id) {
            keys_[id] = static_cast<int>((input.ys[id] - y0) * scale) * stride +
                        static_cast<int>((input.xs[id] - x0) * scale) + 1;
        }
        for (const std::uint32_t key : keys_) ++starts_[key + 2];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::uint32_t id = 0; id < count; ++id) {
            const std::uint32_t key = keys_[id], slot = starts_[key + 1]++;
            xs_[slot] = input.xs[id], ys_[slot] = input.ys[id], ids_[slot] = id, sorted_keys_[slot] = key;
        }
    }

    void find_pairs(T squared_radius) {
        std::size_t pair_count = 0;
        for (std::uint32_t slot = 0; slot < ids_.size(); ++slot) {
            const std::uint32_t key = sorted_keys_[slot], below = key + column_count_, id = ids_[slot];
            const T x = xs_[slot], y = ys_[slot];
            for (const auto& [begin, end] :
                 {std::pair(slot + 1, starts_[key + 2]), std::pair(starts_[below - 1], starts_[below + 2])}) {
                if (pair_count + (end - begin) > pairs_.size()) pairs_.resize(pair_count + (end - begin) + 1024);
                for (std::uint32_t other = begin, last = end; other < last; ++other) {
                    const T dx = xs_[other] - x, dy = ys_[other] - y;
                    const std::uint32_t other_id = ids_[other];
                    pairs_[pair_count] = {std::min(id, other_id), std::max(id, other_id)};
                    pair_count += static_cast<std::size_t>(dx * dx + dy * dy <= squared_radius);
                }
            }
        }
        pairs_.resize(pair_count);
    }

    double max_cells_per_point_;
    std::uint32_t column_count_ = 0;
    std::vector<std::uint32_t> starts_, keys_, sorted_keys_, ids_;
    std::vector<T> xs_, ys_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_;
};

}  // namespace

void add_cell_list_peers(peer_lists& peers) {
    for (const double max_cells_per_point : {4, 16, 64}) peers.add<cell_list>(max_cells_per_point);
}

}  // namespace quadscope::bench
