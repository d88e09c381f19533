//! Algorithms 1 and 2 of Du and Cardie (2020), "Event Extraction by Answering (Almost) Natural Questions".
//!
//! `eeqa/decoding/reference.py` says what they compute; these modules give the same results quickly.

mod key;
pub mod spans;
pub mod threshold;

// Left out of unit tests, so that they link and run without libpython.
#[cfg(not(test))]
mod python;

/// Why the arguments were refused. Python sees it as a `ValueError`.
#[derive(Debug, PartialEq, Eq)]
pub struct InvalidInput(pub String);
