//! A collection of a test's own in the cluster that `DOCENT_TEST_SERVER` names.

use std::env;

use super::Project;

/// Dropped from the cluster when it goes.
pub struct Shared {
    pub url: String,
    pub name: String,
}

impl Shared {
    /// `None` if no cluster was named.
    pub fn new() -> Option<Self> {
        let url = env::var("DOCENT_TEST_SERVER").ok().filter(|url| !url.is_empty())?;
        Some(Self { url, name: format!("Test.{:016X}", fastrand::u64(..)) })
    }

    /// Makes the collection the project's own.
    pub fn join(&self, project: Project) -> Project {
        project.write(".docent/config.yaml", format!("collection: {}\n", self.name));
        let login = ["DOCENT_SERVER_USER", "DOCENT_SERVER_PASSWORD", "DOCENT_SERVER_CA"];
        let given = login.into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        given.fold(project.with_env("DOCENT_SERVER", &self.url), |project, (name, value)| project.with_env(name, value))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.join(Project::new()).run(&["collections", "drop", &self.name]);
    }
}

/// Runs `test` on the embedded store, and then on the cluster if there is one.
pub fn on_each_store(new_project: impl Fn() -> Project, test: impl Fn(&Project)) {
    println!("on the embedded store");
    test(&new_project());
    if let Some(shared) = Shared::new() {
        println!("on the cluster");
        let project = shared.join(new_project());
        test(&project);
        assert!(!project.path(".docctl").exists());
    }
}
