// The one place through which calls reach a `jc_world`, and callbacks come back.

#ifndef JC_CORE_HPP
#define JC_CORE_HPP

#include "basics.hpp"

namespace jc {

class Value;

namespace detail {

struct Core;

// A C++ type that is registered with a world.
struct TypeInfo {
    uint64_t id;
    std::string name;
    // The offset and the size of each field.
    std::vector<std::pair<size_t, size_t>> fields;
    Value (*copy)(Core &core, const jc_value &value);
};

// What a world's handles and callbacks share. It outlives the world for those that own it, and `raw` is then null.
struct Core : std::enable_shared_from_this<Core> {
    jc_world *raw = nullptr;
    std::vector<std::shared_ptr<const TypeInfo>> types;

    // That of a handle that is none. Nothing writes to it.
    static Core &of(Core *core) {
        static Core none;
        return core ? *core : none;
    }

    template <class F, class... A> bool call(F function, const A &...args) {
        return !has_failed() && passed(function(raw, args...));
    }

    // For a function whose last parameter is its result.
    template <class T, class F, class... A> T ask(F function, const A &...args) {
        T out{};
        call(function, args..., &out);
        return out;
    }

    // For one whose last two are an array and its length.
    template <class T, class F, class... A> Span<T> ask_many(F function, const A &...args) {
        const T *items = nullptr;
        size_t count = 0;
        call(function, args..., &items, &count);
        return {items, count};
    }

    template <class F, class... A> Bytes ask_bytes(F function, const A &...args) {
        const void *data = nullptr;
        size_t size = 0;
        call(function, args..., &data, &size);
        return bytes(data, size);
    }

    bool passed(jc_status status) { return (status == JC_OK && !escaped) || report(status); }

    // Runs a callback that can fail, and gives what it has to return.
    template <class F> jc_status answer(jc_reply *reply, F &&work) noexcept {
        Failure failure = contain(work);
        if (!failure) return JC_OK;
        // The world's own error is passed on as it is, so that a limit still ends the whole chain of calls.
        const jc_message *last = jc_last_error(raw);
        if (last && failure.error->text == last->text) return last->status;
        return jc_reply_error(reply, failure.error->what());
    }

    // Runs a callback that has no way to say why it failed. The call that led to it fails once it returns.
    template <class F> jc_status shield(F &&work) noexcept {
        Failure failure = contain(work);
        if (!failure) return JC_OK;
        if (!escaped) escaped = std::make_unique<Failure>(std::move(failure));
        return JC_ERROR_SCRIPT;
    }

    // What a destructor gives back. A callback's captures end while the world is busy, so that may have to wait.
    struct Ending {
        jc_status (*run)(jc_world *world, uint64_t bits);
        uint64_t bits;
    };

    void end(Ending ending) {
        if (raw && ending.run(raw, ending.bits) == JC_ERROR_BUSY) endings.push_back(ending);
    }

    void catch_up() {
        for (Ending ending : std::exchange(endings, {})) end(ending);
    }

    // For another thread to convert arguments with.
    std::shared_ptr<Core> without_world() const {
        auto copy = std::make_shared<Core>();
        copy->types = types;
        return copy;
    }

    template <class T> const TypeInfo *type() const {
        for (const auto &known : types) {
            if (known->id == type_id<T>) return known.get();
        }
        fail("`" + std::string(type_name<T>()) + "` is not a registered type, and has no `jc::Convert`",
             ErrorKind::invalid);
        return nullptr;
    }

private:
    bool report(jc_status status) {
        if (escaped) resume(std::move(*std::exchange(escaped, nullptr)));
        else if (raw) succeeded(status, "JC", jc_last_error(raw));
        else fail("the handle is none, or its world is gone", ErrorKind::invalid);
        return false;
    }

    std::unique_ptr<Failure> escaped;
    std::vector<Ending> endings;
};

// The `user` of a callback.
template <class F> struct Bound {
    std::shared_ptr<Core> core;
    F function;

    static Bound &of(void *user) { return *static_cast<Bound *>(user); }
};

// Calls a function that takes over `user`, which its destructor then ends whatever happens.
template <class F, class T, class... A>
bool hand_over(Core &core, F function, std::unique_ptr<T> user, const A &...args) {
    return !has_failed() && core.passed(function(core.raw, args..., user.release(), destroy<T>));
}

template <class F> std::unique_ptr<Bound<F>> bound(Core &core, F function) {
    return std::unique_ptr<Bound<F>>(new Bound<F>{core.weak_from_this().lock(), std::move(function)});
}

} // namespace detail
} // namespace jc

#endif
