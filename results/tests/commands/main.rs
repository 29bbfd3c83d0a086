//! The commands that read stored files, and the writers of those files.

mod bad_input;
mod cluster_page;
mod compare;
mod fixtures;
mod incomplete;
mod keys;
mod migration;
mod omb_text;
mod overwriting;
mod repeats;
mod report;
mod setups;
