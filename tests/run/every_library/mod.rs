//! What depends on the library. All of it together must stay under half a minute.

mod gating;
