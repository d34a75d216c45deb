//! Several scenes at once.

use jc_core::{Error, ErrorKind, Result, nearest};

use super::Scene;
use crate::{Assets, Options, Services, World};

/// Scenes by name, in the order added. Each has a world of its own, and one that fails leaves the others running.
///
/// ```
/// # use jc_runtime::{Application, Scene, SceneOptions, World};
/// let mut application = Application::new();
/// application.add("menu", Scene::new(World::new(), SceneOptions::new(30.0)?))?;
/// application.add("level", Scene::new(World::new(), SceneOptions::new(60.0)?))?;
/// application.advance(0.1)?;
/// assert!(application.names().eq(["menu", "level"]));
/// assert_eq!(application.scene("level")?.viewer().read().0.step(), 6);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Application {
    scenes: Vec<(String, Scene)>,
    assets: Assets,
    services: Services,
}

impl Application {
    /// One with no scenes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The assets that its scenes share.
    ///
    /// ```
    /// # use jc_runtime::Application;
    /// let application = Application::new();
    /// application.assets().register("texture", |_, name| Ok(name.len()))?;
    /// let kept = application.assets().load::<usize>("texture", "font.png")?;
    /// assert_eq!((*kept, application.assets().users("texture", "font.png")), (8, 1));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The services that its scenes fall back on.
    ///
    /// ```
    /// # use jc_runtime::{Application, Options};
    /// let application = Application::new();
    /// let mut world = application.new_world(Options::default())?;
    /// application.services().provide::<str>("language", "fr".into());
    /// assert_eq!(&*world.services().get::<str>("language")?, "fr");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn services(&self) -> &Services {
        &self.services
    }

    /// An empty world for a scene. It has the kinds of assets that are registered by now, and falls back on the services.
    ///
    /// ```
    /// # use jc_runtime::{Application, Options};
    /// let application = Application::new();
    /// application.assets().register("texture", |_, name| Ok(name.len()))?;
    /// let mut world = application.new_world(Options::default())?;
    /// world.start_json(r#"{ "skin": "=texture orc.png" }"#)?;
    /// assert_eq!(application.assets().users("texture", "orc.png"), 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn new_world(&self, options: Options) -> Result<World> {
        let mut world = World::with_options(options)?;
        world.services().fall_back_on(&self.services);
        world.use_assets(&self.assets).map(|()| world)
    }

    /// Adds a scene, running or not. If the name is taken this fails, and the scene is dropped.
    ///
    /// ```
    /// # use jc_runtime::{Application, Scene, SceneOptions, World};
    /// let (mut application, options) = (Application::new(), SceneOptions::new(60.0)?);
    /// application.add("level", Scene::new(World::new(), options.clone()))?.publish("sprite", &[])?;
    /// assert!(application.add("level", Scene::new(World::new(), options)).is_err());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn add(&mut self, name: &str, scene: Scene) -> Result<&mut Scene> {
        if self.names().any(|taken| taken == name) {
            return Err(Error::new(ErrorKind::Invalid, format!("there is a scene named `{name}` already")));
        }
        Ok(&mut self.scenes.push_mut((name.to_owned(), scene)).1)
    }

    /// The names of its scenes.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.scenes.iter().map(|(name, _)| &**name)
    }

    fn find(&self, name: &str) -> Result<usize> {
        let missing = || Error::new(ErrorKind::NotFound, format!("there is no scene named `{name}`"));
        self.names().position(|own| own == name).ok_or_else(|| nearest(missing(), name, self.names()))
    }

    /// One of its scenes.
    pub fn scene(&mut self, name: &str) -> Result<&mut Scene> {
        self.find(name).map(|index| &mut self.scenes[index].1)
    }

    /// Takes a scene out, as it is. Dropping that stops it, and frees its world.
    ///
    /// ```
    /// # use jc_runtime::{Application, ErrorKind, Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// # let mut application = Application::new();
    /// application.add("level", Scene::new(World::new(), SceneOptions::new(60.0)?))?;
    /// let world: World = application.remove("level")?.into_world()?;
    /// assert_eq!(application.names().len(), 0);
    /// assert_eq!(application.remove("level").unwrap_err().kind(), ErrorKind::NotFound);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn remove(&mut self, name: &str) -> Result<Scene> {
        self.find(name).map(|index| self.scenes.remove(index).1)
    }

    /// Does `work` to every scene, whichever fail, and returns the first error with its scene's name.
    fn each(&mut self, work: impl Fn(&mut Scene) -> Result<()>) -> Result<()> {
        let results = self.scenes.iter_mut().map(|(name, scene)| work(scene).map_err(|error| named(name, error)));
        results.reduce(Result::and).unwrap_or(Ok(()))
    }

    /// [`Scene::start`] for each that is not running. One that fails does not keep the rest from starting.
    ///
    /// ```
    /// # use jc_runtime::{Application, Scene, SceneOptions, World};
    /// # let mut application = Application::new();
    /// application.add("level", Scene::new(World::new(), SceneOptions::new(60.0)?))?;
    /// application.start()?;
    /// assert!(application.scene("level")?.is_running());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn start(&mut self) -> Result<()> {
        self.each(|scene| if is_threaded(scene) { Ok(()) } else { scene.start() })
    }

    /// [`Scene::advance`] for each that is not on threads. One that fails does not keep the rest from advancing.
    ///
    /// ```
    /// # use jc_runtime::{Application, Scene, SceneOptions, World};
    /// # let mut application = Application::new();
    /// application.add("level", Scene::new(World::new(), SceneOptions::new(10.0)?))?;
    /// application.advance(0.25)?;
    /// assert_eq!(application.scene("level")?.viewer().read().0.step(), 2);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.each(|scene| if is_threaded(scene) { Ok(()) } else { scene.advance(seconds) })
    }

    /// [`Scene::stop`] for all. Returns the first failure.
    ///
    /// ```
    /// # use jc_runtime::{Application, Scene, SceneOptions, World};
    /// # let mut application = Application::new();
    /// application.add("level", Scene::new(World::new(), SceneOptions::new(60.0)?))?;
    /// application.start()?;
    /// application.stop()?;
    /// assert!(!application.scene("level")?.is_running());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn stop(&mut self) -> Result<()> {
        self.scenes.iter().for_each(|(_, scene)| scene.ask_to_stop());
        self.each(Scene::stop)
    }

    /// The scenes whose threads an error or a panic has stopped, each with its [`Scene::failure`].
    /// `start` and `advance` leave those alone until they have been stopped.
    ///
    /// ```
    /// # use jc_runtime::{Application, Error, ErrorKind, Scene, SceneOptions, World};
    /// # let mut application = Application::new();
    /// application.add("level", Scene::new(World::new(), SceneOptions::new(60.0)?))?;
    /// application.scene("level")?.after_step(|_, _| Err(Error::new(ErrorKind::Io, "the disk is full")))?;
    /// application.start()?;
    /// while application.scene("level")?.is_running() { std::thread::yield_now() }
    /// let (name, error) = application.failures().next().unwrap();
    /// assert_eq!((name, error.message()), ("level", "`model` failed: the disk is full"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn failures(&self) -> impl Iterator<Item = (&str, Error)> {
        self.scenes.iter().filter_map(|(name, scene)| Some((&**name, scene.failure()?)))
    }
}

/// A failure is noted before its scene stops running, so in this order none is missed.
fn is_threaded(scene: &Scene) -> bool {
    scene.is_running() || scene.failure().is_some()
}

fn named(name: &str, error: Error) -> Error {
    error.with_prefix(&format!("in the scene `{name}`: "))
}
