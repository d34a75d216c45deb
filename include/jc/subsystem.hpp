// Native code that serves a family of components.

#ifndef JC_SUBSYSTEM_HPP
#define JC_SUBSYSTEM_HPP

#include "callback.hpp"

namespace jc {

// The components that were awake when a step began: `for (auto [component, data] : awake)`. Valid until its hook
// returns.
template <class Data> class Awake {
public:
    struct Iterator {
        detail::Core *core;
        const jc_attached *at;

        std::pair<Handle, Data &> operator*() const {
            return {Handle(*core, at->component), *static_cast<Data *>(at->data)};
        }
        Iterator &operator++() { return ++at, *this; }
        bool operator!=(const Iterator &other) const { return at != other.at; }
    };

    Awake(detail::Core &world, const jc_step &step) : core(&world), all(step.awake, step.awake_count) {}

    Iterator begin() const { return {core, all.begin()}; }
    Iterator end() const { return {core, all.end()}; }
    size_t size() const { return all.size(); }

private:
    detail::Core *core;
    Span<jc_attached> all;
};

// See `jc_subsystem`. It keeps a `Data` for each component. Any callback may be left out.
template <class Data = std::monostate> class Subsystem {
public:
    using Hook = std::function<void(Awake<Data> awake, double seconds)>;

    // In each phase, a lower number comes first.
    ptrdiff_t order = 0;
    std::function<Data(Handle component, Why why)> attach;
    std::function<void(Data &data, Why why)> detach;
    Hook pre_update, update, post_update;

    // Has `callback` called with the arguments of each `World::tell_subsystems` of this type.
    template <class F> void hear(std::string event, F callback) {
        events.push_back(std::move(event));
        listeners.push_back(detail::invoker(std::move(callback)));
    }

private:
    friend class World;
    using User = detail::Bound<Subsystem>;

    static jc_status join(jc_world *, jc_handle component, jc_why why, void **data, jc_reply *reply,
                          void *user) noexcept {
        User &self = User::of(user);
        return self.core->answer(reply, [&] {
            auto &make = self.function.attach;
            std::unique_ptr<Data> made;
            if (make) made.reset(new Data(make(Handle(*self.core, component), static_cast<Why>(why))));
            else if constexpr (std::is_default_constructible_v<Data>) made = std::make_unique<Data>();
            else fail("the subsystem has no `attach` to make its data", ErrorKind::invalid);
            if (!has_failed()) *data = made.release();
        });
    }

    static void leave(void *data, jc_why why, void *user) noexcept {
        std::unique_ptr<Data> made(static_cast<Data *>(data));
        User &self = User::of(user);
        if (self.function.detach) self.core->shield([&] { self.function.detach(*made, static_cast<Why>(why)); });
    }

    template <Hook Subsystem::*Phase>
    static jc_status run(jc_world *, const jc_step *step, jc_reply *reply, void *user) noexcept {
        User &self = User::of(user);
        return self.core->answer(reply, [&] { (self.function.*Phase)({*self.core, *step}, step->seconds); });
    }

    static jc_status listen(jc_world *, const jc_step *step, jc_reply *reply, void *user) noexcept {
        User &self = User::of(user);
        return self.core->answer(reply, [&] {
            for (size_t i = 0; i < self.function.events.size(); i++) {
                if (self.function.events[i] != step->event) continue;
                self.function.listeners[i](*self.core, {jc_none(), step->args, step->arg_count, {}}, nullptr);
            }
        });
    }

    void register_with(detail::Core &core, const Text &family) const {
        std::vector<const char *> names = detail::pointers(events);
        auto raw = detail::sized<jc_subsystem>();
        raw.order = order;
        raw.attach = join;
        raw.detach = leave;
        if (pre_update) raw.pre_update = run<&Subsystem::pre_update>;
        if (update) raw.update = run<&Subsystem::update>;
        if (post_update) raw.post_update = run<&Subsystem::post_update>;
        raw.hear = listen;
        raw.events = names.data();
        raw.event_count = names.size();
        detail::hand_over(core, jc_register_subsystem, detail::bound(core, *this), family, &raw);
    }

    std::vector<std::string> events;
    std::vector<detail::Invoker> listeners;
};

} // namespace jc

#endif
