//! The scheduler out of a save. A routine that cannot go on is loaded as far as it can be, and ended afterwards by the
//! ordinary rules, so that what waits on it ends too, and deferred blocks run.

use jc_core::image::{Kept, MemberName, Value};
use jc_core::{ChangeKind, Key, Loader, NodeId, Outcome, PackId, Result, Scope, Step, Val, World};
use jc_events::{Kind, Loading, SubscriptionId};
use slotmap::Key as _;

use super::image::{self, Image};
use crate::hold::Holds;
use crate::routine::{self, Action, Aside, Waits};
use crate::time::{LATEST, PER_SECOND};
use crate::timer::{self, TimerId};
use crate::{Code, Join, RoutineId, Ticket, frame, scheduler, state, task, ticket};

/// What brings a game that has been loaded into line with the files. It runs scripts.
pub struct CatchUp {
    events: jc_events::CatchUp,
    to_end: Vec<RoutineId>,
    /// The started objects that the files have made timers or tasks.
    to_begin: Vec<NodeId>,
}

struct Load<'a, 'w> {
    loader: &'a mut Loader<'w>,
    image: &'a Image,
    timers: Vec<Option<TimerId>>,
    routines: Vec<RoutineId>,
    /// Each thing to tie: its place in its scope, what it is, and that scope.
    ties: Vec<(u32, Kind, u64, NodeId, Scope)>,
    to_end: Vec<RoutineId>,
    is_reload: bool,
}

/// Loads this layer and the events.
pub fn load(
    loader: &mut Loader<'_>,
    (events, image): (&jc_events::image::Image, &Image),
    is_reload: bool,
) -> Result<CatchUp> {
    let events = Loading::begin(loader, events)?;
    let (timers, routines, ties, to_end) = Default::default();
    let mut load = Load { loader, image, timers, routines, ties, to_end, is_reload };
    if !(0..1 << 62).contains(&image.last_job) {
        return Err(Loader::corrupt("a counter"));
    }
    state(load.loader.world).last_job = image.last_job;
    load.timers()?;
    image.routines.iter().try_for_each(|routine| load.routine(routine, &events))?;
    load.link_routines()?;
    image.tasks.iter().try_for_each(|task| load.task(task))?;
    load.spread_holds()?;
    image.posted.iter().try_for_each(|posted| load.posted(posted))?;
    load.tie_all();

    let awaits = |(saved, id): (&image::Routine, &RoutineId)| matches!(saved.waits, image::Waits::Event).then_some(*id);
    let mut waiting: Vec<Option<RoutineId>> = image.routines.iter().zip(&load.routines).map(awaits).collect();
    let events = events.finish(
        load.loader,
        |number| Some(waiting.get_mut(number as usize)?.take()?.to_bits()),
        wait_for_event,
    )?;
    for (number, id) in waiting.into_iter().enumerate().filter(|(_, id)| id.is_some()) {
        load.give_up(&image.routines[number], id.unwrap_or_default(), "the object whose event it awaits is gone");
    }

    let Load { loader, to_end, .. } = load;
    let started: hashbrown::HashSet<TimerId> = state(loader.world).started.iter().copied().collect();
    let ended: hashbrown::HashSet<u32> = image.ended_tasks.iter().copied().collect();
    let mut to_begin = loader.started();
    to_begin.retain(|(number, node)| {
        let world = &mut *loader.world;
        world.tree.is_task(*node) && !ended.contains(number) && !state(world).task_of.contains_key(node)
            || world.tree.is_timer(*node) && state(world).timer_of.get(node).is_none_or(|id| !started.contains(id))
    });
    let to_begin = to_begin.into_iter().map(|(_, node)| node).collect();
    Ok(CatchUp { events, to_end, to_begin })
}

/// The object of a call that has these values.
fn callee(values: &[Kept]) -> Option<u32> {
    if let Value::Weak(object) = values.first()?.value { Some(object) } else { None }
}

fn wait_for_event(world: &mut World, id: u64, subscription: SubscriptionId, source: NodeId, event: Key) {
    state(world).routines[RoutineId::from_bits(id)].waits = Waits::Event { subscription, source, event };
}

impl Load<'_, '_> {
    fn timers(&mut self) -> Result<()> {
        let main = self.loader.world.tree.read(
            NodeId::ROOT.into(),
            jc_core::Route::here(&[Step::named("TIME")]),
            jc_core::Intent::Look,
        )?;
        for saved in &self.image.timers {
            let node = self.loader.live_object(saved.object)?.filter(|node| self.loader.world.tree.is_timer(*node));
            if node.is_none() && saved.now != 0 {
                self.loader.note_loss(saved.object, None, "the timer is gone, and its time with it");
            }
            let state = state(self.loader.world);
            let is_sound = (0..LATEST).contains(&saved.now) && (0..=LATEST).contains(&saved.carried);
            if !is_sound || node.is_some_and(|node| state.timer_of.contains_key(&node)) {
                return Err(Loader::corrupt("a timer"));
            }
            let id = node.map(|node| {
                let id = timer::add(state, node, saved.now, saved.carried);
                state.started.extend(saved.is_started.then_some(id));
                self.ties.push((saved.tie, Kind::Timer, id.data().as_ffi(), node, Scope::OBJECT));
                id
            });
            self.timers.push(id);
        }
        let state = state(self.loader.world);
        let first = state.started.first().map(|id| state.timers[*id].node);
        if first == main.to_node() { Ok(()) } else { Err(Loader::corrupt("the main timer")) }
    }

    fn values(&mut self, owner: NodeId, values: &Option<Vec<Kept>>) -> Result<Option<PackId>> {
        values.as_ref().map(|values| self.loader.values(owner, values)).transpose()
    }

    fn give_up(&mut self, saved: &image::Routine, id: RoutineId, why: &str) {
        if self.to_end.last() == Some(&id) {
            return;
        }
        self.to_end.push(id);
        let what = match saved.action {
            image::Action::Resume { method, .. } => self.loader.method_name(method).map(|name| format!("`{name}`")),
            image::Action::Call(_) => None,
            // Whoever waits on it is reported, if its object is lost too.
            image::Action::Nothing if self.loader.object(saved.owner).is_ok_and(|owner| owner.is_none()) => return,
            image::Action::Nothing => Some("a wait".to_owned()),
        };
        self.loader.note(
            ChangeKind::Ended,
            Some(saved.owner),
            None,
            format!("{} cannot go on: {why}", what.as_deref().unwrap_or("a job")),
        );
    }

    fn routine(&mut self, saved: &image::Routine, events: &Loading<'_>) -> Result<()> {
        let owner = self.loader.object(saved.owner)?;
        let scope = match saved.scope {
            image::Scope::Object => Some(Scope::OBJECT),
            image::Scope::State(state) => events.scope(state),
            image::Scope::Left => Some(Loading::left_scope()),
        };
        let mut lost = owner
            .is_none()
            .then(|| "its object is gone".to_owned())
            .or(scope.is_none().then(|| "its state is gone".to_owned()));
        let (has_owner, owner, scope) =
            (owner.is_some(), owner.unwrap_or(NodeId::ROOT), scope.unwrap_or(Loading::left_scope()));
        let id = routine::add(self.loader.world, owner, scope)?;
        self.routines.push(id);
        let (frame, luggage) = (self.values(owner, &saved.frame)?, self.values(owner, &saved.luggage)?);
        let kept = frame.map_or(&[][..], |frame| self.loader.world.tree.pack(frame));
        let (len, first) = (kept.len(), kept.first().copied());

        let action = match &saved.action {
            image::Action::Resume { .. } if !has_owner => Action::Nothing,
            &image::Action::Resume { method, point } => {
                let len = len.checked_sub(matches!(saved.waits, image::Waits::Turn).into());
                let (frame, len) = frame
                    .zip(len)
                    .filter(|_| first.and_then(Val::to_node) == Some(owner))
                    .ok_or_else(|| Loader::corrupt("a frame"))?;
                let accept = scheduler(self.loader.world).language.accept;
                match self
                    .loader
                    .method(method)?
                    .and_then(|method| Ok((method, accept(self.loader.world, method, point, frame, len)?)))
                {
                    Ok((method, spot)) => Action::Resume(Code { method, position: point, spot }),
                    Err(error) => {
                        lost = Some(format!("its code no longer compiles: {}", error.message()));
                        Action::Nothing
                    }
                }
            }
            image::Action::Call(name) if len > 0 => Action::Call(match saved.frame.as_deref().and_then(callee) {
                Some(object) => self.called(object, name)?,
                None => self.loader.key(&name.name)?,
            }),
            image::Action::Call(_) => return Err(Loader::corrupt("a job")),
            image::Action::Nothing => Action::Nothing,
        };
        let waits = self.waits(saved, id, first)?;
        if waits.is_none() {
            lost = lost.or(Some("its clock is gone".to_owned()));
        }
        let state = state(self.loader.world);
        if saved.job.is_some_and(|job| !(1..=state.last_job).contains(&job) || state.jobs.insert(job, id).is_some()) {
            return Err(Loader::corrupt("a job"));
        }
        routine::block(state, id, waits.unwrap_or(Waits::Children(Join::Call)));
        let routine = &mut state.routines[id];
        (routine.action, routine.frame, routine.luggage, routine.job, routine.is_paused) =
            (action, frame, luggage, saved.job, saved.is_paused);
        routine.aside = match saved.aside {
            image::Aside::No => Aside::No,
            image::Aside::Yes => Aside::Yes,
            image::Aside::Doomed => Aside::Doomed,
        };
        if let Some(why) = lost {
            self.give_up(saved, id, &why);
        } else if routine.aside != Aside::Doomed && !matches!(routine.waits, Waits::Finished(_)) {
            self.ties.push((saved.tie, Kind::Routine, id.to_bits(), owner, scope));
        }
        Ok(())
    }

    /// `None` if its timer is gone. A wait for an event is set once the subscriptions are there.
    fn waits(&mut self, saved: &image::Routine, id: RoutineId, first: Option<Val>) -> Result<Option<Waits>> {
        let timer = |timer: u32| self.timers.get(timer as usize).copied().ok_or_else(|| Loader::corrupt("a wait"));
        Ok(Some(match saved.waits {
            image::Waits::Time { period, .. } | image::Waits::Paused { period, .. }
                if period != 0 && !((PER_SECOND / 1000..=LATEST).contains(&period) && saved.frame.is_some()) =>
            {
                return Err(Loader::corrupt("a period"));
            }
            image::Waits::Time { timer: number, due: due @ 0.., period } => {
                return Ok(timer(number)?.map(|timer| Waits::Time { timer, due, period }));
            }
            image::Waits::Paused { timer: number, left: left @ ..=LATEST, period } => {
                // One that was gone before the save is no loss.
                let timer = number.map_or(Ok(Some(TimerId::null())), timer)?;
                return Ok(timer.map(|timer| Waits::Paused { timer, left, period }));
            }
            image::Waits::Time { .. } | image::Waits::Paused { .. } => return Err(Loader::corrupt("a wait")),
            image::Waits::Event | image::Waits::Callee => Waits::Children(Join::Call),
            image::Waits::All => Waits::Children(Join::All),
            image::Waits::Race => Waits::Children(Join::Race),
            image::Waits::Ticket(bits) => {
                let ticket = if self.is_reload { Ticket::from_bits(bits) } else { ticket::next(self.loader.world) };
                state(self.loader.world).tickets.insert(ticket, id);
                Waits::Ticket(ticket)
            }
            image::Waits::Turn => Waits::Held,
            image::Waits::Done => {
                Waits::Finished(Outcome::Done(first.filter(|val| val.to_pack().is_none()).unwrap_or_default()))
            }
            image::Waits::Failed => Waits::Finished(Outcome::Failed),
            image::Waits::Ended => Waits::Finished(Outcome::Ended),
        }))
    }

    fn routine_at(&self, number: u32) -> Result<RoutineId> {
        self.routines.get(number as usize).copied().ok_or_else(|| Loader::corrupt("a routine"))
    }

    fn link_routines(&mut self) -> Result<()> {
        for (saved, parent) in self.image.routines.iter().zip(self.routines.clone()) {
            for child in &saved.children {
                let (child, routines) = (self.routine_at(*child)?, &mut state(self.loader.world).routines);
                if routines[child].parent.replace(parent).is_some() || matches!(saved.waits, image::Waits::Event) {
                    return Err(Loader::corrupt("a chain of waits"));
                }
                routines[parent].children.push(child);
            }
        }
        Ok(())
    }

    fn task(&mut self, saved: &image::Task) -> Result<()> {
        let root = saved.root.map(|root| self.routine_at(root)).transpose()?;
        let ready =
            saved.ready.iter().map(|id| self.routine_at(*id)).collect::<Result<std::collections::VecDeque<_>>>()?;
        let Some(node) = self.loader.live_object(saved.object)?.filter(|node| self.loader.world.tree.is_task(*node))
        else {
            self.to_end.extend(ready.into_iter().chain(root));
            self.loader.note(
                ChangeKind::Ended,
                Some(saved.object),
                None,
                "the files no longer have the task".to_owned(),
            );
            return Ok(());
        };
        let state = state(self.loader.world);
        let is_taken = |root: RoutineId| {
            state.routines[root].parent.is_some() || state.routines[root].claimed || state.routines[root].job.is_some()
        };
        if state.task_of.contains_key(&node) || root.is_some_and(is_taken) {
            return Err(Loader::corrupt("a task"));
        }
        let (after, id) = (self.values(node, &saved.after)?, task::add(self.loader.world, node)?);
        let state = crate::state(self.loader.world);
        let task = &mut state.tasks[id];
        (task.after, task.has_begun, task.root, task.ready, task.passed) =
            (after, saved.has_begun, root, ready, saved.passed.min(1 << 30));
        if let Some(root) = root {
            (state.routines[root].claimed, state.routines[root].holds.task) = (true, Some(id));
        }
        self.ties.push((saved.tie, Kind::Task, id.data().as_ffi(), node, Scope::OBJECT));
        Ok(())
    }

    /// Marks each routine with what holds those above it. One that is under none of the topmost is in a cycle.
    fn spread_holds(&mut self) -> Result<()> {
        let routines = &mut state(self.loader.world).routines;
        let mut unvisited: Vec<_> = self
            .routines
            .iter()
            .filter(|id| routines[**id].parent.is_none())
            .map(|id| (*id, routines[*id].holds))
            .collect();
        let mut visited = 0;
        while let Some((id, above)) = unvisited.pop() {
            let routine = &mut routines[id];
            routine.holds = Holds { pauses: above.pauses + u32::from(routine.is_paused), ..above };
            unvisited.extend(routine.children.iter().map(|child| (*child, routine.holds)));
            visited += 1;
        }
        if visited == self.routines.len() { Ok(()) } else { Err(Loader::corrupt("a chain of waits")) }
    }

    /// The method of a call that has yet to be made. One that is gone is still an event, so the call stays.
    fn called(&mut self, object: u32, name: &MemberName) -> Result<Key> {
        let key = self.loader.member_key(object, name)?;
        if self.loader.has_lost(object, name, key)? {
            self.loader.note_loss(object, Some(key), "the method is gone, and a call of it was waiting");
        }
        Ok(key)
    }

    fn posted(&mut self, saved: &image::Posted) -> Result<()> {
        let target = callee(&saved.values).ok_or_else(|| Loader::corrupt("a posted call"))?;
        let method = self.called(target, &saved.method)?;
        match self.loader.object(target)? {
            Some(node) => self
                .loader
                .values(node, &saved.values)
                .and_then(|values| frame::put_in_line(self.loader.world, method, values)),
            None => {
                let name = self.loader.world.tree.defs.name(method).map(str::to_owned);
                self.loader.note(
                    ChangeKind::Ended,
                    Some(target),
                    name,
                    "the object of the posted call is gone".to_owned(),
                );
                Ok(())
            }
        }
    }

    fn tie_all(&mut self) {
        self.ties.sort_by_key(|(rank, ..)| *rank);
        for (_, kind, id, owner, scope) in self.ties.drain(..) {
            let (tie, key) =
                (jc_events::tie_in(self.loader.world, owner, scope, kind, id), slotmap::KeyData::from_ffi(id));
            match (kind, tie) {
                (Kind::Routine, Some(tie)) => state(self.loader.world).routines[key.into()].tie = tie,
                (Kind::Routine, None) => self.to_end.push(key.into()),
                (Kind::Task, Some(tie)) => state(self.loader.world).tasks[key.into()].tie = tie,
                _ => {}
            }
        }
    }
}

impl CatchUp {
    /// Ends what cannot go on, and begins what is new. `fresh` are the objects that the files have added.
    pub fn run(self, world: &mut World, fresh: &[NodeId]) {
        // It is one entry, so that nothing which these name is freed before its turn.
        world.entry(|world| {
            for node in self.to_begin {
                if world.tree.is_timer(node) { timer::begin(world, node) } else { task::begin(world, node) }
            }
            self.events.subscribe(world);
            self.to_end.into_iter().for_each(|id| routine::end(world, id));
        });
        self.events.run(world, fresh);
    }
}
