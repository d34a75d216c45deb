//! Real time, as the host tells it.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use jc_runtime::binding::SystemClock;
use jc_runtime::{Clock, Result};

use crate::callback::{User, jc_destructor};
use crate::gate::{enter, jc_world};
use crate::pointer::sized;
use crate::status::{invalid, jc_status};

/// The nanoseconds since any fixed moment. A budget of seconds lasts until this has gone forward by that much, so it
/// has to move while tasks run. The world is busy.
pub type jc_clock_now = Option<unsafe extern "C" fn(user: *mut c_void) -> u64>;

/// Lets about this much time pass. The world is busy.
pub type jc_clock_sleep = Option<unsafe extern "C" fn(nanoseconds: u64, user: *mut c_void)>;

/// Real time, which is never game state. For a function that is null, the system's is used.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_clock {
    /// `sizeof(jc_clock)`.
    pub size: usize,
    pub now: jc_clock_now,
    pub sleep: jc_clock_sleep,
}

/// Its clones tell the same time.
#[derive(Clone)]
pub(crate) struct HostClock {
    functions: jc_clock,
    user: Arc<User>,
    system: SystemClock,
}

impl HostClock {
    pub(crate) fn new(functions: jc_clock, user: User) -> Self {
        Self { functions, user: Arc::new(user), system: SystemClock::default() }
    }
}

impl Clock for HostClock {
    fn now(&mut self) -> Duration {
        match self.functions.now {
            // SAFETY: the host vouches for its callback.
            Some(now) => Duration::from_nanos(unsafe { now(self.user.get()) }),
            None => self.system.now(),
        }
    }

    fn sleep(&mut self, time: Duration) {
        match self.functions.sleep {
            // SAFETY: as above.
            Some(sleep) => unsafe { sleep(time.as_nanos().try_into().unwrap_or(u64::MAX), self.user.get()) },
            None => self.system.sleep(time),
        }
    }
}

pub(crate) fn duration(seconds: f64, what: &str) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| invalid(format!("`{what}` is {seconds:?}, which is no length of time")))
}

/// Has `JC_BUDGET_TIME` and `jc_run_loop` use `clock`, in place of the system's or an earlier one.
/// On a platform with no clock they are `JC_ERROR_INVALID` until then, and so is this if either function is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_set_clock(
    world: *mut jc_world,
    clock: *const jc_clock,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, _| {
        let functions = sized(clock, "clock")?;
        if !SystemClock::EXISTS && (functions.now.is_none() || functions.sleep.is_none()) {
            return Err(invalid("this platform has no clock, so `clock` needs both `now` and `sleep`"));
        }
        world.set_clock(HostClock::new(functions, user));
        Ok(())
    })
}
