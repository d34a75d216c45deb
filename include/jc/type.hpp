// The host's own types as values in the tree: see `World::register_type`.

#ifndef JC_TYPE_HPP
#define JC_TYPE_HPP

#include <new>

#include "archive.hpp"
#include "callback.hpp"

namespace jc {
namespace detail {

template <class F> struct ArchiveHook {
    F function;
};
template <class A, class D> struct ResourceHook {
    A attach;
    D detach;
};
template <class R, class W> struct FormHook {
    R read;
    W write;
};

} // namespace detail

// Saves and hashes the type by `void(jc::Archive &, T &)`, in place of its fields.
template <class F> detail::ArchiveHook<F> archive(F function) { return {std::move(function)}; }

// Has `R(jc::Handle owner, const T &, jc::Why)` make an object for each value in a started object, which
// `resource<R>()` then gives. It may return a smart pointer. `void(R &, jc::Why)` is called before that is destroyed.
template <class A, class D = std::nullptr_t> detail::ResourceHook<A, D> resource(A attach, D detach = nullptr) {
    return {std::move(attach), std::move(detach)};
}

// Has the type's form read by `T(const jc::Form &)`, and written by `std::string(const T &)`, which gives what follows
// the name. By default, the form holds the fields.
template <class R, class W = std::nullptr_t> detail::FormHook<R, W> form(R read, W write = nullptr) {
    return {std::move(read), std::move(write)};
}

namespace detail {

template <class T> constexpr jc_storage storage_of() {
    if constexpr (std::is_enum_v<T>) return storage_of<std::underlying_type_t<T>>();
    else if constexpr (std::is_same_v<T, bool>) return JC_FIELD_BOOL;
    else if constexpr (std::is_same_v<T, float>) return JC_FIELD_F32;
    else if constexpr (std::is_same_v<T, double>) return JC_FIELD_F64;
    else if constexpr (vector_size<T> != 0) return vector_size<T> == 2 ? JC_FIELD_V2 : JC_FIELD_V3;
    else {
        static_assert(std::is_integral_v<T> && (std::is_signed_v<T> || sizeof(T) < 8),
                      "a field is a bool, a vector, an enum or a number, but no uint64_t. Put others in a jc::archive");
        if (std::is_signed_v<T> && sizeof(T) == 8) return JC_FIELD_I64;
        return (std::is_signed_v<T> ? JC_FIELD_I8 : JC_FIELD_U8) + sizeof(T) / 2;
    }
}

template <class T> T *object_of(T *);
template <class T> T *object_of(std::shared_ptr<T> *);
template <class T, class D> T *object_of(std::unique_ptr<T, D> *);

// The `user` of a type's hooks.
template <class T> class Native {
public:
    template <class... A> static void register_with(Core &core, const Text &name, A &&...parts) {
        static_assert(std::is_default_constructible_v<T> && std::is_copy_constructible_v<T>,
                      "a registered type needs a default value, and has to be copyable for snapshots");
        static_assert(vector_size<T> == 0, "this type stands in for a vector: set its jc::vector_size to 0");
        static_assert(!is<Range, T>, "a container is read and written as a list: put it in a struct");
        static_assert(std::is_trivially_copyable_v<T> || (is_a<std::decay_t<A>, ArchiveHook> || ...),
                      "this type is more than its fields, so saves would lose the rest: give it a jc::archive");
        auto user = std::make_unique<Native>();
        user->core = core.shared_from_this();
        user->add(std::forward<A>(parts)...);
        std::shared_ptr<TypeInfo> info = user->info;
        jc_type type = user->describe(name);
        if (hand_over(core, jc_register_type, std::move(user), &type)) core.types.push_back(std::move(info));
    }

private:
    static Native &of(void *user) { return *static_cast<Native *>(user); }
    T read(const void *value) const { return static_cast<const Stored<T> *>(value)->read(*info); }
    void write(void *value, const T &changed) const { static_cast<Stored<T> *>(value)->write(*info, changed); }

    jc_type describe(const char *name) {
        info->id = type_id<T>;
        info->name = name ? name : "";
        info->copy = [](Core &world, const jc_value &value) { return Value(unpack<T>(world, value)); };
        type.name = name;
        type.value_size = sizeof(Stored<T>);
        type.alignment = alignof(Stored<T>);
        type.fields = fields.data();
        type.field_count = fields.size();
        if constexpr (std::is_trivially_copyable_v<T>) {
            type.init = [](void *value, void *) noexcept { new (value) T(); };
        } else {
            type.init = [](void *value, void *user) noexcept {
                auto *stored = new (value) Stored<T>{{}, new T()};
                stored->copy_fields(*of(user).info, stored->fields, stored->rest);
            };
            type.copy = [](void *to, const void *from, void *) noexcept {
                static_cast<Stored<T> *>(to)->rest = new T(*static_cast<const Stored<T> *>(from)->rest);
            };
            type.drop = [](void *value, void *) noexcept { delete static_cast<Stored<T> *>(value)->rest; };
        }
        return type;
    }

    void add() {}

    template <class M, class Base, class... Rest> void add(const char *name, M Base::*member, Rest &&...rest) {
        T sample{};
        auto offset = reinterpret_cast<const char *>(&(sample.*member)) - reinterpret_cast<const char *>(&sample);
        fields.push_back({name, static_cast<uint32_t>(offset), storage_of<M>()});
        info->fields.emplace_back(static_cast<size_t>(offset), sizeof(M));
        add(std::forward<Rest>(rest)...);
    }

    template <class F, class... Rest> void add(ArchiveHook<F> hook, Rest &&...rest) {
        archive = std::move(hook.function);
        type.save = [](const void *value, jc_archive *items, jc_reply *reply, void *user) noexcept {
            return of(user).core->answer(reply, [&] { of(user).archived(value, items, false); });
        };
        type.load = [](void *value, jc_archive *items, jc_reply *reply, void *user) noexcept {
            return of(user).core->answer(reply, [&] { of(user).write(value, of(user).archived(value, items, true)); });
        };
        add(std::forward<Rest>(rest)...);
    }

    T archived(const void *value, jc_archive *items, bool is_loading) const {
        T copy = read(value);
        Archive wrapped(*core, items, is_loading);
        archive(wrapped, copy);
        return copy;
    }

    template <class A, class D, class... Rest> void add(ResourceHook<A, D> hook, Rest &&...rest) {
        using Made = std::invoke_result_t<A &, Handle, const T &, Why>;
        using R = std::remove_pointer_t<decltype(object_of(static_cast<Made *>(nullptr)))>;
        attach = [make = std::move(hook.attach)](Handle owner, const T &value, Why why) mutable {
            return Held::made_by([&] { return make(owner, value, why); });
        };
        if constexpr (!std::is_null_pointer_v<D>) {
            detach = [end = std::move(hook.detach)](Held &held, Why why) mutable {
                end(*static_cast<R *>(held.object.get()), why);
            };
        }
        type.attach = [](jc_world *, jc_handle owner, const void *value, jc_why why, void **made, jc_reply *reply,
                         void *user) noexcept {
            Native &self = of(user);
            return self.core->answer(reply, [&] {
                std::unique_ptr<Held> held(
                    self.attach(Handle(*self.core, owner), self.read(value), static_cast<Why>(why)));
                if (!has_failed()) *made = held.release();
            });
        };
        type.detach = [](void *made, jc_why why, void *user) noexcept {
            std::unique_ptr<Held> held(static_cast<Held *>(made));
            if (of(user).detach) of(user).core->shield([&] { of(user).detach(*held, static_cast<Why>(why)); });
        };
        add(std::forward<Rest>(rest)...);
    }

    template <class R, class W, class... Rest> void add(FormHook<R, W> hook, Rest &&...rest) {
        read_form = std::move(hook.read);
        write_form = std::move(hook.write);
        type.read_form = [](void *value, const jc_form *written, jc_reply *reply, void *user) noexcept {
            Native &self = of(user);
            return self.core->answer(reply, [&] { self.write(value, self.read_form(Form(*self.core, *written))); });
        };
        if (write_form) {
            type.write_form = [](const void *value, jc_reply *reply, void *user) noexcept {
                return of(user).core->answer(reply, [&] {
                    std::string words = of(user).write_form(of(user).read(value));
                    jc_reply_bytes(reply, words.data(), words.size());
                });
            };
        }
        add(std::forward<Rest>(rest)...);
    }

    std::shared_ptr<Core> core;
    std::shared_ptr<TypeInfo> info = std::make_shared<TypeInfo>();
    jc_type type = sized<jc_type>();
    std::vector<jc_field> fields;
    std::function<void(Archive &, T &)> archive;
    std::function<Held *(Handle, const T &, Why)> attach;
    std::function<void(Held &, Why)> detach;
    std::function<T(const Form &)> read_form;
    std::function<std::string(const T &)> write_form;
};

} // namespace detail
} // namespace jc

#endif
