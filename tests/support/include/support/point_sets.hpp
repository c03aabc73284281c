#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <ostream>
#include <random>
#include <string_view>
#include <vector>

#include <quadscope/geometry.hpp>

namespace quadscope::support {

/// A seeded generator that avoids the standard library's distributions, whose output differs between vendors.
class random_source {
public:
    explicit random_source(std::uint32_t seed) : engine_(seed) {}

    /// Returns an integer in [0, `count`).
    std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(engine_() % count); }
    double uniform(double low = 0, double high = 1) {
        return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
    }
    double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
    point<double> gaussian(point<double> center, double sigma) {
        const double radius = sigma * std::sqrt(-2 * std::log(1 - uniform()));
        const double angle = uniform(0, 2 * std::numbers::pi);
        return {center.x + radius * std::cos(angle), center.y + radius * std::sin(angle)};
    }

private:
    std::mt19937_64 engine_;
};

template <class T>
struct point_set {
    std::vector<T> xs, ys;

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(xs.size()); }
    [[nodiscard]] point<T> operator[](std::size_t id) const { return {xs[id], ys[id]}; }
    void add(point<double> p) {
        xs.push_back(static_cast<T>(p.x));
        ys.push_back(static_cast<T>(p.y));
    }
};

/// All but `outside` lie in the unit square.
enum class distribution : std::uint8_t {
    swarms,    ///< 60 % in two Gaussian swarms, the rest uniform.
    uniform,   ///< Uniform over the unit square.
    stacked,   ///< All coincident.
    clusters,  ///< 300 Gaussian clusters, whose widths and weights each span a factor of 100.
    lattice,   ///< On the split lines down to depth 5, the border included, so with many ties and repeats.
    outside,   ///< Uniform over nine times the unit square's area.
};

inline constexpr std::array all_distributions{distribution::swarms,   distribution::uniform, distribution::stacked,
                                              distribution::clusters, distribution::lattice, distribution::outside};

inline std::string_view to_string_view(distribution kind) {
    constexpr std::array names{"swarms", "uniform", "stacked", "clusters", "lattice", "outside"};
    return names.at(static_cast<std::size_t>(kind));
}

inline std::ostream& operator<<(std::ostream& out, distribution kind) {
    return out << to_string_view(kind);
}

/// Samples points from one instance of a distribution, in no spatial order.
class point_sampler {
public:
    point_sampler(distribution kind, std::uint32_t seed) : kind_(kind), random_(seed) {
        double total = 0;
        for (std::size_t i = 0; i < clusters_.size(); ++i) {
            clusters_[i] = {sample_uniform(0.05, 0.95), random_.log_uniform(1e-4, 1e-2)};
            cumulative_weights_[i] = total += random_.log_uniform(1, 100);
        }
    }

    point<double> sample_point() {
        switch (kind_) {
            case distribution::swarms:
                if (random_.uniform() >= 0.6) return sample_uniform(0.001, 0.999);
                return sample_gaussian(random_.below(2) == 0 ? point<double>{0.78, 0.5} : point<double>{0.375, 0.752},
                                       0.065);
            case distribution::uniform:
                return sample_uniform(0.001, 0.999);
            case distribution::stacked:
                return clusters_[0].center;
            case distribution::clusters: {
                const auto cluster_iterator =
                    std::ranges::lower_bound(cumulative_weights_, random_.uniform(0, cumulative_weights_.back()));
                const circle<double>& cluster = clusters_.at(cluster_iterator - cumulative_weights_.begin());
                return sample_gaussian(cluster.center, cluster.radius);
            }
            case distribution::lattice:
                return {random_.below(33) / 32.0, random_.below(33) / 32.0};
            case distribution::outside:
                break;
        }
        return sample_uniform(-1, 2);
    }

    template <class T>
    point_set<T> sample_points(std::size_t count) {
        point_set<T> points;
        for (std::size_t i = 0; i < count; ++i) points.add(sample_point());
        return points;
    }

private:
    point<double> sample_uniform(double low, double high) {
        return {random_.uniform(low, high), random_.uniform(low, high)};
    }
    point<double> sample_gaussian(point<double> center, double sigma) {
        const point<double> p = random_.gaussian(center, sigma);
        return {std::clamp(p.x, 0.001, 0.999), std::clamp(p.y, 0.001, 0.999)};
    }

    distribution kind_;
    random_source random_;
    std::array<circle<double>, 300> clusters_{};  ///< The radius is the standard deviation.
    std::array<double, 300> cumulative_weights_{};
};

template <class T>
point_set<T> make_points(distribution kind, std::size_t count, std::uint32_t seed = 1) {
    return point_sampler(kind, seed).sample_points<T>(count);
}

}  // namespace quadscope::support
