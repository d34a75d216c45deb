//! Between the format's paths, budgets and errors and the world's. None of these depends on the game's state.

use std::time::Duration;

use jc_core::{Error, ErrorKind, Key, Result, Route, Step};
use jc_sched::{Budget, Schedule};

use super::format::{self, Allowance, Failure, FailureKind, Way, When};
use crate::ToPath;
use crate::path::Sealed;

impl From<Step> for format::Step {
    fn from(step: Step) -> Self {
        match step.index {
            Step::NO_INDEX => Self::Key(step.key.to_bits()),
            index if step == Step::item(index) => Self::Item(index),
            index if step == Step::numbered(index.into()) => Self::Digits(index),
            index => Self::Padded { key: step.key.to_bits(), index },
        }
    }
}

impl From<format::Step> for Step {
    fn from(step: format::Step) -> Self {
        match step {
            format::Step::Key(key) => Self::member(Key::from_bits(key)),
            format::Step::Item(index) => Self::item(index),
            format::Step::Digits(number) => Self::numbered(number.into()),
            format::Step::Padded { key, index } => Self { key: Key::from_bits(key), index },
        }
    }
}

pub fn steps<A: Copy, B: From<A>, C: FromIterator<B>>(steps: &[A]) -> C {
    steps.iter().copied().map(B::from).collect()
}

impl Way {
    pub fn of(path: impl ToPath) -> Result<Self> {
        path.with_route(|route| {
            Ok(if route.text.is_empty() { Self::Steps(steps(route.steps)) } else { Self::Text(route.text.to_owned()) })
        })
    }
}

impl Sealed for &Way {
    fn with_route<T>(self, then: impl FnOnce(Route<'_>) -> Result<T>) -> Result<T> {
        match self {
            Way::Text(text) => Route::parsed(text, then),
            Way::Steps(own) => then(Route::here(&steps::<_, Step, Vec<_>>(own))),
        }
    }
}

impl From<Budget> for Allowance {
    fn from(budget: Budget) -> Self {
        if let Budget::Steps(steps) = budget { Self::Steps(steps) } else { Self::Time }
    }
}

impl From<Allowance> for Budget {
    fn from(allowance: Allowance) -> Self {
        match allowance {
            Allowance::Steps(steps) => Self::Steps(steps),
            Allowance::Time => Self::Time(Duration::ZERO),
        }
    }
}

impl TryFrom<Schedule> for When {
    type Error = Error;

    fn try_from(schedule: Schedule) -> Result<Self> {
        match schedule {
            Schedule::At(time) => Ok(Self::At(time)),
            Schedule::After(delay) => Ok(Self::After(delay)),
            Schedule::Every(period) => Ok(Self::Every(period)),
            other => Err(Error::new(ErrorKind::Invalid, format!("a job that runs {other:?} cannot be recorded"))),
        }
    }
}

impl From<When> for Schedule {
    fn from(when: When) -> Self {
        match when {
            When::At(time) => Self::At(time),
            When::After(delay) => Self::After(delay),
            When::Every(period) => Self::Every(period),
        }
    }
}

const KINDS: [(ErrorKind, FailureKind); 9] = [
    (ErrorKind::NotFound, FailureKind::NotFound),
    (ErrorKind::WrongKind, FailureKind::WrongKind),
    (ErrorKind::Stale, FailureKind::Stale),
    (ErrorKind::Content, FailureKind::Content),
    (ErrorKind::Script, FailureKind::Script),
    (ErrorKind::Limit, FailureKind::Limit),
    (ErrorKind::Io, FailureKind::Io),
    (ErrorKind::Invalid, FailureKind::Invalid),
    (ErrorKind::Busy, FailureKind::Busy),
];

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        Self {
            kind: KINDS.iter().find(|(kind, _)| *kind == error.kind()).map_or(FailureKind::Script, |(_, own)| *own),
            message: error.message().to_owned(),
            help: error.help().map(str::to_owned),
            is_reported: jc_core::World::has_reported(error),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let kind = KINDS.iter().find(|(_, own)| *own == failure.kind).map_or(ErrorKind::Script, |(kind, _)| *kind);
        let error = failure.help.into_iter().fold(Self::new(kind, failure.message), Self::with_help);
        if failure.is_reported { jc_core::World::as_reported(error) } else { error }
    }
}
