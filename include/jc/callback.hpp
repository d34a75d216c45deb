// Lambdas as words, methods and subscribers, with their conversions deduced.

#ifndef JC_CALLBACK_HPP
#define JC_CALLBACK_HPP

#include <tuple>

#include "convert.hpp"

namespace jc {

// A form, in whichever of its three spellings.
struct Form {
    // The text after the name.
    std::string words;
    // The words, and then the items.
    Arguments args;
    Members members;

    Form(detail::Core &core, const jc_form &form)
        : words(detail::view(form.words)), args(detail::arguments(core, {form.args, form.count})),
          members(detail::members_of(core, jc_object(form.members.members, form.members.count))) {}
};

namespace detail {

template <class R, class... A> struct Signature {
    static_assert(((!std::is_lvalue_reference_v<A> || std::is_const_v<std::remove_reference_t<A>>) && ...),
                  "a callback is given copies: take each by value or by const reference");

    template <class T> static constexpr bool takes = (std::is_same_v<std::decay_t<A>, T> || ...);
    template <class T> static constexpr bool is_input = !is_one_of<std::decay_t<T>, Self, Ticket, ValueTicket>;
    static constexpr uint32_t inputs = (0u + ... + is_input<A>);
    static constexpr bool waits = takes<Ticket> || takes<ValueTicket>;

    static constexpr uint32_t outputs() {
        if constexpr (is_a<R, std::tuple> || is_a<R, std::pair>) return std::tuple_size_v<R>;
        else return !std::is_void_v<R>;
    }

    // Missing arguments are null, and extra ones are dropped, as in a script.
    template <class T> static T next(Core &core, const jc_invocation &call, size_t &used) {
        if constexpr (std::is_same_v<T, Self>) return T(core, call.object);
        else if constexpr (std::is_base_of_v<Ticket, T>) return T(core, call.ticket);
        else if constexpr (std::is_same_v<T, Arguments>) {
            size_t first = used < call.count ? used : call.count;
            used = call.count;
            return arguments(core, {call.args + first, call.count - first});
        } else {
            jc_value arg = used++ < call.count ? call.args[used - 1] : jc_null();
            return about([&] { return "argument " + std::to_string(used); }, [&] { return unpack<T>(core, arg); });
        }
    }

    template <class F>
    static void invoke(F &function, Core &core, [[maybe_unused]] const jc_invocation &call, jc_reply *reply) {
        [[maybe_unused]] size_t used = 0;
        // Braces fix the order in which these are taken.
        std::tuple<std::decay_t<A>...> args{next<std::decay_t<A>>(core, call, used)...};
        if (has_failed()) return;
        if constexpr (std::is_void_v<R>) std::apply(function, std::move(args));
        else give(core, reply, std::apply(function, std::move(args)));
    }

    // A subscriber has no `reply`, and its result is dropped.
    template <class T> static void give(Core &core, jc_reply *reply, const T &result) {
        if constexpr (is_a<T, std::tuple> || is_a<T, std::pair>) {
            std::apply([&](const auto &...each) { (give(core, reply, each), ...); }, result);
        } else if (reply) {
            Packer packer{core};
            jc_reply_value(reply, pack(packer, result));
        }
    }
};

template <class R, class... A> Signature<std::decay_t<R>, A...> signature_of(R (*)(A...));
template <class R, class C, class... A> Signature<std::decay_t<R>, A...> signature_of(R (C::*)(A...));
template <class R, class C, class... A> Signature<std::decay_t<R>, A...> signature_of(R (C::*)(A...) const);
template <class F> auto signature_of(const F &) -> decltype(signature_of(&F::operator()));

// A generic lambda has none.
template <class F> using SignatureOf = decltype(signature_of(std::declval<F>()));

// The `jc_callback` of a `Bound<F>`.
template <class F, bool HasResult = true>
jc_status call_back(jc_world *, const jc_invocation *call, jc_reply *reply, void *user) noexcept {
    Bound<F> &callback = Bound<F>::of(user);
    Core &core = *callback.core;
    return core.answer(reply,
                       [&] { SignatureOf<F>::invoke(callback.function, core, *call, HasResult ? reply : nullptr); });
}

template <class F> Connection connect(Core &core, jc_handle source, const Text &event, F callback) {
    static_assert(!SignatureOf<F>::waits, "only a word can take a ticket");
    jc_connection made{};
    auto connect_to = [&](jc_world *world, void *user, jc_destructor destructor) {
        return jc_connect(world, source, event, call_back<F, false>, user, destructor, &made);
    };
    hand_over(core, connect_to, bound(core, std::move(callback)));
    return {core, made};
}

// A callback of any signature, for those that are gathered before there is a world.
using Invoker = std::function<void(Core &, const jc_invocation &, jc_reply *)>;

template <class F> Invoker invoker(F callback) {
    static_assert(!SignatureOf<F>::waits, "only a word can take a ticket");
    return [held = std::make_shared<F>(std::move(callback))](Core &core, const jc_invocation &call, jc_reply *reply) {
        SignatureOf<F>::invoke(*held, core, call, reply);
    };
}

} // namespace detail
} // namespace jc

#endif
