//! Subsystems
//!
//! A subsystem is native code that serves a family of components. It is told who has joined and left before any of its
//! hooks runs, so a hook may spawn and destroy. An error in a hook is logged, and the step goes on.

use std::ffi::{c_char, c_void};
use std::ptr::{from_ref, null, null_mut};

use jc_runtime::{Components, Handle, Result, Subsystem, Value, View, Why, World};

use crate::callback::{User, ask, jc_destructor, jc_reply};
use crate::export::Keep;
use crate::gate::{Home, enter, jc_world};
use crate::pointer::{array, sized, text};
use crate::resource::{jc_detach, jc_why, number};
use crate::status::jc_status;
use crate::value::{jc_handle, jc_value};

/// A component, and what `attach` made for it.
#[repr(C)]
pub struct jc_attached {
    pub component: jc_handle,
    pub data: *mut c_void,
}

/// What a subsystem's hook is called with. It is valid until that returns. Later versions may add fields at the end.
#[repr(C)]
pub struct jc_step {
    /// The step's length, or 0 for an event.
    pub seconds: f64,
    /// Those that were awake and enabled when the step began, in rising order of their lasting ids. An event has none.
    pub awake: *const jc_attached,
    pub awake_count: usize,
    /// The type of an event, or null, and its arguments.
    pub event: *const c_char,
    pub args: *const jc_value,
    pub arg_count: usize,
}

/// A component has joined. This may do what a `jc_attach` may, and call `jc_owner`, `jc_components` and
/// `jc_world_matrix`. If it fails, the subsystem does without that component.
pub type jc_subsystem_attach = Option<
    unsafe extern "C" fn(
        world: *mut jc_world,
        component: jc_handle,
        why: jc_why,
        data: *mut *mut c_void,
        reply: *mut jc_reply,
        user: *mut c_void,
    ) -> jc_status,
>;

/// A subsystem's hook. It may use the world as a word may.
pub type jc_hook = Option<
    unsafe extern "C" fn(
        world: *mut jc_world,
        step: *const jc_step,
        reply: *mut jc_reply,
        user: *mut c_void,
    ) -> jc_status,
>;

/// A subsystem. Any callback may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_subsystem {
    /// `sizeof(jc_subsystem)`.
    pub size: usize,
    /// In each phase, a lower number comes first, and equal ones in the order registered.
    pub order: isize,
    pub attach: jc_subsystem_attach,
    pub detach: jc_detach,
    /// In each step of the main timer: before the components' `update` methods, after those, and after the triggers.
    pub pre_update: jc_hook,
    pub update: jc_hook,
    pub post_update: jc_hook,
    /// It gets the events of these types that `jc_tell_subsystems` sends.
    pub hear: jc_hook,
    pub events: *const *const c_char,
    pub event_count: usize,
}

struct Foreign {
    hooks: jc_subsystem,
    events: Vec<String>,
    awake: Vec<jc_attached>,
    user: User,
    home: Home,
}

// SAFETY: the header tells the host that its callbacks run on whichever thread uses the world. `hooks.events` is not used again.
unsafe impl Send for Foreign {}

struct Data(*mut c_void);

// SAFETY: as above.
unsafe impl Send for Data {}

impl Foreign {
    fn call(&self, world: &mut World, hook: jc_hook, step: jc_step) -> Result<()> {
        let Some(hook) = hook else { return Ok(()) };
        // SAFETY: the world is running this, and the host vouches for its callback.
        unsafe {
            let gate = self.home.gate();
            ask(self.home, |reply| gate.lend(world, || hook(from_ref(gate).cast_mut(), &step, reply, self.user.get())))
                .map(drop)
        }
    }

    fn phase(
        &mut self,
        world: &mut World,
        hook: jc_hook,
        components: &mut Components<'_, Data>,
        seconds: f64,
    ) -> Result<()> {
        self.awake.clear();
        if hook.is_some() {
            self.awake.extend(
                components.awake().map(|(component, data)| jc_attached { component: component.into(), data: data.0 }),
            );
        }
        let (awake, awake_count) = (self.awake.as_ptr(), self.awake.len());
        self.call(world, hook, jc_step { seconds, awake, awake_count, event: null(), args: null(), arg_count: 0 })
    }
}

impl Subsystem for Foreign {
    type Data = Data;

    fn order(&self) -> i32 {
        self.hooks.order.clamp(i32::MIN as isize, i32::MAX as isize) as i32
    }

    fn attach(&mut self, view: &mut View, component: Handle, why: Why) -> Result<Data> {
        let (Some(attach), mut data) = (self.hooks.attach, null_mut()) else { return Ok(Data(null_mut())) };
        // SAFETY: as in `call`.
        unsafe {
            let (gate, out) = (self.home.gate(), &raw mut data);
            let hook =
                |reply| attach(from_ref(gate).cast_mut(), component.into(), number(why), out, reply, self.user.get());
            ask(self.home, |reply| gate.show(view, || hook(reply))).map(|_| Data(data))
        }
    }

    fn detach(&mut self, data: Data, why: Why) {
        // SAFETY: the host vouches for its callback.
        self.hooks.detach.into_iter().for_each(|detach| unsafe { detach(data.0, number(why), self.user.get()) });
    }

    fn pre_update(&mut self, world: &mut World, components: &mut Components<'_, Data>, seconds: f64) -> Result<()> {
        self.phase(world, self.hooks.pre_update, components, seconds)
    }

    fn update(&mut self, world: &mut World, components: &mut Components<'_, Data>, seconds: f64) -> Result<()> {
        self.phase(world, self.hooks.update, components, seconds)
    }

    fn post_update(&mut self, world: &mut World, components: &mut Components<'_, Data>, seconds: f64) -> Result<()> {
        self.phase(world, self.hooks.post_update, components, seconds)
    }

    fn hears(&self, event: &str) -> bool {
        self.events.iter().any(|heard| heard == event)
    }

    fn hear(
        &mut self,
        world: &mut World,
        _: &mut Components<'_, Data>,
        event: &str,
        arguments: &[Value],
    ) -> Result<()> {
        let mut keep = Keep::default();
        let (event, (args, arg_count)) = (keep.c_text(event), keep.array(arguments.iter().cloned(), Keep::value));
        self.call(
            world,
            self.hooks.hear,
            jc_step { seconds: 0.0, awake: null(), awake_count: 0, event, args, arg_count },
        )
    }
}

/// Has `subsystem` serve the components of `family`, those that are started already too. A family can have several.
/// `JC_ERROR_BUSY` inside a callback other than the game loop's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_subsystem(
    world: *mut jc_world,
    family: *const c_char,
    subsystem: *const jc_subsystem,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let hooks = sized(subsystem, "subsystem")?;
        let events =
            array(hooks.events, hooks.event_count, "events")?.map(|event| text(event, "event").map(str::to_owned));
        let (events, awake, home) = (events.collect::<Result<_>>()?, Vec::new(), Home::of(gate));
        world.register_subsystem(text(family, "family")?, Foreign { hooks, events, awake, user, home })
    })
}

/// Tells all subsystems now who has joined and left, as the next step would. `JC_ERROR_BUSY` inside a hook of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_settle_subsystems(world: *mut jc_world) -> jc_status {
    enter(world, |world, _| world.settle_subsystems())
}

/// Sends an event to the subsystems that hear its type, once the hook that is running has returned. Only a hook can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_tell_subsystems(
    world: *mut jc_world,
    event: *const c_char,
    args: *const jc_value,
    count: usize,
) -> jc_status {
    enter(world, |world, gate| {
        let args = array(args, count, "args")?.map(|value| gate.importer.value(value)).collect::<Result<Vec<_>>>()?;
        world.tell_subsystems(text(event, "event")?, args)
    })
}
