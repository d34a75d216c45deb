//! Calls from other threads.

use crossbeam_channel::{Receiver, TrySendError};
use jc_core::{Error, ErrorKind, Handle, Intent, Invocation, NodeId, Path, Result, Route, Value, World};

use crate::{Outside, Scheduler, scheduler};

/// A call from another thread.
#[derive(Clone)]
pub struct Message {
    /// Where its path starts, unless that is `ROOT`.
    pub from: Option<Handle>,
    /// The path of the method.
    pub path: Path,
    /// The arguments.
    pub arguments: Vec<Value>,
}

/// Posts calls to a world from any thread. They are made at the start of its next frame, in the order posted.
///
/// ```
/// # use jc_runtime::{Sender, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "inbox": [], "receive": ["=fn text", "@inbox $text push"] }"#)?;
/// let sender: Sender = world.sender();
/// let network = std::thread::spawn(move || sender.post(Some(game), "receive", vec!["hello".into()]));
/// network.join().unwrap()?;
/// world.frame(0.1)?;
/// assert_eq!(world.get_str(game, "inbox/0")?, "hello");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sender(crossbeam_channel::Sender<Message>);

impl Sender {
    /// Posts a call of the method at `path`, which starts at `from`, or at `ROOT` if that is `None`.
    ///
    /// It never blocks: it fails with [`ErrorKind::Limit`] if the inbox is full, and with [`ErrorKind::Stale`] if the
    /// world is gone. An error in the call itself goes to the world's log.
    ///
    /// ```
    /// # use jc_runtime::{ErrorKind, World};
    /// # let mut world = World::new();
    /// let sender = world.sender();
    /// sender.post(None, "GAME/ping", vec![])?;
    /// drop(world);
    /// assert_eq!(sender.post(None, "GAME/ping", vec![]).unwrap_err().kind(), ErrorKind::Stale);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn post(&self, from: Option<Handle>, path: &str, arguments: Vec<Value>) -> Result<()> {
        self.0.try_send(Message { from, path: method_path(path)?, arguments }).map_err(|error| match error {
            TrySendError::Full(_) => Error::new(ErrorKind::Limit, "the world's inbox is full"),
            TrySendError::Disconnected(_) => Error::new(ErrorKind::Stale, "the world is gone"),
        })
    }
}

/// The path of a call from another thread.
pub fn method_path(path: &str) -> Result<Path> {
    let path = Path::new(path)?;
    match Route::from(&path).steps {
        [] => Err(Error::new(ErrorKind::Invalid, "a call needs the name of a method")),
        _ => Ok(path),
    }
}

pub(crate) struct Inbox {
    capacity: usize,
    /// A bounded channel takes all its memory at once, so it is only made for a host that asks for a sender.
    channel: Option<(Sender, Receiver<Message>)>,
}

impl Inbox {
    pub fn new(capacity: usize) -> Self {
        Self { capacity: capacity.max(1), channel: None }
    }
}

/// A sender for this world.
pub fn sender(world: &mut World) -> Sender {
    let Inbox { capacity, channel } = &mut scheduler(world).inbox;
    let (sender, _) = channel.get_or_insert_with(|| {
        let (sender, receiver) = crossbeam_channel::bounded(*capacity);
        (Sender(sender), receiver)
    });
    sender.clone()
}

pub(crate) fn receiver(world: &World) -> Option<&Receiver<Message>> {
    world.layers.get::<Scheduler>().inbox.channel.as_ref().map(|(_, receiver)| receiver)
}

pub(crate) fn deliver(world: &mut World, outside: &mut dyn Outside) {
    while let Some(message) = outside.next_post(world) {
        world.entry(|world| call(world, message).unwrap_or_else(|error| _ = world.fail(error)));
    }
}

fn call(world: &mut World, Message { from, path, arguments }: Message) -> Result<()> {
    let route = Route::from(&path);
    let Some((method, steps)) = route.steps.split_last() else { return Ok(()) };
    let from = from.map_or(Ok(NodeId::ROOT.into()), |from| world.resolve(from, Intent::Use))?;
    let this = world.tree.read(from, Route { steps, ..route }, Intent::Use)?;
    let call = Invocation::new(world.tree.node(this)?, world.top, arguments.len());
    for argument in arguments {
        let argument = world.import(argument)?;
        world.push(argument);
    }
    jc_events::call(world, *method, &call);
    Ok(())
}
