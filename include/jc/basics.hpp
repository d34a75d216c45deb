// Small types that the rest passes around: keys, text, spans, and owners of C objects.

#ifndef JC_BASICS_HPP
#define JC_BASICS_HPP

#include <memory>
#include <string_view>

#include "error.hpp"

namespace jc {

// A member's name with its hash. `"hp"_k` makes one when the program is compiled. The name has to outlive it.
struct Key {
    std::string_view name;
    uint64_t hash;

    constexpr explicit Key(std::string_view text) : name(text), hash(0xcbf29ce484222325u) {
        for (char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3u;
    }
    template <class T, class = std::enable_if_t<std::is_same_v<T, std::string>>> explicit Key(T &&) = delete;
};

inline namespace literals {
#ifdef __cpp_consteval
consteval
#else
constexpr
#endif
Key operator""_k(const char *text, size_t length) { return Key({text, length}); }
} // namespace literals

using Vec2 = jc_vec2;
using Vec3 = jc_vec3;
using Bytes = std::vector<unsigned char>;

// Why a resource or a component is attached or detached: the `JC_WHY_` reasons. Later versions may add more.
enum class Why : jc_why {
    start = JC_WHY_START,
    stop = JC_WHY_STOP,
    write = JC_WHY_WRITE,
    load = JC_WHY_LOAD,
    reload = JC_WHY_RELOAD,
    rollback = JC_WHY_ROLLBACK,
    clear = JC_WHY_CLEAR,
};

// An array of JC's. The function that gives it says how long it is valid.
template <class T> class Span {
public:
    Span() = default;
    Span(const T *items, size_t size) : first(items), count(size) {}

    const T *begin() const { return first; }
    const T *end() const { return first + count; }
    const T *data() const { return first; }
    size_t size() const { return count; }
    bool empty() const { return count == 0; }
    const T &operator[](size_t index) const { return first[index]; }

private:
    const T *first = nullptr;
    size_t count = 0;
};

// A parameter that takes any kind of string.
class Text {
public:
    Text(const char *text) : pointer(text) {}
    Text(const std::string &text) : pointer(whole(text)) {}
    Text(std::string_view text) : copy(text), pointer(whole(copy)) {}
    Text(const Text &) = delete;

    operator const char *() const { return pointer; }

private:
    // C would stop at a NUL, and so use another name. It refuses null.
    static const char *whole(const std::string &text) { return text.find('\0') == text.npos ? text.c_str() : nullptr; }

    std::string copy;
    const char *pointer;
};

// A parameter that takes any container of bytes or chars.
struct ByteView {
    const void *data;
    size_t size;

    ByteView(const void *bytes, size_t count) : data(bytes), size(count) {}
    template <class C, class = std::enable_if_t<sizeof(*std::declval<const C &>().data()) == 1>>
    ByteView(const C &bytes) : data(bytes.data()), size(bytes.size()) {}
};

namespace detail {

template <auto Free> struct Freer {
    template <class T> void operator()(T *object) const { Free(object); }
};
template <class T, auto Free> using Unique = std::unique_ptr<T, Freer<Free>>;

// The `jc_destructor` of what was made with `new T`.
template <class T> void destroy(void *user) noexcept { delete static_cast<T *>(user); }

// A struct of jc.h that begins with its size, with every default.
template <class T> T sized() {
    T options{};
    options.size = sizeof options;
    return options;
}

inline std::string_view view(jc_str text) { return {text.data, text.len}; }
inline jc_str str(std::string_view text) { return {text.data(), text.size()}; }
inline const char *or_null(const std::string &text) { return text.empty() ? nullptr : text.c_str(); }

inline Bytes bytes(const void *data, size_t size) {
    auto first = static_cast<const unsigned char *>(data);
    return Bytes(first, first + size);
}

template <class C, class F> auto map(const C &items, F make) {
    std::vector<std::decay_t<decltype(make(*items.begin()))>> made;
    made.reserve(items.size());
    for (const auto &item : items) made.push_back(make(item));
    return made;
}

inline std::vector<const char *> pointers(const std::vector<std::string> &texts) {
    return map(texts, [](const std::string &text) -> const char * { return Text(text); });
}

inline std::vector<std::string> strings(Span<jc_str> texts) {
    return map(texts, [](jc_str text) { return std::string(view(text)); });
}

// The compiler's spelling of a type. It needs no RTTI, and unlike an address it is the same in every DLL.
template <class T> constexpr std::string_view type_name() {
#if defined(_MSC_VER) && !defined(__clang__)
    std::string_view name = __FUNCSIG__;
    name.remove_prefix(name.find("type_name<") + 10);
    return name.substr(0, name.rfind('>'));
#else
    std::string_view name = __PRETTY_FUNCTION__;
    name.remove_prefix(name.find("T = ") + 4);
    return name.substr(0, name.find(';') == name.npos ? name.size() - 1 : name.find(';'));
#endif
}

template <class T> inline constexpr uint64_t type_id = Key(type_name<T>()).hash + sizeof(T);

// An object of the host's behind a `void *`, which can only be taken out as the type that it has.
struct Held {
    uint64_t type;
    std::shared_ptr<void> object;

    template <class T> static Held *of(std::shared_ptr<T> object) { return new Held{type_id<T>, std::move(object)}; }

    // What `make` gives: the object itself, which need not be movable, or a smart pointer to it.
    template <class F> static Held *made_by(F &&make) {
        return made_by(make, static_cast<decltype(make()) *>(nullptr));
    }

    template <class T> static std::shared_ptr<T> shared(void *pointer) {
        Held *held = static_cast<Held *>(pointer);
        if (held && held->type == type_id<T>) return std::static_pointer_cast<T>(held->object);
        fail("the host's object here is not a `" + std::string(type_name<T>()) + "`", ErrorKind::wrong_kind);
        return nullptr;
    }

private:
    template <class F, class T> static Held *made_by(F &make, T *) { return of(std::shared_ptr<T>(new T(make()))); }
    template <class F, class T> static Held *made_by(F &make, std::shared_ptr<T> *) { return of(make()); }
    template <class F, class T, class D> static Held *made_by(F &make, std::unique_ptr<T, D> *) {
        return of(std::shared_ptr<T>(make()));
    }
};

} // namespace detail
} // namespace jc

#endif
