//! Assets: what is loaded once for each name, and shared by all who use it. None of it is game state.

mod cache;
mod member;
mod task;

use std::any::{Any, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use jc_core::{Error, ErrorKind, Result};

use self::cache::{Cache, Loaded};
pub use self::member::{AssetName, asset_attacher};
pub use self::task::register_asset_task;

/// Loaders by kind, and all that they have loaded and is still in use. A clone is the same cache, and any number of
/// threads and worlds can use it at once.
///
/// ```
/// # use std::ptr;
/// # use jc_runtime::Assets;
/// let assets = Assets::new();
/// assets.register("sound", |_, name| Ok(format!("samples of {name}")))?;
/// let (first, second) = (assets.load::<String>("sound", "bang")?, assets.clone().load::<String>("sound", "bang")?);
/// assert!(ptr::eq(&*first, &*second));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Assets(Arc<Cache>);

impl Assets {
    /// A cache with no loaders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers the loader of a kind, such as `texture`, which is also the name of its form in files.
    ///
    /// `load` runs on the thread that first wants a name, and can load other assets through the cache that it is given.
    /// What it makes is dropped on the thread that lets go of it last. The name comes from the game's files, mods
    /// included, so check it before using it as a path.
    ///
    /// ```
    /// # use jc_runtime::{Asset, Assets};
    /// # let assets = Assets::new();
    /// struct Material { texture: Asset<String> }
    /// assets.register("texture", |_, name| Ok(format!("pixels of {name}")))?;
    /// assets.register("material", |assets, name| Ok(Material { texture: assets.load("texture", name)? }))?;
    /// assert_eq!(*assets.load::<Material>("material", "rock")?.texture, "pixels of rock");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register<T: Any + Send + Sync>(
        &self,
        kind: &str,
        load: impl Fn(&Self, &str) -> Result<T> + Send + Sync + 'static,
    ) -> Result<()> {
        if !kind.starts_with(char::is_alphabetic) || kind.contains(char::is_whitespace) {
            let error = Error::new(ErrorKind::Invalid, format!("`{kind}` cannot name a kind of asset"));
            return Err(error.with_help("a name begins with a letter and has no spaces"));
        }
        self.0.register(kind, Arc::new(move |assets, name| Ok(Box::new(load(assets, name)?))))
    }

    /// The asset of this kind and name, which is loaded now unless it is in use. If another thread is loading it, this
    /// waits for that. A failure is not remembered, so the next call tries again.
    ///
    /// ```
    /// # use jc_runtime::{Assets, ErrorKind};
    /// # let assets = Assets::new();
    /// assets.register("sound", |_, name| Ok(format!("samples of {name}")))?;
    /// assert_eq!(*assets.load::<String>("sound", "bang")?, "samples of bang");
    /// assert_eq!(assets.load::<u32>("sound", "bang").unwrap_err().kind(), ErrorKind::WrongKind);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn load<T: Any>(&self, kind: &str, name: &str) -> Result<Asset<T>> {
        cache::load(self, kind, name).and_then(|loaded| AnyAsset(loaded).typed())
    }

    /// How many use an asset: the members of started objects that name it, and each [`Asset`]. 0 if it is not loaded.
    ///
    /// ```
    /// # use jc_runtime::Assets;
    /// # let assets = Assets::new();
    /// # assets.register("sound", |_, name| Ok(format!("samples of {name}")))?;
    /// let bang = assets.load::<String>("sound", "bang")?;
    /// assert_eq!(assets.users("sound", "bang"), 1);
    /// drop(bang);
    /// assert_eq!(assets.users("sound", "bang"), 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn users(&self, kind: &str, name: &str) -> usize {
        self.0.users(kind, name)
    }
}

/// Two are equal if they are the same cache.
impl PartialEq for Assets {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assets").field("kinds", &self.0.kinds()).finish_non_exhaustive()
    }
}

/// The kinds that have a loader, in byte order. It is no method, since users see those of [`Assets`].
pub fn asset_kinds(assets: &Assets) -> Vec<String> {
    assets.0.kinds()
}

/// One use of an asset of any type.
#[derive(Clone)]
pub struct AnyAsset(Arc<Loaded>);

impl AnyAsset {
    /// The same use, if the loader made a `T`.
    pub fn typed<T: Any>(self) -> Result<Asset<T>> {
        if self.0.value().is::<T>() {
            return Ok(Asset(self.0, PhantomData));
        }
        let message = format!("the {} `{}` is not a {}", self.0.id.kind, self.0.id.name, type_name::<T>());
        Err(Error::new(ErrorKind::WrongKind, message))
    }
}

/// One use of an asset, which stays loaded, at one address, while there is any. A clone is one more use.
/// It can go to another thread, and can outlive every world and the [`Assets`].
///
/// ```
/// # use jc_runtime::{Asset, Assets};
/// # let assets = Assets::new();
/// assets.register("sound", |_, _| Ok(vec![0_i16; 441]))?;
/// let bang: Asset<Vec<i16>> = assets.load("sound", "bang")?;
/// drop(assets);
/// assert_eq!((Asset::name(&bang), bang.len()), ("bang", 441));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct Asset<T>(Arc<Loaded>, PhantomData<fn() -> T>);

impl<T> Asset<T> {
    /// The name that `asset` was loaded by. It is not a method, so that it hides none of a `T`.
    pub fn name(asset: &Self) -> &str {
        &asset.0.id.name
    }
}

impl<T: Any> Deref for Asset<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.value().downcast_ref().expect("`typed` has checked it")
    }
}

impl<T> Clone for Asset<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> fmt::Debug for Asset<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Asset").field(&self.0.id.kind).field(&self.0.id.name).finish()
    }
}
