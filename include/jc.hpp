// JC for C++17: a folder of JSON as a game's live, scriptable object tree.
//
//     jc::World world;
//     world.register_word("shake", [&](float power) { camera.shake(power); });
//     world.mount("data");
//     jc::Handle hero = world.start_game("main")["hero"];
//     hero["hp"] = 5;
//     jc::Connection over = hero.connect("died", [&] { quit = true; });
//     while (!quit) world.frame(1.0 / 60);
//
// This is only headers, over jc.h alone. A function here does what the C function that it calls does, and jc.h has
// its full rules. `raw()` gives the C object behind any of these.
//
// Failure    A call that fails throws `jc::Error`. Without exceptions, see `jc::attempt`.
// Ownership  All that is returned is yours, unless it is a `Span`. What has to be freed frees itself.
// Callbacks  Any lambda will do. An exception that leaves one is an error in the script that called it, or, if no
//            script did, comes out of your call that ran it.

#ifndef JC_HPP
#define JC_HPP

#include "jc/scene.hpp"
#include "jc/world.hpp"

#endif
