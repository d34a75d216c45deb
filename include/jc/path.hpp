// The ways to name what is inside an object.

#ifndef JC_PATH_HPP
#define JC_PATH_HPP

#include "core.hpp"

namespace jc {

// A path that has been parsed and hashed once, by `World::compile_path`. Any thread may use it, with any world.
class Path {
public:
    Path() = default;
    explicit Path(jc_compiled_path *path) : compiled(path, jc_path_free) {}

    const jc_compiled_path *raw() const { return compiled.get(); }

private:
    friend class PathArg;
    std::shared_ptr<const jc_compiled_path> compiled;
};

// A parameter that takes text such as `"stats/hp"`, a `Key`, a `Path`, or a list's index. With none, it leads nowhere
// else.
class PathArg {
public:
    PathArg() = default;
    PathArg(const char *path) : PathArg(path ? PathArg(std::string_view(path)) : PathArg(Path())) {}
    PathArg(const std::string &path) : PathArg(std::string_view(path)) {}
    PathArg(std::string_view path) : text(path) { fixed.kind = JC_PATH_TEXT; }
    PathArg(Key member) : fixed(jc_at_key(member.hash)), key(member.name) {}
    PathArg(const Path &path) : fixed(jc_at_compiled(path.raw())), compiled(path.compiled) {}
    template <class T, class = std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>> PathArg(T index) {
        fixed.kind = JC_PATH_INDEX;
        fixed.as.index = static_cast<uint64_t>(index);
    }

    jc_path raw() const { return fixed.kind == JC_PATH_TEXT ? jc_at_n(text.data(), text.size()) : fixed; }

    // The path to the member of this name, whatever is in it.
    static PathArg member(std::string_view name) {
        std::string path = "&/";
        for (char letter : name) path += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
        return path;
    }

    // A key as text, for where the world needs its name: to add the member, or to say that it is missing.
    PathArg spelled() const { return is_key() ? member(key) : *this; }

    // For a message.
    std::string name() const {
        if (fixed.kind == JC_PATH_INDEX) return std::to_string(fixed.as.index);
        return is_key() ? std::string(key) : compiled ? "..." : text;
    }

    bool is_key() const { return fixed.kind == JC_PATH_KEY; }

private:
    jc_path fixed{};
    std::string text;
    std::string_view key;
    std::shared_ptr<const jc_compiled_path> compiled;
};

} // namespace jc

#endif
