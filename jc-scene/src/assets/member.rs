//! An asset in the tree. The member is only a name, and the use of the asset is its resource.

use std::any::Any;

use jc_core::{Attacher, Error, ErrorKind, Form, Handle, NativeValue, Result, Value, Why, World};

use super::{AnyAsset, Assets, cache};

/// The native value of every kind of asset. An empty name stands for none.
#[derive(Clone, Default)]
pub struct AssetName(pub String);

impl AssetName {
    /// The value that names this asset.
    pub fn value(world: &World, kind: &str, name: &str) -> Result<NativeValue> {
        let info = world.tree.defs.types().iter().find(|info| info.name() == kind);
        let value = info.and_then(|info| info.wrap(Self(name.to_owned())));
        value.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("`{kind}` is not a kind of asset in this world")))
    }

    /// The name that a form gives. All its words are one name, so that it can have spaces or look like a number.
    pub fn from_form(form: &Form) -> Result<Self> {
        let words = form.words.trim();
        let items = form.args.get(words.split_whitespace().count()..).unwrap_or_default();
        match (words, items, &form.members[..]) {
            (name, [], []) => Ok(Self(name.to_owned())),
            ("", [Value::String(name)], []) => Ok(Self(name.clone())),
            ("", [], [(key, Value::String(name))]) if key == "name" => Ok(Self(name.clone())),
            _ => Err(Error::new(ErrorKind::Content, "an asset takes one name, as text")
                .with_help("write it after the kind, or as the one item, or as the member `name`")),
        }
    }

    pub(super) fn of(value: &NativeValue) -> &str {
        &value.downcast_ref::<Self>().expect("only assets are shared").0
    }
}

struct Uses(Assets);

/// The hooks of a type whose name is a kind in `assets`. Its resource is an `Option<AnyAsset>`.
pub fn asset_attacher(assets: &Assets) -> Box<dyn Attacher> {
    Box::new(Uses(assets.clone()))
}

impl Attacher for Uses {
    fn attach(&self, _: &mut World, _: Handle, value: &NativeValue, _: Why) -> Result<Box<dyn Any + Send>> {
        let name = Some(AssetName::of(value)).filter(|name| !name.is_empty());
        let loaded = name.map(|name| cache::load(&self.0, value.type_name(), name)).transpose()?;
        Ok(Box::new(loaded.map(AnyAsset)))
    }

    fn detach(&self, resource: Box<dyn Any + Send>, _: Why) {
        drop(resource);
    }

    fn is_shared(&self) -> bool {
        true
    }
}
