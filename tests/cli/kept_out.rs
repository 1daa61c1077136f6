//! What the user keeps out stays out: of the index, of a snapshot, and of other users' sight.

use std::fs;

use crate::common::cluster::on_each_store;
use crate::common::tree::snapshot;
use crate::common::{Project, Run, pluck};

fn git(project: &Project, args: &[&str]) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    Run::of(&mut project.command_of("git", &[&identity, args].concat()), "").succeeds();
}

fn repository(files: &[&str]) -> Project {
    let project = Project::new();
    git(&project, &["init", "--quiet"]);
    files.iter().for_each(|file| _ = project.write(file, format!("The words of {file}.")));
    project
}

fn after_ask(project: &Project) -> Vec<String> {
    project.json(&["ask", "words"]);
    project.sources()
}

fn exported(project: &Project) -> Vec<String> {
    project.json(&["export", "../out.zip"]);
    project.json(&["--index-path", "../copy", "import", "../out.zip", "--replace"]);
    let mut sources = pluck(&project.json(&["--index-path", "../copy", "catalog"])["documents"], "/source");
    sources.sort();
    sources
}

#[test]
fn all_of_gits_rules_hold_and_a_tracked_file_is_never_ignored() {
    let project = repository(&[
        "docs/a.md",
        "docs/own.md",
        "docs/users.md",
        "docs/loose.txt",
        "docs/tracked.txt",
        "docs/built/loose.md",
        "docs/built/deep/tracked.md",
    ]);
    project.write(".gitignore", "*.txt\nbuilt/\n").write(".git/info/exclude", "own.md\n");
    project.write("../home/.config/git/ignore", "users.md\n");
    git(&project, &["add", "--force", "docs/tracked.txt", "docs/built/deep/tracked.md"]);
    assert_eq!(after_ask(&project), ["docs/a.md", "docs/built/deep/tracked.md", "docs/tracked.txt"]);

    project.write("../home/other list", "a.md\n");
    git(&project, &["config", "core.excludesFile", "~/other list"]);
    git(&project, &["rm", "--cached", "docs/tracked.txt"]);
    assert_eq!(exported(&project), ["docs/built/deep/tracked.md"]);
    assert_eq!(after_ask(&project), ["docs/built/deep/tracked.md", "docs/users.md"]);
}

#[test]
fn a_worktree_inside_the_project_is_not_indexed() {
    let project = repository(&["docs/a.md"]);
    git(&project, &["add", "docs"]);
    git(&project, &["commit", "--quiet", "--message", "a"]);
    git(&project, &["worktree", "add", "--quiet", "trees/try"]);
    project.json(&["ingest", "."]);
    assert_eq!(after_ask(&project), ["docs/a.md"]);
}

#[test]
fn what_comes_to_be_ignored_or_excluded_leaves_unless_it_was_named() {
    on_each_store(Project::new, |project| {
        for file in ["a", "named", "ignored", "pay/named", "pay/excluded"] {
            project.write(&format!("docs/{file}.md"), "Some words.");
        }
        project.json(&["ingest", "docs", "docs/named.md", "docs/pay/named.md"]);
        let config = fs::read_to_string(project.path(".docent/config.yaml")).unwrap_or_default();
        project
            .write(".gitignore", "named.md\nignored.md\n")
            .write(".docent/config.yaml", config + "exclude: [docs/pay]\n");
        assert_eq!(project.json(&["export", "../out.zip"])["files_exported"], 3);
        assert_eq!(project.json(&["ingest", "docs"])["files_removed"], 2);
        assert_eq!(project.sources(), ["docs/a.md", "docs/named.md", "docs/pay/named.md"]);

        project.json(&["remove", "docs/a.md"]);
        project.write("docs/b.md", "More words.").json(&["ingest", "docs"]);
        assert_eq!(project.sources(), ["docs/b.md", "docs/named.md", "docs/pay/named.md"]);
    });
}

#[test]
fn a_folder_that_leaves_the_search_paths_leaves_the_index() {
    let project = repository(&["docs/a.md", "hr/pay.md", "manuals/a.md"]);
    project.write(".docent/config.yaml", "search_paths: [docs, hr]\n").json(&["ingest", "manuals"]);
    assert_eq!(after_ask(&project).len(), 3);
    project.write(".docent/config.yaml", "search_paths: [docs]\n");
    assert_eq!(after_ask(&project), ["docs/a.md", "manuals/a.md"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_bring_in_what_git_ignores() {
    let project = repository(&["docs/a.md", "private/pay.md"]);
    project.write(".gitignore", "/private\n");
    std::os::unix::fs::symlink("../private", project.path("docs/folder")).unwrap();
    std::os::unix::fs::symlink("../private/pay.md", project.path("docs/file.md")).unwrap();
    assert_eq!(after_ask(&project), ["docs/a.md"]);
}

#[test]
fn an_imported_index_goes_on_as_the_exported_one_would() {
    let files = ["docs/a.md", "docs/removed.md", "docs/deleted.md", "manuals/a.md"];
    let projects = [repository(&files), repository(&files)];
    for project in &projects {
        project.write(".docent/config.yaml", "search_paths: [docs]\n").json(&["ingest", "manuals"]);
        after_ask(project);
        project.json(&["remove", "docs/removed.md"]);
    }
    projects[0].json(&["export", "../out.zip"]);
    fs::remove_dir_all(projects[1].path(".docctl")).unwrap();
    projects[1].json(&["import", projects[0].path("../out.zip").to_str().unwrap()]);
    for project in &projects {
        fs::remove_file(project.write("manuals/new.md", "New words.").path("docs/deleted.md")).unwrap();
        assert_eq!(after_ask(project), ["docs/a.md", "manuals/a.md", "manuals/new.md"]);
    }
}

#[test]
fn a_large_project_sees_each_change_although_it_skips_the_list_of_documents() {
    let project = Project::new();
    (0..1_100).for_each(|number| _ = project.write(&format!("docs/{number}.md"), "Some words."));
    let count = || {
        after_ask(&project);
        after_ask(&project).len()
    };
    assert_eq!(count(), 1_100);
    fs::remove_file(project.path("docs/7.md")).unwrap();
    assert_eq!(count(), 1_099);
    project.write("docs/8.md", "A zeppelin.");
    assert_eq!(project.json(&["ask", "zeppelin"])["citations"][0]["source"], "docs/8.md");
    project.json(&["collections", "drop", "default"]);
    assert_eq!(count(), 1_099);
}

#[test]
fn removed_text_does_not_stay_in_the_store() {
    let project = Project::new().with_handbook();
    let secrets = ["removed", "deleted", "edited"].map(|how| format!("zebra{how}"));
    secrets
        .iter()
        .for_each(|secret| _ = project.write(&format!("docs/{}.md", &secret[5..]), format!("It is {secret}.")));
    (0..40).for_each(|number| _ = project.write(&format!("docs/{number}.md"), "Other words."));
    let stored = || snapshot(&project.path(".docctl")).into_values().collect::<String>();
    after_ask(&project);
    assert!(secrets.iter().all(|secret| stored().contains(secret)));
    project.json(&["remove", "docs/removed.md"]);
    fs::remove_file(project.write("docs/edited.md", "It is gone.").path("docs/deleted.md")).unwrap();
    after_ask(&project);
    assert!(secrets.iter().all(|secret| !stored().contains(secret)));
}

#[cfg(unix)]
#[test]
fn other_users_cannot_read_the_store_or_a_snapshot_of_private_files() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new().with_handbook();
    let is_private = |path: &str| project.path(path).metadata().unwrap().permissions().mode() & 0o077 == 0;
    project.json(&["ingest", "docs"]);
    assert_eq!(is_private(".docctl/docent.sqlite3"), is_private("docs/leave.txt"));
    project.json(&["export", "open.zip"]);
    assert_eq!(is_private("open.zip"), is_private("docs/leave.txt"));
    fs::set_permissions(project.path("docs/ops"), fs::Permissions::from_mode(0o700)).unwrap();
    project.json(&["export", "closed.zip"]);
    assert!(is_private("closed.zip"));
    project.write("docs/ops/keys.md", "The key is under the mat.").json(&["ingest", "docs"]);
    assert!(is_private(".docctl/docent.sqlite3") && is_private(".docctl/derived"));
    project.json(&["import", "closed.zip", "--index-path", "copy"]);
    assert!(is_private("copy/docent.sqlite3") && is_private("copy/derived"));
}

#[test]
fn an_export_clears_away_the_draft_of_a_killed_one() {
    let project = Project::new().with_handbook();
    project.write("out/.docent-export-a1b2c3", "half a snapshot").json(&["ingest", "docs"]);
    project.json(&["export", "out/index.zip"]);
    assert_eq!(Vec::from_iter(snapshot(&project.path("out")).into_keys()), ["index.zip"]);
}
