// Reading, writing and holding.
#include <map>
#include <set>

#include "check.hpp"

static const char *const GAME = R"({
    "hero": { "hp": 10, "speed": 1.5, "name": "Ann", "brave": true, "pos": "=v2 1 2", "bag": ["rope", "lamp"],
              "stats": { "a/b": 1, "WIS": 2 }, "pet": null },
    "orc": { "=": "prefab", "hp": 3, "init": ["=fn hp", "$hp [ $hp !hp ] if"] },
    "numbers": [3, 1, 2], "mobs": [] })";

static_assert(!std::is_constructible_v<jc::Key, std::string> && std::is_constructible_v<jc::Key, std::string &>);
static_assert(!std::is_swappable_v<jc::Ref> && !std::is_move_assignable_v<jc::Ref>);
static_assert("a"_k.hash == 0xaf63dc4c8601ec8c);

TEST(members_read_and_write_as_variables) {
    jc::Handle hero = start(world, GAME)["hero"];
    world["GAME"]["hero"]["hp"] = 5;
    int hp = hero["hp"_k];
    std::string name = hero["name"];
    Point pos = hero["pos"];
    CHECK(hp == 5 && name == "Ann" && pos == Point{1, 2} && hero["brave"] &&
          "naïve"_k.hash == jc_key(jc_text("naïve")));

    name = hero["bag"][1];
    hero["name"] = name;
    hero["pos"] = Point{3, 4};
    hero["pos"]["y"] += 0.5;
    hero["hp"] -= 2;
    hero["speed"] = hero["hp"];
    CHECK(hero["name"] == "lamp" && hero[world.compile_path("pos/y")] == 4.5 && hero["speed"] == 3 && hero["hp"] != 4);
    CHECK(hero["hp"].kind() == jc::Kind::integer && hero["pos"].type_name() == "v2" && hero["pet"] == nullptr);
    CHECK(hero["pos"].fields()[1].first == "y" && hero.parent() == world["GAME"].handle() && has(hero.path(), "hero"));
}

TEST(a_bad_read_or_write_says_what_and_where) {
    jc::Handle hero = start(world, GAME)["hero"];
    FAILS(not_found, "`hp`", hero["hpp"_k].as<int>());
    FAILS(not_found, "`stat`", hero["stat"]["a"]["b"].as<int>());
    FAILS(not_found, "mana", hero["mana"_k] = 3);
    FAILS(wrong_kind, "hp", hero["hp"] = "many");
    FAILS(wrong_kind, "hero/hp: the host needs a string, not an int", hero["hp"].as<std::string>());
    FAILS(wrong_kind, "hero/name", hero["name"].as<float>());
    FAILS(wrong_kind, "hero/speed", hero["speed"].as<int>());
    FAILS(wrong_kind, "does not fit", hero["hp"] = 300, hero["hp"].as<uint8_t>());
    FAILS(wrong_kind, "does not fit", hero["hp"] = -1, hero["hp"].as<uint64_t>());
    FAILS(wrong_kind, "does not fit", hero["hp"] = UINT64_MAX);
    FAILS(wrong_kind, "does not fit", hero["hp"] = INT64_MAX, hero["hp"] += 1);
    FAILS(not_found, "", hero["bag"][-1].as<std::string>());
    FAILS(invalid, "none", jc::Handle()["hp"].as<int>());
    FAILS(invalid, "", hero.state(std::string("a\0b", 3)));
}

TEST(nothing_after_a_failure_takes_effect) {
    jc::Handle hero = start(world, GAME)["hero"];
    FAILS(not_found, "armour", hero["hp"] = hero["armour"].as<int>() - 1, hero["name"] = "Bob");
    CHECK(hero["hp"] == 10 && hero["name"] == "Ann" && *jc::attempt([&] { return hero["bag"].size(); }) == 2);
}

TEST(what_may_be_missing_can_be_asked_about) {
    jc::Handle hero = start(world, GAME)["hero"];
    CHECK(hero["hp"].exists() && !hero["mana"].exists() && !hero["no"]["such"]["thing"].exists());
    CHECK(hero["no"]["hp"].value_or(7) == 7 && hero["pet"].value_or("cat") == "cat" && hero["hp"].value_or(0) == 10);
    CHECK(hero["pet"]["hp"].value_or(8) == 8 && hero["hp"] > 9.5 && hero["speed"] <= 2 && !(hero["hp"] < 10));
    FAILS(wrong_kind, "name", hero["name"].value_or(0));

    jc::Ref early = hero["later"]["hp"];
    hero["later"_k].put(jc::object({{"hp", 1}}));
    FAILS(not_found, "was not there", early = 2);
    hero["later"].erase();
    CHECK(!hero["later"].exists());
}

enum class Team : uint8_t { red, blue };
struct Metres {
    double length;
};
template <> struct jc::Convert<Metres> {
    static jc::Value to(const Metres &metres) { return jc::list(metres.length, "m"); }
    static Metres from(const jc::Value &value) { return {value.as<std::vector<jc::Value>>()[0]}; }
};
struct Colour {
    float r, g, b;
};
template <> inline constexpr int jc::vector_size<Colour> = 3;

TEST(containers_and_the_hosts_types_convert) {
    jc::Handle game = start(world, GAME);
    using Table = std::map<std::string, std::vector<int>>;
    game["table"].put(Table{{"a", {1, 2}}, {"b", {}}});
    game["mixed"].put(jc::list(Team::blue, Colour{1, 0, 0.5}, Metres{2}, std::optional<int>(), std::vector{true}));
    CHECK(game["table"].to_json() == R"({"a":[1,2],"b":[]})" && game["table"].as<Table>().at("a")[1] == 2);
    CHECK(game["mixed"][0] == Team::blue && game["mixed"][1].as<Colour>().b == 0.5 && game["mixed/4/0"] == true);
    CHECK(game["mixed"][2].as<Metres>().length == 2 && !game["mixed"][3].as<std::optional<int>>());
    CHECK(game["numbers"].as<std::set<int>>() == std::set{1, 2, 3} &&
          game["numbers"].as<std::array<float, 3>>()[0] == 3);
    FAILS(wrong_kind, "2 items, not 3", game["numbers"].as<std::array<int, 2>>());
    FAILS(wrong_kind, "a list", game["hero"].as<std::vector<int>>());
    FAILS(invalid, "not a registered type", game["x"].put(std::div_t{}));
}

TEST(a_value_explains_itself) {
    jc::Handle game = start(world, GAME);
    game["numbers"][0] = 9;
    CHECK(has(game["numbers/0"].explain(), "numbers/0 is 9, as the running game has left it"));
    CHECK(has(game["numbers/1"].explain(jc::explain_json), R"("value":"1","written":false)"));
}

TEST(a_range_for_may_change_what_it_walks) {
    jc::Handle game = start(world, GAME);
    for (auto number : game["numbers"]) number += 10;
    game["numbers"].push(0);
    game["numbers"].insert(0, 20);
    game["numbers"].sort([](int number) { return -number; });
    CHECK(game["numbers"].to_json() == "[20,13,12,11,0]" && game["numbers"].find(12) == 2u && !game["numbers"].find(1));

    FAILS(invalid, "length has changed", for (int number : game["numbers"]) game["numbers"].insert(0, number));

    std::string seen;
    for (auto [name, value] : game["hero/stats"].members()) seen += name + value.to_json();
    for (int value : game["hero/stats"]) seen += std::to_string(value);
    for (int hp : {4, 5, 6}) game["orc"].spawn(game["mobs"], hp);
    for (jc::Handle mob : game["mobs"]) {
        seen += mob["hp"].to_json();
        if (mob["hp"] == 4) game["mobs"][1].destroy(), mob.destroy();
    }
    CHECK(seen == "a/b1WIS21246" && game["hero/stats"].keys().size() == 2);
}

TEST(an_owning_handle_keeps_what_a_weak_one_loses) {
    jc::Handle game = start(world, GAME);
    jc::Handle weak = game["orc"].spawn(game["mobs"]);
    CHECK(world.by_id(weak.id()) == weak);
    {
        jc::Owned kept = game["mobs"][0];
        weak.destroy();
        world.frame(0);
        CHECK(!weak.is_alive() && jc::Owned(kept)["hp"] == 3);
    }
    world.frame(0);
    FAILS(stale, "", weak["hp"].as<int>());

    jc::Handle dropped = game["orc"].copy();
    game["mobs"].push(game["orc"].copy());
    game["mobs"][0].start(8);
    game["hero/pet"] = jc::strong(game["mobs"][0]);
    { jc::Owned taken = game["mobs"][0].take(); }
    CHECK(!dropped.is_alive() && game["mobs"].size() == 0 && game["hero/pet/hp"] == 8);

    jc::Owned sorted = world.create_sorted(), number = world.create(4);
    sorted["b"].put(number);
    sorted["a"].put(world.create(jc::list()));
    number.set(5);
    CHECK(sorted.to_json() == R"({"a":[],"b":5})" && world.collect_cycles() == 0 &&
          world.memory_use().total == world.memory());
}

TEST(a_made_object_that_is_stored_leaves_other_owners_theirs) {
    jc::Handle game = start(world, GAME);
    jc::Owned other;
    {
        jc::Owned made = game["orc"].copy();
        other = jc::Owned(jc::Handle(made));
        game["mobs"].push(made);
    }
    game["mobs"][0].destroy();
    world.frame(0);
    CHECK(other["hp"] == 3);
}

TEST(owners_and_connections_may_outlive_their_world) {
    jc::Owned hero;
    jc::Connection connection;
    jc::Snapshot snapshot;
    {
        jc::World first;
        hero = start(first, GAME)["hero"].as<jc::Owned>();
        connection = hero.connect("died", [hero] {});
        snapshot = first.snapshot();
        jc::World moved = std::move(first);
        CHECK(hero["hp"] == 10);
    }
    CHECK(!hero.is_alive());
    FAILS(invalid, "world is gone", hero["hp"] = 1);
}

TEST(many_objects_are_served_in_one_crossing) {
    jc::Handle game = start(world, GAME);
    std::vector mobs{game["orc"].spawn(game["mobs"]), game["orc"].spawn(game["mobs"])};
    world.set_many(mobs, "hp"_k, std::vector{7, 8});
    CHECK(world.get_many<int>(mobs, "hp") == std::vector{7, 8});
    world.call_many(mobs, "init", 2);
    CHECK(world.get_many<int>(mobs, "hp") == std::vector{2, 2});
    FAILS(invalid, "one value for each", world.set_many(mobs, "hp", std::vector{1}));
}

TEST(a_world_of_cs_can_be_borrowed) {
    start(world, R"({ "f": ["=fn", "1"] })");
    int calls = 0;
    jc::World(world.raw()).connect("f", [&](jc::Self self) { calls += self.is_alive(); }).keep();
    CHECK(world["GAME/f"]() == 1 && calls == 1);
}
