// Real time: the game loop, its clock, and the budgets of tasks.

#ifndef JC_LOOP_HPP
#define JC_LOOP_HPP

#include <chrono>
#include <functional>

#include "core.hpp"

namespace jc {

// What background tasks are given.
struct Budget {
    jc_budget unit;
    double amount;

    // Steps of the VM, so that every run agrees.
    static Budget steps(uint64_t count) { return {JC_BUDGET_STEPS, static_cast<double>(count)}; }
    static Budget time(std::chrono::duration<double> time) { return {JC_BUDGET_TIME, time.count()}; }
    static Budget none() { return {JC_BUDGET_NONE, 0}; }
};

// Real time, in place of the system's. Either function may be left out. Neither can fail, since a scene's threads
// have nowhere to report that: an exception in one ends the program.
struct Clock {
    std::function<std::chrono::nanoseconds()> now{};
    std::function<void(std::chrono::nanoseconds)> sleep{};

    // Its `user` is a `Clock`.
    jc_clock raw() const {
        auto clock = detail::sized<jc_clock>();
        if (now) {
            clock.now = [](void *user) noexcept {
                return static_cast<uint64_t>(static_cast<Clock *>(user)->now().count());
            };
        }
        if (sleep) {
            clock.sleep = [](uint64_t time, void *user) noexcept {
                static_cast<Clock *>(user)->sleep(std::chrono::nanoseconds(time));
            };
        }
        return clock;
    }
};

// What `World::run_loop` calls, and how it keeps time. Zero is the default: see `jc_loop`.
struct Loop {
    // Takes in the player's input, and returns false to quit.
    std::function<bool()> pump{};
    std::function<void(double seconds)> update{};
    std::function<void()> render{};
    // Never sleep, for a `render` that waits for the display.
    bool unpaced = false;
    double frame_rate = 0;
    double min_frame = 0;
    double max_frame = 0;
    double task_time = 0;
};

namespace detail {

inline void run_loop(Core &core, const Loop &loop) {
    using User = Bound<const Loop *>;
    auto raw = sized<jc_loop>();
    if (loop.pump) {
        raw.pump = [](jc_world *, bool *quit, void *user) noexcept {
            User &self = User::of(user);
            self.core->catch_up();
            return self.core->shield([&] { *quit = !self.function->pump(); });
        };
    }
    if (loop.update) {
        raw.update = [](jc_world *, double seconds, void *user) noexcept {
            return User::of(user).core->shield([&] { User::of(user).function->update(seconds); });
        };
    }
    if (loop.render) {
        raw.render = [](jc_world *, void *user) noexcept {
            return User::of(user).core->shield(User::of(user).function->render);
        };
    }
    raw.flags = loop.unpaced ? JC_LOOP_UNPACED : 0;
    raw.frame_rate = loop.frame_rate;
    raw.min_frame = loop.min_frame;
    raw.max_frame = loop.max_frame;
    raw.task_time = loop.task_time;
    hand_over(core, jc_run_loop, bound(core, &loop), &raw);
}

} // namespace detail
} // namespace jc

#endif
