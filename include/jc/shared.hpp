// What worlds and threads share: assets and services. Those that are made here are found here, by their C++ types.

#ifndef JC_SHARED_HPP
#define JC_SHARED_HPP

#include "basics.hpp"

namespace jc {

// Loaders by kind, and all that they have loaded and is still in use. Copies share it, on any thread.
class Assets {
public:
    Assets() {
        jc_assets *made = nullptr;
        detail::succeeded(jc_assets_new(&made), "new assets");
        assets = {made, jc_assets_free};
    }

    // Has `T(const std::string &name)` load the assets of a kind. It may return a smart pointer, and may take a
    // `const jc::Assets &` before the name, to load others. The object is destroyed when its last user goes.
    template <class F> void register_loader(const Text &kind, F loader) const {
        if (has_failed()) return;
        auto unload = [](void *data, void *) noexcept { detail::destroy<detail::Held>(data); };
        detail::succeeded(
            jc_assets_register(raw(), kind, load_with<F>, unload, new F(std::move(loader)), detail::destroy<F>),
            "a loader needs a new kind that can name a form");
    }

    // An asset, which stays loaded while the pointer is held.
    template <class T> std::shared_ptr<T> load(const Text &kind, const Text &name) const {
        if (has_failed()) return nullptr;
        void *data = nullptr;
        jc_asset *use = nullptr;
        jc_asset_error error{};
        jc_status status = jc_assets_load(raw(), kind, name, &data, &use, &error);
        if (status != JC_OK) return fail(error.text, static_cast<ErrorKind>(status)), nullptr;
        std::shared_ptr<jc_asset> owner(use, jc_asset_free);
        return {owner, detail::Held::shared<T>(data).get()};
    }

    const jc_assets *raw() const { return assets.get(); }

private:
    explicit Assets(const jc_assets *lent) : assets(std::shared_ptr<void>(), lent) {}

    template <class F>
    static jc_status load_with(const jc_assets *cache, const char *name, void **data, jc_asset_error *error,
                               void *user) noexcept {
        std::unique_ptr<detail::Held> held;
        detail::Failure failure = detail::contain([&] {
            held.reset(detail::Held::made_by([&] {
                F &loader = *static_cast<F *>(user);
                if constexpr (std::is_invocable_v<F &, std::string>) return loader(std::string(name));
                else return loader(Assets(cache), std::string(name));
            }));
            if (!held->object) fail("its loader gave null", ErrorKind::io);
        });
        if (!failure) return *data = held.release(), JC_OK;
        error->text[failure.error->text.copy(error->text, sizeof error->text - 1)] = 0;
        return static_cast<jc_status>(failure.error->kind);
    }

    std::shared_ptr<const jc_assets> assets;
};

// A service locator. A service is found by its type, and by a name too where there are several of one type.
class Services {
public:
    Services() {
        jc_services *made = nullptr;
        detail::succeeded(jc_services_new(&made), "new services");
        services = {made, jc_services_free};
    }
    explicit Services(jc_services *owned) : services(owned, jc_services_free) {}

    // Adds or replaces a service, or with null takes it out. Name `T` to provide it as its interface.
    template <class T> void provide(std::shared_ptr<T> service, std::string_view name = {}) const {
        add(std::move(service), name, false);
    }

    // Adds one that does nothing, and is found only where no real one is.
    template <class T> void provide_null(std::shared_ptr<T> service, std::string_view name = {}) const {
        add(std::move(service), name, true);
    }

    void fall_back_on(const Services &fallback) const {
        if (!has_failed()) detail::succeeded(jc_services_fall_back_on(raw(), fallback.raw()), "a fallback of services");
    }

    template <class T> std::shared_ptr<T> get(std::string_view name = {}) const {
        void *held = nullptr;
        std::string whole = full_name<T>(name);
        bool is_there =
            detail::succeeded(jc_services_get(raw(), whole.c_str(), &held), ("the service " + whole).c_str());
        return is_there ? detail::Held::shared<T>(held) : nullptr;
    }

    const jc_services *raw() const { return services.get(); }

private:
    // The type is part of it, so that none of the C API's own pointers is ever taken for a `Held`.
    template <class T> static std::string full_name(std::string_view name) {
        return "`" + std::string(detail::type_name<T>()) + "`" + (name.empty() ? "" : " ") + std::string(name);
    }

    template <class T> void add(std::shared_ptr<T> service, std::string_view name, bool is_null) const {
        if (has_failed()) return;
        std::string whole = full_name<T>(name);
        detail::Held *held = service ? detail::Held::of(std::move(service)) : nullptr;
        detail::succeeded(jc_services_provide(raw(), whole.c_str(), is_null, held, detail::destroy<detail::Held>),
                          "a new service");
    }

    std::shared_ptr<const jc_services> services;
};

} // namespace jc

#endif
