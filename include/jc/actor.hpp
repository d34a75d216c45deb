// What an object does: its life, calls, events, jobs, states and components. A `Handle` and a `Ref` have all of it.

#ifndef JC_ACTOR_HPP
#define JC_ACTOR_HPP

#include "place.hpp"
#include "tokens.hpp"

namespace jc {
namespace detail {

template <class F> Connection connect(Core &core, jc_handle source, const Text &event, F callback);

} // namespace detail

// When a scheduled call is made, and on which timer if not on its object's clock.
struct Schedule {
    jc_when when;
    double seconds;
    jc_handle timer;

    static Schedule after(double seconds) { return {JC_AFTER, seconds, {}}; }
    static Schedule at(double time) { return {JC_AT, time, {}}; }
    static Schedule every(double period) { return {JC_EVERY, period, {}}; }
    template <class P> Schedule on(const P &clock) const { return {when, seconds, clock.handle().raw()}; }
};

namespace detail {

// `O` is `Owned`.
template <class Self, class H, class R, class O> class Actor : public Place<Self, H, R> {
public:
    // Adds a lazy copy of this to `parent`, and starts it with these arguments.
    template <class... A> H spawn(const H &parent, const A &...args) const {
        Packed<A...> packed(world(), args...);
        return wrap(ask<jc_handle>(jc_spawn, parent.raw(), packed.data(), packed.size()));
    }

    template <class... A> void start(const A &...args) const {
        Packed<A...> packed(world(), args...);
        act(jc_start, packed.data(), packed.size());
    }

    // A lazy copy, which is not started.
    O copy() const { return O::adopt(wrap(ask<jc_handle>(jc_copy))); }
    // Detaches this from its parent without stopping it.
    O take() const {
        H object = this->handle();
        return world().call(jc_take, object.raw()) ? O::adopt(object) : O();
    }
    void destroy() const { act(jc_destroy); }

    H parent() const { return wrap(ask<jc_handle>(jc_parent)); }
    // The path from `ROOT`, or empty if this is not in the tree.
    std::string path() const { return std::string(view(ask<jc_str>(jc_path_of))); }
    int64_t id() const { return ask<int64_t>(jc_id); }
    // The time on its clock.
    double now() const { return ask<double>(jc_now); }

    // Calls the method at a path from here, and raises the event.
    template <class... A> Value call(const PathArg &method, const A &...args) const {
        Packed<A...> packed(world(), args...);
        return Value(world(), ask<jc_value>(jc_call, method.raw(), packed.data(), packed.size()));
    }

    // The same at the end of the frame.
    template <class... A> void post(const PathArg &method, const A &...args) const {
        Packed<A...> packed(world(), args...);
        act(jc_post, method.spelled().raw(), packed.data(), packed.size());
    }

    template <class... A> Job schedule(Schedule time, const PathArg &method, const A &...args) const {
        Packed<A...> packed(world(), args...);
        return {world(), ask<jc_job>(jc_schedule, method.spelled().raw(), packed.data(), packed.size(), time.when,
                                     time.seconds, time.timer)};
    }

    // Calls a method that waits, such as an action list, as a job.
    template <class... A> Job play(const PathArg &method, const A &...args) const {
        Packed<A...> packed(world(), args...);
        return {world(), ask<jc_job>(jc_play, method.spelled().raw(), packed.data(), packed.size())};
    }

    // Has `callback` called with the arguments of each `event`.
    template <class F> Connection connect(const Text &event, F callback) const {
        return detail::connect(world(), source(), event, std::move(callback));
    }

    // Has each `event` kept for `World::drain_events`.
    Connection collect(const Text &event) const {
        return {world(), world().template ask<jc_connection>(jc_collect, source(), event)};
    }

    void subscribe(const Text &event, const H &listener, const Text &method) const {
        act(jc_subscribe, event, listener.raw(), method);
    }
    void unsubscribe(const Text &event, const H &listener, const Text &method) const {
        act(jc_unsubscribe, event, listener.raw(), method);
    }

    void register_event(const Text &event) const { act(jc_register_event, event); }
    int64_t event_count(const Text &event) const { return ask<int64_t>(jc_event_count, event); }
    std::optional<double> event_time(const Text &event) const {
        double time = ask<double>(jc_event_time, event);
        return time < 0 ? std::nullopt : std::optional(time);
    }

    // A state is named as `group/state`.
    void go_to(const Text &state) const { act(jc_goto, state); }
    void force_goto(const Text &state) const { act(jc_force_goto, state); }
    bool can_goto(const Text &state) const { return ask<bool>(jc_can_goto, state); }
    bool in_state(const Text &state) const { return ask<bool>(jc_in_state, state); }
    // The name of the state that `group` is in, or empty.
    std::string state(const Text &group) const { return std::string(view(ask<jc_str>(jc_state, group))); }
    std::vector<std::string> states() const {
        return strings(world().template ask_many<jc_str>(jc_states, this->handle().raw()));
    }

    void set_enabled(bool enabled) const { act(jc_set_enabled, enabled); }
    bool is_enabled() const { return ask<bool>(jc_is_enabled); }
    bool cancel_task() const { return ask<bool>(jc_cancel_task); }

    // Of a component: the object that holds it.
    H owner() const { return wrap(ask<jc_handle>(jc_owner)); }
    std::vector<H> components(const Text &family) const {
        return map(world().template ask_many<jc_handle>(jc_components, this->handle().raw(), family),
                   [&](jc_handle component) { return wrap(component); });
    }
    H add_component(const Text &id, const H &prototype) const {
        return wrap(ask<jc_handle>(jc_add_component, id, prototype.raw()));
    }
    // Three rows of four.
    std::array<float, 12> world_matrix() const {
        std::array<float, 12> matrix{};
        act(jc_world_matrix, matrix.data());
        return matrix;
    }

private:
    Core &world() const { return this->self().core(); }
    H wrap(jc_handle object) const { return H(world(), object); }

    // To C, a source that is none stands for every object.
    jc_handle source() const {
        jc_handle object = this->handle().raw();
        if (!object.bits) fail("the source of the event is none", ErrorKind::invalid);
        return object;
    }

    template <class F, class... A> void act(F function, const A &...args) const {
        world().call(function, this->handle().raw(), args...);
    }
    template <class T, class F, class... A> T ask(F function, const A &...args) const {
        return world().template ask<T>(function, this->handle().raw(), args...);
    }
};

} // namespace detail
} // namespace jc

#endif
