// Lambdas as words, methods, subscribers and templates.
#include <stdexcept>

#include "check.hpp"

using namespace std::chrono_literals;

static int twice(int number) noexcept { return 2 * number; }

TEST(a_lambdas_signature_is_its_words) {
    std::string said;
    world.register_word("say", [&](std::string_view text, const char *end) { (said += text) += end; });
    world.register_word("split", [](const Point &point) { return std::tuple(point.x, point.y); });
    world.register_word("my_hp", [](jc::Self self) { return self["hp"]; });
    world.register_word("next", [count = std::make_unique<int>(0)]() mutable { return ++*count; });
    world.register_word("twice", twice);
    world.register_form("sum",
                        [](const jc::Form &form) { return form.args[0].as<int>() + form.members[0].second.as<int>(); });
    jc::Handle count =
        world.register_method("count", [](int first, jc::Arguments rest) { return first + int(rest.size()); });
    jc::Handle game = start(world, R"({ "hp": {"=": "sum 3", "and": 4}, "count": "=native count",
        "f": ["=fn", "'hi' '!' say  5 2 v2 split -  my_hp +  next drop next twice +"] })");
    game["again"].put(count);
    CHECK(game["f"]() == 14 && said == "hi!" && game.call("count", 10, "a", nullptr) == 12);
    CHECK(game["again"](jc::Arguments{1, 2}) == 2 && has(world.manifest(), "split") && !world.built_in_words().empty());
}

TEST(what_the_host_declares_draws_no_warning) {
    start(world, R"({ "ouch": ["=on touched", "@by 'body' components len print"] })");
    world.declare_event("touched");
    world.declare_family("body");
    CHECK(world.check() == 0 && logged(world).code == "dead-path");
    world.declare_member("by");
    CHECK(world.check() == 0);
}

TEST(a_failure_in_a_callback_is_the_scripts_error) {
    int calls = 0;
    world.register_word("pair", [&](int, int) { calls++; });
    world.register_word("refuse", [] { jc::fail("not today"); });
    world.register_word("misread", [](jc::Self self) { self["hp"] = self["absent"].as<int>(); });
    jc::Handle game = start(world, R"({ "hp": 1,
        "a": ["=fn", "1 'two' pair"], "b": ["=fn", "refuse 5 !hp"], "c": ["=fn", "misread"] })");
    for (auto [method, part] :
         {std::pair("a", "argument 2: the host needs an int"), {"b", "not today"}, {"c", "`absent`"}}) {
        CHECK(!jc::attempt([&, method = method] { game.call(method); }));
        jc::Error error = logged(world);
        CHECK(has(error.summary, part) && error.location.line == 2 && !error.is_warning);
    }
    CHECK(calls == 0 && game["hp"] == 1 && world.error_count() == 3);
}

#if JC_HAS_EXCEPTIONS
TEST(no_exception_passes_through_the_library) {
    world.register_word("standard", [] { throw std::out_of_range("too far"); });
    world.register_word("odd", [] { throw 7; });
    world.on_print([](std::string_view) { throw 8; });
    jc::Handle game =
        start(world, R"({ "n": 0, "a": ["=fn", "standard"], "b": ["=fn", "odd"], "c": ["=fn", "1 print 1 !n"] })");
    FAILS(script, "too far", game["a"]());
    FAILS(script, "not a `std::exception`", game["b"]());
    int caught = 0;
    try {
        game["c"]();
    } catch (int number) {
        caught = number;
    }
    CHECK(caught == 8 && game["n"] == 1 && world.take_messages().size() == 2);
}
#endif

TEST(a_profiler_is_told_of_zones) {
    jc::Handle game = start(world, R"({ "f": ["=fn", ".g"], "g": ["=fn", "1"] })");
    std::string trace;
    world.on_zone([&](const jc::Zone &zone) { (trace += zone.name) += '('; }, [&] { trace += ')'; });
    game["f"]();
    world.stop_profiling();
    game["f"]();
    CHECK(trace == "f(g())");
}

TEST(a_word_with_a_ticket_waits) {
    jc::Ticket pause;
    world.register_word("hold", [&](jc::Ticket ticket) { pause = ticket; });
    world.register_word("ask", [](std::string, jc::ValueTicket) {});
    jc::Handle game = start(world, R"({ "name": "", "init": ["=fn", "hold 'Who?' ask !name hold"] })");
    pause.finish();
    jc::OpenTicket open = world.open_tickets().at(0);
    CHECK(!pause.is_wanted() && open.word == "ask" && open.inputs[0] == "Who?" && open.object == game);
    open.ticket.finish("Ann");
    pause.fail("closed");
    CHECK(game["name"] == "Ann" && has(logged(world).text, "closed"));
}

TEST(a_connection_ends_with_its_scope) {
    jc::Handle game = start(world, R"({ "a": {}, "b": { "n": 0, "hear": ["=fn n", "$n !n"] } })"), a = game["a"];
    int sum = 0;
    {
        jc::Connection one = a.connect("ping", [&](int n) { return sum += n; });
        jc::Connection all = world.connect("ping", [&](jc::Self source) { sum += 10 * (source == a); });
        jc::Connection once;
        once = a.connect("ping", [&] { sum += 100, once.disconnect(); });
        a["ping"](1);
        a["ping"](2);
    }
    jc::Connection collected = a.collect("ping"), others = world.collect("pong");
    a.register_event("ping");
    CHECK(!a.event_time("ping"));
    a.subscribe("ping", game["b"], "hear");
    a.post("ping"_k, 4);
    world.frame(0.5);
    a.unsubscribe("ping", game["b"], "hear");
    a.call("ping", 5);
    std::vector<jc::Event> events = world.drain_events();
    CHECK(sum == 123 && game["b/n"] == 4 && a.event_count("ping") == 2 && a.event_time("ping") == 0.5);
    CHECK(events.size() == 2 && events[0].is("ping"_k) && events[0].source == a && events[1].args[0] == 5);
    FAILS(invalid, "none", jc::Handle().connect("ping", [] {}).keep());
}

TEST(what_a_callback_captures_is_given_back_though_the_world_is_busy) {
    jc::Handle game = start(world, R"({ "a": {} })");
    jc::Handle copy;
    {
        jc::Owned owned = game["a"].copy();
        copy = owned;
        jc::Connection connection = game.connect("ping", [owned] {});
    }
    world.frame(0);
    CHECK(!copy.is_alive());
}

TEST(templates_make_states_actions_and_tasks) {
    world.register_template("walker", jc::Template().child("move", jc::Template::states("ground")
        .method("ground/jump", [](jc::Self self) { self.go_to("move/air"); })
        .listener("air/fall", "CLOCK/tick", [](jc::Self self, double dt) { self["vy"] -= 30 * dt; })).value("vy", 0));
    world.register_template("bake", jc::Template::task().parameter("rows").method("slice", [](jc::Self task) {
        return (task["rows"] -= 1) == 0;
    }));
    jc::Handle game = start(world, R"({ "hero": "=walker", "light": "=bake 3", "shade": "=bake 3",
        "scene": ["=actions", "=delay 1"] })"), hero = game["hero"];
    world.set_task_budget(jc::Budget::none());
    hero["jump"]();
    world.frame(0.5);
    hero.set_enabled(false);
    world.frame(0.5);
    CHECK(hero["vy"] == -15 && hero.state("move") == "air" && hero.states()[0] == "move/air" && !hero.is_enabled());
    hero.force_goto("move/ground");
    CHECK(hero.in_state("move/ground") && hero.can_goto("move/air") && world.tasks().size() == 2 && hero.now() == 1);
    CHECK(game["shade"].cancel_task());
    world.run_tasks(jc::Budget::steps(100000));
    CHECK(game["light/status"] == "done");

    jc::Job scene = game.play("scene");
    scene.enqueue(game["scene"].handle());
    CHECK(scene.set_paused(true) && scene.is_running() && scene.cancel() && !scene.is_running());
    CHECK(world.create_from("walker")["vy"] == 0);
}

TEST(the_loop_runs_jobs_on_the_hosts_clock) {
    jc::Handle game =
        start(world, R"({ "n": 0, "add": ["=fn by", "@n $by + !n"], "slow": { "=": "timer", "scale": 0.5 } })");
    std::chrono::nanoseconds time{};
    int frames = 0, drawn = 0;
    world.set_clock({[&] { return time; }, [&](std::chrono::nanoseconds pause) { time += pause; }});
    game.schedule(jc::Schedule::every(0.25), "add", 1);
    game.schedule(jc::Schedule::after(0.75).on(game["slow"]), "add", 100);
    game.schedule(jc::Schedule::at(0.5), "add", 10);
    jc::Loop loop;
    loop.frame_rate = 20;
    loop.pump = [&] { return time <= 1100ms; };
    loop.update = [&](double) { frames++; };
    loop.render = [&] { drawn++; };
    world.run_loop(loop);
    CHECK(game["n"] == 14 && frames == 23 && drawn == 23);
    loop.pump = [] { return jc::fail("no window"), true; };
    FAILS(script, "no window", world.run_loop(loop));
}
