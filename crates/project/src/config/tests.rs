use std::fs;
use std::path::PathBuf;

use docent_base::yaml;
use docent_rank::Mode;

use super::*;
use crate::error::Error;

struct Fixture {
    folder: tempfile::TempDir,
}

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let fixture = Self { folder: tempfile::tempdir().unwrap() };
        for (name, text) in files {
            fs::create_dir_all(fixture.path(name).parent().unwrap()).unwrap();
            fs::write(fixture.path(name), text).unwrap();
        }
        fixture
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn dirs(&self) -> UserDirs {
        UserDirs {
            home: Some(self.path("home")),
            config: self.path("user"),
            cache: self.path("cache"),
            data: self.path("data"),
        }
    }

    fn load(&self) -> Result<Config, Error> {
        Config::load(&self.path("p"), &self.dirs(), true)
    }
}

fn load(text: &str) -> Result<Config, Error> {
    Fixture::new(&[("p/.docent/config.yaml", text)]).load()
}

#[test]
fn an_empty_config_is_the_default() {
    for text in ["", "# nothing\n", "---\n", "skills:\n", "version: 1\n", "\u{feff}\r\n"] {
        assert_eq!(load(text).unwrap(), Config::default(), "{text:?}");
    }
    assert_eq!(load("skills: []").unwrap().skills, Some(vec![]));
}

#[test]
fn patterns_are_read_as_typed() {
    let expected = ["**", "!github/pull-request", "*/commit", "!git/{a,b}", "it's/*"].map(String::from).to_vec();
    for text in [
        "skills:\n  - **\n  - !github/pull-request  # no\n  - */commit\n  - !git/{a,b}\n  - it's/*\n",
        "skills:\r\n- **\r\n- !github/pull-request\r\n- '*/commit'\r\n\r\n- \"!git/{a,b}\"\r\n- it's/*",
        "skills: [**, !github/pull-request, */commit, !git/{a,b}, it's/*] # all\n",
        "skills: [\n  **, # all\n  !github/pull-request,\n  \"*/commit\",!git/{a,b} ,\n  it's/*\n]\n",
        r#"{"skills":["**","!github/pull-request","*/commit","!git/{a,b}","it's/*"]}"#,
        "exclude: &all [**, !github/pull-request, */commit, !git/{a,b}, it's/*]\nskills: *all\n",
    ] {
        assert_eq!(load(text).unwrap().skills.as_ref(), Some(&expected), "{text}");
    }
}

#[test]
fn the_project_wins_and_roots_are_joined() {
    let fixture = Fixture::new(&[
        ("user/config.yaml", "mode: keyword\nmodel: a/b\nskill-retrieval:\n  roots: [~/lib, /both]\n  top_k: 3\n"),
        ("p/.docent/config.yaml", "mode: Hybrid\nrefresh: no\nskill-retrieval:\n  roots: [/both, ../near]\n"),
    ]);
    let config = fixture.load().unwrap();
    assert_eq!((config.mode, config.model.as_deref(), config.refresh), (Some(Mode::Hybrid), Some("a/b"), false));
    assert_eq!(config.skill_retrieval.top_k, 3);
    assert_eq!(config.skill_retrieval.roots, [fixture.path("/both"), fixture.path("near"), fixture.path("home/lib")]);
}

#[test]
fn only_the_user_can_name_servers_and_outside_paths() {
    let text = "server: http://a\nembeddings_url: http://b\nsearch_paths: [docs, docs/../../x, ~/y]\n";
    let fixture = Fixture::new(&[("p/.docent/config.yaml", text)]);
    let config = fixture.load().unwrap();
    assert_eq!((config.server, config.embeddings_url, config.warnings.len()), (None, None, 4));
    assert_eq!(config.search_paths.unwrap(), [SearchPath { path: fixture.path("p/docs"), glob: None, trusted: false }]);

    let config = Fixture::new(&[("user/config.yaml", text)]).load().unwrap();
    assert_eq!((config.server.as_deref(), config.warnings.len()), (Some("http://a"), 0));
    assert_eq!(config.personal_paths.iter().map(|path| path.trusted).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn older_files_and_keys_load() {
    for (name, text) in [
        (".docentrc", "{\n\t\"root\": \"notes\",\n\t\"sessionThresholdMinutes\": 30\n}"),
        (".docentrc.yml", "searchPaths: [.docent, notes]\nroot: other\nprojects:\n  a: {repo: b}\n"),
        (".docentrc", "// Ours\n{\"root\": \"notes\"}"),
        (".docent/config.yaml", "root:\u{a0}notes/\n"),
    ] {
        let fixture = Fixture::new(&[(&format!("p/{name}"), text)]);
        let config = fixture.load().unwrap();
        let paths: Vec<_> = config.search_paths.unwrap().into_iter().map(|found| found.path).collect();
        assert_eq!(paths, [fixture.path("p/.docent"), fixture.path("p/notes")]);
        assert_eq!(config.warnings, [""; 0]);
    }
}

#[test]
fn an_unknown_key_names_the_nearest() {
    let warnings = load("serch_paths: [a]\ntop_k: 2\nskill-retrieval:\n  topk: 2\n").unwrap().warnings;
    assert!(warnings[0].ends_with(":1: unknown key `serch_paths` is ignored; the nearest known key is `search_paths`"));
    assert!(warnings[1].ends_with("indent it under `skill-retrieval`"));
    assert!(warnings[2].contains(":4: ") && warnings[2].ends_with("`top_k`"));
}

#[test]
fn exclude_takes_only_what_it_can_honour() {
    let config = load("exclude: [a, '!a/b']").unwrap();
    assert_eq!(config.exclude, ["a"]);
    assert!(config.warnings[0].contains("`!a/b` is ignored"));
    assert!(load("exclude:\n  - a\n  - 'b['").unwrap_err().to_string().contains(":3: invalid glob `b[`"));
}

#[test]
fn a_mistake_names_its_line_and_cause() {
    let bomb =
        (1..20).fold("a0: &a0 [x, x]\n".to_string(), |text, n| format!("{text}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    for (text, expected) in [
        ("\nrefresh: maybe", ":2: `refresh` must be true or false, not `maybe`"),
        ("mode: fast", ":1: unknown mode `fast`"),
        ("skills:\n\t- a", ":2: indented with a tab"),
        ("skills:\n  - a\n    - b", ":2: `a - b` is not a list"),
        ("skills: a/*, b/*", ":1: `a/*, b/*` is one item"),
        ("model: “a”", ":1: “a” is in typographic quotes"),
        ("mode: auto\nmode: vector", ":2: `mode` is given twice"),
        ("skills: {a: b}\nversion: 2.0.0", ":2: the config has version 2.0.0"),
        ("skill-retrieval:\n  top_k: -1", ":2: `top_k` must be a whole number above 0"),
        ("```yaml\nmode: auto\n```", ":1: this is a Markdown code fence"),
        ("just words", ":1: expected lines of the form `key: value`"),
        ("skills: [a", "not valid YAML"),
        (&format!("skills: {}{}", "[".repeat(100), "]".repeat(100)), "nested deeper"),
        (&bomb, "aliases expand past the limit"),
    ] {
        let message = load(text).unwrap_err().to_string();
        assert!(message.contains("config.yaml:") && message.contains(expected), "{message}");
    }
}

#[test]
fn any_text_loads_or_is_refused() {
    let pieces =
        ["skills", ":", " ", "\n", "- ", "[", "]", "{", "}", ",", "!", "*", "&a", "#", "'", "\"", "é", "\\", "|"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..std::env::var("DOCENT_FUZZ_CASES").map_or(20_000, |cases| cases.parse().unwrap()) {
        let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Err(fault) = yaml::parse(&text) {
            assert!((1..=text.lines().count() + 2).contains(&fault.line), "{text:?}: {fault:?}");
        }
    }
}

#[test]
fn the_root_is_the_nearest_marked_folder_but_not_home() {
    let fixture = Fixture::new(&[("home/.git", ""), ("home/a/b/c", ""), ("home/p/.docent/x", ""), ("home/p/q/r", "")]);
    let root = |cwd| find_root(&fixture.path(cwd), &fixture.dirs());
    assert_eq!(root("home/p/q"), fixture.path("home/p"));
    assert_eq!(root("home/a/b"), fixture.path("home/a/b"));
    assert_eq!(root("home"), fixture.path("home"));
}

#[test]
fn what_the_first_release_wrote_down_counts_only_once_someone_edits_it() {
    let first = include_str!("first_frame.yaml")
        .replace("custom/*\n", "custom/*\n  - \"!github/*\"  # no GitHub remote\n")
        .replace("indexed.\n", "indexed.\nsearch_paths:\n  - .docent\n  - wiki\n  - \"my api/docs\"\n  - README.md\n")
        .replace(".docent/skills.\n", ".docent/skills.\n  roots:\n    - .claude/skills\n");
    let config = load(&first.replace('\n', "\r\n")).unwrap();
    assert!(config.search_paths.is_none() && config.skill_retrieval.roots.is_empty());
    assert_eq!(config.generated_paths.unwrap().len(), 4);
    for edited in [first.replace("wiki", "src/guides"), first.replace("# top_k", "top_k")] {
        assert_eq!(load(&edited).unwrap().search_paths.unwrap().len(), 4);
    }
}
