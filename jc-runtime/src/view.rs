//! The world, for code that may not change the game.

use std::any::Any;
use std::ptr::NonNull;

use jc_core::{Handle, Kind, Result};
use jc_json::JsonOptions;
use ref_cast::{RefCastCustom, ref_cast_custom};
use serde::de::DeserializeOwned;

use crate::{Asset, Explanation, FromValue, IntoValue, Services, Subtree, ToPath, World};

/// The methods of a [`World`] that only look. Nothing that is done through it shows in the game, or in its hash.
///
/// ```
/// # use jc_runtime::{Handle, Result, View, World};
/// # let mut world = World::new();
/// fn label(view: &mut View, mob: Handle) -> Result<String> {
///     Ok(format!("{} hp", view.get::<i64>(mob, "hp")?))
/// }
/// let game = world.start_json(r#"{ "hp": 10 }"#)?;
/// assert_eq!(label(world.view(), game)?, "10 hp");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Debug, RefCastCustom)]
#[repr(transparent)]
pub struct View(World);

impl View {
    #[ref_cast_custom]
    fn wrap(world: &mut World) -> &mut Self;

    /// What [`View::get`] would give, if that is a plain value whose place the world remembers. It makes no call, so a
    /// binding can try it before it sets up for one.
    #[doc(hidden)]
    #[inline(always)]
    pub fn get_at_hand<T: FromValue>(&self, from: Handle, path: impl ToPath) -> Option<T> {
        self.0.recall::<T, false>(from, &path)
    }

    /// See [`World::borrow_raw`].
    #[doc(hidden)]
    pub fn borrow_raw(&mut self, from: Handle, path: impl ToPath, type_name: &str) -> Result<NonNull<u8>> {
        self.0.borrow_raw(from, path, type_name)
    }
}

impl World {
    /// This world, to look at.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "bag": ["rope"] }"#)?;
    /// let hash = world.hash()?;
    /// assert_eq!(world.view().get_str(game, "bag/0")?, "rope");
    /// assert_eq!(world.hash()?, hash);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[inline(always)]
    pub fn view(&mut self) -> &mut View {
        View::wrap(self)
    }
}

/// The doc comment of each is the body of its example, which has an empty `world`.
macro_rules! looks {
    ($(
        $(#[$example:meta])+
        fn $name:ident $([$($generics:tt)*])? ($($parameter:ident: $type:ty),*) -> $result:ty;
    )*) => {
        impl View {$(
            #[doc = concat!(" See [`World::", stringify!($name), "`].")]
            #[doc = ""]
            #[doc = " ```"]
            #[doc = " # use jc_runtime::*;"]
            #[doc = " # let mut world = World::new();"]
            $(#[$example])+
            #[doc = " # Ok::<(), Error>(())"]
            #[doc = " ```"]
            #[inline(always)]
            pub fn $name $(<$($generics)*>)? (&mut self, $($parameter: $type),*) -> $result {
                self.0.$name($($parameter),*)
            }
        )*}
    };
}

looks! {
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// assert_eq!(world.view().get::<i64>(game, "hp")?, 10);
    fn get[T: FromValue](from: Handle, path: impl ToPath) -> Result<T>;

    /// let game = world.start_json(r#"{ "path": [[0, 1], [2, 3]] }"#)?;
    /// assert_eq!(world.view().deserialize::<Vec<(u8, u8)>>(game, "path")?, [(0, 1), (2, 3)]);
    fn deserialize[T: DeserializeOwned](from: Handle, path: impl ToPath) -> Result<T>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(serde_json::to_string(&world.view().subtree(game, "bag")?).unwrap(), r#"["rope","lamp"]"#);
    fn subtree(from: Handle, path: impl ToPath) -> Result<Subtree<'_>>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(world.view().get_str(game, "bag/1")?, "lamp");
    fn get_str(from: Handle, path: impl ToPath) -> Result<&str>;

    /// let game = world.start_json(r#"{ "orc": { "hp": 3 } }"#)?;
    /// let orc = world.view().handle(game, "orc")?;
    /// assert_eq!(world.view().get::<i64>(orc, "hp")?, 3);
    fn handle(from: Handle, path: impl ToPath) -> Result<Handle>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert!(world.view().has(game, "bag/1")? && !world.view().has(game, "bag/2")?);
    fn has(from: Handle, path: impl ToPath) -> Result<bool>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(world.view().kind(game, "bag")?, Kind::List);
    fn kind(from: Handle, path: impl ToPath) -> Result<Kind>;

    /// let game = world.start_json(r#"{ "pos": "=v2 3 4" }"#)?;
    /// assert_eq!(world.view().type_name(game, "pos")?, "v2");
    fn type_name(from: Handle, path: impl ToPath) -> Result<String>;

    /// let game = world.start_json(r#"{ "pos": "=v2 3 4" }"#)?;
    /// assert_eq!(world.view().fields(game, "pos")?[1], ("y".into(), Kind::Float));
    fn fields(from: Handle, path: impl ToPath) -> Result<Vec<(String, Kind)>>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(world.view().len(game, "bag")?, 2);
    fn len(from: Handle, path: impl ToPath) -> Result<usize>;

    /// let game = world.start_json(r#"{ "hp": 10, "mana": 5 }"#)?;
    /// assert_eq!(world.view().keys(game, "")?, ["hp", "mana"]);
    fn keys(from: Handle, path: impl ToPath) -> Result<Vec<String>>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(world.view().values::<String>(game, "bag")?, ["rope", "lamp"]);
    fn values[T: FromValue](from: Handle, path: impl ToPath) -> Result<Vec<T>>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(world.view().find(game, "bag", "lamp")?, Some(1));
    fn find(from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<Option<usize>>;

    /// let game = world.start_json(r#"{ "bag": ["rope", "lamp"] }"#)?;
    /// assert_eq!(world.view().to_json(game, "bag", JsonOptions::default())?, r#"["rope","lamp"]"#);
    fn to_json(from: Handle, path: impl ToPath, options: JsonOptions) -> Result<String>;

    /// # #[derive(Clone, Default)] struct Color { r: u8, g: u8, b: u8 }
    /// # world.register_type(native_type!(Color as "color" { r, g, b }))?;
    /// let game = world.start_json(r#"{ "tint": "=color 255 128 0" }"#)?;
    /// assert_eq!(world.view().borrow::<Color>(game, "tint")?.g, 128);
    fn borrow[T: 'static](from: Handle, path: impl ToPath) -> Result<&T>;

    /// # #[derive(Clone, Default)] struct Pool { size: u8 }
    /// let attach = |_: &mut View, _, pool: &Pool, _| Ok(vec![0_u32; pool.size.into()]);
    /// world.register_type(native_type!(Pool as "pool" { size }).with_resource(attach, |_, _| {}))?;
    /// let game = world.start_json(r#"{ "sparks": "=pool 16" }"#)?;
    /// assert_eq!(world.view().resource::<Vec<u32>>(game, "sparks")?.len(), 16);
    fn resource[R: 'static](from: Handle, path: impl ToPath) -> Result<&mut R>;

    /// # let assets = Assets::new();
    /// assets.register("texture", |_, name| Ok(format!("pixels of {name}")))?;
    /// # world.use_assets(&assets)?;
    /// let game = world.start_json(r#"{ "skin": "=texture orc.png" }"#)?;
    /// assert_eq!(*world.view().asset::<String>(game, "skin")?, "pixels of orc.png");
    fn asset[T: Any](from: Handle, path: impl ToPath) -> Result<Asset<T>>;

    /// world.services().provide::<str>("language", "fr".into());
    /// assert_eq!(&*world.view().services().get::<str>("language")?, "fr");
    fn services() -> &Services;

    /// let root = world.view().root();
    /// assert_eq!(world.view().get::<f64>(root, "TIME/scale")?, 1.0);
    fn root() -> Handle;

    /// let game = world.start_json(r#"{ "gun": { "=": "component gun" } }"#)?;
    /// let gun = world.handle(game, "gun")?;
    /// assert_eq!(world.view().owner(gun)?, Some(game));
    fn owner(component: Handle) -> Result<Option<Handle>>;

    /// let game = world.start_json(r#"{ "gun": { "=": "component gun" } }"#)?;
    /// let gun = world.handle(game, "gun")?;
    /// assert_eq!(world.view().components(game, "gun")?, [gun]);
    fn components(object: Handle, family: &str) -> Result<Vec<Handle>>;

    /// let game = world.start_json(r#"{ "transform": { "=": "transform", "pos": "=v3 5 6 7" } }"#)?;
    /// assert_eq!(world.view().world_matrix(game)?.map(|row| row[3]), [5.0, 6.0, 7.0]);
    fn world_matrix(object: Handle) -> Result<[[f32; 4]; 3]>;

    /// let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// let orc = world.view().handle(game, "orc")?;
    /// world.destroy(orc)?;
    /// assert!(world.view().is_alive(game) && !world.view().is_alive(orc));
    fn is_alive(handle: Handle) -> bool;

    /// let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// let orc = world.view().handle(game, "orc")?;
    /// assert_eq!(world.view().parent(orc)?, Some(game));
    fn parent(handle: Handle) -> Result<Option<Handle>>;

    /// let game = world.start_json(r#"{ "orc": {} }"#)?;
    /// let orc = world.view().handle(game, "orc")?;
    /// assert_eq!(world.view().path_of(orc)?.as_deref(), Some("ROOT/DOCS/main__json/orc"));
    fn path_of(handle: Handle) -> Result<Option<String>>;

    /// let game = world.start_json(r#"{ "hp": ["=then", 14, "=mul 3"] }"#)?;
    /// assert_eq!(world.view().explain(game, "hp")?.steps.len(), 2);
    fn explain(from: Handle, path: impl ToPath) -> Result<Explanation>;

    /// world.set_data(vec!["gong"]);
    /// assert_eq!(*world.view().data::<Vec<&str>>()?, ["gong"]);
    fn data[T: Any]() -> Result<&mut T>;
}
