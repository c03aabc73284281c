#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

namespace quadscope::detail {

/// A non-owning, non-allocating reference to a unary callable. A void result is converted to true.
template <class Argument>
class callback_ref {
public:
    callback_ref() = default;

    template <class F>
        requires std::is_invocable_v<F&, Argument> && (!std::is_same_v<std::remove_const_t<F>, callback_ref>)
    explicit callback_ref(F& callable) : callable_(static_cast<void*>(&callable)), call_(&call<F>) {}

    explicit operator bool() const { return call_ != nullptr; }
    bool operator()(Argument argument) const { return call_(callable_, argument); }

    /// Calls the F at `callable`.
    template <class F>
    static bool call(void* callable, Argument argument) {
        F& function = *static_cast<F*>(callable);
        if constexpr (std::is_void_v<decltype(function(argument))>) {
            function(argument);
            return true;
        } else {
            return static_cast<bool>(function(argument));
        }
    }

private:
    void* callable_ = nullptr;
    bool (*call_)(void*, Argument) = nullptr;
};

using id_callback = callback_ref<std::uint32_t>;
using id_span = std::span<const std::uint32_t>;
/// Receives ids in batches.
using id_sink = callback_ref<id_span>;

}  // namespace quadscope::detail
