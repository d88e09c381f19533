//! Algorithm 1: from start and end scores to answers that do not overlap.
//!
//! The reference lists every span, sorts them, and keeps each that overlaps no better one. Most of that
//! list is wasted, since at most one span per start word survives. So here a heap holds only each start's
//! best span, and a start whose best span turns out to be blocked offers its best shorter one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{InvalidInput, key};

/// The encoder's output for a batch of questions, as row-major arrays padded to `width` words.
pub struct Scores<'a> {
    pub width: usize,
    /// `[questions]`: how many words of each row are real.
    pub lengths: &'a [i64],
    /// `[questions, width]`
    pub start: &'a [f32],
    /// `[questions, width]`
    pub end: &'a [f32],
    /// `[questions, 2]`: the start and end scores of "no answer".
    pub no_answer: &'a [f32],
    /// `[questions, width, width]`: a term for each start and end together.
    pub pair: Option<&'a [f32]>,
}

/// Answers as columns, by question and then best first. `end` is inclusive.
#[derive(Debug, Default, PartialEq)]
pub struct Candidates {
    pub question: Vec<i64>,
    pub start: Vec<i64>,
    pub end: Vec<i64>,
    pub na_score: Vec<f32>,
}

/// The fields are in order of precedence, so the least span is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    key: u32,
    start: usize,
    end: usize,
}

/// One question's scores, with the padding cut off.
struct Row<'a> {
    start: &'a [f32],
    end: &'a [f32],
    pair: Option<&'a [f32]>,
    width: usize,
    start_floor: f32,
    end_floor: f32,
    no_answer: f32,
}

impl Scores<'_> {
    fn check_sizes(&self) -> Result<(), InvalidInput> {
        let questions = self.lengths.len();
        let words = questions.checked_mul(self.width);
        let pairs = words.and_then(|words| words.checked_mul(self.width));
        let agree = words == Some(self.start.len())
            && words == Some(self.end.len())
            && self.no_answer.len() == 2 * questions
            && self.pair.is_none_or(|pair| pairs == Some(pair.len()));
        if agree { Ok(()) } else { Err(InvalidInput("the score arrays disagree in size".into())) }
    }

    fn row(&self, question: usize, slack: f32) -> Result<Row<'_>, InvalidInput> {
        let (width, length) = (self.width, self.lengths[question]);
        let Some(length) = usize::try_from(length).ok().filter(|&length| length <= width) else {
            return Err(InvalidInput(format!("lengths must be from 0 to {width}, not {length}")));
        };
        let offset = question * width;
        let (no_start, no_end) = (self.no_answer[2 * question], self.no_answer[2 * question + 1]);
        Ok(Row {
            start: &self.start[offset..][..length],
            end: &self.end[offset..][..length],
            pair: self.pair.map(|pair| &pair[offset * width..]),
            width,
            start_floor: no_start - slack,
            end_floor: no_end - slack,
            no_answer: no_start + no_end,
        })
    }
}

impl Row<'_> {
    /// Most questions have no answer. Without an early exit this loop vectorises, so it finds them fastest.
    fn has_start(&self) -> bool {
        self.start.iter().fold(false, |found, &score| found | (score >= self.start_floor))
    }

    /// The best span from `start` to one of `ends`, which ascend, that ends before `stop`.
    fn best_from(&self, start: usize, ends: &[usize], stop: usize) -> Option<Span> {
        let pair = self.pair.map(|pair| &pair[start * self.width..]);
        let (mut best, mut best_end) = (f32::INFINITY, start);
        for &end in ends.iter().take_while(|&&end| end < stop) {
            let score = self.start[start] + self.end[end];
            let na_score = self.no_answer - pair.map_or(score, |pair| score + pair[end]);
            // A strict comparison rejects NaN and +inf, and leaves a tie to the shorter span.
            if na_score < best {
                (best, best_end) = (na_score, end);
            }
        }
        (best < f32::INFINITY).then(|| Span { key: key::encode(best), start, end: best_end })
    }
}

/// The words that score at least `floor`, written to `buffer`. Which do is too random for a branch.
fn reaching<'a>(scores: &[f32], floor: f32, buffer: &'a mut Vec<usize>) -> &'a [usize] {
    buffer.resize(scores.len(), 0);
    let mut count = 0;
    for (word, &score) in scores.iter().enumerate() {
        buffer[count] = word;
        count += usize::from(score >= floor);
    }
    &buffer[..count]
}

/// Every question's answers: spans of at most `max_length` words whose start and end each score no more
/// than `slack` below "no answer", with overlaps resolved in favour of the lower `na_score`.
pub fn candidates(scores: &Scores, max_length: usize, slack: f32) -> Result<Candidates, InvalidInput> {
    scores.check_sizes()?;
    let mut found = Candidates::default();
    // Shared by all rows, so that a batch allocates only a few times.
    let mut heap = BinaryHeap::new();
    let (mut starts, mut ends, mut taken) = (Vec::new(), Vec::new(), Vec::new());

    for question in 0..scores.lengths.len() {
        let row = scores.row(question, slack)?;
        if !row.has_start() {
            continue;
        }
        let ends = reaching(row.end, row.end_floor, &mut ends);
        let best_from = |start, stop| {
            let first = ends.partition_point(|&end| end < start);
            row.best_from(start, &ends[first..], stop).map(Reverse)
        };
        let starts = reaching(row.start, row.start_floor, &mut starts);
        heap.extend(starts.iter().filter_map(|&start| best_from(start, start.saturating_add(max_length))));

        taken.clear();
        taken.resize(row.start.len(), false);
        while let Some(Reverse(span)) = heap.pop() {
            let words = &mut taken[span.start..=span.end];
            if words[0] {
                continue;
            }
            if let Some(free) = words.iter().position(|&is_taken| is_taken) {
                heap.extend(best_from(span.start, span.start + free));
            } else {
                words.fill(true);
                found.question.push(question as i64);
                found.start.push(span.start as i64);
                found.end.push(span.end as i64);
                found.na_score.push(key::decode(span.key));
            }
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One question, whose "no answer" scores are zero.
    fn question<'a>(start: &'a [f32; 3], end: &'a [f32; 3]) -> Scores<'a> {
        Scores { width: 3, lengths: &[3], start, end, no_answer: &[0.0, 0.0], pair: None }
    }

    fn spans(scores: &Scores, max_length: usize, slack: f32) -> Vec<(i64, i64)> {
        let found = candidates(scores, max_length, slack).unwrap();
        found.start.into_iter().zip(found.end).collect()
    }

    #[test]
    fn a_blocked_start_falls_back_to_a_shorter_span() {
        let scores = question(&[1.0, -1.0, 5.0], &[-1.0, 1.0, 5.0]);
        assert_eq!(spans(&scores, 3, 0.0), [(2, 2), (0, 1)]);
        assert_eq!(candidates(&scores, 3, 0.0).unwrap().na_score, [-10.0, -2.0]);
    }

    #[test]
    fn ties_go_to_the_earlier_then_the_shorter_span() {
        assert_eq!(spans(&question(&[0.0; 3], &[0.0; 3]), 3, 0.0), [(0, 0), (1, 1), (2, 2)]);
    }

    #[test]
    fn max_length_and_padding_limit_a_span() {
        let scores = question(&[1.0, -1.0, -1.0], &[-1.0, -1.0, 1.0]);
        assert_eq!(spans(&scores, usize::MAX, 0.0), [(0, 2)]);
        assert_eq!(spans(&scores, 2, 0.0), []);
        assert_eq!(spans(&Scores { lengths: &[2], ..scores }, 3, 0.0), []);
    }

    #[test]
    fn slack_admits_words_below_no_answer() {
        let scores = question(&[-1.0, -3.0, -3.0], &[-1.0, -3.0, -3.0]);
        assert_eq!(spans(&scores, 3, 0.0), []);
        assert_eq!(spans(&scores, 3, 1.0), [(0, 0)]);
    }

    #[test]
    fn the_pair_term_is_indexed_by_start_then_end() {
        let mut pair = [0.0; 9];
        pair[1] = 1.0;
        let scores = Scores { pair: Some(&pair), ..question(&[0.0; 3], &[0.0; 3]) };
        assert_eq!(spans(&scores, 3, 0.0), [(0, 1), (2, 2)]);
    }

    #[test]
    fn nan_and_impossible_spans_are_no_answers() {
        let scores = question(&[f32::NAN, f32::NEG_INFINITY, f32::INFINITY], &[0.0; 3]);
        assert_eq!(spans(&scores, 3, f32::INFINITY), [(2, 2)]);
    }

    #[test]
    fn bad_sizes_are_errors() {
        let good = || question(&[0.0; 3], &[0.0; 3]);
        for scores in [
            Scores { lengths: &[4], ..good() },
            Scores { lengths: &[-1], ..good() },
            Scores { width: usize::MAX, ..good() },
            Scores { no_answer: &[0.0], ..good() },
            Scores { pair: Some(&[0.0]), ..good() },
        ] {
            assert!(candidates(&scores, 3, 0.0).is_err());
        }
    }
}
