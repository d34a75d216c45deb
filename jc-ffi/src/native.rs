//! Native types

use std::alloc::Layout;
use std::ffi::{c_char, c_void};
use std::sync::Arc;

use jc_runtime::Result;
use jc_runtime::binding::{RawField, RawHooks, RawType};

use crate::archive::{Side, jc_archive, with_archive};
use crate::callback::{User, ask, jc_destructor, jc_reply};
use crate::extend::{ask_form, jc_form};
use crate::gate::{Home, enter, jc_world, look};
use crate::path::jc_path;
use crate::pointer::{array, output, sized, text};
use crate::resource::{jc_attach, jc_detach, with_hooks};
use crate::status::{invalid, jc_status};
use crate::value::jc_handle;

/// How a field is stored. Writing a number that does not fit it is `JC_ERROR_WRONG_KIND`.
pub type jc_storage = u32;

/// `bool`.
pub const JC_FIELD_BOOL: jc_storage = 1;
/// `int8_t`.
pub const JC_FIELD_I8: jc_storage = 2;
/// `int16_t`.
pub const JC_FIELD_I16: jc_storage = 3;
/// `int32_t`.
pub const JC_FIELD_I32: jc_storage = 4;
/// `int64_t`.
pub const JC_FIELD_I64: jc_storage = 5;
/// `uint8_t`.
pub const JC_FIELD_U8: jc_storage = 6;
/// `uint16_t`.
pub const JC_FIELD_U16: jc_storage = 7;
/// `uint32_t`.
pub const JC_FIELD_U32: jc_storage = 8;
/// `float`.
pub const JC_FIELD_F32: jc_storage = 9;
/// `double`.
pub const JC_FIELD_F64: jc_storage = 10;
/// `jc_vec2`.
pub const JC_FIELD_V2: jc_storage = 11;
/// `jc_vec3`.
pub const JC_FIELD_V3: jc_storage = 12;

/// A field that paths reach.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_field {
    pub name: *const c_char,
    /// Its `offsetof`.
    pub offset: u32,
    pub storage: jc_storage,
}

/// A type whose values live in the world. JC moves a value by copying its bytes, so it must not point into itself.
///
/// Every hook may be null, which suits plain data. The world is busy in all but `attach`. `drop` also runs for the
/// values in a snapshot or a sender's queue when that is freed, which can be after the world is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_type {
    /// `sizeof(jc_type)`.
    pub size: usize,
    /// The name of the type, and of its form.
    pub name: *const c_char,
    /// The `sizeof` a value.
    pub value_size: usize,
    /// A power of two, at most 4096. The default is 16.
    pub alignment: usize,
    pub fields: *const jc_field,
    pub field_count: usize,
    /// Makes the default value out of zeroed bytes.
    pub init: Option<unsafe extern "C" fn(value: *mut c_void, user: *mut c_void)>,
    /// Makes `to`, which holds the bytes of `from`, a value of its own.
    pub copy: Option<unsafe extern "C" fn(to: *mut c_void, from: *const c_void, user: *mut c_void)>,
    /// Ends a value.
    pub drop: Option<unsafe extern "C" fn(value: *mut c_void, user: *mut c_void)>,
    /// What the value adds to the world's hash, and to equality, beyond its fields.
    pub hash: Option<unsafe extern "C" fn(value: *const c_void, user: *mut c_void) -> u64>,
    /// Changes a default value as a form says. Without this, the form sets the fields by position or by name.
    pub read_form: Option<
        unsafe extern "C" fn(
            value: *mut c_void,
            form: *const jc_form,
            reply: *mut jc_reply,
            user: *mut c_void,
        ) -> jc_status,
    >,
    /// Gives, with `jc_reply_bytes`, what follows the name when the value is written as JSON.
    /// Without this, or if it fails, the fields are written.
    pub write_form:
        Option<unsafe extern "C" fn(value: *const c_void, reply: *mut jc_reply, user: *mut c_void) -> jc_status>,
    /// Writes what a save holds of the value, in place of its fields. That also counts in the world's hash and in
    /// equality, a handle by where its object is, so `hash` has to leave handles out. It needs `load`.
    pub save: Option<
        unsafe extern "C" fn(
            value: *const c_void,
            archive: *mut jc_archive,
            reply: *mut jc_reply,
            user: *mut c_void,
        ) -> jc_status,
    >,
    /// Changes a default value to the one that was saved. If it fails or leaves an item unread, that value is dropped
    /// and the whole save is refused. It needs `save`.
    pub load: Option<
        unsafe extern "C" fn(
            value: *mut c_void,
            archive: *mut jc_archive,
            reply: *mut jc_reply,
            user: *mut c_void,
        ) -> jc_status,
    >,
    pub attach: jc_attach,
    /// It needs `attach`.
    pub detach: jc_detach,
}

const DEFAULT_ALIGNMENT: usize = 16;
const LARGEST_ALIGNMENT: usize = 4096;

struct Hooks {
    /// Only its functions are used: its name and fields are the host's to free.
    described: jc_type,
    user: Arc<User>,
    /// Only `words` follows this, since the other hooks can outlive the world.
    home: Home,
}

// SAFETY: the pointers in `described` that make it neither are never followed.
unsafe impl Send for Hooks {}
// SAFETY: as above.
unsafe impl Sync for Hooks {}

impl RawHooks for Hooks {
    unsafe fn init(&self, value: *mut u8) {
        if let Some(init) = self.described.init {
            init(value.cast(), self.user.get());
        }
    }

    unsafe fn copy(&self, to: *mut u8, from: *const u8) {
        if let Some(copy) = self.described.copy {
            copy(to.cast(), from.cast(), self.user.get());
        }
    }

    unsafe fn end(&self, value: *mut u8) {
        if let Some(end) = self.described.drop {
            end(value.cast(), self.user.get());
        }
    }

    unsafe fn hash(&self, value: *const u8) -> u64 {
        self.described.hash.map_or(0, |hash| hash(value.cast(), self.user.get()))
    }

    unsafe fn words(&self, value: *const u8) -> Option<String> {
        let write = self.described.write_form?;
        String::from_utf8(ask(self.home, |reply| write(value.cast(), reply, self.user.get())).ok()?.bytes).ok()
    }
}

fn storage(storage: jc_storage) -> Result<RawField> {
    Ok(match storage {
        JC_FIELD_BOOL => RawField::Bool,
        JC_FIELD_I8 => RawField::I8,
        JC_FIELD_I16 => RawField::I16,
        JC_FIELD_I32 => RawField::I32,
        JC_FIELD_I64 => RawField::I64,
        JC_FIELD_U8 => RawField::U8,
        JC_FIELD_U16 => RawField::U16,
        JC_FIELD_U32 => RawField::U32,
        JC_FIELD_F32 => RawField::F32,
        JC_FIELD_F64 => RawField::F64,
        JC_FIELD_V2 => RawField::V2,
        JC_FIELD_V3 => RawField::V3,
        _ => return Err(invalid(format!("a field's `storage` is {storage}, which is no JC_FIELD_ constant"))),
    })
}

impl jc_type {
    unsafe fn convert(self, name: &str, home: Home, user: User) -> Result<RawType> {
        let (size, alignment) = (self.value_size, if self.alignment == 0 { DEFAULT_ALIGNMENT } else { self.alignment });
        let layout = Layout::from_size_align(size, alignment).ok().filter(|_| alignment <= LARGEST_ALIGNMENT);
        let layout =
            layout.ok_or_else(|| invalid(format!("`{name}` cannot have size {size} and alignment {alignment}")))?;
        let user = Arc::new(user);
        let mut raw = RawType::new(name, layout, Hooks { described: self, user: user.clone(), home });
        for field in array(self.fields, self.field_count, "fields")? {
            raw = raw.field(text(field.name, "name")?, field.offset as usize, storage(field.storage)?);
        }
        if self.save.is_some() != self.load.is_some() || self.detach.is_some() && self.attach.is_none() {
            return Err(invalid(format!("`{name}` needs `save` and `load` together, and `attach` with `detach`")));
        }
        if let Some((save, load)) = self.save.zip(self.load) {
            let (saves_user, loads_user) = (user.clone(), user.clone());
            raw = raw.with_archive(
                move |value, writer| {
                    let hook = |archive, reply| save(value.cast(), archive, reply, saves_user.get());
                    with_archive(home, Side::Writer(writer), hook)
                },
                move |value, reader| {
                    let hook = |archive, reply| load(value.cast(), archive, reply, loads_user.get());
                    with_archive(home, Side::Reader(reader), hook)
                },
            );
        }
        raw = with_hooks(raw, (self.attach, self.detach), home, &user);
        let Some(read) = self.read_form else { return Ok(raw) };
        Ok(raw.with_form(move |form, value| {
            ask_form(home, form, |form, reply| read(value.cast(), form, reply, user.get())).map(drop)
        }))
    }
}

/// Registers a type, and its form. The destructor runs once the world and the last value of the type are gone.
/// `JC_ERROR_INVALID` for a field outside the value, a hook without the one that it needs, or a name that is taken or
/// that a file has used already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_type(
    world: *mut jc_world,
    description: *const jc_type,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let described = sized(description, "description")?;
        let name = text(described.name, "name")?;
        world.register_raw_type(described.convert(name, Home::of(gate), user)?)?;
        gate.importer.learn_type(world.raw_copier(name));
        Ok(())
    })
}

/// The address of the native value at `path`, to read and not to write, until the next call on this world.
/// `JC_ERROR_WRONG_KIND` unless it is of the type `type_name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_borrow(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    type_name: *const c_char,
    out: *mut *const c_void,
) -> jc_status {
    look(world, |world, _| {
        output(out, || {
            let value = world.borrow_raw(from.into(), path.get()?, text(type_name, "type_name")?)?;
            Ok(value.as_ptr().cast_const().cast())
        })
    })
}

/// The same, to change it until the next call on this world. That counts as a write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_borrow_mut(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    type_name: *const c_char,
    out: *mut *mut c_void,
) -> jc_status {
    enter(world, |world, _| {
        output(out, || {
            let value = world.borrow_raw_mut(from.into(), path.get()?, text(type_name, "type_name")?)?;
            Ok(value.as_ptr().cast())
        })
    })
}
