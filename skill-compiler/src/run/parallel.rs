//! Spreads the checking of many skills over the machine's cores.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Fewer items than this are not worth a thread.
const ITEMS_A_THREAD: usize = 16;

/// `work` of each item, in order. Where no thread can be started, this one does it all.
pub(super) fn map<T: Sync, R: Send + Sync>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_items = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            results[index].get_or_init(|| work(item));
        }
    };
    let threads = match items.len() / ITEMS_A_THREAD {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, |cores| cores.get().min(most)),
    };
    if threads == 1 {
        return items.iter().map(work).collect();
    }
    thread::scope(|scope| {
        for _ in 1..threads {
            let _ = thread::Builder::new().spawn_scoped(scope, take_items);
        }
        take_items();
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
