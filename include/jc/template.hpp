// Native state groups, actions, tasks and components.

#ifndef JC_TEMPLATE_HPP
#define JC_TEMPLATE_HPP

#include "callback.hpp"

namespace jc {

// An object as a file would write it, but whose methods are lambdas. Registered, it is a form.
//
//     world.register_template("walker", jc::Template::states("ground")
//         .method("ground/jump", [](jc::Self self) { self.go_to("move/air"); })
//         .listener("air/fall", "CLOCK/tick", [](jc::Self self, double dt) { self["vy"] -= 30 * dt; }));
class Template {
public:
    // A plain object, which `begin`, `update` or `end` makes an action.
    Template() = default;
    static Template states(const std::string &initial) { return Template("states " + initial); }
    static Template component(const std::string &family) { return Template("component " + family); }
    // Its method `slice` does a little of the work, and returns true once all is done.
    static Template task() { return Template("task"); }

    // A member that the form's next word or item sets.
    Template &parameter(std::string name) { return parameters.push_back(std::move(name)), *this; }
    Template &value(std::string path, Value value) { return add({std::move(path), "", "", {}, std::move(value)}); }

    template <class F> Template &method(std::string path, F callback) {
        return listener(std::move(path), "", std::move(callback));
    }

    // A method that subscribes to an event, as an `=on` would.
    template <class F> Template &listener(std::string path, std::string event, F callback) {
        return add({std::move(path), std::move(event), "", detail::invoker(std::move(callback)), {}});
    }

    // Has another template's members, and its form, at `path`.
    Template &child(const std::string &path, const Template &other) {
        if (!other.form.empty()) add({path, "", other.form, {}, {}});
        for (Entry entry : other.entries) {
            entry.path = path + "/" + entry.path;
            add(std::move(entry));
        }
        return *this;
    }

private:
    friend class World;

    struct Entry {
        std::string path, event, form;
        detail::Invoker method;
        Value value;
    };

    using Method = detail::Bound<detail::Invoker>;

    explicit Template(std::string words) : form(std::move(words)) {}
    Template &add(Entry entry) { return entries.push_back(std::move(entry)), *this; }

    static jc_status call_back(jc_world *, const jc_invocation *call, jc_reply *reply, void *user) noexcept {
        Method &method = Method::of(user);
        return method.core->answer(reply, [&] { method.function(*method.core, *call, reply); });
    }

    void register_with(detail::Core &core, const Text &name) const {
        detail::Packer packer{core};
        auto methods = std::make_unique<std::vector<Method>>();
        methods->reserve(entries.size());
        std::vector<jc_entry> raw = detail::map(entries, [&](const Entry &entry) {
            methods->push_back({core.shared_from_this(), entry.method});
            return jc_entry{entry.path.c_str(),           entry.method ? call_back : nullptr,
                            detail::or_null(entry.event), entry.method ? &methods->back() : nullptr,
                            detail::or_null(entry.form),  detail::pack(packer, entry.value)};
        });
        std::vector<const char *> names = detail::pointers(parameters);
        jc_template whole{sizeof whole, detail::or_null(form), raw.data(), raw.size(), names.data(), names.size()};
        detail::hand_over(core, jc_register_template, std::move(methods), name, &whole);
    }

    std::string form;
    std::vector<Entry> entries;
    std::vector<std::string> parameters;
};

} // namespace jc

#endif
