//! The test cluster of `tests/cluster`, for as long as a part needs it.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::machine::Machine;

const CLUSTER: &str = "tests/cluster/cluster";

pub struct Cluster {
    /// It stops when its stdin closes.
    server: Child,
    folder: String,
    pub hosts: Vec<String>,
    /// The variables with which the library starts one rank on each host.
    settings: String,
}

impl Cluster {
    pub fn start(machine: &Machine, hosts: usize) -> Result<Self> {
        let mut serve = Command::new(CLUSTER);
        // In a group of its own, so that it lives to clean up after an interrupt.
        serve.args(["serve", &hosts.to_string()]).process_group(0);
        let mut server = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let folder = server.stdout.take().and_then(|stdout| BufReader::new(stdout).lines().next());
        let folder = folder.context("the test cluster did not start; it needs root")??;
        let hosts = Vec::from_iter((1..=hosts).map(|host| format!("n{host}")));
        let mut cluster = Self { server, folder, hosts, settings: String::new() };
        let list = cluster.hosts.join(",");
        let family = machine.library.split('-').next().unwrap_or_default();
        cluster.settings = cluster.script("tests/cluster/settings", &format!("{family} {list} 1"))?;
        Ok(cluster)
    }

    /// Gives the cluster a command such as `slow n3 100mbit`.
    pub fn order(&self, command: &str) -> Result<()> {
        self.script(CLUSTER, command).map(drop)
    }

    /// `PROGRAM ARGUMENTS` on the first host.
    pub fn command(&self, machine: &Machine, program: &Path, arguments: &str) -> Command {
        let mut command = machine.alone(Path::new(CLUSTER), "");
        command.args([&self.folder, "on", &self.hosts[0]]).arg(program).args(arguments.split_whitespace());
        command.envs(self.settings.lines().filter_map(|line| line.split_once('=')));
        command
    }

    fn script(&self, path: &str, arguments: &str) -> Result<String> {
        let output = Command::new(path).arg(&self.folder).args(arguments.split(' ')).output()?;
        ensure!(output.status.success(), "{path} {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        let _ = self.server.wait();
    }
}
