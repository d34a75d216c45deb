//! What a world shares with others: assets and services. Neither is game state, so nothing here is recorded.

use std::any::Any;

use jc_core::{Error, ErrorKind, Handle, NativeValue, Result};
use jc_scene::{AnyAsset, Asset, AssetName, Assets, Services};

use crate::{ToPath, Type, World};

impl World {
    /// Lets this world's files name assets: each kind in `assets` becomes a type, as in `"=texture orc.png"`. Such a
    /// member of a started object is a user of its asset.
    ///
    /// Like any registration, this has to come before the first read. Call it again for kinds that are added later.
    ///
    /// ```
    /// # use jc_runtime::{Assets, World};
    /// # let mut world = World::new();
    /// let assets = Assets::new();
    /// assets.register("texture", |_, name| Ok(format!("pixels of {name}")))?;
    /// world.use_assets(&assets)?;
    /// world.start_json(r#"{ "a": "=texture orc.png", "b": "=texture orc.png" }"#)?;
    /// assert_eq!(assets.users("texture", "orc.png"), 2);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn use_assets(&mut self, assets: &Assets) -> Result<()> {
        let mut kinds = jc_scene::asset_kinds(assets);
        kinds.retain(|kind| !self.host().asset_kinds.iter().any(|(known, from)| known == kind && from == assets));
        let defs = &self.0.tree.defs;
        for kind in &kinds {
            defs.accept_name(kind)?;
            if defs.types().iter().any(|info| info.name() == kind) {
                return Err(Error::new(ErrorKind::Invalid, format!("the type `{kind}` is registered already")));
            }
        }
        for kind in kinds {
            let described = Type::<AssetName>::new(&kind)
                .with_default()
                .field("name", |name| &name.0, |name| &mut name.0)
                .with_form(AssetName::from_form, |name| name.0.clone());
            self.register_type(described.with_attacher(jc_scene::asset_attacher(assets)))?;
            self.host().asset_kinds.push((kind, assets.clone()));
        }
        Ok(())
    }

    /// One more use of the asset that the member at `path` names, whose loader has to make a `T`.
    ///
    /// This fails if the member's object is not started or the name is empty, and with the loader's error if that failed.
    ///
    /// ```
    /// # use jc_runtime::{Assets, World};
    /// # let mut world = World::new();
    /// # let assets = Assets::new();
    /// assets.register("texture", |_, name| Ok(format!("pixels of {name}")))?;
    /// world.use_assets(&assets)?;
    /// let game = world.start_json(r#"{ "skin": "=texture orc.png" }"#)?;
    /// assert_eq!(*world.asset::<String>(game, "skin")?, "pixels of orc.png");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn asset<T: Any>(&mut self, from: Handle, path: impl ToPath) -> Result<Asset<T>> {
        let resource = self.any_resource(from, path)?.downcast_ref::<Option<AnyAsset>>();
        let asset = resource.ok_or_else(|| Error::new(ErrorKind::WrongKind, "the value is not an asset"))?;
        asset.clone().ok_or_else(|| Error::new(ErrorKind::NotFound, "the member names no asset"))?.typed()
    }

    /// What the form `"=KIND NAME"` makes, ready to be written to this world or given to a call. It loads nothing.
    ///
    /// ```
    /// # use jc_runtime::{Assets, World};
    /// # let mut world = World::new();
    /// # let assets = Assets::new();
    /// # assets.register("texture", |_, name| Ok(format!("pixels of {name}")))?;
    /// # world.use_assets(&assets)?;
    /// let game = world.start_json(r#"{ "skin": "=texture orc.png" }"#)?;
    /// world.set(game, "skin", world.asset_value("texture", "elf.png")?)?;
    /// assert_eq!(world.get_str(game, "skin/name")?, "elf.png");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn asset_value(&self, kind: &str, name: &str) -> Result<NativeValue> {
        AssetName::value(&self.0, kind, name)
    }

    /// This world's services. To add the application's, have them [fall back](Services::fall_back_on) on those.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// struct Screen { width: u32 }
    /// world.services().provide(None, Arc::new(Screen { width: 640 }));
    /// world.register_word("width", |world, _, ()| Ok(world.services().get::<Screen>(None)?.width))?;
    /// let game = world.start_json(r#"{ "middle": ["=fn", "width 2 //"] }"#)?;
    /// assert_eq!(world.call(game, "middle", ())?, Value::Int(320));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn services(&mut self) -> &Services {
        self.host().services.get_or_insert_default()
    }
}
