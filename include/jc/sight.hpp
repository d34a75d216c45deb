// Reading the frames that a scene publishes.

#ifndef JC_SIGHT_HPP
#define JC_SIGHT_HPP

#include "query.hpp"

namespace jc {

using Visible = jc_visible;

// A frame at a moment, with its `step`, `time` and `alpha`. It and its spans are valid until its viewer reads again, or
// until the callback that was given it returns. A column's `T` is `bool`, `int64_t`, `double` or a vector.
struct Sight : jc_sight {
    Span<int64_t> ids(const Text &family) const {
        const int64_t *first = nullptr;
        size_t count = 0;
        call(jc_sight_rows, family, &first, nullptr, &count);
        return {first, count};
    }

    // Three numbers for each row: the cube that its middle is in.
    Span<int32_t> cubes(const Text &family) const {
        const int32_t *first = nullptr;
        size_t count = 0;
        call(jc_sight_rows, family, nullptr, &first, &count);
        return {first, 3 * count};
    }

    template <class T> Span<T> current(const Text &family, size_t column) const { return values<T>(family, column, 1); }
    template <class T> Span<T> previous(const Text &family, size_t column) const {
        return values<T>(family, column, 0);
    }

    // Fills `out` with a column at `alpha`.
    template <class T> void interpolate(const Text &family, size_t column, std::vector<T> &out) const {
        out.resize(ids(family).size());
        call(jc_sight_interpolate, family, column, kind_of<T>(), static_cast<void *>(out.data()), out.size());
    }

    // Fills `out` with the rows that touch `shape` at `alpha`.
    void visible(const Text &family, const Shape &shape, std::vector<Visible> &out) const {
        size_t count = 0;
        out.resize(ids(family).size());
        call(jc_sight_visible, family, &shape, out.data(), out.size(), &count);
        out.resize(count);
    }

private:
    template <class T> static constexpr jc_kind kind_of() {
        static_assert(detail::is_one_of<T, bool, int64_t, double> || sizeof(T) == vector_size<T> * sizeof(float),
                      "no published column has this type");
        if (vector_size<T> != 0) return vector_size<T> == 2 ? JC_V2 : JC_V3;
        return std::is_same_v<T, bool> ? JC_BOOL : std::is_same_v<T, double> ? JC_FLOAT : JC_INT;
    }

    template <class T> Span<T> values(const Text &family, size_t column, size_t which) const {
        const void *steps[2] = {};
        call(jc_sight_column, family, column, kind_of<T>(), &steps[0], &steps[1]);
        return {static_cast<const T *>(steps[which]), ids(family).size()};
    }

    template <class F, class... A> void call(F function, const char *family, const A &...args) const {
        jc_status status = has_failed() ? JC_OK : function(this, family, args...);
        if (status == JC_OK) return;
        detail::succeeded(status, ("reading the published family `" + std::string(family ? family : "") + "`").c_str());
    }
};

// Reads a scene's frames, on one thread at a time. It may outlive the scene.
class Viewer {
public:
    Viewer() = default;
    explicit Viewer(jc_viewer *made) : viewer(made) {}

    // The latest frame.
    Sight read() {
        Sight sight{};
        if (!has_failed()) detail::succeeded(jc_viewer_read(raw(), &sight), "reading a frame");
        return sight;
    }

    jc_viewer *raw() const { return viewer.get(); }

private:
    detail::Unique<jc_viewer, jc_viewer_free> viewer;
};

} // namespace jc

#endif
