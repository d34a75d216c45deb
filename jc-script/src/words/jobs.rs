//! Words on jobs: those of `after` and `every`, and methods that are played.

use jc_core::{Invocation, Outcome, Result, Step, Tag, Val, World};

use super::Body::World as Acts;
use super::{Inputs, Word, word};

pub(super) const WORDS: &[Word] = &[
    word(
        "play",
        "obj method ( … ) -- job",
        "Calls a method, such as an action list, and makes a job of it. Gives null if it has ended already.",
        Acts(play_word),
    ),
    word("cancel", "job --", "Ends a job, or a task. One that is over, or null, is left alone.", Acts(cancel)),
    word(
        "pause",
        "job --",
        "Holds a job, and all that it waits for with `?`, where it is.",
        Acts(|world, inputs| set_paused(world, inputs, true)),
    ),
    word("resume", "job --", "Undoes `pause`.", Acts(|world, inputs| set_paused(world, inputs, false))),
    word(
        "running",
        "job -- bool",
        "False once the job is over, and for null.",
        Acts(|world, inputs| Ok(Val::bool(job(world, inputs)?.is_some_and(|job| jc_sched::is_running(world, job))))),
    ),
    word("enqueue", "job action --", "Adds a copy of an action to the end of a running action list.", Acts(enqueue)),
];

fn job(world: &World, inputs: Inputs) -> Result<Option<i64>> {
    let job = inputs.val(world, 0);
    (job.tag() != Tag::NULL).then(|| world.tree.whole(job).map_err(|_| world.tree.wrong_kind("a job", job))).transpose()
}

/// Calls the method `name`, which has to exist. Returns how it came out, and its job if it is still waiting.
pub fn play(world: &mut World, name: Step, text: &str, call: &Invocation) -> Result<(Outcome, Option<i64>)> {
    let method = jc_events::method_of(world, call.this, name)?.ok_or_else(|| world.tree.missing(call.this, text))?;
    let outcome = jc_events::call_and(world, Some(method), name.key, call, jc_sched::claim);
    Ok((outcome, jc_sched::adopt_as_job(world, outcome)))
}

fn play_word(world: &mut World, inputs: Inputs) -> Result<Val> {
    let (call, name) = (inputs.rest(2, inputs.node(world, 0)?), inputs.text(world, 1)?.to_owned());
    world.spend(name.len() / 16)?;
    play(world, Step::named(&name), &name, &call).map(|(_, job)| job.map_or(Val::NULL, Val::int))
}

fn cancel(world: &mut World, inputs: Inputs) -> Result<Val> {
    match inputs.val(world, 0).to_node().filter(|node| world.tree.is_task(*node)) {
        Some(task) => drop(jc_sched::cancel_task(world, task)?),
        None => drop(job(world, inputs)?.map(|job| jc_sched::cancel(world, job))),
    }
    Ok(Val::NULL)
}

fn set_paused(world: &mut World, inputs: Inputs, paused: bool) -> Result<Val> {
    job(world, inputs)?.into_iter().for_each(|job| _ = jc_sched::set_paused(world, job, paused));
    Ok(Val::NULL)
}

fn enqueue(world: &mut World, inputs: Inputs) -> Result<Val> {
    // No job has the number zero, so null is one that is over.
    crate::enqueue(world, job(world, inputs)?.unwrap_or(0), inputs.val(world, 1)).map(|()| Val::NULL)
}
