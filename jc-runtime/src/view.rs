//! The world, for code that may not change the game.

use std::any::Any;
use std::ptr::NonNull;

use jc_core::{Handle, Kind, Result};
use jc_json::JsonOptions;
use ref_cast::{RefCastCustom, ref_cast_custom};
use serde::de::DeserializeOwned;

use crate::{Asset, FromValue, IntoValue, Services, Subtree, ToPath, World};

/// The methods of a [`World`] that only look. Nothing that is done through it shows in the game, or in its hash.
#[derive(Debug, RefCastCustom)]
#[repr(transparent)]
pub struct View(World);

impl View {
    #[ref_cast_custom]
    fn wrap(world: &mut World) -> &mut Self;
}

impl World {
    /// This world, to look at.
    #[inline(always)]
    pub fn view(&mut self) -> &mut View {
        View::wrap(self)
    }
}

macro_rules! looks {
    ($(fn $name:ident $([$($generics:tt)*])? ($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {
        impl View {$(
            #[doc = concat!("See [`World::", stringify!($name), "`].")]
            #[inline(always)]
            pub fn $name $(<$($generics)*>)? (&mut self, $($parameter: $type),*) -> $result {
                self.0.$name($($parameter),*)
            }
        )*}
    };
}

looks! {
    fn get[T: FromValue](from: Handle, path: impl ToPath) -> Result<T>;
    fn deserialize[T: DeserializeOwned](from: Handle, path: impl ToPath) -> Result<T>;
    fn subtree(from: Handle, path: impl ToPath) -> Result<Subtree<'_>>;
    fn get_str(from: Handle, path: impl ToPath) -> Result<&str>;
    fn handle(from: Handle, path: impl ToPath) -> Result<Handle>;
    fn has(from: Handle, path: impl ToPath) -> Result<bool>;
    fn kind(from: Handle, path: impl ToPath) -> Result<Kind>;
    fn type_name(from: Handle, path: impl ToPath) -> Result<String>;
    fn fields(from: Handle, path: impl ToPath) -> Result<Vec<(String, Kind)>>;
    fn len(from: Handle, path: impl ToPath) -> Result<usize>;
    fn keys(from: Handle, path: impl ToPath) -> Result<Vec<String>>;
    fn values[T: FromValue](from: Handle, path: impl ToPath) -> Result<Vec<T>>;
    fn find(from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<Option<usize>>;
    fn to_json(from: Handle, path: impl ToPath, options: JsonOptions) -> Result<String>;
    fn borrow[T: 'static](from: Handle, path: impl ToPath) -> Result<&T>;
    fn borrow_raw(from: Handle, path: impl ToPath, type_name: &str) -> Result<NonNull<u8>>;
    fn resource[R: 'static](from: Handle, path: impl ToPath) -> Result<&mut R>;
    fn asset[T: Any](from: Handle, path: impl ToPath) -> Result<Asset<T>>;
    fn services() -> &Services;
    fn root() -> Handle;
    fn owner(component: Handle) -> Result<Option<Handle>>;
    fn components(object: Handle, family: &str) -> Result<Vec<Handle>>;
    fn world_matrix(object: Handle) -> Result<[[f32; 4]; 3]>;
    fn is_alive(handle: Handle) -> bool;
    fn parent(handle: Handle) -> Result<Option<Handle>>;
    fn path_of(handle: Handle) -> Result<Option<String>>;
    fn data[T: Any]() -> Result<&mut T>;
}
