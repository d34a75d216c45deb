//! What a world has to say: the faults that a check finds, errors and warnings, and what scripts print.

use jc_core::{Error, Intent, NodeId, Result, Step};

use crate::world::docs;
use crate::{ToPath, World};

impl World {
    /// Loads and compiles all the files, runs nothing, and logs every error and warning. Returns how many errors.
    /// A warning is of a likely slip, and has a [code](Error::code). What the host does unseen, it can
    /// [declare](World::declare).
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("main.json", r#"{ "goblin": {}, "boss": "=p -l gobiln" }"#)]))?;
    /// assert_eq!(world.check(), 1);
    /// assert_eq!(world.take_messages()[0].help(), Some("did you mean `goblin`?"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn check(&mut self) -> usize {
        let outside = self.outside();
        self.0.check(NodeId::ROOT, Step::named("DOCS"), &outside)
    }

    /// The same for one file or folder, by its path in `DOCS`, and for what that includes.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("good.json", "{}"), ("bad.json", r#"{ "f": ["=fn", "1 +"] }"#)]))?;
    /// assert_eq!(world.check_at("good")?, 0);
    /// assert_eq!(world.check_at("bad")?, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn check_at(&mut self, path: impl ToPath) -> Result<usize> {
        let (outside, world) = (self.outside(), &mut self.0);
        let docs = docs(world)?;
        path.with_route(|route| {
            let (folder, name) = crate::path::split_last(world, docs.into(), route, Intent::Look)?;
            match world.tree.has(folder.into(), name, Intent::Look)? {
                true => Ok(world.check(folder, name, &outside)),
                false => Err(world.tree.missing(folder, &route.name_of(name.key).unwrap_or_default())),
            }
        })
    }

    /// Has `log` called with each error and warning, in place of keeping them for [`World::take_messages`].
    ///
    /// ```
    /// # use std::sync::mpsc;
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let (log, logged) = mpsc::channel();
    /// world.on_log(move |error| _ = log.send(error.to_string()));
    /// world.start_json(r#"{ "init": ["=fn", "@hp print"] }"#)?;
    /// assert!(logged.try_recv()?.starts_with("main.json:1:20: `hp` is not a member"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_log(&mut self, log: impl FnMut(&Error) + Send + 'static) {
        self.0.log = Some(Box::new(log));
    }

    /// Has `print` called with each line that a script prints. Without one, the lines are dropped.
    ///
    /// ```
    /// # use std::sync::mpsc;
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let (console, lines) = mpsc::channel();
    /// world.on_print(move |line| _ = console.send(line.to_owned()));
    /// world.start_json(r#"{ "init": ["=fn", "'hello' print"] }"#)?;
    /// assert_eq!(lines.try_recv()?, "hello");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_print(&mut self, print: impl FnMut(&str) + Send + 'static) {
        self.0.print = Some(Box::new(print));
    }

    /// The errors and warnings reported since the last call, while there was no log. The first 1024 are kept.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "init": ["=fn", "@hp print"] }"#)?;
    /// assert_eq!(world.take_messages()[0].message(), "`hp` is not a member of DOCS/main__json");
    /// assert!(world.take_messages().is_empty());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn take_messages(&mut self) -> Vec<Error> {
        std::iter::from_fn(|| self.0.next_message()).collect()
    }

    /// How many errors scripts and checks have reported. One that a call only returns to the host does not count.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "faulty": ["=on CLOCK/tick", "@hp print"] }"#)?;
    /// world.frame(0.1)?;
    /// assert_eq!(world.error_count(), 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn error_count(&self) -> u64 {
        self.0.error_count()
    }
}
