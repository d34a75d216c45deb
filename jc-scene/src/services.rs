//! The service locator. None of it is game state.
//!
//! Invariant: no service is dropped while a lock is held, since its destructor may look for another.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use jc_core::{Error, ErrorKind, Result, nearest};
use parking_lot::RwLock;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Id {
    Type(TypeId),
    Name(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Real,
    Null,
}

/// An `Arc<S>`. It is wrapped once more since `S` may be a trait.
type Service = Arc<dyn Any + Send + Sync>;
type Table = RwLock<HashMap<(Id, Role), Service>>;

#[derive(Default)]
struct Locator {
    own: Arc<Table>,
    /// Tables, and not locators, so that no chain of fallbacks can be a cycle.
    fallbacks: RwLock<Vec<Arc<Table>>>,
}

/// Finds the host's services, such as its audio, by type or by name. A clone is the same locator, and any number of
/// threads can use it at once.
///
/// Each method takes a name, or `None` for the one service of the type `S`, which may be a trait: `dyn Audio`.
///
/// ```
/// # use std::sync::Arc;
/// # use jc_runtime::Services;
/// trait Audio: Send + Sync { fn voices(&self) -> u32; }
/// struct Mixer;
/// impl Audio for Mixer { fn voices(&self) -> u32 { 32 } }
/// let services = Services::new();
/// services.provide::<dyn Audio>(None, Arc::new(Mixer));
/// assert_eq!(services.get::<dyn Audio>(None)?.voices(), 32);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Services(Arc<Locator>);

impl Id {
    fn of<S: ?Sized + 'static>(name: Option<&str>) -> Self {
        name.map_or(Self::Type(TypeId::of::<S>()), |name| Self::Name(name.to_owned()))
    }
}

impl Services {
    /// A locator with no services.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has this locator find, of what it lacks, what `fallback` or its present fallbacks have, now or later.
    ///
    /// ```
    /// # use jc_runtime::Services;
    /// let (application, level) = (Services::new(), Services::new());
    /// level.fall_back_on(&application);
    /// application.provide::<str>("language", "fr".into());
    /// assert_eq!(&*level.get::<str>("language")?, "fr");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn fall_back_on(&self, fallback: &Self) {
        let tables = [fallback.0.own.clone()].into_iter().chain(fallback.0.fallbacks.read().clone()).collect();
        let former = std::mem::replace(&mut *self.0.fallbacks.write(), tables);
        drop(former);
    }

    /// Adds a service, in place of any of that name or type. Whoever has the old one can go on using it.
    ///
    /// ```
    /// # use jc_runtime::Services;
    /// # let services = Services::new();
    /// services.provide::<str>("language", "fr".into());
    /// let old = services.get::<str>("language")?;
    /// services.provide::<str>("language", "de".into());
    /// assert_eq!((&*old, &*services.get::<str>("language")?), ("fr", "de"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn provide<'a, S: ?Sized + Send + Sync + 'static>(&self, name: impl Into<Option<&'a str>>, service: Arc<S>) {
        self.insert((Id::of::<S>(name.into()), Role::Real), Arc::new(service));
    }

    /// Adds a service that does nothing, to be found only where no real one is, so that callers need no test.
    /// The one of a type also stands in for each name.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::Services;
    /// # trait Audio: Send + Sync { fn voices(&self) -> u32; }
    /// # let services = Services::new();
    /// struct Silence;
    /// impl Audio for Silence { fn voices(&self) -> u32 { 0 } }
    /// services.provide_null::<dyn Audio>(None, Arc::new(Silence));
    /// assert_eq!(services.get::<dyn Audio>("music")?.voices(), 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn provide_null<'a, S: ?Sized + Send + Sync + 'static>(&self, name: impl Into<Option<&'a str>>, null: Arc<S>) {
        self.insert((Id::of::<S>(name.into()), Role::Null), Arc::new(null));
    }

    fn insert(&self, key: (Id, Role), service: Service) {
        let former = self.0.own.write().insert(key, service);
        drop(former);
    }

    /// Takes out what [`Services::provide`] added to this locator. Returns false if there was none.
    ///
    /// ```
    /// # use jc_runtime::Services;
    /// # let services = Services::new();
    /// services.provide::<str>("language", "fr".into());
    /// assert!(services.withdraw::<str>("language"));
    /// assert!(services.get::<str>("language").is_err());
    /// ```
    pub fn withdraw<'a, S: ?Sized + 'static>(&self, name: impl Into<Option<&'a str>>) -> bool {
        let former = self.0.own.write().remove(&(Id::of::<S>(name.into()), Role::Real));
        former.is_some()
    }

    /// This locator's service, or else its fallback's, or else a null service of either.
    /// It fails if there is none of those, or if the one of that name is not an `S`.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::{ErrorKind, Services};
    /// # let services = Services::new();
    /// services.provide("players", Arc::new(2_u8));
    /// assert_eq!(*services.get::<u8>("players")?, 2);
    /// assert_eq!(services.get::<String>("players").unwrap_err().kind(), ErrorKind::WrongKind);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn get<'a, S: ?Sized + 'static>(&self, name: impl Into<Option<&'a str>>) -> Result<Arc<S>> {
        let (name, fallbacks) = (name.into(), self.0.fallbacks.read());
        let tables = || [&self.0.own].into_iter().chain(&*fallbacks);
        let keys = [(name, Role::Real), (name, Role::Null), (None, Role::Null)];
        let find = |(name, role)| {
            let key = (Id::of::<S>(name), role);
            tables().find_map(|table| table.read().get(&key).cloned())
        };
        let Some(service) = keys.into_iter().find_map(find) else {
            return Err(missing(name, type_name::<S>(), tables()));
        };
        drop(fallbacks);
        service.downcast_ref::<Arc<S>>().cloned().ok_or_else(|| {
            let message = format!("the service `{}` is not a {}", name.unwrap_or_default(), type_name::<S>());
            Error::new(ErrorKind::WrongKind, message)
        })
    }
}

#[cold]
fn missing<'a>(name: Option<&str>, type_name: &str, tables: impl Iterator<Item = &'a Arc<Table>>) -> Error {
    let Some(name) = name else {
        return Error::new(ErrorKind::NotFound, format!("there is no service of the type {type_name}"));
    };
    let ids = tables.flat_map(|table| table.read().keys().cloned().collect::<Vec<_>>());
    let mut names: Vec<_> = ids.filter_map(|(id, _)| if let Id::Name(name) = id { Some(name) } else { None }).collect();
    names.sort_unstable();
    let error = Error::new(ErrorKind::NotFound, format!("there is no service `{name}`"));
    nearest(error, name, names.iter().map(String::as_str))
}

impl fmt::Debug for Services {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Services").finish_non_exhaustive()
    }
}
