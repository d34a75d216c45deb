//! The host's words, methods and forms. Each hides a built-in one of the same name, and has to be registered before a
//! file that uses its name is read: otherwise what a file means would depend on when it was first needed.

use std::sync::Arc;

use jc_core::{Error, ErrorKind, Form, FormKind, Handle, Result, Value};
use jc_sched::Ticket;
use jc_script::{HostFn, HostWord};

use crate::calls::call_back;
use crate::record::answer;
use crate::{Arguments, Inputs, IntoValue, Outputs, World};

fn fixed_count<I: Inputs>() -> Result<u8> {
    let error = || Error::new(ErrorKind::Invalid, "a word takes a fixed number of inputs, so they have to be a tuple");
    I::COUNT.ok_or_else(error)
}

/// Outputs whose number is not known until run time.
struct Several(Vec<Value>);

impl Outputs for Several {
    const COUNT: u8 = 0;

    fn each(self, each: impl FnMut(Value) -> Result<()>) -> Result<()> {
        Arguments::each(self.0, each)
    }
}

pub(crate) fn host_fn<I: Inputs, O: Outputs>(
    body: impl Fn(&mut World, Handle, I) -> Result<O> + Send + Sync + 'static,
) -> HostFn {
    Arc::new(move |world, call, _| answer(world, |world| call_back(world, call, &body)))
}

impl World {
    /// Registers a word. It is given the script's `self` and its inputs, the deepest first.
    ///
    /// ```
    /// # use jc_runtime::{Source, V2, World};
    /// # let mut world = World::new();
    /// world.register_word("distance", |_, _, (a, b): (V2, V2)| Ok((a.x - b.x).hypot(a.y - b.y)))?;
    /// world.mount(Source::texts([("main.json", r#"{ "f": ["=fn", "0 0 v2 3 4 v2 distance"] }"#)]))?;
    /// let game = world.start_game("main")?;
    /// assert_eq!(world.call(game, "f", ())?, 5.0.into());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_word<I: Inputs, O: Outputs>(
        &mut self,
        name: &str,
        body: impl Fn(&mut World, Handle, I) -> Result<O> + Send + Sync + 'static,
    ) -> Result<()> {
        let word = HostWord { inputs: fixed_count::<I>()?, outputs: O::COUNT, waits: false, body: host_fn(body) };
        jc_script::register_word(&mut self.0, name, word)
    }

    /// The same, for a word whose numbers of inputs and outputs are not known until run time.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.register_dynamic_word("flip3", 3, 3, |_, _, inputs| Ok(inputs.into_iter().rev().collect()))?;
    /// let game = world.start_json(r#"{ "f": ["=fn", "'a' 'b' 'c' flip3 concat concat"] }"#)?;
    /// assert_eq!(world.call(game, "f", ())?, "cba".into());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_dynamic_word(
        &mut self,
        name: &str,
        inputs: u8,
        outputs: u8,
        body: impl Fn(&mut World, Handle, Vec<Value>) -> Result<Vec<Value>> + Send + Sync + 'static,
    ) -> Result<()> {
        let body: HostFn =
            Arc::new(move |world, call, _| answer(world, |world| call_back(world, call, &body).map(Several)));
        jc_script::register_word(&mut self.0, name, HostWord { inputs, outputs, waits: false, body })
    }

    /// Registers a word that makes its script wait until the host calls [`World::finish_ticket`], at once or on a later
    /// frame. With `has_output`, it leaves the value that the ticket is finished with.
    ///
    /// ```
    /// # use jc_runtime::{Ticket, World};
    /// # let mut world = World::new();
    /// world.register_waiting_word("ask", true, |world, _, _: (String,), ticket| Ok(world.set_data(ticket)))?;
    /// let game = world.start_json(r#"{ "name": "", "init": ["=fn", "'Who goes there?' ask !name"] }"#)?;
    /// let ticket = *world.data::<Ticket>()?;
    /// world.finish_ticket(ticket, "Ann")?;
    /// assert_eq!(world.get_str(game, "name")?, "Ann");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_waiting_word<I: Inputs>(
        &mut self,
        name: &str,
        has_output: bool,
        body: impl Fn(&mut World, Handle, I, Ticket) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        self.add_waiting_word(name, fixed_count::<I>()?, has_output, body)
    }

    /// The same, for a word whose number of inputs is not known until run time.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.register_dynamic_waiting_word("choose", 2, true, |world, _, options, ticket| {
    ///     world.finish_ticket(ticket, options[1].clone())
    /// })?;
    /// let game = world.start_json(r#"{ "way": "", "init": ["=fn", "'left' 'right' choose !way"] }"#)?;
    /// assert_eq!(world.get_str(game, "way")?, "right");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_dynamic_waiting_word(
        &mut self,
        name: &str,
        inputs: u8,
        has_output: bool,
        body: impl Fn(&mut World, Handle, Vec<Value>, Ticket) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        self.add_waiting_word(name, inputs, has_output, body)
    }

    fn add_waiting_word<I: Inputs>(
        &mut self,
        name: &str,
        inputs: u8,
        has_output: bool,
        body: impl Fn(&mut World, Handle, I, Ticket) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let body: HostFn = Arc::new(move |world, call, ticket| {
            answer(world, |world| call_back(world, call, |world, this, inputs| body(world, this, inputs, ticket)))
        });
        jc_script::register_word(&mut self.0, name, HostWord { inputs, outputs: has_output.into(), waits: true, body })
    }

    /// Registers a native method, which is given `self` and the arguments, and returns `()` or one value.
    /// A file names it as `"=native NAME"`, and the handle that is returned can be [`put`](World::put) in an object.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// world.register_method("is_dead", |world, this, ()| Ok(world.get::<i64>(this, "hp")? <= 0))?;
    /// let game = world.start_json(r#"{ "orc": { "hp": 0, "is_dead": "=native is_dead" } }"#)?;
    /// assert_eq!(world.call(game, "orc/is_dead", ())?, Value::Bool(true));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_method<I: Inputs, O: Outputs>(
        &mut self,
        name: &str,
        body: impl Fn(&mut World, Handle, I) -> Result<O> + Send + Sync + 'static,
    ) -> Result<Handle> {
        const { assert!(O::COUNT <= 1, "a method has at most one result") };
        jc_script::register_method(&mut self.0, name, None, host_fn(body)).map(|method| self.0.method_handle(method))
    }

    /// Registers a form, in all three spellings. `make` runs when a member is first needed, and may depend on nothing but
    /// what it is given. It can make any value but a handle.
    ///
    /// ```
    /// # use jc_runtime::{FromValue, World};
    /// # let mut world = World::new();
    /// world.register_form("minutes", |form| {
    ///     let minutes = <f64 as FromValue>::from_value(form.get(0, "n").cloned().unwrap_or_default())?;
    ///     Ok(60.0 * minutes)
    /// })?;
    /// let game = world.start_json(r#"{ "a": "=minutes 2", "b": ["=minutes", 2], "c": { "=": "minutes", "n": 2 } }"#)?;
    /// assert_eq!(world.values::<f64>(game, "")?, [120.0; 3]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_form<T: IntoValue>(
        &mut self,
        name: &str,
        make: impl Fn(&Form) -> Result<T> + Send + Sync + 'static,
    ) -> Result<()> {
        self.0.tree.defs.register_form(name, FormKind::Value(Arc::new(move |form| make(form).map(T::into_value))))
    }
}
