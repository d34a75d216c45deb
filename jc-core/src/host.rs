//! Between the host's values and the tree's.

use crate::{Error, ErrorKind, Flags, Handle, Intent, NodeId, Result, Route, Tag, Target, Val, Value, World};

impl World {
    /// The value that `handle` names. A native value is the slot's own.
    #[inline(always)]
    pub fn resolve(&mut self, handle: Handle, intent: Intent) -> Result<Val> {
        match self.live_node(handle) {
            Some(node) => Ok(node.into()),
            None => self.resolve_slowly(handle, intent),
        }
    }

    fn resolve_slowly(&mut self, handle: Handle, intent: Intent) -> Result<Val> {
        match self.target(handle)? {
            Target::Node(node) => Ok(node.into()),
            Target::Method(method) => Ok(Val::method(method)),
            Target::Member(node, steps) if self.tree.has(node.into(), steps[0], intent)? => {
                self.tree.read(node.into(), Route::here(&steps), intent)
            }
            Target::Member(..) => Err(Error::new(ErrorKind::Stale, "the handle's member has been deleted")),
        }
    }

    /// `val`, for the host to keep.
    #[inline(always)]
    pub fn export(&mut self, val: Val) -> Value {
        match Value::from_inert(val) {
            Some(plain) => plain,
            None => self.export_owned(val),
        }
    }

    fn export_owned(&mut self, val: Val) -> Value {
        match (val.to_node(), val.to_method(), self.tree.native_ref(val)) {
            (Some(node), ..) => Value::Handle(self.handle(node)),
            (_, Some(method), _) => Value::Handle(self.method_handle(method)),
            (.., Some(native)) => Value::Native(native.to_owned()),
            _ => Value::String(self.tree.text(val).unwrap_or_default().to_owned()),
        }
    }

    /// `value`, for the tree. A list or object is made with no parent, and removed unless it is stored in this entry.
    #[inline(always)]
    pub fn import(&mut self, value: Value) -> Result<Val> {
        let Some(val) = value.to_inert() else { return self.import_at(value, 0) };
        // It owns nothing, and this spares a call of the drop glue.
        std::mem::forget(value);
        Ok(val)
    }

    /// Whether the type of `native` was registered in this world.
    pub fn has_type_of(&self, native: &crate::NativeValue) -> bool {
        self.tree.defs.types().iter().any(|info| std::sync::Arc::ptr_eq(info, native.borrow().info))
    }

    /// The same as [`World::import`], for a value that is inside `depth` others.
    pub fn import_at(&mut self, value: Value, depth: u32) -> Result<Val> {
        match value {
            Value::String(text) => self.tree.string(&text),
            Value::Native(native) if self.has_type_of(&native) => self.tree.native(native),
            Value::Native(_) => Err(Error::new(ErrorKind::Invalid, "the native value's type belongs to another world")),
            Value::Handle(handle) => {
                let val = self.resolve(handle, Intent::Use)?;
                // It would be moved in, and lost with the rest if that then could not be stored.
                if depth > 0
                    && val.to_node().is_some_and(|node| {
                        node != NodeId::ROOT && self.tree.parent(node).is_none() && self.tree.is_alive(node)
                    })
                {
                    let error = Error::new(
                        ErrorKind::Invalid,
                        "a list or object value cannot hold an object that has no parent",
                    );
                    return Err(error.with_help("store the list or object first, and then put that in it"));
                }
                Ok(self.tree.detached(val))
            }
            Value::Strong(handle) => {
                let val = self.import_at(Value::Handle(handle), depth)?;
                self.tree.node(val).map(|_| val.retagged(Tag::STRONG))
            }
            Value::List(_) | Value::Object(_) if depth >= self.tree.defs.limits.nesting => {
                Err(self.tree.defs.limits.nesting_error())
            }
            Value::List(items) => {
                let list = self.tree.new_list()?;
                self.tree.orphan(list);
                for item in items {
                    let item = self.import_at(item, depth + 1)?;
                    self.add(list, item)?;
                }
                Ok(list.into())
            }
            Value::Object(members) => {
                let object = self.tree.new_object(false)?;
                self.tree.orphan(object);
                for (name, member) in members {
                    let member = self.import_at(member, depth + 1)?;
                    self.put_by_text(object, &name, member)?;
                }
                Ok(object.into())
            }
            Value::Pending(pending) => self.import_at(self.tree.defs.finish(*pending)?, depth),
            plain => Ok(plain.to_inert().unwrap_or_default()),
        }
    }

    /// Sets the member `name` of `object`, adding it if need be.
    pub fn put_by_text(&mut self, object: NodeId, name: &str, val: Val) -> Result<()> {
        let name = self.tree.string(name).and_then(|name| self.tree.name(object.into(), name))?;
        self.put(object, name, val)
    }

    /// Makes `val` the host's own until it stores or releases it, and returns its handle.
    pub fn hand_over(&mut self, val: Val) -> Result<Handle> {
        if let Some(node) = val.to_node() {
            if self.tree.parent(node).is_none() && node != NodeId::ROOT {
                self.tree.flags_mut(node).set(Flags::HOST_OWNED);
            }
            return Ok(self.handle(node));
        }
        let boxed = self.tree.new_list()?;
        self.tree.orphan(boxed);
        self.add(boxed, val)?;
        self.tree.flags_mut(boxed).set(Flags::HOST_OWNED);
        Ok(self.boxed_handle(boxed))
    }
}
