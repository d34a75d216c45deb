// Signed updates over the air.

#ifndef JC_UPDATES_HPP
#define JC_UPDATES_HPP

#include "core.hpp"
#include "source.hpp"

namespace jc {

// A file for the host to fetch: see `jc_update_request`.
struct Request {
    std::string path;
    uint64_t offset;
    uint64_t size;
};

using Progress = jc_progress;

// Zero is the default: see `jc_update_options`.
struct UpdateLimits {
    size_t file_bytes = 0;
    uint64_t total_bytes = 0;
};

// An update under way. What has arrived is kept if it is dropped.
//
//     while (auto request = update.next_request()) {
//         http.get(site + request->path, request->offset, [&](std::string_view part) { update.receive(part); });
//         update.end_request();
//     }
//     if (update.commit()) world.remount({store});
class Update {
public:
    explicit Update(jc_update *updater) : update(updater) {}

    std::optional<Request> next_request() {
        const jc_update_request *fetch = nullptr;
        call(jc_update_next_request, &fetch);
        return fetch ? std::optional(Request{fetch->path, fetch->offset, fetch->size}) : std::nullopt;
    }

    void receive(ByteView bytes) { call(jc_update_receive, bytes.data, bytes.size); }
    void end_request() { call(jc_update_end_request); }

    Progress progress() {
        auto now = detail::sized<Progress>();
        return call(jc_update_progress, &now), now;
    }

    // False if the site's version was in use already.
    bool commit() {
        bool changed = false;
        return call(jc_update_commit, &changed), changed;
    }

    jc_update *raw() const { return update.get(); }

private:
    template <class F, class... A> void call(F function, A... args) {
        jc_status status = has_failed() ? JC_OK : function(raw(), args...);
        detail::succeeded(status, "the update", jc_update_last_error(raw()));
    }

    detail::Unique<jc_update, jc_update_free> update;
};

// The files that came with a game, and a folder for its updates. Copies share it, and each belongs to one thread at a
// time.
class Store {
public:
    Store(const Source &shipped, const Text &folder) {
        Source::Raw source(shipped);
        jc_store *opened = nullptr;
        if (has_failed()) return;
        jc_mounting files = source.mounting();
        detail::Core &core = *scratch.core;
        core.passed(jc_store_open(core.raw, files.source, files.user, files.destructor, folder, &opened));
        store = {opened, jc_store_free};
    }

    // The site's number for the version in use, or 0 for the shipped files.
    uint64_t version() const { return scratch.core->ask<uint64_t>(jc_store_version, raw()); }
    Bytes read(const Text &path) const { return scratch.core->ask_bytes(jc_store_read, raw(), path); }
    // Where a file is on disk.
    std::string locate(const Text &path) const {
        return std::string(detail::view(scratch.core->ask<jc_str>(jc_store_locate, raw(), path)));
    }
    bool restore_previous() const { return scratch.core->ask<bool>(jc_store_restore_previous, raw()); }

    // Begins an update, or takes one up. `keys` are the texts of the `.pub` files to trust.
    Update update(const std::vector<std::string> &keys, UpdateLimits limits = {}) const {
        std::vector<const char *> texts = detail::pointers(keys);
        auto options = detail::sized<jc_update_options>();
        options.keys = texts.data();
        options.key_count = texts.size();
        options.file_bytes = limits.file_bytes;
        options.total_bytes = limits.total_bytes;
        return Update(scratch.core->ask<jc_update *>(jc_update_begin, raw(), &options));
    }

    jc_store *raw() const { return store.get(); }

private:
    friend Source;

    // The C functions keep their results and errors in a world, and the game's may be busy on another thread.
    struct Scratch {
        std::unique_ptr<detail::Core> core = std::make_unique<detail::Core>();

        Scratch() { detail::succeeded(jc_world_new(nullptr, &core->raw), "a new world"); }
        Scratch(const Scratch &) : Scratch() {}
        Scratch &operator=(const Scratch &) { return *this; }
        ~Scratch() { jc_world_free(core->raw); }
    } scratch;

    std::shared_ptr<jc_store> store;
};

inline Source::Source(const Store &updates) : store(updates.store) {}

} // namespace jc

#endif
