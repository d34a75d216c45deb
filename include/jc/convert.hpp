// C++ values to `jc_value` and back.

#ifndef JC_CONVERT_HPP
#define JC_CONVERT_HPP

#include <cmath>
#include <cstring>
#include <iterator>
#include <limits>

#include "handle.hpp"

namespace jc {
namespace detail {

// How a registered type lies in a world, which moves its values by copying their bytes.
template <class T, bool = std::is_trivially_copyable_v<T>> struct Stored {
    T value;

    static const void *lend(Packer &, const TypeInfo &, const T &value) { return &value; }
    T read(const TypeInfo &) const { return value; }
    void write(const TypeInfo &, const T &changed) { value = changed; }
};

// One that cannot be moved so, such as with a `std::string`, is on the heap. Scripts reach copies of its fields.
template <class T> struct Stored<T, false> {
    alignas(T) unsigned char fields[sizeof(T)];
    T *rest;

    static const void *lend(Packer &packer, const TypeInfo &type, const T &value) {
        Stored &stored = packer.keep(Stored{{}, const_cast<T *>(&value)});
        copy_fields(type, stored.fields, &value);
        return &stored;
    }

    T read(const TypeInfo &type) const {
        T value = *rest;
        copy_fields(type, &value, fields);
        return value;
    }

    void write(const TypeInfo &type, const T &changed) {
        *rest = changed;
        copy_fields(type, fields, rest);
    }

    static void copy_fields(const TypeInfo &type, void *to, const void *from) {
        for (auto [offset, size] : type.fields) {
            std::memcpy(static_cast<char *>(to) + offset, static_cast<const char *>(from) + offset, size);
        }
    }
};

template <class T>
inline constexpr bool is_plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || vector_size<T> != 0 ||
                                 is_one_of<T, std::nullptr_t, std::nullopt_t, Job>;

template <class T> jc_value pack(Packer &packer, const T &value) {
    if constexpr (is<Written, T>) {
        return pack(packer, packer.keep(Value(Convert<T>::to(value))));
    } else if constexpr (is_one_of<T, std::nullptr_t, std::nullopt_t>) {
        return jc_null();
    } else if constexpr (std::is_same_v<T, Value>) {
        return value.packed(packer);
    } else if constexpr (std::is_same_v<T, Ref>) {
        return pack(packer, packer.keep(value.template as<Value>()));
    } else if constexpr (std::is_base_of_v<Handle, T>) {
        return value ? jc_ref(value.raw()) : jc_null();
    } else if constexpr (std::is_same_v<T, Job>) {
        return jc_int(value.raw().number);
    } else if constexpr (std::is_same_v<T, bool>) {
        return jc_bool(value);
    } else if constexpr (std::is_enum_v<T>) {
        return pack(packer, static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_integral_v<T>) {
        if (std::is_unsigned_v<T> && static_cast<int64_t>(value) < 0) {
            fail(std::to_string(value) + " does not fit in an int", ErrorKind::wrong_kind);
        }
        return jc_int(static_cast<int64_t>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
        return jc_float(static_cast<double>(value));
    } else if constexpr (vector_size<T> != 0) {
        jc_value vector = vector_size<T> == 2 ? jc_v2(0, 0) : jc_v3(0, 0, 0);
        static_assert(sizeof(T) >= vector_size<T> * sizeof(float), "the type is too small for its jc::vector_size");
        std::memcpy(&vector.as, static_cast<const void *>(&value), vector_size<T> * sizeof(float));
        return vector;
    } else if constexpr (is_text<T>) {
        if constexpr (std::is_pointer_v<T>) {
            if (!value) return jc_null();
        }
        std::string_view text = value;
        return jc_string_n(text.data(), text.size());
    } else if constexpr (is_a<T, std::optional>) {
        return value ? pack(packer, *value) : jc_null();
    } else if constexpr (is<Named, T>) {
        auto &members = packer.keep(std::vector<jc_member>());
        for (const auto &member : value) members.push_back({str(member.first), pack(packer, member.second)});
        return jc_object(members.data(), members.size());
    } else if constexpr (is<Range, T>) {
        using Item = std::decay_t<decltype(*std::begin(value))>;
        auto &items = packer.keep(std::vector<jc_value>());
        for (const auto &item : value) {
            // An item that the iterator makes is gone by the time that it is read.
            constexpr bool lasts = is_plain<Item> || std::is_reference_v<decltype(*std::begin(value))>;
            if constexpr (lasts) items.push_back(pack(packer, item));
            else items.push_back(pack(packer, packer.keep(item)));
        }
        return jc_list(items.data(), items.size());
    } else {
        static_assert(std::is_class_v<T>, "JC cannot take this type: give it a jc::Convert");
        const TypeInfo *type = packer.core.template type<T>();
        return type ? jc_native(type->name.c_str(), Stored<T>::lend(packer, *type, value)) : jc_null();
    }
}

inline bool expect(bool is_right, const std::string_view wanted, const jc_value &value) {
    if (is_right) return true;
    static const char *const KINDS[] = {"null", "a bool", "an int", "a float", "a string", "a v2", "a v3", "a list"};
    std::string found = value.kind <= JC_LIST ? KINDS[value.kind]
                        : value.kind == JC_NATIVE ? std::string("a ") + value.as.native.type_name
                        : value.kind == JC_OBJECT ? "an object"
                                                  : "an object, a list or a method";
    fail("the host needs " + std::string(wanted) + ", not " + found, ErrorKind::wrong_kind);
    return false;
}

template <class T> T unpack_integer(const jc_value &value) {
    bool is_whole = value.kind == JC_FLOAT && std::trunc(value.as.number) == value.as.number &&
                    std::fabs(value.as.number) < 0x1p63;
    if (!expect(value.kind == JC_INT || is_whole, "an int", value)) return 0;
    int64_t number = is_whole ? static_cast<int64_t>(value.as.number) : value.as.integer;
    T narrow = static_cast<T>(number);
    if (static_cast<int64_t>(narrow) == number && (std::is_signed_v<T> || number >= 0)) return narrow;
    fail(std::to_string(number) + " does not fit in the host's `" + std::string(type_name<T>()) + "`",
         ErrorKind::wrong_kind);
    return 0;
}

// Copies are needed because reading one of them may replace the world's array.
inline Arguments items_of(Core &core, const jc_value &value) {
    if (value.kind == JC_LIST) return arguments(core, {value.as.list.items, value.as.list.count});
    Spot at{core, value.kind == JC_HANDLE ? value.as.handle : jc_none(), nullptr};
    if (!expect(at.from.bits, "a list", value)) return {};
    if (at.ask<jc_kind>(jc_kind_of) != JC_LIST) fail("the host needs a list here", ErrorKind::wrong_kind);
    return arguments(core, at.ask_many<jc_value>(jc_values));
}

inline Members members_of(Core &core, const jc_value &value) {
    Members members;
    if (value.kind == JC_OBJECT) {
        for (const jc_member &member : Span(value.as.object.members, value.as.object.count)) {
            members.emplace_back(view(member.name), Value(core, member.value));
        }
    } else if (expect(value.kind == JC_HANDLE, "an object", value)) {
        Spot at{core, value.as.handle, nullptr};
        if (at.ask<jc_kind>(jc_kind_of) != JC_OBJECT) fail("the host needs an object here", ErrorKind::wrong_kind);
        std::vector<std::string> names = strings(at.ask_many<jc_str>(jc_keys));
        for (const jc_value &member : at.ask_many<jc_value>(jc_values)) {
            members.emplace_back(std::move(names[members.size()]), Value(core, member));
        }
    }
    return members;
}

template <class T> using Fixed = decltype(std::tuple_size<T>::value);

template <class T> T unpack_container(Core &core, const jc_value &value) {
    T container{};
    if constexpr (is<Named, T>) {
        for (auto &[name, member] : members_of(core, value)) {
            container.insert(container.end(),
                             {std::move(name), member.template as<typename T::value_type::second_type>()});
        }
    } else if constexpr (is<Fixed, T>) {
        Arguments items = items_of(core, value);
        if (items.size() != container.size()) {
            fail("the host needs " + std::to_string(container.size()) + " items, not " + std::to_string(items.size()),
                 ErrorKind::wrong_kind);
            return container;
        }
        for (size_t i = 0; i < items.size(); i++) container[i] = items[i].as<typename T::value_type>();
    } else {
        for (const Value &item : items_of(core, value)) {
            container.insert(container.end(), item.as<typename T::value_type>());
        }
    }
    return container;
}

template <class T> T unpack(Core &core, const jc_value &value) {
    if constexpr (is<Read, T>) {
        return Convert<T>::from(Value(core, value));
    } else if constexpr (std::is_same_v<T, Value>) {
        return Value(core, value);
    } else if constexpr (std::is_same_v<T, Handle>) {
        bool is_handle = value.kind == JC_HANDLE || value.kind == JC_STRONG;
        expect(is_handle || value.kind == JC_NULL, "an object or a list", value);
        return Handle(core, is_handle ? value.as.handle : jc_none());
    } else if constexpr (std::is_same_v<T, Owned>) {
        return Owned(unpack<Handle>(core, value));
    } else if constexpr (std::is_same_v<T, Job>) {
        return Job(core, {value.kind == JC_NULL ? 0 : unpack_integer<int64_t>(value)});
    } else if constexpr (std::is_same_v<T, bool>) {
        return expect(value.kind == JC_BOOL, "a bool", value) && value.as.boolean;
    } else if constexpr (std::is_enum_v<T>) {
        return static_cast<T>(unpack<std::underlying_type_t<T>>(core, value));
    } else if constexpr (std::is_integral_v<T>) {
        return unpack_integer<T>(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        if (value.kind == JC_INT) return static_cast<T>(value.as.integer);
        return expect(value.kind == JC_FLOAT, "a number", value) ? static_cast<T>(value.as.number) : 0;
    } else if constexpr (vector_size<T> != 0) {
        T vector{};
        if (expect(value.kind == (vector_size<T> == 2 ? JC_V2 : JC_V3), vector_size<T> == 2 ? "a v2" : "a v3", value)) {
            std::memcpy(static_cast<void *>(&vector), &value.as, vector_size<T> * sizeof(float));
        }
        return vector;
    } else if constexpr (std::is_same_v<T, const char *>) {
        return expect(value.kind == JC_STRING, "a string", value) ? value.as.string.data : "";
    } else if constexpr (is_one_of<T, std::string, std::string_view>) {
        return expect(value.kind == JC_STRING, "a string", value) ? T(view(value.as.string)) : T();
    } else if constexpr (is_a<T, std::optional>) {
        return value.kind == JC_NULL ? T() : T(unpack<typename T::value_type>(core, value));
    } else if constexpr (is<Range, T>) {
        return unpack_container<T>(core, value);
    } else {
        static_assert(std::is_class_v<T>, "JC cannot give this type: give it a jc::Convert");
        const TypeInfo *type = core.type<T>();
        if (!type) return T();
        bool is_it = value.kind == JC_NATIVE && type->name == value.as.native.type_name;
        if (!is_it) return expect(false, "a " + type->name, value), T();
        return static_cast<const Stored<T> *>(value.as.native.data)->read(*type);
    }
}

// A native value whose type was not registered through this header, and so cannot be copied.
struct Foreign {
    std::string type;
};

} // namespace detail

template <> struct Convert<detail::Foreign> {
    static Value to(const detail::Foreign &value) {
        fail("a " + value.type + " can only be read by its fields here", ErrorKind::wrong_kind);
        return {};
    }
};

template <class T> Value::Value(const T &value) {
    if constexpr (detail::is<detail::Written, T>) {
        *this = Value(Convert<T>::to(value));
    } else if constexpr (std::is_same_v<T, Ref>) {
        *this = value.template as<Value>();
    } else if constexpr (detail::is_plain<T> || std::is_base_of_v<Handle, T>) {
        if constexpr (!detail::is_plain<T>) core = &value.core();
        detail::Packer packer{detail::Core::of(core)};
        plain = detail::pack(packer, value);
    } else if constexpr (detail::is_text<T>) {
        if constexpr (std::is_pointer_v<T>) {
            if (!value) return;
        }
        hold(JC_STRING, std::string(std::string_view(value)));
    } else if constexpr (detail::is_a<T, std::optional>) {
        if (value) *this = Value(*value);
    } else if constexpr (detail::is<detail::Named, T>) {
        Members members;
        for (const auto &member : value) {
            if (auto *known = members.emplace_back(member.first, member.second).second.core) core = known;
        }
        hold(JC_OBJECT, std::move(members));
    } else if constexpr (detail::is<detail::Range, T>) {
        std::vector<Value> items;
        for (const auto &item : value) {
            if (auto *known = items.emplace_back(item).core) core = known;
        }
        hold(JC_LIST, std::move(items));
    } else {
        hold(JC_NATIVE, value);
    }
}

inline Value::Value(detail::Core &from, const jc_value &value) : plain(value) {
    if (value.kind == JC_STRING) {
        hold(JC_STRING, std::string(detail::view(value.as.string)));
    } else if (value.kind == JC_LIST) {
        hold(JC_LIST, detail::items_of(from, value));
    } else if (value.kind == JC_OBJECT) {
        hold(JC_OBJECT, detail::members_of(from, value));
    } else if (value.kind == JC_NATIVE) {
        hold(JC_NATIVE, detail::Foreign{value.as.native.type_name});
        for (const auto &type : from.types) {
            if (type->name == value.as.native.type_name) *this = type->copy(from, value);
        }
    }
    core = &from;
}

inline Value object(const Members &members) { return members; }

} // namespace jc

#endif
