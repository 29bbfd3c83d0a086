//! How far `accept` has got, and how long the rest will take at the pace so far.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::log;
use crate::launch;

/// Between two lines in a batch job's log.
const INTERVAL: Duration = Duration::from_secs(30);

struct Forecast {
    start: Instant,
    last_line: Instant,
    step: &'static str,
    /// The shares of all work that are done when the step begins and when it ends.
    span: [f64; 2],
}

/// A static, because progress comes from deep inside each step.
fn forecast() -> MutexGuard<'static, Option<Forecast>> {
    static FORECAST: Mutex<Option<Forecast>> = Mutex::new(None);
    FORECAST.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn begin_step(step: &'static str, span: [f64; 2]) {
    launch::on_progress(on_progress);
    let mut forecast = forecast();
    let start = forecast.as_ref().map_or_else(Instant::now, |forecast| forecast.start);
    let line = forecast.insert(Forecast { start, last_line: Instant::now(), step, span }).line(0.0);
    if !io::stderr().is_terminal() {
        log(line);
    }
}

fn on_progress(share: f64) -> String {
    let Some(forecast) = &mut *forecast() else { return String::new() };
    let line = forecast.line(share);
    if !io::stderr().is_terminal() && forecast.last_line.elapsed() > INTERVAL {
        forecast.last_line = Instant::now();
        log(&line);
    }
    line + " "
}

impl Forecast {
    fn line(&self, share_of_step: f64) -> String {
        let done = self.span[0] + (self.span[1] - self.span[0]) * share_of_step.min(1.0);
        let left = time_left(self.start.elapsed(), done).map(|left| format!(", about {left} left"));
        format!("{}: {:.0}% done{}", self.step, 100.0 * done, left.unwrap_or_default())
    }
}

/// None before there is a pace.
fn time_left(elapsed: Duration, done: f64) -> Option<String> {
    let seconds = (done > 0.0).then(|| elapsed.as_secs_f64() * (1.0 - done) / done)?;
    Some(if seconds < 100.0 {
        format!("{:.0} s", seconds.ceil())
    } else {
        format!("{:.0} min", seconds / 60.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_takes_as_long_as_the_pace_so_far_says() {
        let after_a_minute = |done| time_left(Duration::from_secs(60), done);
        assert_eq!([0.1, 0.5, 0.75].map(|done| after_a_minute(done).unwrap()), ["9 min", "60 s", "20 s"]);
        assert_eq!(after_a_minute(0.0), None);
    }
}
