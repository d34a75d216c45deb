//! Services
//!
//! A locator finds the host's own pointers, such as its audio, by name. Each world has one, which can fall back on the
//! application's. Any number of threads may use one at once. Only `jc_world_services` leaves a message.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use jc_runtime::{Result, Services};

use crate::callback::{User, jc_destructor};
use crate::gate::{free, guard, jc_world, look};
use crate::pointer::{null, output, text};
use crate::status::{invalid, jc_status};

/// A service locator.
pub struct jc_services(Services);

unsafe fn services_at<'a>(services: *const jc_services, what: &str) -> Result<&'a Services> {
    services.as_ref().map(|services| &services.0).ok_or_else(|| null(what))
}

/// Makes a locator with no services, for the application. The host frees it with `jc_services_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_services_new(out: *mut *mut jc_services) -> jc_status {
    guard(|| output(out, || Ok(Box::into_raw(Box::new(jc_services(Services::new()))))))
}

/// A new pointer to the world's locator, which the host frees with `jc_services_free`. An `attach` hook may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_world_services(world: *mut jc_world, out: *mut *mut jc_services) -> jc_status {
    look(world, |world, _| output(out, || Ok(Box::into_raw(Box::new(jc_services(world.services().clone()))))))
}

/// Frees the host's pointer, which no call may be using. The services last while a world or another locator can find
/// them. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_services_free(services: *mut jc_services) {
    free(services);
}

/// Has `services` find, of what it lacks, what `fallback` or its present fallbacks have, now or later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_services_fall_back_on(
    services: *const jc_services,
    fallback: *const jc_services,
) -> jc_status {
    guard(|| {
        services_at(services, "services")?.fall_back_on(services_at(fallback, "fallback")?);
        Ok(())
    })
}

/// Adds a service, in place of any of that name, whose destructor then runs. With `is_null`, it is one that does nothing,
/// and is found only where no real one is. If `service` is null, the real one is taken out, and `destructor` is not used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_services_provide(
    services: *const jc_services,
    name: *const c_char,
    is_null: bool,
    service: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let service = (!service.is_null()).then(|| Arc::new(User::new(service, destructor)));
    guard(move || {
        let (services, name) = (services_at(services, "services")?, text(name, "name")?);
        match (service, is_null) {
            (Some(service), false) => services.provide(name, service),
            (Some(service), true) => services.provide_null(name, service),
            (None, false) => _ = services.withdraw::<User>(name),
            (None, true) => return Err(invalid("a null service can only be replaced")),
        }
        Ok(())
    })
}

/// The locator's service, or else its fallback's, or else a null service of either, or else `JC_ERROR_NOT_FOUND`.
/// The pointer is valid until that service's destructor runs, so replace none that another thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_services_get(
    services: *const jc_services,
    name: *const c_char,
    out: *mut *mut c_void,
) -> jc_status {
    guard(|| output(out, || Ok(User::get(&*services_at(services, "services")?.get::<User>(text(name, "name")?)?))))
}
