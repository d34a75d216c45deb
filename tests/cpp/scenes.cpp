// Components, what worlds share, and threads.
#include <atomic>
#include <thread>

#include "check.hpp"

static const char *const GAME = R"({
    "speed": 1, "walk": ["=fn speed", "$speed !speed"],
    "controls": { "=": "component input", "commands": { "walk": { "on": "change", "inputs": "pad/x" } } },
    "cart": { "transform": { "=": "transform", "pos": "=v3 3 0 0" },
              "body": { "=": "component body", "mass": 2, "v": "=v2 0 1", "look": "red",
                        "grow": ["=fn n", "$n !mass"] },
              "move": ["=on CLOCK/tick", "@transform/pos/x @GAME/speed + !transform/pos/x"] } })";

TEST(queries_fill_the_hosts_structs) {
    struct Row {
        float mass;
        Point v;
        std::string look;
    };
    jc::Handle cart = start(world, GAME)["cart"];
    jc::Handle spare = cart.add_component("spare", cart["body"]);
    spare["look"] = "blue";
    CHECK(spare.owner() == cart && cart.components("body").size() == 2 && spare.world_matrix()[3] == 3);

    auto table = world.table<Row>("body", {{"mass", &Row::mass}, {"v", &Row::v}, {"look", &Row::look}});
    std::vector<Row> &rows = table.read();
    CHECK(rows.size() == 2 && rows[0].mass == 2 && rows[0].v.y == 1 && rows[1].look == "blue");
    jc::Query &query = table.query;
    query.changes();
    rows[1].v.x = 4;
    query.write(1, rows, &Row::v);
    jc::RowChanges changes = query.changes();
    CHECK(changes.changed.size() == 1 && query.component(changes.changed[0]) == spare && query.ids()[1] == spare.id());

    std::vector<double> masses;
    std::vector<jc::Bounds> bounds;
    query.write(0, std::vector{5, 6});
    query.read(0, masses);
    query.bounds(bounds);
    CHECK(masses[1] == 6 && bounds[0].center.x == 3);
    world.set_cubes("body", {8, 0, {2}});
    CHECK(world.search("body", jc::Shape::sphere(Point{0, 0}, 3))[0].detail == 1);
    CHECK(world.search("body", jc::Shape::box({0, 0, 0}, {1, 1, 1})).empty());
    CHECK(world.search("body", jc::Shape::frustum({0, 0, 0}, 9, {{{{1, 0, 0}, -4}}})).empty());
}

TEST(a_struct_is_a_component) {
    struct Source {
        float reach = 4;
    };
    struct Light : Source {
        std::string colour = "white";
        int hp = 0;
    };
    auto lights = world.register_component<Light>(
        "light", {{"reach", &Light::reach}, {"colour", &Light::colour}, {"&/&/hp", &Light::hp}}, jc::Rows::awake);
    start(world, R"({ "a": { "hp": 2, "glow": { "=": "light", "colour": "red" } }, "b": { "glow": "=light" } })")["b"]
        .set_enabled(false);
    std::vector<Light> &all = lights.read();
    CHECK(all.size() == 1 && all[0].reach == 4 && all[0].colour == "red" && all[0].hp == 2);
}

TEST(a_subsystem_keeps_data_for_each_component) {
    int heard = 0, left = 0;
    jc::Subsystem<int> physics;
    physics.attach = [](jc::Handle body, jc::Why) { return body["mass"].as<int>(); };
    physics.detach = [&](int &mass, jc::Why) { left = mass; };
    physics.update = [&](jc::Awake<int> awake, double seconds) {
        for (auto [body, mass] : awake) body["v/x"] = seconds, world.tell_subsystems("bump", mass++);
    };
    jc::Subsystem<> sound;
    sound.hear("bump", [&](int mass) { heard += mass; });
    world.register_subsystem("body", physics);
    world.register_subsystem("speaker", sound);
    jc::Handle cart = start(world, GAME)["cart"];
    world.frame(0.5);
    CHECK(cart["body/v/x"] == 0.5 && heard == 2);
    cart.destroy();
    world.settle_subsystems();
    CHECK(left == 3);
}

TEST(assets_and_services_keep_their_types) {
    struct Material {
        std::shared_ptr<std::string> texture;
    };
    jc::Assets assets;
    assets.register_loader(
        "texture", [](const std::string &name) { return name == "lost" ? jc::fail("no such file") : void(), name; });
    assets.register_loader("material", [](const jc::Assets &all, const std::string &name) {
        return std::make_unique<Material>(Material{all.load<std::string>("texture", name)});
    });
    world.use_assets(assets);
    jc::Handle game = start(world, R"({ "a": "=texture orc", "b": "=material orc" })");
    CHECK(game["a"].asset<std::string>() == game["b"].asset<Material>()->texture);
    FAILS(wrong_kind, "Material", game["a"].asset<Material>());
    CHECK(has(jc::attempt([&] { assets.load<Material>("material", "lost"); }).error().text, "no such file"));

    jc::Services application;
    world.services().fall_back_on(application);
    FAILS(not_found, "`int`", world.services().get<int>());
    application.provide_null(std::make_shared<int>(0));
    application.provide(std::make_shared<int>(2), "music");
    CHECK(*world.services().get<int>() == 0 && *world.services().get<int>("music") == 2);
}

TEST(input_and_posts_reach_the_game) {
    jc::Handle game = start(world, GAME);
    CHECK(world.input("pad/x", 3) && game["speed"] == 3);
    world.hold_inputs({{"pad/x", 2}});
    CHECK(game["speed"] == 2);
    world.release_inputs();
    std::thread([sender = world.sender()] { sender.post("GAME/cart/body/grow", 9); }).join();
    world.frame(0);
    CHECK(game["speed"] == 0 && game["cart/body/mass"] == 9);
}

TEST(a_scene_on_one_thread_is_read_and_commanded) {
    jc::Handle game = start(world, GAME);
    jc::Scene scene(world, {50});
    scene.publish("body", {{"&/&/transform/pos", jc::Kind::v3}, {"mass", jc::Kind::integer}});
    jc::Viewer viewer = scene.viewer();
    jc::Controller controller = scene.controller();
    controller.at_step(2).input("pad/x", 20);
    controller.at_step(3).release_inputs();
    controller.call_id(viewer.read().ids("body")[0], "grow", 4);
    scene.advance(0.045);

    jc::Sight sight = viewer.read();
    std::vector<jc::Vec3> places;
    std::vector<jc::Visible> visible;
    sight.interpolate("body", 0, places);
    sight.visible("body", jc::Shape::sphere({0, 0, 0}, 10), visible);
    CHECK(sight.step == 2 && places[0].x == 9 && visible.size() == 1 && sight.cubes("body")[0] == 1);
    CHECK(sight.previous<jc::Vec3>("body", 0)[0].x == 4 && sight.current<int64_t>("body", 1)[0] == 4);
    FAILS(not_found, "`light`", sight.ids("light"));
    FAILS(busy, "", game["speed"].as<int>());
    FAILS(not_found, "absent", scene.with_world([&] { game["absent"] = 1; }));
}

TEST(a_failure_on_a_scenes_thread_comes_out_of_stop) {
    std::optional<jc::World> own(std::in_place);
    jc::Handle game = start(*own, GAME);
    jc::Scene scene(*own, {1000});
    own.reset();
    std::atomic<int> mass{0};
    scene.after_step([&](uint64_t) { mass = game["cart/body/mass"].as<int>(); });
    scene.add_controller("ai", 1000,
                         [](const jc::Sight &, const jc::Controller &ai) { ai.call("GAME/cart/body/grow", 7); });
    scene.add_view("draw", 1000, [&](const jc::Sight &) { mass == 7 ? jc::fail("lost the device") : void(); });
    scene.start();
    while (scene.is_running()) std::this_thread::yield();
    FAILS(script, "lost the device", scene.stop());
    CHECK(scene.timings().at(2).name == "draw");
}
