// A value of any kind, and the ways to teach JC the host's own types.

#ifndef JC_VALUE_HPP
#define JC_VALUE_HPP

#include <array>
#include <initializer_list>

#include "core.hpp"

namespace jc {

class Handle;
class Ref;

// What a value is. Later versions may add kinds.
enum class Kind : jc_kind {
    null = JC_NULL,
    boolean = JC_BOOL,
    integer = JC_INT,
    number = JC_FLOAT,
    string = JC_STRING,
    v2 = JC_V2,
    v3 = JC_V3,
    list = JC_LIST,
    object = JC_OBJECT,
    method = JC_METHOD,
    native = JC_NATIVE,
    // Of a `Value`: something in a world, which its `Handle` can be asked about.
    handle = JC_HANDLE,
};

// Specialise this to read and write a type of your own as something that JC knows.
//
//     template <> struct jc::Convert<Angle> {
//         static jc::Value to(const Angle &angle) { return angle.degrees(); }
//         static Angle from(const jc::Value &value) { return Angle::degrees(value.as<float>()); }
//     };
template <class T> struct Convert {};

namespace detail {

template <class Void, template <class> class Test, class T> inline constexpr bool passes = false;
template <template <class> class Test, class T> inline constexpr bool passes<std::void_t<Test<T>>, Test, T> = true;
template <template <class> class Test, class T> inline constexpr bool is = passes<void, Test, T>;

template <class T, template <class...> class Of> inline constexpr bool is_a = false;
template <template <class...> class Of, class... A> inline constexpr bool is_a<Of<A...>, Of> = true;

template <class T, class... Any> inline constexpr bool is_one_of = (std::is_same_v<T, Any> || ...);
template <class T> using Float = std::enable_if_t<std::is_same_v<T, float>>;
template <class T> using Flat = std::void_t<Float<decltype(T::x)>, Float<decltype(T::y)>>;
template <class T> using Solid = std::void_t<Flat<T>, Float<decltype(T::z)>>;
template <class T> using Range = decltype(std::begin(std::declval<const T &>()) != std::end(std::declval<const T &>()));
template <class T> using Named = decltype(std::string_view(std::begin(std::declval<const T &>())->first));
template <class T> using Written = decltype(Convert<T>::to);
template <class T> using Read = decltype(Convert<T>::from);
template <class T> inline constexpr bool is_text =
    std::is_convertible_v<const T &, std::string_view> && !std::is_null_pointer_v<T>;

template <class T> constexpr int floats_in() {
    if constexpr (is<Solid, T>) return sizeof(T) == sizeof(Vec3) ? 3 : 0;
    else if constexpr (is<Flat, T>) return sizeof(T) == sizeof(Vec2) ? 2 : 0;
    else return 0;
}

} // namespace detail

// 2 or 3 for a type that stands in for `v2` or `v3`. Any that is only the floats `x`, `y` and perhaps `z` does.
// Specialise it for one that begins with that many floats by other names, or as 0 for one that is no vector.
template <class T> inline constexpr int vector_size = detail::floats_in<T>();

namespace detail {

// Keeps what the `jc_value`s of one call point at. Plain values need nothing of it.
struct Packer {
    Core &core;
    std::vector<std::shared_ptr<const void>> kept{};

    template <class T> T &keep(T thing) {
        auto held = std::make_shared<T>(std::move(thing));
        kept.push_back(held);
        return *held;
    }
};

// The result may point into `value`.
template <class T> jc_value pack(Packer &packer, const T &value);
template <class T> T unpack(Core &core, const jc_value &value);

template <class T> inline constexpr bool is_view = std::is_pointer_v<T> || std::is_same_v<T, std::string_view>;

// What `Self::as` reads, it also turns into where the context names a type.
template <class Self> class Readable {
    // Without these exceptions, `text = hero["name"]` would be ambiguous.
    template <class T> static constexpr bool is_implicit =
        !is_view<T> && !is_a<T, std::initializer_list> && !std::is_empty_v<T> &&
        !is_one_of<T, char, std::nullptr_t, Value, Ref, Text, Key>;

public:
    template <class T, class = std::enable_if_t<is_implicit<T>>> operator T() const { return self().template as<T>(); }

    // Numbers compare as numbers, whichever side is an int.
    template <class T, class = std::enable_if_t<!is_one_of<T, Value, Ref>>> bool operator==(const T &other) const {
        if constexpr (std::is_null_pointer_v<T>) return self().kind() == Kind::null;
        else if constexpr (is_text<T>) return self().template as<std::string>() == other;
        else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            if (self().kind() == Kind::number) return self().template as<double>() == static_cast<double>(other);
            int64_t whole = self().template as<int64_t>();
            return (std::is_signed_v<T> || whole >= 0) && whole == static_cast<int64_t>(other);
        } else return self().template as<T>() == other;
    }

    template <class T, class = std::enable_if_t<!is_one_of<T, Value, Ref>>> bool operator!=(const T &other) const {
        return !(*this == other);
    }

    template <class T> using IfNumber = std::enable_if_t<std::is_arithmetic_v<T>, bool>;
    template <class T> IfNumber<T> operator<(T other) const { return number() < static_cast<double>(other); }
    template <class T> IfNumber<T> operator>(T other) const { return number() > static_cast<double>(other); }
    template <class T> IfNumber<T> operator<=(T other) const { return number() <= static_cast<double>(other); }
    template <class T> IfNumber<T> operator>=(T other) const { return number() >= static_cast<double>(other); }

private:
    double number() const { return self().template as<double>(); }
    const Self &self() const { return static_cast<const Self &>(*this); }
};

} // namespace detail

// A copy of a plain value, a weak handle to something in a world, or a list or object that is yet to be made.
// It is made of anything that can be written, and turns into anything that can be read.
class Value : public detail::Readable<Value> {
public:
    Value() = default;
    template <class T> Value(const T &value);
    // Copies what the C API has given.
    Value(detail::Core &from, const jc_value &value);

    Kind kind() const { return static_cast<Kind>(plain.kind == JC_STRONG ? JC_HANDLE : plain.kind); }

    template <class T> T as() const {
        static_assert(!detail::is_view<T>, "a view would outlive its text: read a std::string");
        detail::Packer packer{detail::Core::of(core)};
        return detail::unpack<T>(packer.core, packed(packer));
    }

private:
    template <class T> friend jc_value detail::pack(detail::Packer &packer, const T &value);
    friend Value strong(const Handle &object);

    jc_value packed(detail::Packer &packer) const { return pack_held ? pack_held(packer, held.get()) : plain; }

    // A native value is packed late, since only a world knows the name of its type.
    template <class T> void hold(jc_kind kind, T value) {
        plain.kind = kind;
        held = std::make_shared<T>(std::move(value));
        pack_held = [](detail::Packer &packer, const void *thing) {
            return detail::pack(packer, *static_cast<const T *>(thing));
        };
    }

    jc_value plain{};
    detail::Core *core = nullptr;
    std::shared_ptr<const void> held;
    jc_value (*pack_held)(detail::Packer &, const void *) = nullptr;
};

// The members of an object, in order.
using Members = std::vector<std::pair<std::string, Value>>;

// Any number of arguments: as a callback's parameter, all that are left, and as a call's only argument, each of these.
struct Arguments : std::vector<Value> {
    using std::vector<Value>::vector;
};

// A new list, as in `hero["bag"] = jc::list("rope", 3)`. Any container will do too.
template <class... A> Value list(const A &...items) {
    std::vector<Value> all;
    (all.emplace_back(items), ...);
    return all;
}

// A new object, as in `jc::object({{"hp", 3}, {"name", "Ann"}})`. Any map from strings will do too.
inline Value object(const Members &members = {});

namespace detail {

// The arguments of one call.
template <class... A> struct Packed {
    Packer packer;
    std::array<jc_value, sizeof...(A)> values;

    explicit Packed(Core &core, const A &...args) : packer{core}, values{{pack(packer, args)...}} {}
    const jc_value *data() const { return values.data(); }
    size_t size() const { return values.size(); }
};

template <> struct Packed<Arguments> {
    Packer packer;
    std::vector<jc_value> values;

    Packed(Core &core, const Arguments &args) : packer{core} {
        for (const Value &arg : args) values.push_back(pack(packer, arg));
    }
    const jc_value *data() const { return values.data(); }
    size_t size() const { return values.size(); }
};

inline Arguments arguments(Core &core, Span<jc_value> values) {
    Arguments copies;
    copies.reserve(values.size());
    for (const jc_value &value : values) copies.emplace_back(core, value);
    return copies;
}

} // namespace detail
} // namespace jc

#endif
