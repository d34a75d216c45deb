// Reading and writing the tree: what a `Handle` and a `Ref` can both do.

#ifndef JC_PLACE_HPP
#define JC_PLACE_HPP

#include "path.hpp"
#include "value.hpp"

namespace jc {

// How `to_json` writes. These can be joined with `|`.
enum JsonFlags : uint32_t { json_pretty = JC_JSON_PRETTY, json_keep_forms = JC_JSON_KEEP_FORMS };

// How `explain` writes.
enum ExplainFlags : uint32_t { explain_json = JC_EXPLAIN_JSON };

namespace detail {

// Where a handle or a `Ref` leads. `step` is null for the handle's own value.
struct Spot {
    Core &core;
    jc_handle from;
    const PathArg *step;

    jc_path path() const { return step ? step->raw() : jc_here(); }

    // For a message.
    std::string name() const {
        jc_str holder{};
        jc_path_of(core.raw, from, &holder);
        std::string whole(holder.data ? view(holder) : "an object"), last = step ? step->name() : "";
        return last.empty() ? whole : whole + "/" + last;
    }

    // For a function that changes nothing if it fails. It is asked again by name, for a better message.
    template <class F, class... A> bool call(F function, const A &...args) const {
        if (has_failed()) return false;
        jc_status status = function(core.raw, from, path(), args...);
        if (status == JC_ERROR_NOT_FOUND && step && step->is_key()) {
            status = function(core.raw, from, step->spelled().raw(), args...);
        }
        return core.passed(status);
    }

    template <class T, class F, class... A> T ask(F function, const A &...args) const {
        T out{};
        call(function, args..., &out);
        return out;
    }

    template <class T, class F> Span<T> ask_many(F function) const {
        const T *items = nullptr;
        size_t count = 0;
        call(function, &items, &count);
        return {items, count};
    }

    template <class F, class T, class... A> void write(F function, const T &value, const A &...before) const {
        Packer packer{core};
        call(function, before..., pack(packer, value));
    }
};

template <class R> class Cursor;
struct End {};

// `H` and `R` are `Handle` and `Ref`, which derive from this and so cannot be complete here.
template <class Self, class H, class R> class Place {
public:
    // What is at a path from here. Nothing is read until the result is used.
    R operator[](PathArg step) const { return R(self(), std::move(step)); }
    // Without these, a built-in `[]` would compete for a `Ref`, which turns into a number.
    R operator[](const char *path) const { return R(self(), path); }
    template <class T, class = std::enable_if_t<std::is_integral_v<T>>> R operator[](T index) const {
        return R(self(), index);
    }

    template <class T> T as() const {
        static_assert(!is_view<T>, "a view would outlive its text: read a std::string");
        Spot at = spot();
        if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(at.ask<double>(jc_get_float));
        } else if constexpr (std::is_same_v<T, int64_t>) {
            return at.ask<int64_t>(jc_get_int);
        } else {
            constexpr bool is_int = std::is_integral_v<T> && !std::is_same_v<T, bool>;
            jc_value value = is_int ? jc_int(at.ask<int64_t>(jc_get_int)) : at.ask<jc_value>(jc_get);
            return about([&] { return at.name(); }, [&] { return unpack<T>(at.core, value); });
        }
    }

    // A handle to whatever is here. One to a plain value reads and writes that member.
    H handle() const {
        Spot at = spot();
        return H(at.core, at.step ? at.ask<jc_handle>(jc_get_handle) : at.from);
    }

    Kind kind() const { return static_cast<Kind>(spot().template ask<jc_kind>(jc_kind_of)); }
    // The name of the value's kind, or of its registered type.
    std::string type_name() const { return std::string(view(spot().template ask<jc_str>(jc_type_name))); }
    size_t size() const { return spot().template ask<size_t>(jc_len); }
    std::vector<std::string> keys() const { return strings(spot().template ask_many<jc_str>(jc_keys)); }

    // The names and kinds of a vector's or a native value's fields.
    std::vector<std::pair<std::string, Kind>> fields() const {
        return map(spot().template ask_many<jc_field_info>(jc_fields), [](jc_field_info field) {
            return std::pair(std::string(field.name), static_cast<Kind>(field.kind));
        });
    }

    // The index of the list's first item that is equal to `value`.
    template <class T> std::optional<size_t> find(const T &value) const {
        Spot at = spot();
        Packer packer{at.core};
        int64_t index = -1;
        at.call(jc_find, pack(packer, value), &index);
        return index < 0 ? std::nullopt : std::optional(static_cast<size_t>(index));
    }

    std::string to_json(uint32_t flags = 0) const {
        return std::string(view(spot().template ask<jc_str>(jc_to_json, flags)));
    }

    // Why the value is what it is: each layer, mod and write that made it.
    std::string explain(uint32_t flags = 0) const {
        return std::string(view(spot().template ask<jc_str>(jc_explain, flags)));
    }

    // A range-for gives each item or member that was there at the start, but no object that has been removed since.
    // A plain item is known only by its index, so to reach one after the list's length has changed is an error.
    Cursor<R> begin() const { return Cursor<R>(handle()); }
    End end() const { return {}; }

    // The same with their names: `for (auto [name, value] : stats.members())`.
    std::vector<std::pair<const std::string, R>> members() const {
        H holder = handle();
        return map(keys(), [&](const std::string &name) {
            return std::pair<const std::string, R>(name, holder[PathArg::member(name)]);
        });
    }

    // Writes the member, which has to be there and keeps its kind.
    template <class T> void set(const T &value) const { spot().write(jc_set, value); }

    // Sets the member, adding it or changing its kind if need be.
    template <class T> void put(const T &value) const {
        Spot at = spot();
        PathArg named = at.step ? at.step->spelled() : PathArg();
        Spot{at.core, at.from, &named}.write(jc_put, value);
    }

    // Reads a `T`, lets `change` have it, and writes it back.
    template <class T, class F> void edit(F &&change) const {
        T value = as<T>();
        if (!has_failed()) change(value);
        set(value);
    }

    // Removes the member or item: `jc_delete`.
    void erase() const { spot().call(jc_delete); }
    template <class T> void push(const T &item) const { spot().write(jc_push, item); }
    template <class T> void insert(size_t index, const T &item) const { spot().write(jc_insert, item, index); }

    // Sorts the list in place, stably, by the number or the string that `key` makes of each item.
    template <class F> void sort(F &&key) const {
        Arguments keys;
        for (size_t i = 0, count = size(); i < count; i++) keys.emplace_back(key((*this)[i]));
        Spot at = spot();
        Packed<Arguments> packed(at.core, keys);
        at.call(jc_sort, packed.data(), packed.size());
    }

    // What the `jc::resource` of the native value's type made. It lasts until that is detached.
    template <class T> T *resource() const { return Held::shared<T>(spot().template ask<void *>(jc_resource)).get(); }

    // What a loader of `jc::Assets` made for the member. It stays loaded while the pointer is held.
    template <class T> std::shared_ptr<T> asset() const {
        void *data = nullptr;
        jc_asset *use = nullptr;
        if (!spot().call(jc_get_asset, &data, &use)) return nullptr;
        std::shared_ptr<jc_asset> owner(use, jc_asset_free);
        return {owner, Held::shared<T>(data).get()};
    }

protected:
    const Self &self() const { return static_cast<const Self &>(*this); }
    Spot spot() const { return self().locate(); }
};

// The iterator of a range-for. An object is held by its handle, so the loop may add and destroy.
template <class R> class Cursor {
public:
    template <class H> explicit Cursor(const H &holder) : core(&holder.core()), from(holder.raw()) {
        Spot at{*core, from, nullptr};
        if (at.ask<jc_kind>(jc_kind_of) == JC_OBJECT) names = strings(at.ask_many<jc_str>(jc_keys));
        items = map(at.ask_many<jc_value>(jc_values), [&](const jc_value &value) {
            return value.kind == JC_HANDLE && is_alive(value.as.handle) ? value.as.handle : jc_none();
        });
    }

    R operator*() const {
        if (items[index].bits) return R(*core, items[index], {});
        if (names.empty() && Spot{*core, from, nullptr}.ask<size_t>(jc_len) != items.size()) {
            fail("the list's length has changed in a loop over its plain items: loop over a copy", ErrorKind::invalid);
        }
        return R(*core, from, names.empty() ? PathArg(index) : PathArg::member(names[index]));
    }

    Cursor &operator++() {
        do index++;
        while (index < items.size() && items[index].bits && !is_alive(items[index]));
        return *this;
    }

    bool operator!=(End) const { return index < items.size() && !has_failed(); }

private:
    bool is_alive(jc_handle item) const { return core->ask<bool>(jc_is_alive, item); }

    Core *core;
    jc_handle from;
    std::vector<jc_handle> items;
    std::vector<std::string> names;
    size_t index = 0;
};

} // namespace detail
} // namespace jc

#endif
