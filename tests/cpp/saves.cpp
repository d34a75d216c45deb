// Native types, saves, files and updates.
#include <map>

#include "check.hpp"

namespace {

struct Body {
    int16_t mass = 1;
    Point velocity{};
    bool is_fixed = false;
};

struct Pack {
    std::string owner = "nobody";
    int gold = 5;
    std::map<std::string, std::optional<int>> items;
    jc::Handle seen;
    jc::Bytes map;
};

// It cannot be moved, as a physics engine's own often cannot.
struct Rigid {
    Rigid(int kilos, int &live) : mass(kilos), count(++live) {}
    Rigid(const Rigid &) = delete;
    ~Rigid() { count--; }
    int mass, &count;
};

} // namespace

TEST(one_line_registers_a_type) {
    world.register_type<Body>("body", "mass", &Body::mass, "velocity", &Body::velocity, "is_fixed", &Body::is_fixed);
    world.register_word("heavier", [](Body body) { return body.mass++, body; });
    jc::Handle game = start(world, R"({ "body": { "=": "body", "mass": 3 },
        "f": ["=fn", "@body heavier !body  2 !body/velocity/x  @body"] })");
    Body body = game["f"]();
    game["body"].edit<Body>([](Body &changed) { changed.is_fixed = true; });
    game["others"].put(jc::object({{"one", body}}));
    CHECK(body.mass == 4 && body.velocity.x == 2 && game["body/is_fixed"] && game["others/one/mass"] == 4);
    FAILS(wrong_kind, "needs a body", game["others"].as<Body>());
}

TEST(a_type_with_strings_and_containers_survives_snapshots_and_saves) {
    world.register_type<Pack>(
        "pack", "gold", &Pack::gold,
        jc::archive([](jc::Archive &archive, Pack &pack) {
            archive(pack.owner, pack.gold, pack.items, pack.seen);
            if (!archive.is_at_end()) archive(pack.map);
        }),
        jc::form([](const jc::Form &form) { return Pack{form.words, 7, {}, {}, {}}; },
                 [](const Pack &pack) { return pack.owner; }));
    jc::Handle game = start(world, R"({ "pack": "=pack Ann", "cave": {} })");
    CHECK(game["pack/gold"] == 7 && game["pack"].to_json() == R"("=pack Ann")");
    game["pack"].edit<Pack>([&](Pack &pack) { pack = {"Bob", 8, {{"rope", 2}, {"key", {}}}, game["cave"], {1, 2}}; });
    game["pack/gold"] += 1;
    jc::Snapshot snapshot = world.snapshot();
    jc::Bytes save = world.save({"The cave", {9}});
    uint64_t hash = world.hash();

    game["pack"] = Pack{};
    CHECK(world.hash() != hash && game["pack/gold"] == 5);
    world.restore(snapshot);
    CHECK(world.hash() == hash && world.check_save(save).empty() && world.read_header(save).title == "The cave");
    world.clear();
    CHECK(world.load(save).empty());
    Pack pack = world["GAME/pack"];
    CHECK(pack.owner == "Bob" && pack.gold == 9 && pack.items.at("rope") == 2 && !pack.items.at("key"));
    CHECK(pack.seen == world["GAME/cave"].handle() && pack.map == jc::Bytes{1, 2});
    save.pop_back();
    FAILS(content, "", world.load(save));
}

TEST(a_resource_lives_with_its_value) {
    int live = 0;
    jc::Why ended{};
    jc::World own;
    own.register_type<Body>("body", "mass", &Body::mass,
                            jc::resource([&](jc::Handle, const Body &body, jc::Why) { return Rigid(body.mass, live); },
                                         [&](Rigid &, jc::Why why) { ended = why; }));
    jc::Handle game = start(own, R"({ "crate": { "body": "=body 3" } })");
    game["crate/body/mass"] = 4;
    CHECK(live == 1 && game["crate/body"].resource<Rigid>()->mass == 4 && ended == jc::Why::write);
    FAILS(wrong_kind, "not a `int`", game["crate/body"].resource<int>());
    game["crate"].destroy();
    CHECK(live == 0 && ended == jc::Why::stop);
}

TEST(the_hosts_files_are_mounted_and_reloaded) {
    std::string text = R"({ "hp": 1, "old": 2 })";
    jc::Source pak =
        jc::Files{[](const std::string &) {
                      return std::vector<std::string>{"main.json", "lost.json"};
                  },
                  [&](const std::string &file, size_t limit) {
                      return file == "main.json" && text.size() < limit ? text : (jc::fail("bad CRC"), "");
                  }};
    pak.name = "base";
    world.mount(pak);
    CHECK(world.load_order()[0].name == "base" && world.check("main") == 0);
    jc::Handle game = world.start_game("main");
    CHECK(!jc::attempt([&] { world["DOCS/lost"].size(); }) && world.check() == 1 && has(logged(world).text, "bad CRC"));

    Folder folder;
    game["old"] = 3;
    world.save_file(folder.path + "/slot", {"One"});
    text = R"({ "hp": 5 })";
    jc::Report report = world.reload({"main.json"});
    CHECK(game["hp"] == 5 && report.size() == 1 && report[0].kind == jc::ChangeKind::dropped &&
          has(report[0].path, "old"));
    CHECK(world.load_file(folder.path + "/slot").size() == 1);
    CHECK(world.read_header_file(folder.path + "/slot").content[0].name == "base");

    jc::File before{"a.json", "[1]"};
    CHECK(has(world.patch(before, {"a.patch", world.diff(before, {"b.json", "[1, 2]"})}), "2"));
    FAILS(io, "nowhere", jc::World().mount("nowhere"));
}

TEST(a_recording_replays) {
    jc::Handle game = start(world, R"({ "x": 0, "move": ["=on CLOCK/tick", "@x random + !x"] })");
    world.start_recording();
    world.frame(0.1);
    game["x"] += world.random();
    world.frame(0.1);
    uint64_t hash = world.hash();
    jc::Bytes recording = world.recording();
    CHECK(world.is_recording() && world.stop_recording() == recording);
    world.sync_test(0.1);
    world.start_replay(recording);
    int frames = 0;
    while (world.replay_frame()) frames++;
    CHECK(frames == 2 && world.hash() == hash && !world.is_replaying() && !world.is_rerun());
}

TEST(a_running_game_is_updated_and_goes_back) {
    const std::string fixture = "tests/fixtures/updates/1/";
    Folder folder;
    jc::Store store(fixture + "shipped", folder.path);
    world.mount(store);
    jc::Handle game = world.start_game("main");
    FAILS(invalid, "", store.update({"no key"}));

    jc::Update update = store.update({read_file(fixture + "studio.pub")});
    while (auto request = update.next_request()) {
        update.receive(read_file(fixture + "site/" + request->path).substr(request->offset));
        update.end_request();
    }
    CHECK(update.progress().version == 3 && update.commit());
    world.remount({store});
    CHECK(game["speed"] == 3 && store.version() == 3 && store.read("notes.txt").size() == 6);
    CHECK(read_file(store.locate("notes.txt")) == "hello\n" && store.restore_previous());
}
