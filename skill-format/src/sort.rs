//! Stable sorting, compiled once.
//!
//! The standard library's sort is compiled anew for each closure, and every program that embeds a
//! skill builds this crate twice. Here it sorts indices, whatever the items are.

use std::cmp::Ordering;

/// Sorts the items, and keeps equal ones in their order.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = order(items.len(), &|a, b| compare(&items[a], &items[b]));
    arrange(order, &mut |a, b| items.swap(a, b));
}

/// The indices up to `length`, as their items would stand when sorted.
pub fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..length).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings the item at `order[n]` to the place `n`, one cycle of places at a time.
fn arrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let from = std::mem::replace(&mut order[place], place);
            if from == start {
                break;
            }
            swap(place, from);
            place = from;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_stable_sort_on_every_short_list() {
        for length in 0..=6 {
            for number in 0..4_usize.pow(length) {
                let keys = (0..length).map(|digit| number / 4_usize.pow(digit) % 4);
                let mut ours: Vec<(usize, usize)> = keys.zip(0..).collect();
                let mut expected = ours.clone();
                super::by(&mut ours, |a, b| a.0.cmp(&b.0));
                expected.sort_by_key(|(key, _)| *key);
                assert_eq!(ours, expected);
            }
        }
    }
}
