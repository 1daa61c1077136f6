use crate::common::tree::{kill_at_random_moments, snapshot};
use crate::common::{Project, pluck};

const CONFIG: &str = "# Our settings\nroot: docs  # keep\nsessionThresholdMinutes: 30\n";
const TEMPLATE: &str = r#"---
name: adr
description: Decisions: how we record them
tags: [architecture]
use_when: choosing between quokkas
examples:
  - "We picked a wombat"
directory: ../docs/decisions
filename_prefix: dr
variables:
  - name: title
    required: true
  - name: owner
    required: true
  - name: status
    default: Proposed
  - name: reviewed
    default: {{today}}
  - name: link
    required: false
---
# {{number}}. {{title}}

{{status}} by {{owner}}, reviewed {{reviewed}} on {{date}}
{{#if link}}See {{link}}{{/if}}
## Context
"#;

fn old_project() -> Project {
    let project = Project::new();
    project.write(".docent/config.yaml", CONFIG).write(".docent/templates/adr.md", TEMPLATE);
    project.write(
        ".docent/runbooks/Rotate Keys.md",
        "\u{feff}# Rotate keys\r\n\r\nReplace the \"signing\" key:\r\nyearly.\r\n\r\n1. Run xylophone.\r\n",
    );
    project.write(
        ".docent/runbooks/adr.md",
        "---\nname: Review ADRs\ndescription: Review old decisions.\nauthor: ops\n---\nRead them.\n",
    );
    project
}

#[test]
fn runbooks_and_templates_become_skills() {
    let project = old_project();
    assert!(project.json(&["start"])["next_actions"][0].as_str().unwrap().contains("docent migrate"));
    let before = snapshot(&project.root);
    let (planned, _) = (project.json(&["migrate", "--dry-run"]), project.json(&["init"]));
    assert_eq!(snapshot(&project.root), before);

    let reply = project.json(&["migrate"]);
    assert_eq!(reply["converted"], planned["converted"]);
    assert_eq!(pluck(&reply["converted"], "/id"), ["custom/adr", "custom/rotate-keys", "custom/from-runbooks/adr"]);
    for (path, text) in &before {
        assert_eq!(&project.read(&path.replace(".docent", ".docent/backup/v0.9")), text);
    }
    assert!(!project.path(".docent/runbooks").exists() && !project.path(".docent/templates").exists());
    let config = project.read(".docent/config.yaml");
    assert!(config.starts_with(CONFIG) && config.contains("\nversion: \"1.0.0\"\n") && config.contains("\nskills:\n"));

    let start = project.json(&["start"]);
    assert!(
        pluck(&start["skills"], "/description").contains(&"Rotate keys. Replace the \"signing\" key: yearly.".into())
    );
    assert!(!start["next_actions"].to_string().contains("migrate"));
    let problems = pluck(&project.json(&["skills", "lint"])["problems"], "/message");
    assert_eq!(problems, ["duplicate name: `custom/adr` is also named `adr`"], "only the clash that 0.9 had");
    for trigger in ["quokkas", "wombat"] {
        assert_eq!(project.json(&["skill-search", trigger])["skills"][0]["id"], "custom/adr");
    }
    assert_eq!(pluck(&project.json(&["ask", "xylophone"])["citations"], "/source"), [""; 0]);

    let after = snapshot(&project.root);
    assert_eq!(pluck(&project.json(&["migrate"])["converted"], "/id"), [""; 0]);
    assert_eq!(snapshot(&project.root), after);
}

#[test]
fn a_migrated_template_wins_over_the_bundled_one() {
    let project = old_project();
    project.json(&["migrate"]);
    assert_eq!(project.json(&["tell", "Use <Rust>.", "--type", "adr"])["path"], "docs/decisions/dr-0001-use-rust.md");
    let text = project.read("docs/decisions/dr-0001-use-rust.md");
    let today = &text.split(" on ").nth(1).unwrap()[..10];
    assert!(today.starts_with("20"));
    assert_eq!(
        text,
        format!(
            "# 0001. Use <Rust>\n\nUse <Rust>.\n\nProposed by TODO(owner), reviewed {today} on {today}\n\n## Context\n"
        )
    );
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new();
    let mine = "---\nname: deploy\ndescription: Mine.\n---\n";
    project
        .write(".docent/skills/custom/deploy/SKILL.md", mine)
        .write(".docent/backup/v0.9/runbooks/deploy.md", "older");
    project.write(".docent/runbooks/deploy.md", "newer").write(".docent/runbooks/deploy.sh", "script");
    assert_eq!(pluck(&project.json(&["migrate"])["converted"], "/id"), ["custom/from-runbooks/deploy"]);
    let kept = [
        "skills/custom/deploy/SKILL.md",
        "backup/v0.9/runbooks/deploy.md",
        "backup/v0.9/runbooks/deploy.md.2",
        "runbooks/deploy.sh",
    ];
    assert_eq!(kept.map(|path| project.read(&format!(".docent/{path}"))), [mine, "older", "newer", "script"]);
}

#[test]
fn a_file_that_cannot_be_converted_is_named_and_nothing_is_written() {
    for (text, message) in [
        ("---\nname: bad\n---\n\n{{shout title}}", "bad.md:5: the template cannot be filled"),
        ("---\ndirectory: ../../out\n---\n", "bad.md:2: `directory: ../../out` is outside the project"),
        ("---\n\nfilename_prefix: ../a\n---\n", "bad.md:3: `filename_prefix: ../a` is not a plain file name"),
    ] {
        let project = old_project();
        let before = snapshot(&project.write(".docent/templates/bad.md", text).root);
        project.run(&["migrate"]).fails(14, message);
        assert_eq!(snapshot(&project.root), before);
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_project() {
    for link in ["skills", "backup", "runbooks/secret.md"] {
        let project = old_project();
        std::fs::create_dir(project.home.join("out")).unwrap();
        std::fs::write(project.home.join("out/secret.md"), "secret").unwrap();
        let target = project.home.join(if link.ends_with(".md") { "out/secret.md" } else { "out" });
        std::os::unix::fs::symlink(target, project.path(".docent").join(link)).unwrap();
        project.run(&["migrate"]).fails(50, "is a link to");
        assert_eq!(snapshot(&project.home.join("out")).len(), 1);
    }
}

#[test]
fn a_killed_run_is_finished_by_the_next() {
    let set_up = || {
        let project = old_project();
        for n in 0..8 {
            project.write(&format!(".docent/runbooks/task-{n}.md"), format!("# Task {n}\n"));
        }
        project
    };
    kill_at_random_moments(40, set_up, &["migrate"], |project, clean| {
        project.run(&["migrate"]).succeeds();
        assert_eq!(&snapshot(&project.root), clean);
    });
}

#[cfg(unix)]
#[test]
fn what_was_private_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new();
    let git = |args: &[&str]| crate::common::Run::of(&mut project.command_of("git", args), "").succeeds().to_owned();
    git(&["init", "--quiet"]);
    project.write(".gitignore", "*.local.md\n").write(".git/info/exclude", "/.docent/templates/\n");
    for path in ["runbooks/prod.local.md", "templates/mine.md", "runbooks/open.md"] {
        project.write(&format!(".docent/{path}"), "# Access\n");
    }
    for (path, mode) in [(".docent/runbooks/prod.local.md", 0o600), (".docent/templates", 0o700)] {
        std::fs::set_permissions(project.path(path), std::fs::Permissions::from_mode(mode)).unwrap();
    }
    project.json(&["migrate"]);
    let added = git(&["ls-files", "--others", "--exclude-standard"]);
    assert_eq!(added, ".docent/config.yaml\n.docent/skills/custom/open/SKILL.md\n.gitignore\n");
    let copies =
        snapshot(&project.path(".docent")).into_keys().filter(|path| path.ends_with(".md") && !path.contains("open"));
    let modes = copies.map(|path| project.path(".docent").join(path).metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o600; 5]);
}
