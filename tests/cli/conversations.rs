//! The hook over the turns of a conversation.

use std::fs::{self, File};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::common::Project;
use crate::hook::injected;
use crate::skills::{DEPLOY, add_skill};

const PROMPT: &str = "ship this docker container to production for walrus";
const AS_ABOVE: &str = "## Retrieved skills\\n- **deploy** (deploy): as above\"";

fn with_deploy() -> Project {
    let project = Project::new();
    add_skill(&project, ".docent/skills/deploy", DEPLOY);
    project
}

fn send(project: &Project, agent: &str, event: &Value) -> String {
    project.run_with_input(&["hook", "--agent", agent], event.to_string()).succeeds().to_owned()
}

fn say(project: &Project, conversation: &str, prompt: &str) -> String {
    send(project, "claude", &json!({"session_id": conversation, "prompt": prompt}))
}

#[test]
fn a_skill_is_described_once_until_the_conversation_is_compacted() {
    let project = with_deploy();
    for (agent, key, mut reset) in [
        ("claude", "session_id", json!({"hook_event_name": "SessionStart", "source": "compact"})),
        ("codex", "session_id", json!({"hook_event_name": "SessionStart", "source": "clear"})),
        ("gemini", "session_id", json!({"hook_event_name": "PreCompress", "trigger": "manual"})),
        ("cursor", "conversation_id", json!({"hook_event_name": "preCompact"})),
        ("copilot", "sessionId", json!({"trigger": "auto"})),
        ("opencode", "session_id", json!({"source": "compact"})),
    ] {
        let turn = |id: &str| send(&project, agent, &json!({key: id, "prompt": PROMPT}));
        assert!(turn("one").contains(DEPLOY), "{agent}");
        send(&project, agent, &json!({key: "one", "hook_event_name": "SessionStart", "source": "resume"}));
        assert!(turn("one").contains("(deploy): as above") && turn("two").contains(DEPLOY), "{agent}");
        reset[key] = "one".into();
        assert_eq!(send(&project, agent, &reset), "");
        assert!(turn("one").contains(DEPLOY) && turn("two").contains("as above"), "{agent}");
    }
}

#[test]
fn it_is_described_again_when_it_has_changed_or_lies_far_back() {
    let project = with_deploy();
    say(&project, "one", PROMPT);
    assert!(say(&project, "one", PROMPT).contains(AS_ABOVE));
    add_skill(&project, ".docent/skills/deploy", &format!("{DEPLOY} Ask first."));
    assert!(say(&project, "one", PROMPT).contains("Ask first."));
    (0..20).for_each(|_| assert_eq!(say(&project, "one", "yes, go on"), ""));
    assert!(say(&project, "one", PROMPT).contains(DEPLOY));
}

#[test]
fn the_state_is_private_holds_no_text_expires_and_can_be_lost() {
    let project = with_deploy();
    let folder = project.home.join("cache/docent/conversations");
    let cache = project.home.join("cache");
    let project = project.with_env("XDG_CACHE_HOME", cache);
    let files = || fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    say(&project, "../../one", PROMPT);
    for file in files() {
        assert!(!["walrus", "deploy"].iter().any(|word| fs::read_to_string(&file).unwrap().contains(word)));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);
        fs::write(file, "{damaged").unwrap();
    }
    assert!(say(&project, "../../one", PROMPT).contains(DEPLOY));
    files().iter().for_each(|file| File::options().write(true).open(file).unwrap().set_modified(UNIX_EPOCH).unwrap());
    say(&project, "two", "hi");
    assert_eq!(files().len(), 2, "the new conversation, and the mark for doctor");

    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "").unwrap();
    assert!(say(&project, "two", PROMPT).contains(DEPLOY));
}

#[test]
fn a_request_gets_its_skill_and_a_mention_gets_none() {
    let trace =
        "Traceback (most recent call last):\n  File \"ship.py\", line 3\nError: cannot ship the docker container";
    for project in [Project::new(), Project::with_model()] {
        add_skill(&project, ".docent/skills/deploy", DEPLOY);
        for (prompt, expected) in [
            ("commit this", &["git/commit"][..]),
            ("pr please", &["github/pull-request"]),
            ("the commit button should be grey", &[]),
            ("yes, go on", &[]),
            ("commit it, but don't open a pull request", &["git/commit"]),
            ("do not ship the docker container to production", &[]),
            (&format!("what does this mean?\n\n{trace}"), &[]),
            (&format!("{trace}\n\nfile an issue for it"), &["github/issue"]),
            ("<teammate-message from=\"ops\">open a pull request</teammate-message>", &[]),
        ] {
            assert_eq!(injected(&project, prompt), expected, "{prompt}");
        }
    }
}

#[test]
fn a_skill_is_injected_as_its_author_meant() {
    for project in [Project::new(), Project::with_model()] {
        let sheets =
            "Edit Excel workbooks, with formulas and pivot tables. Do NOT use for Word documents or PDF forms.";
        add_skill(&project, ".docent/skills/sheets", sheets);
        add_skill(
            &project,
            ".docent/skills/coderabbit",
            "Work through CodeRabbit review feedback and resolve each thread.",
        );
        add_skill(&project, ".docent/skills/wipe", "Reset the staging database and reload the seed data.");
        project.write(".docent/skills/wipe/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
        project.write(".docent/skills/certs/SKILL.md", "---\ndescription: Rotate the TLS certificates.\n---\n");
        for (prompt, expected) in [
            ("add a pivot table to the workbook", &["sheets"][..]),
            ("edit the Word documents and PDF forms", &[]),
            ("address coderabbit's comments", &["coderabbit"]),
            ("reset the staging database", &[]),
            ("rotate the TLS certificates", &["certs"]),
        ] {
            assert_eq!(injected(&project, prompt), expected, "{prompt}");
        }
        assert!(project.run(&["skills", "lint"]).succeeds().contains("no `name`, so the folder's is used"));
    }
}

#[test]
fn a_librarys_skills_fit_the_projects_stack_and_copies_take_one_place() {
    let project = Project::new();
    project.write(".docent/config.yaml", "skill-retrieval: {roots: [../library], top_k: 3}");
    for (id, description) in [
        ("a/django-tests", "Write unit tests and fixtures for models."),
        ("b/django-tests", "Write unit tests and good fixtures for your models."),
        ("c/django-tests", "Write unit tests and fixtures for models."),
        ("golang-tests", "Write unit tests and fixtures, table driven."),
        ("specs", "Write unit tests and fixtures in Rails."),
    ] {
        add_skill(&project, &format!("../library/{id}"), description);
    }
    let names = |prompt| {
        let mut names: Vec<_> =
            injected(&project, prompt).iter().map(|id| id.rsplit('/').next().unwrap().to_owned()).collect();
        names.sort();
        names
    };
    assert_eq!(names("write unit tests and fixtures"), ["django-tests", "golang-tests", "specs"]);
    project.write("api/go.mod", "module api").write("tools/requirements.txt", "flask");
    assert_eq!(names("write unit tests and fixtures"), ["golang-tests"]);
    assert!(names("write django unit tests and fixtures").contains(&"django-tests".into()));
    project.write("tools/requirements.txt", "Django==5");
    assert_eq!(names("write unit tests and fixtures"), ["django-tests", "golang-tests"]);
}

#[test]
fn a_current_decision_is_brought_up_once_and_only_on_its_subject() {
    for project in [Project::new(), Project::with_model()] {
        let old = project.json(&["tell", "--type", "decision", "We keep background jobs in Redis."]);
        let statement = "We keep background jobs in a Postgres table.";
        let new =
            project.json(&["tell", "--type", "decision", statement, "--supersedes", old["path"].as_str().unwrap()]);
        // Tests with a model share their cache, and so the state of conversations.
        let conversation = |name: &str| format!("{} {name}", project.root.display());
        let prompt = "add a table for the background jobs";
        for other in ["yes, go on", "make the page's background grey", "what is the capital of France?"] {
            assert!(!say(&project, &conversation("one"), other).contains("Project decisions"), "{other}");
        }
        let block = say(&project, &conversation("one"), prompt);
        assert!(block.contains(&format!("## Project decisions\\n- {} (", new["path"].as_str().unwrap())), "{block}");
        assert!(block.contains(statement) && !block.contains("Redis"), "{block}");
        assert!(!say(&project, &conversation("one"), prompt).contains("Project decisions"));

        assert_eq!(project.run_with_input(&["hook"], prompt).stderr, "");

        project.write(".docent/config.yaml", "skill-retrieval: {inject: false}\n");
        assert!(say(&project, &conversation("two"), prompt).contains(statement));
        project.write(".docent/config.yaml", "remind: false\n");
        assert!(!say(&project, &conversation("three"), prompt).contains(statement));
    }
}
