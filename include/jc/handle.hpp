// The three ways to hold something in a world: weak, owning, and by its path.

#ifndef JC_HANDLE_HPP
#define JC_HANDLE_HPP

#include <functional>

#include "actor.hpp"

namespace jc {

class Owned;

// A weak handle. It is checked on each use, so one whose object is gone gives an error, but like a pointer it must not
// be used after its world. It is two words, and free to copy.
class Handle : public detail::Actor<Handle, Handle, Ref, Owned> {
public:
    Handle() = default;
    Handle(detail::Core &world, jc_handle handle) : home(&world), bits(handle) {}

    // False for none.
    explicit operator bool() const { return bits.bits != 0; }
    // False for none, and once its object has been removed.
    bool is_alive() const { return *this && core().raw && core().ask<bool>(jc_is_alive, bits); }

    friend bool operator==(const Handle &a, const Handle &b) { return a.bits.bits == b.bits.bits; }
    friend bool operator!=(const Handle &a, const Handle &b) { return a.bits.bits != b.bits.bits; }
    friend bool operator<(const Handle &a, const Handle &b) { return a.bits.bits < b.bits.bits; }

    jc_handle raw() const { return bits; }
    detail::Core &core() const { return detail::Core::of(home); }

private:
    friend Place;
    detail::Spot locate() const { return {core(), bits, nullptr}; }

    detail::Core *home = nullptr;
    jc_handle bits{};
};

// An owning handle, shared by its copies. Its object stays readable through it even once that is removed. What
// `create`, `copy` and `take` give is removed with the last of them, unless it has been stored. It may outlive its
// world.
class Owned : public Handle {
public:
    Owned() = default;
    explicit Owned(const Handle &object) : Owned(object, false) {}

    // Takes over what the C API calls "the host's".
    static Owned adopt(const Handle &object) { return Owned(object, true); }

private:
    static jc_status release(jc_world *world, uint64_t bits) { return jc_release(world, {bits}); }

    static jc_status give_up(jc_world *world, uint64_t bits) {
        bool is_alive = false;
        jc_handle parent{};
        jc_status status = jc_is_alive(world, {bits}, &is_alive);
        if (status != JC_OK) return status;
        // Once it is stored or removed, a second release would undo someone else's retain.
        if (is_alive && jc_parent(world, {bits}, &parent) == JC_OK && !parent.bits) jc_release(world, {bits});
        return jc_release(world, {bits});
    }

    Owned(const Handle &object, bool is_hosts) {
        if (!object || !object.core().call(jc_retain, object.raw())) return;
        Handle::operator=(object);
        detail::Core::Ending ending{is_hosts ? give_up : release, raw().bits};
        hold = {nullptr, [world = core().shared_from_this(), ending](void *) { world->end(ending); }};
    }

    std::shared_ptr<void> hold;
};

// What `[]` gives: a member or an item, which need not exist. It is read each time that it is used as a value, and
// assigning to it writes.
class Ref : public detail::Actor<Ref, Handle, Ref, Owned>, public detail::Readable<Ref> {
public:
    Ref(detail::Core &world, jc_handle holder, PathArg path) : home(&world), from(holder), step(std::move(path)) {}
    Ref(const Handle &holder, PathArg path) : Ref(holder.core(), holder.raw(), std::move(path)) {}

    // If `holder` leads nowhere, so does this, and it fails as that would have.
    Ref(const Ref &holder, PathArg path) : home(holder.home), from(holder.from) {
        is_broken =
            holder.is_broken || has_failed() || jc_get_handle(home->raw, from, holder.step.raw(), &from) != JC_OK;
        step = is_broken ? holder.step : std::move(path);
    }

    Ref(const Ref &) = default;
    Ref(Ref &&) = default;

    const Ref &operator=(const Ref &other) const { return set(other), *this; }
    // Containers and `std::swap` would use this to move a `Ref`, and so write to the game. Use `set`.
    void operator=(Ref &&) & = delete;
    template <class T> const Ref &operator=(const T &value) const { return set(value), *this; }

    template <class T> const Ref &operator+=(T amount) const { return add(amount, 1), *this; }
    template <class T> const Ref &operator-=(T amount) const { return add(amount, -1), *this; }

    // Calls the method here: `hero["hurt"](3)`.
    template <class... A> Value operator()(const A &...args) const {
        detail::Spot at = locate();
        return Handle(at.core, at.from).call(step, args...);
    }

    // Whether something is here, and all the way here. A faulty file is still an error.
    bool exists() const {
        bool is_there = false;
        jc_status status = has_failed() ? JC_OK : jc_has(home->raw, from, step.raw(), &is_there);
        if (status == JC_ERROR_NOT_FOUND || (status == JC_OK && !is_there)) return false;
        jc_kind holder = JC_OBJECT;
        if (status == JC_ERROR_WRONG_KIND) jc_kind_of(home->raw, from, jc_here(), &holder);
        if (holder == JC_NULL) return false;
        if (home->passed(status) && is_broken) locate();
        return is_there && !is_broken;
    }

    // The value, or `otherwise` if it is not there or is null. One of another kind is still an error.
    template <class T> auto value_or(const T &otherwise) const {
        using Read = std::conditional_t<detail::is_text<T>, std::string, T>;
        return exists() ? as<std::optional<Read>>().value_or(otherwise) : Read(otherwise);
    }

    detail::Core &core() const { return *home; }

private:
    friend Place;

    detail::Spot locate() const {
        detail::Spot at{*home, from, &step};
        jc_handle holder;
        if (is_broken && at.call(jc_get_handle, &holder)) {
            fail("the way to this member was not there when `[]` was used", ErrorKind::not_found);
        }
        return at;
    }

    template <class T> void add(T amount, int sign) const {
        static_assert(std::is_arithmetic_v<T>, "+= and -= take a number");
        if (!std::is_integral_v<T> || kind() != Kind::integer) {
            return set(as<double>() + sign * static_cast<double>(amount));
        }
        int64_t old = as<int64_t>(), by = Value(amount).as<int64_t>();
        bool fits = sign > 0 ? (by > 0 ? old <= INT64_MAX - by : old >= INT64_MIN - by)
                             : (by > 0 ? old >= INT64_MIN + by : old <= INT64_MAX + by);
        if (fits) set(sign > 0 ? old + by : old - by);
        else fail("the result does not fit in an int", ErrorKind::wrong_kind);
    }

    detail::Core *home;
    jc_handle from;
    PathArg step;
    bool is_broken = false;
};

// As a callback's parameter: the script's `self`, or the event's source.
struct Self : Handle {
    using Handle::Handle;
};

// An object or list, to be stored as a strong reference.
inline Value strong(const Handle &object) {
    Value value;
    value.plain = jc_strong(object.raw());
    value.core = &object.core();
    return value;
}

} // namespace jc

template <> struct std::hash<jc::Handle> {
    size_t operator()(const jc::Handle &handle) const noexcept { return std::hash<uint64_t>()(handle.raw().bits); }
};

#endif
