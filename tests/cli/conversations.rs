//! The hook over the turns of a conversation.

use std::fs::{self, File};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::common::Project;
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
