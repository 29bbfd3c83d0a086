//! Signs of life from a long measurement, so that a slow transfer is not taken for a hang.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::error::Result;

const INTERVAL: Duration = Duration::from_millis(250);

type Hook = fn() -> Result<()>;

static HOOK: OnceLock<Hook> = OnceLock::new();

/// Has `hook` called a few times a second while iterations complete, outside the timed spans.
pub fn on_progress(hook: Hook) {
    HOOK.get_or_init(|| hook);
}

/// On a rank without a hook it does nothing, and reads no clock.
pub struct Pulse(Option<(Hook, Instant)>);

impl Pulse {
    pub fn start() -> Self {
        Self(HOOK.get().map(|&hook| (hook, Instant::now())))
    }

    pub fn has_hook(&self) -> bool {
        self.0.is_some()
    }

    /// Notes that work has got on, and says so if that is due.
    #[inline]
    pub fn beat(&mut self) -> Result<()> {
        match &mut self.0 {
            Some((hook, last)) if last.elapsed() >= INTERVAL => {
                *last = Instant::now();
                hook()
            }
            _ => Ok(()),
        }
    }
}
