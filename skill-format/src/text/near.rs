//! The name that a slip was meant to be.

/// Two names that differ over a longer stretch are not compared, which keeps growth linear.
const LONGEST_MIDDLE: usize = 256;

/// A way to count the edits between two names.
pub type Distance = fn(&str, &str) -> usize;

/// The candidate that `wanted` is most likely a slip for.
#[inline]
pub fn nearest_by<'a>(
    distance: Distance,
    wanted: &str,
    candidates: &mut dyn Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    let most = (wanted.chars().count() / 3).clamp(1, 5);
    let similar = candidates.filter(|name| name.len().abs_diff(wanted.len()) <= 3 * most);
    // Counting takes the product of the lengths, for each of up to 10,000 paths. Most are ruled out
    // by the letters that they lack, and the rest tend to share their two ends.
    let scored = similar.filter_map(|name| {
        let lower = name.to_lowercase();
        let (a, b) = (lacking(&wanted, &lower) <= most).then(|| middles(&wanted, &lower))?;
        (a.len().min(b.len()) <= LONGEST_MIDDLE).then(|| (distance(a, b), name))
    });
    Some(scored.filter(|(edits, _)| *edits <= most).min()?.1)
}

/// The edits that rewrite one whole text as the other. It needs no other crate, and is right for
/// names that differ in one place.
#[inline]
pub fn rewritten(a: &str, b: &str) -> usize {
    a.chars().count().max(b.chars().count())
}

/// How many letters of `b` are surely not in `a`.
#[inline]
fn lacking(a: &str, b: &str) -> usize {
    let mut surplus = [0_isize; 128];
    for letter in a.chars() {
        surplus[letter as usize % 128] += 1;
    }
    let lacking = b.chars().filter(|&letter| {
        surplus[letter as usize % 128] -= 1;
        surplus[letter as usize % 128] < 0
    });
    lacking.count()
}

/// The two names without the start and the end that they share.
#[inline]
fn middles<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let shared = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
    let start: usize = a.chars().zip(b.chars()).map_while(shared).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a.chars().rev().zip(b.chars().rev()).map_while(shared).sum();
    (&a[..a.len() - end], &b[..b.len() - end])
}
