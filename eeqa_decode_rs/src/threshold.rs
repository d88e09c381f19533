//! Algorithm 2: the threshold on `na_score` with the best micro F1.
//!
//! The reference sorts every candidate and tries each score. Only the order near the best threshold
//! matters, though. A histogram gives the exact F1 at each bucket's edge and a bound on the F1 inside it,
//! so only the buckets that could win are sorted. That is exact, usually linear, and O(n log n) at worst.

use std::ops::{Add, Range};

use crate::{InvalidInput, key};

/// Few enough that the histogram stays in the processor's cache.
const MAX_BUCKETS: usize = 4096;
const SAMPLE_SIZE: usize = 1024;

#[derive(Clone, Copy, Default)]
struct Counts {
    kept: u64,
    correct: u64,
}

impl Counts {
    fn one(correct: bool) -> Self {
        Self { kept: 1, correct: correct.into() }
    }

    fn f1(self, gold: u64) -> f64 {
        if self.correct == 0 { 0.0 } else { 2.0 * self.correct as f64 / (self.kept as f64 + gold as f64) }
    }

    /// Whether F1 is strictly higher. Compared in integers, so that rounding neither makes nor breaks a tie.
    fn beats(self, other: Self, gold: u64) -> bool {
        let total = |counts: Self| (u128::from(counts.kept) + u128::from(gold)).max(1);
        u128::from(self.correct) * total(other) > u128::from(other.correct) * total(self)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { kept: self.kept + other.kept, correct: self.correct + other.correct }
    }
}

/// A function from a score to one of `count` buckets that never puts a higher score in a lower bucket.
///
/// The buckets divide the middle of a sample evenly, and the outer two take the rest, so that outliers
/// cannot crowd every other score into one. A poor sample costs time, but cannot change the result.
fn bucketing(scores: &[f32], count: usize) -> impl Fn(f32) -> usize {
    let sample = scores.iter().step_by(scores.len() / SAMPLE_SIZE + 1);
    let mut sample: Vec<f32> = sample.copied().filter(|score| score.is_finite()).collect();
    sample.sort_unstable_by(f32::total_cmp);
    let trim = sample.len() / 256;
    let (low, scale) = match sample[trim..sample.len() - trim] {
        [low, .., high] if low < high => (low, count as f32 / (high - low)),
        _ => (0.0, 1.0),
    };
    let (scale, last) = (scale.clamp(f32::MIN_POSITIVE, f32::MAX), (count - 1) as f32);
    move |score| ((score - low) * scale).clamp(0.0, last) as i32 as usize
}

/// The buckets that may hold the best threshold, and the counts of all before them.
fn contenders(histogram: &[Counts], gold: u64) -> Option<(Range<usize>, Counts)> {
    let (mut total, mut best_edge) = (Counts::default(), Counts::default());
    for &bucket in histogram {
        total = total + bucket;
        if total.beats(best_edge, gold) {
            best_edge = total;
        }
    }
    let (mut before, mut found) = (Counts::default(), None);
    for (index, &bucket) in histogram.iter().enumerate() {
        // At best, all of the bucket's correct candidates come before its wrong ones.
        let bound = before + Counts { kept: bucket.correct, ..bucket };
        if bucket.correct > 0 && !best_edge.beats(bound, gold) {
            found.get_or_insert((index..index, before)).0.end = index + 1;
        }
        before = before + bucket;
    }
    found
}

/// The lowest threshold with the best F1 when candidates at or below it are kept, and that F1.
///
/// `correct` is nonzero for a correct candidate. NaN is below no threshold, so it is never kept. When
/// nothing correct can be kept the result is `(-inf, 0.0)`.
pub fn threshold(na_scores: &[f32], correct: &[u8], gold: u64) -> Result<(f32, f64), InvalidInput> {
    if na_scores.len() != correct.len() {
        return Err(InvalidInput("na_scores and correct disagree in size".into()));
    }
    let candidates = || {
        let numbers = na_scores.iter().zip(correct).filter(|(score, _)| !score.is_nan());
        numbers.map(|(&score, &correct)| (score, correct != 0))
    };
    // No more buckets than candidates, so that a small input pays for a small histogram.
    let mut histogram = vec![Counts::default(); na_scores.len().clamp(1, MAX_BUCKETS)];
    let bucket_of = bucketing(na_scores, histogram.len());
    for (score, correct) in candidates() {
        let bucket = &mut histogram[bucket_of(score)];
        *bucket = *bucket + Counts::one(correct);
    }
    let (mut best_score, mut best) = (f32::NEG_INFINITY, Counts::default());
    let Some((buckets, mut counts)) = contenders(&histogram, gold) else {
        return Ok((best_score, 0.0));
    };

    // The label rides in the lowest bit: plain integers sort much faster than indices or pairs. One
    // wrapping comparison tests both ends of the range, with a branch that is easy to predict.
    let mut labelled: Vec<u64> = candidates()
        .filter(|&(score, _)| bucket_of(score).wrapping_sub(buckets.start) < buckets.len())
        .map(|(score, correct)| (u64::from(key::encode(score)) << 1) | u64::from(correct))
        .collect();
    labelled.sort_unstable();

    for tied in labelled.chunk_by(|a, b| a >> 1 == b >> 1) {
        counts = tied.iter().fold(counts, |counts, entry| counts + Counts::one(entry & 1 == 1));
        if counts.beats(best, gold) {
            (best_score, best) = (key::decode((tied[0] >> 1) as u32), counts);
        }
    }
    Ok((best_score, best.f1(gold)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTHING: (f32, f64) = (f32::NEG_INFINITY, 0.0);

    #[test]
    fn keeps_candidates_at_or_below_the_threshold() {
        assert_eq!(threshold(&[3.0, -1.0, 2.0], &[0, 1, 1], 2), Ok((2.0, 1.0)));
    }

    #[test]
    fn tied_scores_stay_together() {
        assert_eq!(threshold(&[-0.0, 0.0, 0.0], &[1, 0, 0], 1), Ok((0.0, 0.5)));
    }

    #[test]
    fn equal_f1_takes_the_lowest_threshold() {
        assert_eq!(threshold(&[-1.0, 2.0, 3.0, 4.0], &[1, 0, 0, 1], 2), Ok((-1.0, 2.0 / 3.0)));
    }

    #[test]
    fn nothing_correct_keeps_nothing() {
        assert_eq!(threshold(&[], &[], 0), Ok(NOTHING));
        assert_eq!(threshold(&[1.0], &[0], 3), Ok(NOTHING));
        assert_eq!(threshold(&[f32::NAN], &[1], 1), Ok(NOTHING));
    }

    #[test]
    fn bad_sizes_are_errors() {
        assert!(threshold(&[1.0], &[], 1).is_err());
    }

    #[test]
    fn skipping_buckets_loses_nothing() {
        let scores: Vec<f32> = (0..5000).map(|i| (i * 7919 % 1009) as f32 / 8.0 - 60.0).collect();
        let correct: Vec<u8> =
            (0..).zip(&scores).map(|(i, &score)| (score < (i % 97 - 48) as f32).into()).collect();
        let f1_at = |limit: f32| {
            let kept = scores.iter().zip(&correct).filter(|(score, _)| **score <= limit);
            kept.fold(Counts::default(), |counts, (_, &label)| counts + Counts::one(label != 0)).f1(3000)
        };
        let (limit, f1) = threshold(&scores, &correct, 3000).unwrap();
        assert_eq!(f1, f1_at(limit));
        assert!(scores[..1009].iter().all(|&score| f1_at(score) <= f1));
    }
}
