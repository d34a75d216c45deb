// What a native value puts in a save.

#ifndef JC_ARCHIVE_HPP
#define JC_ARCHIVE_HPP

#include "convert.hpp"

namespace jc {

// Saves or loads a row of items, so that one function does both and they cannot disagree.
class Archive {
public:
    Archive(detail::Core &world, jc_archive *archive, bool loading) : core(world), items(archive), loads(loading) {}

    bool is_loading() const { return loads; }
    // Whether a save that is being loaded has no more. A type that has gained items asks this before those.
    bool is_at_end() const { return loads && jc_archive_is_at_end(items); }

    // Each can be a bool, a number, an enum, a string, a vector, a `Handle` or `Bytes`, or a container, a pair or an
    // optional of those.
    template <class... T> Archive &operator()(T &...values) { return (item(values), ...), *this; }

    jc_archive *raw() const { return items; }

private:
    // The archive keeps its own error, and fails the hook with it.
    bool is_fine(jc_status status) { return detail::succeeded(status, "an item of the save"); }

    template <class T> void item(T &value) {
        if (has_failed()) return;
        if constexpr (std::is_same_v<T, Bytes>) {
            const void *data = value.data();
            size_t size = value.size();
            if (!loads) is_fine(jc_archive_write_bytes(items, data, size));
            else if (is_fine(jc_archive_read_bytes(items, &data, &size))) value = detail::bytes(data, size);
        } else if constexpr (detail::is_plain<T> || detail::is_one_of<T, std::string, Handle> ||
                             detail::is<detail::Read, T>) {
            detail::Packer packer{core};
            jc_value read;
            if (!loads) is_fine(jc_archive_write(items, detail::pack(packer, value)));
            else if (is_fine(jc_archive_read(items, JC_NULL, &read))) value = detail::unpack<T>(core, read);
        } else if constexpr (detail::is_a<T, std::optional>) {
            bool is_there = value.has_value();
            item(is_there);
            if (is_there) item(value ? *value : value.emplace());
            else value.reset();
        } else if constexpr (detail::is_a<T, std::pair>) {
            (*this)(value.first, value.second);
        } else if constexpr (std::is_array_v<T> || detail::is<detail::Fixed, T>) {
            for (auto &each : value) item(each);
        } else {
            static_assert(detail::is<detail::Range, T>, "an archive cannot take this type: give it its members");
            container(value);
        }
    }

    template <class T> struct Writable {
        using Type = T;
    };
    template <class K, class V> struct Writable<std::pair<const K, V>> {
        using Type = std::pair<K, V>;
    };

    template <class T> void container(T &values) {
        using Item = typename Writable<typename T::value_type>::Type;
        size_t count = values.size();
        item(count);
        if (!loads) {
            for (Item each : values) item(each);
            return;
        }
        // Nothing is reserved, since a save may claim any count.
        values.clear();
        for (size_t i = 0; i < count && !has_failed(); i++) {
            Item each{};
            item(each);
            values.insert(values.end(), std::move(each));
        }
    }

    detail::Core &core;
    jc_archive *items;
    bool loads;
};

} // namespace jc

#endif
