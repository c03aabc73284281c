#include <box2d/b2_dynamic_tree.h>

#include "broad_phase.hpp"

namespace quadscope::bench {
namespace {

/// Makes Box2D's fixed padding 3 of the scene's units.
constexpr float scale = b2_aabbExtension / 3;

b2AABB to_scaled_aabb(const box<float>& b) {
    return {{b.x0 * scale, b.y0 * scale}, {b.x1 * scale, b.y1 * scale}};
}

/// As in its engine: pairs of padded boxes are kept, and only a box that left its padding is queried.
class box2d_broad_phase_index final : public broad_phase {
public:
    void insert_each(const support::moving_boxes& scene) override {
        proxies_.resize(scene.boxes.size());
        current_boxes_ = scene.boxes;
        is_reinserted_.assign(proxies_.size(), 1);
        for (std::uint32_t id = 0; id < proxies_.size(); ++id) {
            proxies_[id] = tree_.CreateProxy(to_scaled_aabb(scene.boxes[id]), &proxies_[id]);
            reinserted_.push_back(id);
        }
    }

    void remove_each(const support::moving_boxes& /*scene*/) override {
        for (const auto proxy : proxies_) tree_.DestroyProxy(proxy);
    }

    void run_frame(const support::moving_boxes& scene, std::vector<id_pair>& pairs) override {
        for (std::size_t index = 0; index < scene.moving_ids.size(); ++index) {
            const auto id = scene.moving_ids[index];
            if (move_proxy(scene, index) && std::exchange(is_reinserted_[id], 1) == 0) reinserted_.push_back(id);
        }
        if (!reinserted_.empty()) {
            std::erase_if(candidates_,
                          [&](id_pair ids) { return (is_reinserted_[ids.first] | is_reinserted_[ids.second]) != 0; });
        }
        for (const auto id : reinserted_) {
            query(tree_.GetFatAABB(proxies_[id]), [&](std::uint32_t other) {
                if (is_reinserted_[other] == 0 || id < other) candidates_.emplace_back(std::minmax(id, other));
            });
        }
        for (const auto id : reinserted_) is_reinserted_[id] = 0;
        reinserted_.clear();
        for (const auto& ids : candidates_) {
            if (touches(current_boxes_[ids.first], current_boxes_[ids.second])) pairs.push_back(ids);
        }
    }

    std::size_t update_and_query_each(const support::moving_boxes& scene) override {
        std::size_t hits = 0;
        for (std::size_t index = 0; index < scene.moving_ids.size(); ++index) {
            move_proxy(scene, index);
            const auto& area = scene.boxes[scene.moving_ids[index]];
            query(to_scaled_aabb(area),
                  [&](std::uint32_t other) { hits += touches(area, current_boxes_[other]) ? 1 : 0; });
        }
        return hits;
    }

private:
    bool move_proxy(const support::moving_boxes& scene, std::size_t index) {
        const auto id = scene.moving_ids[index];
        current_boxes_[id] = scene.boxes[id];
        const auto [x, y] = scene.velocities[index];
        return tree_.MoveProxy(proxies_[id], to_scaled_aabb(current_boxes_[id]), {x * scale, y * scale});
    }

    template <class Visitor>
    void query(const b2AABB& area, const Visitor& visitor) const {
        struct {
            const box2d_broad_phase_index& owner;
            const Visitor& visit_id;
            bool QueryCallback(int32 proxy) {
                const auto* proxy_pointer = static_cast<const int32*>(owner.tree_.GetUserData(proxy));
                visit_id(static_cast<std::uint32_t>(proxy_pointer - owner.proxies_.data()));
                return true;
            }
        } callback{*this, visitor};
        tree_.Query(&callback, area);
    }

    b2DynamicTree tree_;
    std::vector<int32> proxies_;
    std::vector<box<float>> current_boxes_;
    std::vector<std::uint8_t> is_reinserted_;
    std::vector<std::uint32_t> reinserted_;
    std::vector<id_pair> candidates_;
};

}  // namespace

std::unique_ptr<broad_phase> make_box2d_broad_phase() {
    return std::make_unique<box2d_broad_phase_index>();
}

}  // namespace quadscope::bench
