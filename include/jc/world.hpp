// One game: its files, its live objects, and all that is under way in it.

#ifndef JC_WORLD_HPP
#define JC_WORLD_HPP

#include <map>

#include "loop.hpp"
#include "query.hpp"
#include "saves.hpp"
#include "sender.hpp"
#include "shared.hpp"
#include "subsystem.hpp"
#include "template.hpp"
#include "type.hpp"
#include "updates.hpp"

namespace jc {

// The seed and the limits, which `jc_options` describes. Each begins as zero, the default.
struct Options : jc_options {
    Options() : jc_options(detail::sized<jc_options>()) {}
};

using MemoryUse = jc_memory_report;
using Zone = jc_zone;

// An event that was collected.
struct Event {
    Handle source;
    uint64_t key;
    Arguments args;

    bool is(Key name) const { return key == name.hash; }
};

// A waiting word that has not been finished.
struct OpenTicket {
    Ticket ticket;
    Handle object;
    std::string word;
    Arguments inputs;
};

// A built-in word, for an editor or a console to show.
struct WordInfo {
    std::string name, effect, doc;
};

class World {
public:
    explicit World(const Options &options = {}) {
        detail::succeeded(jc_world_new(&options, &core->raw), "the options of a new world");
        owner = {nullptr, [freed = core](void *) { jc_world_free(std::exchange(freed->raw, nullptr)); }};
    }

    // Uses a world that C code made and will free. No `Owned` or `Connection` of it may outlive that.
    explicit World(jc_world *borrowed) { core->raw = borrowed; }

    World(World &&) = default;
    World &operator=(World &&) = default;

    jc_world *raw() const { return core->raw; }

    // ---- Files ------------------------------------------------------------------------------------------------------

    void mount(const Source &source) {
        Source::Raw files(source);
        if (has_failed()) return;
        jc_mounting mounting = files.mounting();
        core->passed(jc_mount(raw(), mounting.source, mounting.user, mounting.destructor));
    }

    void mount_text(std::string path, std::string text) { mount(Source::texts({{std::move(path), std::move(text)}})); }

    // Makes the object at `path` in `DOCS` the `GAME`, and starts it.
    Handle start_game(const PathArg &path) { return wrap(core->ask<jc_handle>(jc_start_game, path.spelled().raw())); }

    // Loads and compiles all files, or those at `path`, and gives the number of errors.
    size_t check(const PathArg &path = {}) { return core->ask<size_t>(jc_check, path.spelled().raw()); }

    std::vector<Content> load_order() { return detail::content(core->ask_many<const jc_content *>(jc_load_order)); }
    std::string diff(const File &before, const File &after) { return text(jc_diff, before.raw(), after.raw()); }
    std::string patch(const File &file, const File &changes) { return text(jc_patch, file.raw(), changes.raw()); }

    // Reads these files and folders again, or by default all.
    Report reload(const std::vector<std::string> &paths = {""}, LoadOptions options = {}) {
        std::vector<const char *> texts = detail::pointers(paths);
        return report(jc_reload, options, texts.data(), texts.size());
    }

    // Puts these in the place of all that is mounted.
    Report remount(const std::vector<Source> &sources, LoadOptions options = {}) {
        auto files = detail::map(sources, [](const Source &source) { return Source::Raw(source); });
        if (has_failed()) return {};
        std::vector<jc_mounting> mountings;
        for (Source::Raw &each : files) mountings.push_back(each.mounting());
        return report(jc_remount, options, mountings.data(), mountings.size());
    }

    // Reloads files as they are edited.
    void watch(bool on = true) { core->call(jc_watch, on); }

    // ---- The inspector ----------------------------------------------------------------------------------------------

    // Returns the address to open in a browser.
    std::string serve_inspector(uint16_t port = 0) { return text(jc_serve_inspector, port); }
    std::string inspect(std::string_view request) { return text(jc_inspect, request.data(), request.size()); }
    bool is_halted() const { return core->ask<bool>(jc_is_halted); }
    void stop_inspecting() { core->call(jc_stop_inspecting); }

    // ---- The tree ---------------------------------------------------------------------------------------------------

    Handle root() const { return wrap(core->ask<jc_handle>(jc_root)); }
    // What is at a path from `ROOT`, as in `world["GAME"]["hero"]` or `world["DOCS/monsters/orc"]`.
    Ref operator[](PathArg path) const { return root()[std::move(path)]; }
    Handle wrap(jc_handle handle) const { return Handle(*core, handle); }
    Handle by_id(int64_t id) const { return wrap(core->ask<jc_handle>(jc_by_id, id)); }
    Path compile_path(std::string_view text) const {
        return Path(core->ask<jc_compiled_path *>(jc_path_compile, PathArg(text).raw()));
    }

    // Makes a value that has no parent.
    template <class T> Owned create(const T &value) {
        detail::Packer packer{*core};
        return Owned::adopt(wrap(core->ask<jc_handle>(jc_create, detail::pack(packer, value))));
    }
    Owned create_sorted() { return Owned::adopt(wrap(core->ask<jc_handle>(jc_create_sorted))); }
    // Makes what a template defines.
    Owned create_from(const Text &name) { return Owned::adopt(wrap(core->ask<jc_handle>(jc_create_from, name))); }

    // Reads one path from each of many objects, in one crossing.
    template <class T> std::vector<T> get_many(const std::vector<Handle> &objects, const PathArg &path) const {
        std::vector<jc_value> values(objects.size());
        jc_path one = path.raw();
        if (!core->call(jc_get_many, bits(objects).data(), objects.size(), &one, size_t{1}, values.data())) return {};
        return detail::map(values, [&](const jc_value &value) { return detail::unpack<T>(*core, value); });
    }

    template <class T>
    void set_many(const std::vector<Handle> &objects, const PathArg &path, const std::vector<T> &values) {
        if (values.size() != objects.size()) fail("`set_many` needs one value for each object", ErrorKind::invalid);
        detail::Packer packer{*core};
        jc_path one = path.raw();
        const jc_value *packed = detail::pack(packer, values).as.list.items;
        core->call(jc_set_many, bits(objects).data(), objects.size(), &one, size_t{1}, packed);
    }

    // Makes the same call on each.
    template <class... A> void call_many(const std::vector<Handle> &objects, const PathArg &method, const A &...args) {
        detail::Packed<A...> packed(*core, args...);
        auto calls = detail::map(objects, [&](const Handle &object) {
            return jc_batched_call{object.raw(), method.raw(), packed.data(), packed.size()};
        });
        core->call(jc_call_many, calls.data(), calls.size());
    }

    double random() { return core->ask<double>(jc_random); }
    size_t memory() const { return core->ask<size_t>(jc_memory); }
    MemoryUse memory_use() const {
        auto use = detail::sized<MemoryUse>();
        return core->call(jc_memory_use, &use), use;
    }
    size_t collect_cycles() { return core->ask<size_t>(jc_collect_cycles); }

    // ---- Giving scripts more. Register these before the files that use them are read. -------------------------------

    // The lambda's parameters are the word's inputs, and its result is its output, or with a tuple several. It can also
    // take a `Self`, and a `Ticket` or a `ValueTicket` to make the script wait.
    template <class F> void register_word(const Text &name, F callback) {
        using Word = detail::SignatureOf<F>;
        static_assert(!Word::template takes<Arguments>, "a word has a fixed number of inputs");
        static_assert(!Word::waits || Word::outputs() == 0, "a word that waits gives its output through its ticket");
        uint32_t outputs = Word::waits ? uint32_t{Word::template takes<ValueTicket>} : Word::outputs();
        detail::hand_over(*core, Word::waits ? jc_register_waiting_word : jc_register_word,
                          detail::bound(*core, std::move(callback)), name, Word::inputs, outputs, detail::call_back<F>);
    }

    // A method, which a file names as `"=native NAME"`. The result can also be `put` in an object.
    template <class F> Handle register_method(const Text &name, F callback) {
        static_assert(!detail::SignatureOf<F>::waits, "only a word can take a ticket");
        static_assert(detail::SignatureOf<F>::outputs() <= 1, "a method has one result");
        jc_handle method{};
        auto add = [&](jc_world *world, void *user, jc_destructor destructor) {
            return jc_register_method(world, name, detail::call_back<F>, user, destructor, &method);
        };
        detail::hand_over(*core, add, detail::bound(*core, std::move(callback)));
        return wrap(method);
    }

    // A form, which stands for what `T(const jc::Form &)` returns.
    template <class F> void register_form(const Text &name, F handler) {
        jc_form_handler run = [](const jc_form *written, jc_reply *reply, void *user) noexcept {
            auto &self = detail::Bound<F>::of(user);
            return self.core->answer(reply, [&] {
                detail::Packer packer{*self.core};
                jc_reply_value(reply, detail::pack(packer, self.function(Form(*self.core, *written))));
            });
        };
        detail::hand_over(*core, jc_register_form, detail::bound(*core, std::move(handler)), name, run);
    }

    // A type and its form: `register_type<Body>("body", "mass", &Body::mass, "spin", &Body::spin)`. After the fields
    // can come a `jc::archive`, a `jc::resource` and a `jc::form`.
    template <class T, class... A> void register_type(const Text &name, A &&...parts) {
        detail::Native<T>::register_with(*core, name, std::forward<A>(parts)...);
    }

    void register_template(const Text &name, const Template &definition) { definition.register_with(*core, name); }

    // Tell `check` of what the host does that no registration shows, as `jc_declare` does.
    void declare_event(const Text &name) { core->call(jc_declare, jc_declared{JC_DECLARED_EVENT}, name); }
    void declare_member(const Text &name) { core->call(jc_declare, jc_declared{JC_DECLARED_MEMBER}, name); }
    void declare_family(const Text &name) { core->call(jc_declare, jc_declared{JC_DECLARED_FAMILY}, name); }

    // What has been registered and declared, for `jctool --host`.
    std::string manifest() const { return text(jc_manifest); }

    std::vector<WordInfo> built_in_words() const {
        return detail::map(core->ask_many<const jc_word_info *>(jc_built_in_words),
                           [](const jc_word_info *word) { return WordInfo{word->name, word->effect, word->doc}; });
    }

    // The words that scripts are waiting on, such as after a load.
    std::vector<OpenTicket> open_tickets() const {
        return detail::map(core->ask_many<const jc_open_ticket *>(jc_open_tickets), [&](const jc_open_ticket *open) {
            return OpenTicket{{*core, open->ticket}, wrap(open->object), open->word,
                              detail::arguments(*core, {open->inputs, open->input_count})};
        });
    }

    // ---- Frames, input and events -----------------------------------------------------------------------------------

    void frame(double seconds) {
        core->catch_up();
        core->call(jc_frame, seconds);
    }

    void run_loop(const Loop &loop) { detail::run_loop(*core, loop); }

    void set_clock(const Clock &clock) {
        jc_clock functions = clock.raw();
        detail::hand_over(*core, jc_set_clock, std::make_unique<Clock>(clock), &functions);
    }

    void set_task_budget(Budget budget) { core->call(jc_set_task_budget, budget.unit, budget.amount); }
    void run_tasks(Budget budget) { core->call(jc_run_tasks, budget.unit, budget.amount); }
    std::vector<Handle> tasks() const {
        return detail::map(core->ask_many<jc_handle>(jc_tasks), [&](jc_handle task) { return wrap(task); });
    }

    // Tells the game of an input, such as "key/space", and gives whether a command listens to it.
    bool input(const Text &name, double value) { return core->ask<bool>(jc_input, name, value); }
    // Says that just these are held, after a load or a rewind.
    void hold_inputs(const std::map<std::string, double> &inputs) {
        auto held = detail::map(inputs, [](const auto &input) { return jc_held{input.second, Text(input.first)}; });
        core->call(jc_hold_inputs, held.data(), held.size());
    }
    void release_inputs() { core->call(jc_release_inputs); }

    // These two hear an event of every object.
    template <class F> Connection connect(const Text &event, F callback) {
        return detail::connect(*core, jc_none(), event, std::move(callback));
    }
    Connection collect(const Text &event) { return {*core, core->ask<jc_connection>(jc_collect, jc_none(), event)}; }

    std::vector<Event> drain_events() {
        return detail::map(core->ask_many<jc_event>(jc_drain_events), [&](const jc_event &event) {
            return Event{wrap(event.source), event.key, detail::arguments(*core, {event.args, event.count})};
        });
    }

    Sender sender() { return {*core, core->ask<jc_sender *>(jc_sender_new)}; }

    // ---- Messages ---------------------------------------------------------------------------------------------------

    // Has `void(const jc::Error &)` called with each error and warning of scripts and checks.
    template <class F> void on_log(F sink) {
        jc_log_sink run = [](const jc_message *message, void *user) noexcept {
            auto &self = detail::Bound<F>::of(user);
            self.core->shield([&] { self.function(Error(*message)); });
        };
        detail::hand_over(*core, jc_on_log, detail::bound(*core, std::move(sink)), run);
    }

    // Has `void(std::string_view)` called with each line that a script prints.
    template <class F> void on_print(F sink) {
        jc_print_sink run = [](jc_str line, void *user) noexcept {
            auto &self = detail::Bound<F>::of(user);
            self.core->shield([&] { self.function(detail::view(line)); });
        };
        detail::hand_over(*core, jc_on_print, detail::bound(*core, std::move(sink)), run);
    }

    // Those that were reported while there was no sink.
    std::vector<Error> take_messages() {
        return detail::map(core->ask_many<const jc_message *>(jc_take_messages),
                           [](const jc_message *each) { return Error(*each); });
    }

    // Tells a profiler of each zone of work, by `void(const jc::Zone &)` as it begins and `void()` as it ends.
    template <class Begin, class End> void on_zone(Begin begin, End end) {
        using Both = detail::Bound<std::pair<Begin, End>>;
        jc_zone_begin first = [](const jc_zone *zone, void *user) noexcept {
            Both::of(user).core->shield([&] { Both::of(user).function.first(*zone); });
        };
        jc_zone_end second = [](void *user) noexcept { Both::of(user).core->shield(Both::of(user).function.second); };
        detail::hand_over(*core, jc_on_zone, detail::bound(*core, std::pair(std::move(begin), std::move(end))), first,
                          second);
    }
    void stop_profiling() { core->call(jc_on_zone, nullptr, nullptr, nullptr, nullptr); }

    uint64_t error_count() const { return core->ask<uint64_t>(jc_error_count); }

    // ---- Components, assets and services ----------------------------------------------------------------------------

    template <class Data> void register_subsystem(const Text &family, const Subsystem<Data> &subsystem) {
        subsystem.register_with(*core, family);
    }
    void settle_subsystems() { core->call(jc_settle_subsystems); }
    template <class... A> void tell_subsystems(const Text &event, const A &...args) {
        detail::Packed<A...> packed(*core, args...);
        core->call(jc_tell_subsystems, event, packed.data(), packed.size());
    }

    // Each column is a path from the component.
    Query query(const Text &family, const std::vector<std::string> &columns, Rows which = Rows::all) {
        std::vector<const char *> paths = detail::pointers(columns);
        uint32_t flags = static_cast<uint32_t>(which);
        return {*core, core->ask<jc_query *>(jc_query_new, family, paths.data(), paths.size(), flags)};
    }

    template <class S>
    Table<S> table(const Text &family, const std::vector<typename Table<S>::Column> &columns, Rows which = Rows::all) {
        std::vector<std::string> paths = detail::map(columns, [](const auto &column) { return column.path; });
        Query rows = query(family, paths, which);
        return {std::move(rows), columns,
                detail::map(paths, [&](const std::string &each) { return PathArg(compile_path(each)); })};
    }

    // Registers the form of a component whose members, and their defaults, are those of `S`, and gives its table.
    // A path that begins with `&` is a column only, such as `&/&/pos` for a member of the owner.
    template <class S>
    Table<S> register_component(const std::string &family, const std::vector<typename Table<S>::Column> &columns,
                                Rows which = Rows::all) {
        Template component = Template::component(family);
        for (const auto &column : columns) {
            if (column.path[0] != '&') component.value(column.path, column.initial());
        }
        register_template(family, component);
        return table<S>(family, columns, which);
    }

    void set_cubes(const Text &family, const Cubes &cubes) {
        auto grid = detail::sized<jc_cubes>();
        grid.side = cubes.side;
        grid.inactive_distance = cubes.inactive_distance;
        grid.detail_distances = cubes.detail_distances.data();
        grid.detail_count = cubes.detail_distances.size();
        grid.position = detail::or_null(cubes.position);
        grid.extent = detail::or_null(cubes.extent);
        core->call(jc_set_cubes, family, &grid);
    }

    // The components of a family that touch `shape`, the nearest first.
    std::vector<Found> search(const Text &family, const Shape &shape) const {
        return detail::map(core->ask_many<jc_found>(jc_search, family, &shape), [&](const jc_found &found) {
            return Found{wrap(found.component), found.id, found.distance, found.detail};
        });
    }

    void use_assets(const Assets &assets) { core->call(jc_use_assets, assets.raw()); }
    Services services() const { return Services(core->ask<jc_services *>(jc_world_services)); }

    // ---- Saves ------------------------------------------------------------------------------------------------------

    Bytes save(const SaveHeader &header = {}) const {
        jc_save_options options = detail::save_options(header);
        return core->ask_bytes(jc_save, &options);
    }

    void save_file(const Text &file, const SaveHeader &header = {}) const {
        jc_save_options options = detail::save_options(header);
        core->call(jc_save_file, file, &options);
    }

    Report load(ByteView save, LoadOptions options = {}) { return report(jc_load, options, save.data, save.size); }
    Report load_file(const Text &file, LoadOptions options = {}) { return report(jc_load_file, options, file); }
    Report check_save(ByteView save, LoadOptions options = {}) {
        return report(jc_check_save, options, save.data, save.size);
    }

    SaveHeader read_header(ByteView save) const {
        return detail::header(core->ask<const jc_save_header *>(jc_read_header, save.data, save.size));
    }
    SaveHeader read_header_file(const Text &file) const {
        return detail::header(core->ask<const jc_save_header *>(jc_read_header_file, file));
    }

    // Forgets the game, ready for `start_game`.
    void clear(uint64_t seed = 0) { core->call(jc_clear, seed); }

    // ---- Rollback and replay ----------------------------------------------------------------------------------------

    Snapshot snapshot() const {
        Snapshot taken;
        snapshot_into(taken);
        return taken;
    }

    // The same, reusing the buffers of an earlier one.
    void snapshot_into(Snapshot &taken) const {
        jc_snapshot *made = nullptr;
        if (!taken.state && detail::succeeded(jc_snapshot_new(&made), "a new snapshot")) taken.state.reset(made);
        core->call(jc_snapshot_take, taken.raw());
    }

    void restore(const Snapshot &taken) { core->call(jc_snapshot_restore, taken.raw()); }
    uint64_t hash() const { return core->ask<uint64_t>(jc_hash); }
    bool is_rerun() const { return core->ask<bool>(jc_is_rerun); }
    void sync_test(double seconds) { core->call(jc_sync_test, seconds); }

    void start_recording(uint32_t hash_every = 60) { core->call(jc_start_recording, hash_every); }
    Bytes recording() const { return core->ask_bytes(jc_recording); }
    void write_recording(const Text &file) const { core->call(jc_write_recording, file); }
    Bytes stop_recording() { return core->ask_bytes(jc_stop_recording); }
    bool is_recording() const { return core->ask<bool>(jc_is_recording); }

    void start_replay(ByteView recording) { core->call(jc_start_replay, recording.data, recording.size); }
    void start_replay_file(const Text &file) { core->call(jc_start_replay_file, file); }
    // False once there is no frame left.
    bool replay_frame() { return core->ask<bool>(jc_replay_frame); }
    void stop_replay() { core->call(jc_stop_replay); }
    bool is_replaying() const { return core->ask<bool>(jc_is_replaying); }

private:
    friend class Scene;

    static std::vector<jc_handle> bits(const std::vector<Handle> &objects) {
        return detail::map(objects, [](const Handle &object) { return object.raw(); });
    }

    template <class F, class... A> std::string text(F function, const A &...args) const {
        return std::string(detail::view(core->ask<jc_str>(function, args...)));
    }

    template <class F, class... A> Report report(F function, LoadOptions given, const A &...args) {
        jc_load_options options = detail::load_options(given);
        return detail::report(core->ask<jc_report>(function, args..., &options));
    }

    std::shared_ptr<detail::Core> core = std::make_shared<detail::Core>();
    // Frees the `jc_world`, unless that is borrowed.
    std::shared_ptr<void> owner;
};

} // namespace jc

#endif
