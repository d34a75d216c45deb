//! The objects in a save, their states and events, and the code that it carries.

use jc_core::image::{Hidden, Object, Role, Slot, flag};
use jc_events::image::{Channel, Listener, Machine};
use serde_json::value::RawValue;

use super::Show;
use super::values::float;
use crate::json::Json;

const FLAGS: [(u16, &str); 5] = [
    (flag::STARTED, "started"),
    (flag::DISABLED, "disabled"),
    (flag::PREFAB, "prefab"),
    (flag::REMOVED, "removed"),
    (flag::HOST_OWNED, "the host's"),
];

impl Show<'_> {
    /// Each object by its path, in order of those, but for the ones that are in the save only to be named.
    pub(super) fn objects(&mut self) -> Json {
        let mut objects = Vec::new();
        for (number, object) in (0..).zip(&self.game.tree.objects) {
            let shown = self.object(number, object);
            objects.extend((!shown.is_empty()).then(|| (self.paths.object(number), shown)));
        }
        // A shorter name comes first, so that items are in the order of their indices.
        let order = |name: &str| {
            (if name.bytes().all(|byte| byte.is_ascii_digit()) { name.len() } else { usize::MAX }, name.to_owned())
        };
        objects.sort_by_cached_key(|(path, _)| path.split('/').map(order).collect::<Vec<_>>());
        Json::object(objects)
    }

    fn object(&mut self, number: u32, object: &Object) -> Json {
        let origin = match object.role {
            Role::Made if number > 0 => Some("made_from"),
            Role::Moved { .. } => Some("moved_from"),
            _ => None,
        };
        // A part is started with what it is in, and the files say whether it is a prefab.
        let usual = if origin.is_some() { 0 } else { flag::STARTED | flag::PREFAB };
        let flags = FLAGS.iter().filter(|(flag, _)| object.flags & flag & !usual != 0).map(|(_, name)| Json::of(name));
        let is_list = object.members.first().is_some_and(|member| matches!(member.slot, Slot::Next));
        let is_emptied = object.members.is_empty() && object.deleted.is_empty() && object.flags & flag::RESHAPED != 0;
        let members = object.members.iter().enumerate();
        let members: Vec<_> = members.map(|(at, own)| (self.paths.member(own, at), self.value(&own.value))).collect();
        let members = match is_list {
            true => ("items", Some(Json::list(members.into_iter().map(|(_, item)| item)))),
            false => ("written", Some(Json::object(members))),
        };
        let bases = object.hidden.iter().filter_map(|it| if let Hidden::Base(base) = it { Some(base) } else { None });
        Json::record([
            (origin.unwrap_or_default(), origin.map(|_| Json::of(self.paths.place(object.place)))),
            ("id", object.id.map(Json::of)),
            ("is", Some(Json::list(flags.chain(is_emptied.then(|| Json::of("emptied")))))),
            members,
            ("deleted", Some(Json::list(object.deleted.iter().map(|place| Json::of(self.paths.place_name(*place)))))),
            ("includes", Some(Json::list(bases.map(|base| self.binding(base))))),
        ])
    }

    /// Each owner's states, by their paths from it.
    pub(super) fn states(&mut self) -> Json {
        let machine = |Machine { owner, active, history, queue, .. }: &Machine| {
            let owner = self.paths.object(*owner);
            let mut states = |states: &[u32]| {
                let paths = states.iter().map(|state| self.paths.object(*state));
                let inside = |path: &str| Json::of(path.strip_prefix(&format!("{owner}/")).unwrap_or(path));
                Some(Json::list(paths.map(|path| inside(&path))))
            };
            let (active, history) = (states(active), states(history));
            let queued = queue
                .iter()
                .map(|goto| Json::of(format!("{}/{}", self.paths.name(&goto.group), self.paths.name(&goto.state))));
            let shown = [("active", active), ("history", history), ("queued", Some(Json::list(queued)))];
            (owner, Json::record(shown))
        };
        Json::object(self.game.events.machines.iter().map(machine))
    }

    /// Each event that is counted or subscribed to, by its path.
    pub(super) fn events(&mut self) -> Json {
        let channel = |Channel { source, event, record, listeners }: &Channel| {
            let listener = |listener: &Listener| match listener {
                Listener::Method(object, method)
                | Listener::Declared(object, method)
                | Listener::State(object, method) => {
                    Json::of(format!("{}/{}", self.paths.object(*object), self.paths.name(&method.name)))
                }
                Listener::Waiter(routine) => Json::object([("wait", Json::of(routine))]),
                Listener::Host(_) => Json::of("(the host)"),
            };
            let shown = Json::record([
                ("count", record.map(|(count, _)| Json::of(count))),
                ("last", record.and_then(|(_, last)| last).map(float)),
                ("subscribers", Some(Json::list(listeners.iter().map(listener)))),
            ]);
            (format!("{}/{}", self.paths.object(*source), self.paths.name(&event.name)), shown)
        };
        Json::object(self.game.events.channels.iter().map(channel))
    }

    /// What the save carries of the files, as they had it then.
    pub(super) fn code(&mut self) -> Json {
        let excerpts = (0..).zip(&self.game.tree.excerpts);
        Json::list(excerpts.map(|(number, excerpt)| {
            // A line for each of a method's, and no more: indenting all that is nested could take far more room.
            let json = match serde_json::from_str::<Vec<&RawValue>>(&excerpt.json) {
                Ok(items) => Json::list(items.iter().map(Json::of)),
                Err(_) => serde_json::from_str::<&RawValue>(&excerpt.json).map_or(Json::of(&excerpt.json), Json::of),
            };
            Json::object([("at", Json::of(self.paths.excerpt(number))), ("was", json)])
        }))
    }
}
