//! Tasks that wait for other tasks.

use jc_core::{Error, ErrorKind, Flags, Intent, NodeId, PackId, Result, Route, Start, Tag, Val, World};

use super::{End, Task, TaskId, complain, end, set_member};
use crate::state;

/// Whether a task can have its turns.
pub(super) enum Standing {
    Free,
    /// It waits for this task, which has this place in its `after`.
    Behind(NodeId, usize),
    Ended,
}

/// Looks at what the task waits for, and ends it if that can no longer be done.
///
/// If it was behind the one at `place` earlier in this frame, the search goes on from there: one task can wait for
/// thousands, and is looked at again as each of them ends.
pub(super) fn standing(world: &mut World, id: TaskId, place: Option<usize>) -> Standing {
    let Some(&Task { node, has_begun, .. }) = state(world).tasks.get(id) else { return Standing::Ended };
    let how = match if has_begun { Ok(Standing::Free) } else { look(world, id, node, place) } {
        Ok(Standing::Ended) => End::Cancelled,
        Ok(standing) => return standing,
        Err(error) => {
            complain(world, node, error);
            End::Failed
        }
    };
    end(world, id, how, Val::NULL);
    Standing::Ended
}

fn look(world: &mut World, id: TaskId, node: NodeId, place: Option<usize>) -> Result<Standing> {
    let after = match state(world).tasks[id].after {
        Some(after) => after,
        None => {
            let after = read_after(world, node).and_then(|after| world.tree.kept_pack(node, &after))?;
            *state(world).tasks[id].after.insert(after)
        }
    };
    for place in place.into_iter().flat_map(|last| (0..=last).rev()) {
        match look_at(world, after, place)? {
            (Standing::Free, _) | (Standing::Behind(..), false) => {}
            (standing, _) => return Ok(standing),
        }
    }
    let mut standing = Standing::Free;
    for place in 0..world.tree.pack(after).len() {
        match look_at(world, after, place)? {
            (Standing::Ended, _) => return Ok(Standing::Ended),
            // One that is in line comes first, since only those can be part of a cycle.
            (other, is_pending) if is_pending || matches!(standing, Standing::Free) => standing = other,
            _ => {}
        }
    }
    Ok(standing)
}

/// How a task would stand that waited only for the one at `place`, and whether that one is in line.
fn look_at(world: &mut World, after: PackId, place: usize) -> Result<(Standing, bool)> {
    // A load has dropped it.
    let Some(other) = world.tree.pack(after)[place].to_node() else { return Ok((Standing::Ended, false)) };
    let (is_pending, status) = (state(world).task_of.contains_key(&other), world.tree.need(other, "status")?);
    let standing = match world.tree.text(status) {
        Some("done") if !is_pending => Standing::Free,
        Some("failed" | "cancelled") if !is_pending => Standing::Ended,
        _ if !world.tree.is_alive(other) => Standing::Ended,
        _ => Standing::Behind(other, place),
    };
    Ok((standing, is_pending))
}

fn earlier(world: &mut World, id: TaskId) -> Vec<NodeId> {
    let after = state(world).tasks.get(id).and_then(|task| task.after);
    after.iter().flat_map(|after| world.tree.pack(*after)).filter_map(|task| task.to_node()).collect()
}

/// `after` is a task, the path of one from the object around this one, or a list of those.
fn read_after(world: &mut World, node: NodeId) -> Result<Vec<Val>> {
    let after = world.tree.need(node, "after")?;
    let items = match after.to_node().filter(|list| world.tree.flags(*list).has(Flags::LIST)) {
        Some(list) => world.tree.values(list, Intent::Use)?,
        None => vec![after],
    };
    let mut tasks = Vec::new();
    for mut item in items.into_iter().filter(|item| item.tag() != Tag::NULL) {
        if let Some(path) = world.tree.text(item).map(str::to_owned) {
            item = Route::parsed(&path, |route| {
                let start = if let Start::Up(levels) = route.start { Start::Up(levels + 1) } else { route.start };
                world.tree.read(node.into(), Route { start, ..route }, Intent::Use)
            })?;
        }
        let task = item.to_node().filter(|task| world.tree.is_task(*task));
        tasks.push(task.ok_or_else(|| world.tree.wrong_kind("a task in `after`", item))?.into());
    }
    Ok(tasks)
}

/// A task with no work of its own stands for those that it waits for, and so shows their mean progress.
pub(super) fn gather_progress(world: &mut World, id: TaskId) -> Result<()> {
    let Some(&Task { node, .. }) = state(world).tasks.get(id) else { return Ok(()) };
    let earlier = earlier(world, id);
    if earlier.is_empty() || super::slice::work(world, node)?.is_some() {
        return Ok(());
    }
    let mut sum = 0.0;
    for other in &earlier {
        sum += world.tree.need(*other, "progress")?.to_number().unwrap_or_default();
    }
    set_member(world, node, "progress", Val::float(sum / earlier.len() as f64))
}

/// Fails the first task of each cycle among `blocked`, which has each waiting task and the one that it is behind.
/// The rest of a cycle then ends as it would behind any task that has failed.
pub(super) fn break_cycles(world: &mut World, blocked: &[(NodeId, NodeId)]) {
    let mut behind: hashbrown::HashMap<NodeId, NodeId> = blocked.iter().copied().collect();
    for (first, _) in blocked {
        let way: Vec<NodeId> = std::iter::successors(Some(*first), |task| behind.remove(task)).collect();
        let Some((last, before)) = way.split_last() else { continue };
        let Some(start) = before.iter().position(|task| task == last) else { continue };
        let pending = |world: &mut World, task| state(world).task_of.get(task).copied();
        if let Some(id) =
            pending(world, last).filter(|_| way[start..].iter().all(|task| pending(world, task).is_some()))
        {
            let names: Vec<_> = way[start..].iter().take(32).map(|task| world.tree.describe(*task)).collect();
            let message = format!("a cycle of tasks that wait for each other: {}", names.join(" -> "));
            world.entry(|world| {
                complain(world, *last, Error::new(ErrorKind::Script, message));
                end(world, id, End::Failed, Val::NULL);
            });
        }
    }
}
