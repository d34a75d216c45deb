// Reaching a world from other threads.

#ifndef JC_SENDER_HPP
#define JC_SENDER_HPP

#include "convert.hpp"

namespace jc {

// Posts calls to a world from any thread. Copies share it. It knows the types that were registered when it was made.
class Sender {
public:
    Sender() = default;
    Sender(const detail::Core &world, jc_sender *made) : types(world.without_world()), sender(made, jc_sender_free) {}

    // Has the call made at the start of the next frame. The path starts at `ROOT`, as in `GAME/hero/hurt`.
    template <class... A> void post(const PathArg &method, const A &...args) const { post(Handle(), method, args...); }

    template <class... A> void post(const Handle &from, const PathArg &method, const A &...args) const {
        detail::Packed<A...> packed(detail::Core::of(types.get()), args...);
        if (has_failed()) return;
        detail::succeeded(jc_sender_post(raw(), from.raw(), method.spelled().raw(), packed.data(), packed.size()),
                          "a post from another thread");
    }

    const jc_sender *raw() const { return sender.get(); }

private:
    std::shared_ptr<detail::Core> types;
    std::shared_ptr<const jc_sender> sender;
};

// One source of commands for a scene, for any thread. Each is carried out at the start of the next step.
class Controller {
public:
    Controller() = default;
    Controller(std::shared_ptr<detail::Core> known, std::shared_ptr<const jc_controller> made)
        : types(std::move(known)), controller(std::move(made)) {}

    // The same source, whose commands wait for this step, counted from 1.
    Controller at_step(uint64_t number) const {
        Controller later = *this;
        later.step = number;
        return later;
    }

    void input(const Text &name, double value) const { send(jc_controller_input, name, value); }
    void release_inputs() const { send(jc_controller_release_inputs); }

    // The path starts at `ROOT`, or at `from`, or at the object with a lasting id.
    template <class... A> void call(const PathArg &method, const A &...args) const { call(Handle(), method, args...); }
    template <class... A> void call(const Handle &from, const PathArg &method, const A &...args) const {
        send_call(jc_controller_call, from.raw(), method, args...);
    }
    template <class... A> void call_id(int64_t id, const PathArg &method, const A &...args) const {
        send_call(jc_controller_call_id, id, method, args...);
    }

    const jc_controller *raw() const { return controller.get(); }

private:
    template <class F, class... A> void send(F function, const A &...args) const {
        if (!has_failed()) detail::succeeded(function(raw(), step, args...), "a controller's command");
    }

    template <class F, class From, class... A>
    void send_call(F function, From from, const PathArg &method, const A &...args) const {
        detail::Packed<A...> packed(detail::Core::of(types.get()), args...);
        send(function, from, method.spelled().raw(), packed.data(), packed.size());
    }

    std::shared_ptr<detail::Core> types;
    std::shared_ptr<const jc_controller> controller;
    uint64_t step = 0;
};

} // namespace jc

#endif
