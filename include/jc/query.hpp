// Finding components, by family and by place.

#ifndef JC_QUERY_HPP
#define JC_QUERY_HPP

#include "convert.hpp"

namespace jc {

using Bounds = jc_bounds;
using Plane = jc_plane;

// A family's grid. Zero or empty is the default: see `jc_cubes`.
struct Cubes {
    float side = 0;
    float inactive_distance = 0;
    std::vector<float> detail_distances{};
    std::string position{};
    std::string extent{};
};

// What to search with. Each point can be of any vector type.
struct Shape : jc_shape {
    template <class V = Vec3> static Shape box(const V &center, const V &extent) {
        return {{JC_SHAPE_BOX, point(center), point(extent), 0, {}}};
    }

    template <class V = Vec3> static Shape sphere(const V &center, float radius) {
        return {{JC_SHAPE_SPHERE, point(center), {}, radius, {}}};
    }

    template <class V = Vec3> static Shape frustum(const V &eye, float reach, const std::array<Plane, 6> &sides) {
        Shape shape{{JC_SHAPE_FRUSTUM, point(eye), {}, reach, {}}};
        std::memcpy(shape.planes, sides.data(), sizeof shape.planes);
        return shape;
    }

private:
    template <class V> static Vec3 point(const V &vector) {
        static_assert(vector_size<V> != 0, "a point is a vector");
        Vec3 point{};
        std::memcpy(&point, static_cast<const void *>(&vector), vector_size<V> * sizeof(float));
        return point;
    }
};

// A component that a search has found: see `jc_found`.
struct Found {
    Handle component;
    int64_t id;
    float distance;
    uint32_t detail;
};

// How a query's rows differ from those of the time before: the numbers of rows, and the lasting ids that have none now.
// It is valid until that query is next asked.
struct RowChanges {
    Span<size_t> added, changed;
    Span<int64_t> removed;
};

// Which of a family's started components a query has.
enum class Rows : uint32_t { all = 0, awake = JC_ONLY_AWAKE };

template <class S> class Table;

// Chosen members of all the started components of a family, from `World::query`.
//
//     sprites.run();
//     sprites.read(0, instances, &Instance::position);
class Query {
public:
    Query() = default;
    Query(detail::Core &world, jc_query *made) : core(&world), query(made) {}

    // Selects the rows, and gives how many there are.
    size_t run() { return (rows = world().ask<jc_rows>(jc_query_run, raw())).count; }

    // The same, and says what has changed since this was last called.
    RowChanges changes() {
        auto all = world().ask<jc_row_changes>(jc_query_changes, raw());
        rows = all.rows;
        return {{all.added, all.added_count}, {all.changed, all.changed_count}, {all.removed, all.removed_count}};
    }

    size_t size() const { return rows.count; }
    // The rows' lasting ids, valid until it is run again.
    Span<int64_t> ids() const { return {rows.ids, rows.count}; }
    Handle component(size_t row) const { return Handle(world(), row < size() ? rows.components[row] : jc_none()); }

    // Fills `out` with a column, as bools, `int32_t`, `int64_t`, floats, doubles or vectors.
    template <class T> void read(size_t column, std::vector<T> &out) const {
        out.resize(size());
        read(column, out.data(), out.size());
    }

    // The same, into one member of each struct.
    template <class S, class T> void read(size_t column, std::vector<S> &out, T S::*member) const {
        out.resize(size());
        read(column, out.empty() ? nullptr : &(out[0].*member), out.size(), sizeof(S));
    }

    template <class T> void read(size_t column, T *first, size_t count, size_t stride = sizeof(T)) const {
        world().call(jc_query_read, raw(), column, format_of<T>(), static_cast<void *>(first), stride, count);
    }

    template <class T> void write(size_t column, const std::vector<T> &values) const {
        write(column, values.data(), values.size());
    }

    template <class S, class T> void write(size_t column, const std::vector<S> &values, T S::*member) const {
        write(column, values.empty() ? nullptr : &(values[0].*member), values.size(), sizeof(S));
    }

    template <class T> void write(size_t column, const T *first, size_t count, size_t stride = sizeof(T)) const {
        world().call(jc_query_write, raw(), column, format_of<T>(), static_cast<const void *>(first), stride, count);
    }

    // Fills `out` with where each row's component is.
    void bounds(std::vector<Bounds> &out) const {
        out.resize(size());
        world().call(jc_query_bounds, raw(), out.data(), out.size());
    }

    jc_query *raw() const { return query.get(); }

private:
    template <class S> friend class Table;

    template <class T> static constexpr bool is_bulk() {
        if constexpr (std::is_enum_v<T>) return is_bulk<std::underlying_type_t<T>>();
        else return detail::is_one_of<T, bool, float, double, int32_t, int64_t> || vector_size<T> != 0;
    }

    template <class T> static constexpr jc_format format_of() {
        if constexpr (std::is_enum_v<T>) return format_of<std::underlying_type_t<T>>();
        else if constexpr (std::is_same_v<T, bool>) return JC_AS_BOOL;
        else if constexpr (std::is_same_v<T, float>) return JC_AS_F32;
        else if constexpr (std::is_same_v<T, double>) return JC_AS_F64;
        else if constexpr (vector_size<T> != 0) return vector_size<T> == 2 ? JC_AS_V2 : JC_AS_V3;
        else {
            static_assert(std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= 4, "no column has this type");
            return sizeof(T) == 4 ? JC_AS_I32 : JC_AS_I64;
        }
    }

    detail::Core &world() const { return detail::Core::of(core); }

    detail::Core *core = nullptr;
    detail::Unique<jc_query, jc_query_free> query;
    jc_rows rows{};
};

// A query that fills a struct of the host's for each row, from `World::table`.
//
//     auto sprites = world.table<Sprite>("sprite", {{"&/&/pos", &Sprite::at}, {"image", &Sprite::image}});
//     for (const Sprite &sprite : sprites.read()) draw(sprite);
template <class S> class Table {
public:
    // A path from the component, and the member that takes it, which can be of any type that JC can give. Bools,
    // vectors, and floats and signed ints of 32 or 64 bits are read in bulk. Others cost a call for each row.
    struct Column {
        template <class T, class Base> Column(std::string from, T Base::*inherited) : path(std::move(from)) {
            T S::*member = inherited;
            initial = [member] { return Value(S{}.*member); };
            fill = [member](const Query &rows, size_t column, const PathArg &step, std::vector<S> &out) {
                if constexpr (Query::is_bulk<T>()) {
                    rows.read(column, out, member);
                } else {
                    for (size_t row = 0; row < out.size(); row++) {
                        out[row].*member = rows.component(row)[step].template as<T>();
                    }
                }
            };
        }

        std::string path;
        std::function<Value()> initial;
        std::function<void(const Query &, size_t, const PathArg &, std::vector<S> &)> fill;
    };

    Table() = default;
    Table(Query rows, std::vector<Column> wanted, std::vector<PathArg> compiled)
        : query(std::move(rows)), columns(std::move(wanted)), steps(std::move(compiled)) {}

    // Runs the query, and gives its rows in a vector that the next call fills again.
    std::vector<S> &read() {
        structs.resize(query.run());
        for (size_t i = 0; i < columns.size(); i++) columns[i].fill(query, i, steps[i], structs);
        return structs;
    }

    // For the rows' components and ids, and to write a column.
    Query query;

private:
    std::vector<Column> columns;
    std::vector<PathArg> steps;
    std::vector<S> structs;
};

} // namespace jc

#endif
