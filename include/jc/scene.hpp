// A world in fixed steps, with controllers and views on threads of their own or on the host's.

#ifndef JC_SCENE_HPP
#define JC_SCENE_HPP

#include <mutex>

#include "sight.hpp"
#include "world.hpp"

namespace jc {

// Zero is the default: see `jc_scene_options`.
struct SceneOptions {
    double rate = 0;
    uint32_t max_steps = 0;
    uint32_t queue = 0;
    Clock clock{};
};

// How the model, a controller or a view has spent its time: see `jc_timing`.
struct Timing {
    std::string name;
    uint64_t turns, skipped;
    double busy, last, longest;
};

// While this lasts, its world and that world's handles may be used only in the world's callbacks and in `with_world`.
// The first callback that fails stops it, and the failure comes out of `stop`, `run` or `advance`.
class Scene {
public:
    explicit Scene(World &world, const SceneOptions &options = {})
        : owner(world.owner), types(world.core->without_world()) {
        jc_clock clock = options.clock.raw();
        auto given = detail::sized<jc_scene_options>();
        given.clock = options.clock.now || options.clock.sleep ? &clock : nullptr;
        given.rate = options.rate;
        given.max_steps = options.max_steps;
        given.queue = options.queue;
        jc_scene *made = nullptr;
        auto make = [&](jc_world *raw, void *user, jc_destructor end) {
            return jc_scene_new(raw, &given, user, end, &made);
        };
        detail::hand_over(*world.core, make, std::make_unique<Clock>(options.clock));
        scene.reset(made);
    }

    Scene(Scene &&) = default;

    // Has each frame hold a family's ids, bounds and cubes, and these of its members.
    void publish(const Text &family, const std::vector<std::pair<std::string, Kind>> &columns = {}) {
        auto all = detail::map(columns, [](const auto &column) {
            return jc_column{column.first.c_str(), static_cast<jc_kind>(column.second)};
        });
        call(jc_scene_publish, family, all.data(), all.size());
    }

    // Has `void(uint64_t step)` called on the model's thread at the end of each step. It may use the world.
    template <class F> void after_step(F hook) {
        jc_scene_hook run = [](jc_world *, uint64_t step, void *user) noexcept { return Part<F>::run(user, step); };
        add(std::move(hook), jc_scene_after_step, run);
    }

    // Has `void(const jc::Sight &, const jc::Controller &)` called `rate` times a second. It must not keep either.
    template <class F> void add_controller(const Text &name, double rate, F part) {
        auto lend = [part = std::move(part), known = types](const Sight &sight, const jc_controller *lent) mutable {
            part(sight, Controller(known, {std::shared_ptr<void>(), lent}));
        };
        add(std::move(lend), jc_scene_add_controller, name, rate, turn<decltype(lend)>);
    }

    // The same for `void(const jc::Sight &)`.
    template <class F> void add_view(const Text &name, double rate, F part) {
        auto look = [part = std::move(part)](const Sight &sight, const jc_controller *) mutable { part(sight); };
        add(std::move(look), jc_scene_add_view, name, rate, turn<decltype(look)>);
    }

    // These two are for threads of the host's.
    Controller controller() {
        jc_controller *made = nullptr;
        call(jc_scene_controller, &made);
        return {types, std::shared_ptr<jc_controller>(made, jc_controller_free)};
    }

    Viewer viewer() {
        jc_viewer *made = nullptr;
        call(jc_scene_viewer, &made);
        return Viewer(made);
    }

    void start() { call(jc_scene_start); }
    void stop() { call(jc_scene_stop); }
    // On threads, for this many steps.
    void run(uint64_t steps) { call(jc_scene_run, steps); }
    // On this thread.
    void advance(double seconds) { call(jc_scene_advance, seconds); }

    bool is_running() {
        bool running = false;
        return call(jc_scene_is_running, &running), running;
    }

    // Calls `void()` between two steps, where it may use the world.
    template <class F> void with_world(F &&visitor) {
        detail::Failure failure;
        auto visit = [&] { failure = detail::contain(visitor); };
        jc_scene_visitor run = [](jc_world *, void *user) noexcept -> jc_status {
            return (*static_cast<decltype(visit) *>(user))(), JC_OK;
        };
        call(jc_scene_with_world, run, static_cast<void *>(&visit));
        detail::resume(std::move(failure));
    }

    std::vector<Timing> timings() {
        const jc_timing *const *first = nullptr;
        size_t count = 0;
        call(jc_scene_timings, &first, &count);
        return detail::map(Span(first, count), [](const jc_timing *part) {
            return Timing{part->name, part->turns, part->skipped, part->busy, part->last, part->longest};
        });
    }

    jc_scene *raw() const { return scene.get(); }

private:
    // The first failure of a callback, on whichever thread.
    struct Stopped {
        std::mutex lock;
        detail::Failure failure;
    };

    template <class F> struct Part {
        std::shared_ptr<Stopped> stopped;
        F function;

        template <class... A> static jc_status run(void *user, const A &...args) {
            Part &self = *static_cast<Part *>(user);
            detail::Failure failure = detail::contain([&] { self.function(args...); });
            if (!failure) return JC_OK;
            std::lock_guard guard(self.stopped->lock);
            if (!self.stopped->failure) self.stopped->failure = std::move(failure);
            return JC_ERROR_SCRIPT;
        }
    };

    template <class F> static jc_status turn(const jc_sight *sight, const jc_controller *lent, void *user) noexcept {
        return Part<F>::run(user, Sight{*sight}, lent);
    }

    template <class F, class Add, class... A> void add(F function, Add register_it, const A &...args) {
        if (has_failed()) return;
        call(register_it, args..., static_cast<void *>(new Part<F>{stopped, std::move(function)}),
             detail::destroy<Part<F>>);
    }

    template <class F, class... A> void call(F function, const A &...args) {
        jc_status status = has_failed() ? JC_OK : function(raw(), args...);
        if (status == JC_OK) return;
        detail::Failure failure;
        if (status == JC_ERROR_SCRIPT) {
            std::lock_guard guard(stopped->lock);
            std::swap(failure, stopped->failure);
        }
        if (failure) detail::resume(std::move(failure));
        else detail::succeeded(status, "the scene", jc_scene_last_error(raw()));
    }

    // The world is freed after the scene, whichever of the two the host drops first.
    std::shared_ptr<void> owner;
    std::shared_ptr<detail::Core> types;
    std::shared_ptr<Stopped> stopped = std::make_shared<Stopped>();
    detail::Unique<jc_scene, jc_scene_free> scene;
};

} // namespace jc

#endif
