//! Runs under a cap on memory and processor time, which only Linux enforces.

use std::process::Command;

use super::{DOCENT, Project};

#[derive(Clone, Copy)]
pub struct Cap {
    pub mebibytes: usize,
    pub seconds: usize,
}

impl Cap {
    /// With room for the stacks of the MCP server's sixteen threads, which count as memory even while unused.
    #[cfg(target_os = "linux")]
    pub fn for_mcp(self) -> Self {
        Self { mebibytes: self.mebibytes + 16 * 8, ..self }
    }

    pub fn command(self, project: &Project, args: &[&str]) -> Command {
        if !cfg!(target_os = "linux") {
            return project.command(args);
        }
        let (kibibytes, seconds) = (self.mebibytes << 10, self.seconds);
        let script = format!("ulimit -c 0 && ulimit -d {kibibytes} && ulimit -t {seconds} && exec \"$@\"");
        let mut command = project.command_of("sh", &[&["-c", &script, "sh", DOCENT], args].concat());
        // Each thread's stack counts as memory.
        command.env("RAYON_NUM_THREADS", "2");
        command
    }
}
