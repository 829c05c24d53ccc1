//! Which of the host's earlier launches and copies precede the running one.

use std::collections::BTreeMap;

/// A point in a stream: the work that is done when the stream gets there.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// For each stream, when the last such work started.
    starts: BTreeMap<usize, u32>,
}

impl Event {
    fn join(&mut self, other: &Self) {
        for (&stream, &start) in &other.starts {
            self.starts.insert(stream, start.max(self.start_in(stream)));
        }
    }

    fn start_in(&self, stream: usize) -> u32 {
        self.starts.get(&stream).copied().unwrap_or(0)
    }
}

#[derive(Default)]
pub struct Streams {
    /// `None` is the default stream, whose work follows all before it and precedes all after it.
    pub current: Option<usize>,
    /// The start and the stream of each piece of work since all was last known to be done.
    work: Vec<(u32, usize)>,
    /// What each stream's next work follows.
    ends: BTreeMap<usize, Event>,
    /// What the host has waited for.
    done: Event,
}

impl Streams {
    pub fn record(&self, stream: usize) -> Event {
        self.ends.get(&stream).cloned().unwrap_or_default()
    }

    pub fn wait(&mut self, stream: Option<usize>, event: &Event) {
        stream.map_or(&mut self.done, |stream| self.ends.entry(stream).or_default()).join(event);
    }

    pub fn synchronize(&mut self) {
        *self = Self { current: self.current, ..Self::default() };
    }

    /// Notes a copy, if it is on the default stream.
    pub fn join_default(&mut self) {
        if self.current.is_none() {
            self.synchronize();
        }
    }

    /// Whether the next work follows all so far, whatever its stream.
    pub fn is_idle(&self) -> bool {
        self.current.is_none() || self.unfinished(&self.done).next().is_none()
    }

    /// Notes work that starts `now`. Returns a time before which all work precedes it.
    pub fn start_work(&mut self, now: u32) -> u32 {
        if self.is_idle() {
            self.synchronize();
        }
        let Some(stream) = self.current else { return now };
        self.work.push((now, stream));
        let end = self.ends.entry(stream).or_default();
        end.join(&self.done);
        end.starts.insert(stream, now);
        let end = &self.ends[&stream];
        self.unfinished(end).map(|other| end.start_in(other)).fold(now, u32::min).max(self.work[0].0)
    }

    /// Whether the work that ran at `time` precedes the running one.
    pub fn precedes(&self, time: u32) -> bool {
        let earlier = self.work[..self.work.partition_point(|&(start, _)| start <= time)].last();
        let end = self.current.and_then(|stream| self.ends.get(&stream));
        earlier.zip(end).is_none_or(|(&(start, stream), end)| start <= end.start_in(stream))
    }

    /// The streams that have work past `event`.
    fn unfinished(&self, event: &Event) -> impl Iterator<Item = usize> {
        self.ends.keys().copied().filter(move |&stream| self.ends[&stream].start_in(stream) > event.start_in(stream))
    }
}
