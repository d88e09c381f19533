//! `eeqa._decode`: checks shapes, borrows NumPy's memory, and releases the GIL.
//!
//! Arrays of another type or layout are refused here; `eeqa/decoding/rust.py` converts them first.

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::{InvalidInput, spans};

// Any number of dimensions is accepted, so that a wrong one is a ValueError that names the argument.
type Input<'py, T> = PyReadonlyArrayDyn<'py, T>;
type Column<'py, T> = Bound<'py, PyArray1<T>>;
type Columns<'py> = (Column<'py, i64>, Column<'py, i64>, Column<'py, i64>, Column<'py, f32>);

impl From<InvalidInput> for PyErr {
    fn from(error: InvalidInput) -> Self {
        PyValueError::new_err(error.0)
    }
}

fn invalid<T>(message: String) -> PyResult<T> {
    Err(InvalidInput(message).into())
}

fn borrow<'a, T: Element>(name: &str, array: &'a Input<T>, shape: &[usize]) -> PyResult<&'a [T]> {
    if array.shape() != shape {
        return invalid(format!("{name} must have shape {shape:?}, not {:?}", array.shape()));
    }
    // `as_slice` alone would also accept Fortran order, and the rows would be read as columns.
    match array.as_slice() {
        Ok(slice) if array.is_c_contiguous() => Ok(slice),
        _ => invalid(format!("{name} must be aligned and C-contiguous")),
    }
}

/// Algorithm 1. Returns the columns question, start, end and na_score.
#[pyfunction]
fn candidates<'py>(
    start: Input<'py, f32>,
    end: Input<'py, f32>,
    lengths: Input<'py, i64>,
    no_answer: Input<'py, f32>,
    pair: Option<Input<'py, f32>>,
    max_length: i64,
    slack: f32,
) -> PyResult<Columns<'py>> {
    let &[questions, width] = start.shape() else {
        return invalid(format!("start must have 2 dimensions, not {}", start.ndim()));
    };
    let Ok(max_length @ 1..) = usize::try_from(max_length) else {
        return invalid(format!("max_length must be at least 1, not {max_length}"));
    };
    let scores = spans::Scores {
        width,
        start: borrow("start", &start, &[questions, width])?,
        end: borrow("end", &end, &[questions, width])?,
        lengths: borrow("lengths", &lengths, &[questions])?,
        no_answer: borrow("no_answer", &no_answer, &[questions, 2])?,
        pair: pair.as_ref().map(|pair| borrow("pair", pair, &[questions, width, width])).transpose()?,
    };
    let py = start.py();
    let found = py.detach(|| spans::candidates(&scores, max_length, slack))?;
    Ok((
        found.question.into_pyarray(py),
        found.start.into_pyarray(py),
        found.end.into_pyarray(py),
        found.na_score.into_pyarray(py),
    ))
}

/// Algorithm 2. Returns the threshold and its F1.
#[pyfunction]
fn threshold(
    na_scores: Input<f32>,
    // Bytes, because a NumPy bool may hold any value and a Rust bool may not.
    correct: Input<u8>,
    gold_count: i64,
) -> PyResult<(f32, f64)> {
    let &[count] = na_scores.shape() else {
        return invalid(format!("na_scores must have 1 dimension, not {}", na_scores.ndim()));
    };
    let Ok(gold) = u64::try_from(gold_count) else {
        return invalid(format!("gold_count must be at least 0, not {gold_count}"));
    };
    let (scores, correct) =
        (borrow("na_scores", &na_scores, &[count])?, borrow("correct", &correct, &[count])?);
    Ok(na_scores.py().detach(|| crate::threshold::threshold(scores, correct, gold))?)
}

#[pymodule]
fn _decode(module: &Bound<PyModule>) -> PyResult<()> {
    // Lets a benchmark refuse to time an unoptimised build.
    module.add("DEBUG_BUILD", cfg!(debug_assertions))?;
    module.add_function(wrap_pyfunction!(candidates, module)?)?;
    module.add_function(wrap_pyfunction!(threshold, module)?)
}
