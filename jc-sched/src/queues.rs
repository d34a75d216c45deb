//! Queues of alarms that share one pool, so that a wheel's memory follows what is in it, not where that has been.

use jc_core::reusing_clone;

use crate::wheel::Alarm;

const CHUNK: usize = 16;

#[derive(Clone, Copy, Default)]
pub(crate) struct Chunk {
    next: u32,
    len: u32,
    alarms: [Alarm; CHUNK],
}

impl Chunk {
    #[inline]
    pub fn alarms(&self) -> &[Alarm] {
        &self.alarms[..self.len as usize]
    }
}

/// A chain of chunks, of which only the last can have room.
#[derive(Clone, Copy, Default)]
struct Queue {
    first: u32,
    last: u32,
    chunks: u32,
}

reusing_clone! {
    #[derive(Default)]
    pub(crate) struct Queues {
        queues: Vec<Queue>,
        chunks: Vec<Chunk>,
        /// The first free chunk plus one. Its `next` is the same for the second.
        free: u32,
    }
}

impl Queues {
    /// What they take beyond the alarms in them.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.queues[..]) + self.chunks.len().min(4) * size_of::<Chunk>()
    }

    /// How many chunks a queue has.
    #[inline]
    pub fn chunks(&self, queue: usize) -> u32 {
        self.queues.get(queue).map_or(0, |queue| queue.chunks)
    }

    #[inline]
    pub fn push(&mut self, queue: usize, alarm: Alarm) {
        if let Some(Queue { last, chunks: 1.., .. }) = self.queues.get(queue)
            && let chunk = &mut self.chunks[*last as usize]
            && let Some(room) = chunk.alarms.get_mut(chunk.len as usize)
        {
            *room = alarm;
            chunk.len += 1;
        } else {
            self.push_in_new_chunk(queue, alarm);
        }
    }

    #[inline(never)]
    fn push_in_new_chunk(&mut self, queue: usize, alarm: Alarm) {
        if self.queues.len() <= queue {
            self.queues.resize((queue + 1).next_power_of_two(), Queue::default());
        }
        let index = self.free.checked_sub(1).unwrap_or_else(|| {
            self.chunks.reserve_exact(usize::from(self.chunks.is_empty()));
            self.chunks.push(Chunk::default());
            self.chunks.len() as u32 - 1
        });
        let (chunk, queue) = (&mut self.chunks[index as usize], &mut self.queues[queue]);
        (self.free, chunk.len, chunk.alarms[0]) = (chunk.next, 1, alarm);
        match queue.chunks {
            0 => queue.first = index,
            _ => self.chunks[queue.last as usize].next = index,
        }
        queue.last = index;
        queue.chunks += 1;
    }

    /// Takes the oldest chunk out of a queue that has one.
    #[inline]
    pub fn pop(&mut self, queue: usize) -> &Chunk {
        let queue = &mut self.queues[queue];
        let (index, chunk) = (queue.first, &mut self.chunks[queue.first as usize]);
        queue.first = std::mem::replace(&mut chunk.next, self.free);
        queue.chunks -= 1;
        self.free = index + 1;
        chunk
    }
}
