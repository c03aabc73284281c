#pragma once

#include <memory>
#include <vector>

#include <quadscope/box_tree.hpp>
#include <support/moving_boxes.hpp>

namespace quadscope::bench {

/// An index of moving boxes. Each member performs many operations, so that the cost of the virtual call is negligible.
class broad_phase {
public:
    virtual ~broad_phase() = default;

    virtual void insert_each(const support::moving_boxes& scene) = 0;
    virtual void remove_each(const support::moving_boxes& scene) = 0;
    /// Updates the boxes in `scene.moving_ids`, and appends all pairs, with the smaller id first.
    virtual void run_frame(const support::moving_boxes& scene, std::vector<id_pair>& pairs) = 0;
    /// Updates each moving box, and then queries its bounds. Returns the number of hits.
    virtual std::size_t update_and_query_each(const support::moving_boxes& scene) = 0;
};

std::unique_ptr<broad_phase> make_boost_broad_phase();
std::unique_ptr<broad_phase> make_box2d_broad_phase();

}  // namespace quadscope::bench
