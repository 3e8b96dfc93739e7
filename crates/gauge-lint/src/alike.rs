//! Finds alike sets of words without comparing every pair.

use std::collections::HashMap;

/// How many earlier sets under one key a set is compared with. It bounds the work on a manifest
/// whose thousands of descriptions share a few dozen words, where a match may then be missed.
const MOST_CANDIDATES: usize = 16;
const LONGEST_PREFIX: usize = 24;

/// Sets of words as sorted numbers, the rarest word first.
pub(crate) struct Sets(Vec<Vec<u32>>);

impl Sets {
    pub(crate) fn new(texts: impl IntoIterator<Item = Vec<String>>) -> Self {
        let mut numbers: HashMap<String, u32> = HashMap::new();
        let mut number = |word| {
            let next = numbers.len() as u32;
            *numbers.entry(word).or_insert(next)
        };
        let mut sets: Vec<Vec<u32>> = texts
            .into_iter()
            .map(|words| words.into_iter().map(&mut number).collect())
            .collect();
        let mut counts = vec![0_u32; numbers.len()];
        sets.iter()
            .flatten()
            .for_each(|word| counts[*word as usize] += 1);
        let mut by_rarity: Vec<_> = (0..counts.len()).collect();
        by_rarity.sort_by_key(|word| counts[*word]);
        by_rarity
            .into_iter()
            .zip(0..)
            .for_each(|(word, rank)| counts[word] = rank);
        for set in &mut sets {
            set.iter_mut()
                .for_each(|word| *word = counts[*word as usize]);
            set.sort_unstable();
            set.dedup();
        }
        Self(sets)
    }

    /// Jaccard's index; 0 when either set is empty.
    pub(crate) fn similarity(&self, one: usize, other: usize) -> f64 {
        let (one, other) = (&self.0[one], &self.0[other]);
        let (mut left, mut right, mut shared) = (0, 0, 0);
        while let Some((a, b)) = one.get(left).zip(other.get(right)) {
            shared += usize::from(a == b);
            left += usize::from(a <= b);
            right += usize::from(b <= a);
        }
        if shared == 0 {
            0.0
        } else {
            shared as f64 / (one.len() + other.len() - shared) as f64
        }
    }

    /// Groups of two or more, joined by pairs that are at least `threshold` alike and that `counts` accepts.
    ///
    /// Two sets that alike share two of their rarest words, so only sets with such a pair in common are compared.
    pub(crate) fn groups(
        &self,
        threshold: f64,
        counts: impl Fn(usize, usize) -> bool,
    ) -> Vec<Vec<usize>> {
        let mut keyed: Vec<((u32, u32), usize)> = Vec::new();
        for (index, set) in self.0.iter().enumerate() {
            let overlap = (threshold * set.len() as f64 - 1e-9).ceil() as usize;
            let prefix = &set[..(set.len() + 2)
                .saturating_sub(overlap)
                .min(set.len())
                .min(LONGEST_PREFIX)];
            for (place, first) in prefix.iter().enumerate() {
                keyed.extend(
                    prefix[place + usize::from(overlap > 1)..]
                        .iter()
                        .map(|second| ((*first, *second), index)),
                );
            }
        }
        keyed.sort_unstable();
        let mut leaders: Vec<usize> = (0..self.0.len()).collect();
        for bucket in keyed.chunk_by(|a, b| a.0 == b.0) {
            for (place, (_, index)) in bucket.iter().enumerate() {
                for (_, earlier) in &bucket[place.saturating_sub(MOST_CANDIDATES)..place] {
                    let (one, other) =
                        (leader(&mut leaders, *earlier), leader(&mut leaders, *index));
                    if one != other
                        && counts(*earlier, *index)
                        && self.similarity(*earlier, *index) >= threshold
                    {
                        leaders[one.max(other)] = one.min(other);
                    }
                }
            }
        }
        let mut groups = vec![Vec::new(); self.0.len()];
        (0..self.0.len()).for_each(|index| groups[leader(&mut leaders, index)].push(index));
        groups.retain(|group| group.len() > 1);
        groups
    }
}

fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_groups_exactly_what_comparing_every_pair_groups(
            texts in prop::collection::vec(prop::collection::vec("[a-h]", 0..8), 0..16),
            threshold in prop::sample::select(vec![0.2, 0.4, 0.5, 0.7, 1.0]),
        ) {
            let sets = Sets::new(texts.clone());
            let groups = sets.groups(threshold, |_, _| true);
            let group_of = |index| groups.iter().position(|group| group.contains(&index));
            for one in 0..texts.len() {
                let partners: Vec<_> = (0..texts.len()).filter(|other| *other != one && sets.similarity(one, *other) >= threshold).collect();
                prop_assert_eq!(group_of(one).is_some(), !partners.is_empty());
                prop_assert!(partners.into_iter().all(|other| group_of(other) == group_of(one)));
            }
        }
    }
}
