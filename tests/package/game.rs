//! The `main.rs` of a new crate that has added `jc-runtime`. It runs a game for one second: game FOLDER

use jc_runtime::{Source, World};

fn main() -> jc_runtime::Result<()> {
    let mut world = World::new();
    world.on_print(|line| println!("{line}"));
    world.mount(Source::folder(std::env::args().nth(1).expect("a folder")))?;
    world.start_game("main")?;
    for _ in 0..60 {
        world.frame(1.0 / 60.0)?;
    }
    Ok(())
}
